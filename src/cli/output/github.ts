import type { ESLint } from 'eslint'
import { routeFrom } from '../../project/paths.js'
import { printable } from '../terminal.js'

/** Workflow commands, which GitHub Actions shows as annotations. */
export function formatGithub(results: ESLint.LintResult[], root: string): string {
  return results.flatMap(({ filePath, messages }) => messages.map(({ severity, ruleId, message, line, column, endLine, endColumn }) => {
    // GitHub takes columns only for an annotation on one line.
    const columns = (endLine ?? line) === line ? { col: column, endColumn } : {}
    const properties = Object.entries({ file: routeFrom(root, filePath), line, endLine, ...columns, title: ruleId ?? 'cordis-lint' })
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => `${key}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`)
    const command = `::${severity === 2 ? 'error' : 'warning'} ${properties.join(',')}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`
    return `${printable(command)}\n`
  })).join('')
}
