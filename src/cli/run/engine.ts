import { parse as parsePath } from 'node:path'
import type { TSESLint } from '@typescript-eslint/utils'
import { ESLint, type Linter } from 'eslint'
import type { Program } from 'typescript'
import plugin from '../../index.js'
import { levelsOf, type Config } from '../files/config.js'
import { memoize } from '../../project/memoize.js'
import { LINT_GENERATED } from '../../rules/support/create-rule.js'
import type { LintOptions } from '../options.js'
import { withMessages } from '../outcome.js'
import { parseForESLint } from './eslint-tree.js'

export interface Job {
  path: string
  text: string
  config: Config
  program: Program | undefined
}

export type Engine = (job: Job) => Promise<ESLint.LintResult>

/** Lints one text at a time. Rejects with a `ParseError` for a text that does not parse. */
export function createEngine({ preset, reportUnusedDirectives }: LintOptions): Engine {
  let current: { job: Job, parseError?: Error } | undefined

  const parser = {
    parseForESLint(text: string, options: TSESLint.ParserOptions) {
      try {
        // The rules find their way in a program by position, so nothing need touch it here, which would have it built.
        return { ...parseForESLint(text, options), services: { program: current!.job.program } }
      } catch (error) {
        // ESLint would turn it into a message that looks like the one for a malformed comment.
        throw current!.parseError = error as Error
      }
    },
  }

  // From the root of the file system, no file is outside ESLint's base path.
  const eslintFor = memoize((config: Config) => memoize((root: string) => new ESLint({
    cwd: root,
    overrideConfigFile: true,
    ruleFilter: ({ ruleId }) => ruleId.startsWith('cordis'),
    overrideConfig: [
      { ignores: ['!**/node_modules/', '!.git/'] },
      {
        files: [() => true] as never,
        plugins: { cordis: plugin },
        languageOptions: { parser },
        linterOptions: { reportUnusedDisableDirectives: reportUnusedDirectives ? 'error' : 'off' },
        settings: { [LINT_GENERATED]: true, ...config.settings === undefined ? {} : { cordis: config.settings } },
        rules: levelsOf(config, preset),
      },
    ],
  })))

  return async job => {
    const state: typeof current = current = { job }
    try {
      const [result] = await eslintFor(job.config)(parsePath(job.path).root).lintText(job.text, { filePath: job.path })
      if (state.parseError) throw state.parseError
      return onlyOurs(result!)
    } finally {
      current = undefined
    }
  }
}

function onlyOurs(result: ESLint.LintResult): ESLint.LintResult {
  const messages = result.messages.filter(isOurs).map(reworded)
  const source = messages.length > 0 ? result.source : undefined
  return withMessages({ ...result, source, suppressedMessages: result.suppressedMessages.filter(isOurs) }, messages)
}

/** Comments meant for the project's own ESLint name rules and options that are unknown here. */
function isOurs({ ruleId, message }: Linter.LintMessage): boolean {
  return ruleId === null ? message.includes('cordis/') : ruleId.startsWith('cordis/')
}

/** ESLint's report of an unused comment also names, and its fix also removes, the other rules in it, which did not run here. */
function reworded(message: Linter.LintMessage): Linter.LintMessage {
  if (message.ruleId !== null || !message.message.startsWith('Unused ')) return message
  const names = new Intl.ListFormat('en-GB').format(Array.from(message.message.matchAll(/'(cordis\/[^']*)'/g), ([, name]) => `\`${name}\``))
  const consequence = message.message.startsWith('Unused eslint-enable')
    ? `Unused enable comment: ${names} is not disabled here.`
    : `Unused disable comment: nothing is reported here by ${names}, so it can only hide a later mistake.`
  return { ...message, message: `${consequence} Remove it.`, fix: undefined }
}
