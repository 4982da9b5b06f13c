import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { rules } from '../../rules/index.js'

/** SARIF wants a rule for every result, and ESLint gives none for an unused comment. */
export const UNUSED_DIRECTIVE = 'cordis-lint/unused-disable-directive'

export interface RuleText {
  id: string
  short: string
  full: string
  help: string
  level: 'error' | 'warn' | 'strict'
}

const OTHERS: RuleText[] = [
  {
    id: 'cordis/reload',
    short: 'Leave nothing behind when the plugin is unloaded.',
    full: 'The plugin was loaded, unloaded and loaded again on a real Cordis, and it failed or something of it survived.',
    help: 'Release in an effect whatever the message names. Run `cordis-lint --reload` to check again.',
    level: 'error',
  },
  {
    id: UNUSED_DIRECTIVE,
    short: 'Remove disable comments that hide nothing.',
    full: 'The comment disables a rule that has nothing to report there, so it would hide a later mistake.',
    help: 'Remove the comment, or the name of the rule from it.',
    level: 'error',
  },
]

/** Every rule, with the prose of its page, and those of the other checks that have a result. */
export function ruleTexts(reported: Set<string | undefined>): RuleText[] {
  const pages = join(dirname(createRequire(import.meta.url).resolve('eslint-plugin-cordis/package.json')), 'docs', 'rules')
  const texts = Object.entries(rules).map(([name, { meta: { docs } }]) => {
    const page = readFileSync(join(pages, `${name}.md`), 'utf8').replaceAll('\r\n', '\n')
    // Links between the pages would lead nowhere from a code host.
    const prose = page.split(/<!--.*-->/)[1]!.trim().replace(/\[([^\]]+)\]\([\w./#-]+\)/g, '$1').replaceAll('**', '')
    const help = `${prose}\n\nFor an example, run \`cordis-lint explain ${name}\`.`
    const { description, level } = docs!
    return { id: `cordis/${name}`, short: description, full: `${description} ${prose.split('\n\n')[0]}`, help, level }
  })
  return [...texts, ...OTHERS.filter(({ id }) => reported.has(id))]
}
