import type { ESLint } from 'eslint'
import { repositoryOf } from '../../project/paths.js'
import type { Format } from '../options.js'
import { printable, type Terminal } from '../terminal.js'
import { formatGithub } from './github.js'
import { formatPretty } from './pretty.js'
import { formatSarif } from './sarif.js'
import { formatStylish } from './stylish.js'

export function format(name: Format, results: ESLint.LintResult[], terminal: Terminal): string {
  const { cwd, stdout } = terminal
  // Code hosts look paths up from the root of the repository, wherever the command ran.
  const root = repositoryOf(cwd) ?? cwd
  switch (name) {
    case 'pretty':
      return formatPretty(results, terminal)
    case 'json':
      // JSON leaves some control characters as they are, and `printable` spells them as JSON does.
      return `${printable(JSON.stringify(results))}\n`
    case 'sarif':
      return formatSarif(results, root)
    case 'github':
      return formatGithub(results, root)
    case 'stylish':
      return formatStylish(results, stdout.hasColors?.() ?? false)
  }
}
