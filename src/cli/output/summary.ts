import type { Linted, Outcome } from '../outcome.js'
import { shownPath } from '../../project/paths.js'
import { count, printable } from '../terminal.js'

const EXAMPLES = 3

/** What was understood and how well, and what was not. */
export function summarize({ linted, skipped, failures, fixed }: Outcome, cwd: string): string {
  const amount = (depth: Linted['depth']): string => linted.filter(file => file.depth === depth).length.toLocaleString('en-US')
  const syntaxOnly = linted.some(file => file.depth === 'syntax') ? `, ${amount('syntax')} for syntax only (no sign of Cordis)` : ''
  const lines = [`Linted ${count(linted.length, 'file')}: ${amount('types')} with types, ${amount('no-types')} without types${syntaxOnly}.`]

  for (const [reason, files] of groupBy(linted, file => file.whyNoTypes)) {
    lines.push(`  No types for ${count(files.length, 'file')}: ${reason}`)
  }
  for (const [version, files] of groupBy(linted, file => file.cordis)) {
    lines.push(`  Cordis code in ${count(files.length, 'file')}: ${version}`)
  }
  for (const [reason, entries] of groupBy(skipped, entry => entry.reason)) {
    const examples = entries.slice(0, EXAMPLES).map(entry => shownPath(cwd, entry.path)).join(', ')
    const more = entries.length > EXAMPLES ? ` and ${(entries.length - EXAMPLES).toLocaleString('en-US')} more` : ''
    lines.push(`  Skipped (${reason}): ${examples}${more}`)
  }
  if (fixed.length > 0) lines.push(`  Fixed ${count(fixed.length, 'file')}.`)
  for (const { path, cause, line, column } of failures) {
    lines.push(`  Failed on ${shownPath(cwd, path)}${line === undefined ? '' : `:${line}:${column}`}: ${cause}`)
  }
  return lines.map(line => `${printable(line)}\n`).join('')
}

/** The last line and the exit code. It speaks only of the code that was understood. */
export function verdictOf({ linted, failures }: Outcome, maxWarnings: number): { code: 0 | 1 | 2, text: string } {
  const errors = linted.reduce((sum, file) => sum + file.result.errorCount, 0)
  const warnings = linted.reduce((sum, file) => sum + file.result.warningCount, 0)
  const understood = linted.filter(file => file.cordis).length
  const limit = warnings > maxWarnings ? ` (--max-warnings is ${maxWarnings})` : ''
  const found = `Found ${count(errors, 'error')} and ${count(warnings, 'warning')}${limit}.`

  if (failures.length > 0) {
    const incomplete = `The run is incomplete: it failed on ${count(new Set(failures.map(failure => failure.path)).size, 'path')}.`
    return { code: 2, text: errors + warnings > 0 ? `${found} ${incomplete}` : incomplete }
  }
  if (linted.length === 0) return { code: 2, text: 'No Cordis code was found: there were no JavaScript or TypeScript files to lint.' }
  if (errors + warnings > 0) return { code: errors > 0 || warnings > maxWarnings ? 1 : 0, text: found }
  if (understood > 0) return { code: 0, text: `No problems found in the ${count(understood, 'file')} with Cordis code.` }
  const advice = 'If there is some, set "cordis-lint": { "settings": { "version": 4 } } in package.json (3 for Koishi).'
  return { code: 0, text: `No Cordis code was found, so nothing was checked. ${advice}` }
}

/** The largest group first. Items without a key are left out. */
function groupBy<T>(items: T[], keyOf: (item: T) => string | undefined): [string, T[]][] {
  const groups = new Map<string, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    if (key !== undefined && !groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return [...groups].sort(([, a], [, b]) => b.length - a.length)
}
