import { ESLint } from 'eslint'
import type { Format } from '../options.js'
import { resultsOf, type Outcome } from '../outcome.js'
import { repositoryOf } from '../../project/paths.js'
import { printable, type Terminal } from '../terminal.js'
import { formatGithub } from './github.js'
import { formatSarif } from './sarif.js'

export async function format(name: Format, outcome: Outcome, { cwd, stdout }: Terminal): Promise<string> {
  const results = resultsOf(outcome)
  // Code hosts look paths up from the root of the repository, wherever the command ran.
  const root = repositoryOf(cwd) ?? cwd
  switch (name) {
    case 'json':
      return `${JSON.stringify(results)}\n`
    case 'sarif':
      return formatSarif(results, root)
    case 'github':
      return formatGithub(results, root)
    case 'stylish':
      return formatStylish(results, stdout.hasColors?.() ?? false)
  }
}

async function formatStylish(results: ESLint.LintResult[], color: boolean): Promise<string> {
  const stylish = await new ESLint({ overrideConfigFile: true }).loadFormatter('stylish')
  const shown = results.filter(result => result.messages.length > 0).map(result => ({
    ...result,
    filePath: printable(result.filePath),
    messages: result.messages.map(message => ({ ...message, message: printable(message.message.replace(/\s*\n\s*/g, ' ')) })),
  }))
  return stylish.format(shown, { color })
}
