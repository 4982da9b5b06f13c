import wrapAnsi from 'wrap-ansi'
import { shownPath } from '../../project/paths.js'
import type { LintOptions } from '../options.js'
import type { Outcome } from '../outcome.js'
import { count, printable, type Terminal } from '../terminal.js'

const EXAMPLES = 3

/** What was understood and how well, what was changed, and what failed. */
export function summarize(outcome: Outcome, verdict: string, options: LintOptions, { cwd, stderr }: Terminal): string {
  const lines = [
    ...options.quiet ? [] : coverage(outcome, cwd),
    ...[...outcome.notes].map(note => `  ${note}`),
    ...changes(outcome, options, cwd),
    ...outcome.failures.map(({ path, cause, line, column }) =>
      `  Failed on ${shownPath(cwd, path)}${line === undefined ? '' : `:${line}:${column}`}: ${cause}`),
    ...repairable(outcome, options),
    verdict,
  ]
  const width = options.format === 'pretty' ? stderr.columns : undefined
  return lines.map(line => `${width ? wrapped(printable(line), width) : printable(line)}\n`).join('')
}

function wrapped(line: string, width: number): string {
  const indent = /^ */.exec(line)![0]
  return indent + wrapAnsi(line, Math.max(width - indent.length - 2, 20)).replaceAll('\n', `\n${indent}  `)
}

function coverage(outcome: Outcome, cwd: string): string[] {
  const linted = [...outcome.linted.values()]
  const untyped = linted.filter(file => file.whyNoTypes).length
  const [typedText, untypedText] = [linted.length - untyped, untyped].map(amount => amount.toLocaleString('en-US'))
  return [
    `Linted ${count(linted.length, 'file')}: ${typedText} with types, ${untypedText} without types.`,
    ...groupBy(linted, file => file.whyNoTypes).map(([reason, files]) => `  No types for ${count(files.length, 'file')}: ${reason}`),
    ...groupBy(linted, file => file.cordis).map(([version, files]) => `  Cordis code in ${count(files.length, 'file')}: ${version}`),
    ...groupBy(outcome.skipped, entry => entry.reason).map(([reason, entries]) => {
      const examples = entries.slice(0, EXAMPLES).map(entry => shownPath(cwd, entry.path)).join(', ')
      const more = entries.length > EXAMPLES ? ` and ${(entries.length - EXAMPLES).toLocaleString('en-US')} more` : ''
      return `  Skipped (${reason}): ${examples}${more}`
    }),
  ]
}

function changes({ fixed, baseline: { written, accepted, stale } }: Outcome, { diff }: LintOptions, cwd: string): string[] {
  return [
    ...fixed.size > 0 ? [`  ${diff ? 'Would fix' : 'Fixed'} ${count(fixed.size, 'file')}.`] : [],
    ...[...fixed.values()].map(({ path, problems }) => `    ${shownPath(cwd, path)}: ${count(problems, 'problem')}`),
    ...written.map(path => `  Wrote ${shownPath(cwd, path)}.`),
    ...accepted > 0 ? [`  Suppressed by eslint-suppressions.json: ${count(accepted, 'error')}.`] : [],
    ...stale > 0 ? [`  Suppressed, but gone: ${count(stale, 'error')}. Run --prune-suppressions, or new ones can take their place.`] : [],
  ]
}

/** What the options that were not given would repair. */
function repairable({ linted }: Outcome, { fix, quiet }: LintOptions): string[] {
  const messages = [...linted.values()].flatMap(file => file.result.messages).filter(({ severity }) => severity === 2 || !quiet)
  const safe = fix === 'none' ? messages.filter(message => message.fix).length : 0
  const unsafe = fix === 'unsafe' ? 0 : messages.filter(message => !message.fix && message.suggestions?.length).length
  if (safe + unsafe === 0) return []
  const more = `${unsafe.toLocaleString('en-US')} more ${fix === 'none' ? '' : 'fixable '}with --fix --unsafe-fixes`
  return [`  ${fix === 'none' ? `${safe.toLocaleString('en-US')} fixable with --fix${unsafe > 0 ? `, ${more}` : ''}` : more}.`]
}

/** The largest group first. Items without a key are left out. */
function groupBy<T>(items: T[], keyOf: (item: T) => string | undefined): [string, T[]][] {
  const groups = new Map<string, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    if (key !== undefined && !groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return [...groups].sort(([one, a], [other, b]) => b.length - a.length || (one < other ? -1 : 1))
}
