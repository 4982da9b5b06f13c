import type { ESLint } from 'eslint'
import { repositoryOf } from '../../project/paths.js'
import type { Format } from '../options.js'
import type { Terminal } from '../terminal.js'
import { formatGithub } from './github.js'
import { formatSarif } from './sarif.js'
import { formatStylish } from './stylish.js'

export function format(name: Format, results: ESLint.LintResult[], { cwd, stdout }: Terminal): string {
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
