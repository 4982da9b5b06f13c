// ESLint's bulk suppressions: for each file and rule, how many errors are accepted. ESLint has no public API that writes them.
import { readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { ESLint, Linter } from 'eslint'
import { statOf } from '../../project/file-cache.js'
import { isRecord, manifestOf } from '../../project/manifest.js'
import { memoize } from '../../project/memoize.js'
import { parentInRepository, routeFrom, shownPath } from '../../project/paths.js'
import { withMessages } from '../outcome.js'
import { causeOf } from '../terminal.js'
import { replaceFile } from './replace-file.js'

const FILE_NAME = 'eslint-suppressions.json'

type Entry = Record<string, { count: number }>

interface Baseline {
  path: string
  entries: Map<string, Entry>
  /** Its entries as they were read, to tell whether it needs writing. */
  saved: string | undefined
}

export interface Baselines {
  /** The result with the accepted errors moved to `suppressedMessages`. One error too many brings all of that rule back. */
  apply: (result: ESLint.LintResult) => ESLint.LintResult
  /** How many of the file's accepted errors no longer occur. */
  staleIn: (result: ESLint.LintResult) => number
  /** Accepts the errors of the results, or drops what no longer occurs. Gives the files that it wrote. */
  update: (action: 'suppress' | 'prune', results: ESLint.LintResult[]) => string[]
}

/** Reads at once the baselines that cover `paths`, and throws if one is not valid. */
export function openBaselines(paths: string[], cwd: string): Baselines {
  const read = memoize((path: string): Baseline => {
    try {
      return readBaseline(path)
    } catch (error) {
      const cause = error instanceof SyntaxError ? `not valid JSON: ${causeOf(error)}` : causeOf(error)
      throw new Error(`${shownPath(cwd, path)}: ${cause}`, { cause: error })
    }
  })
  const nearest = memoize((directory: string): string | undefined => {
    const parent = parentInRepository(directory)
    return statOf(join(directory, FILE_NAME)) ? join(directory, FILE_NAME) : parent && nearest(parent)
  })
  // ESLint looks only where it is run, which is the package's folder when a script runs it.
  const home = nearest(cwd) ?? join(manifestOf(join(cwd, FILE_NAME))?.directory ?? cwd, FILE_NAME)
  const baselineOf = (path: string): Baseline => read(nearest(dirname(path)) ?? home)
  const all = new Set([read(home), ...paths.map(baselineOf)])

  function entryOf(path: string): Entry {
    const baseline = baselineOf(path)
    return baseline.entries.get(routeFrom(dirname(baseline.path), path)) ?? {}
  }

  return {
    apply(result) {
      const entry = entryOf(result.filePath)
      const counts = countErrors(result)
      const isAccepted = ({ ruleId }: Linter.LintMessage): boolean =>
        ruleId !== null && counts.has(ruleId) && counts.get(ruleId)! <= (entry[ruleId]?.count ?? 0)
      const accepted = result.messages.filter(isAccepted).map(each => ({ ...each, suppressions: [{ kind: 'file', justification: '' }] }))
      if (accepted.length === 0) return result
      const suppressedMessages = [...result.suppressedMessages, ...accepted]
      return withMessages({ ...result, suppressedMessages }, result.messages.filter(message => !isAccepted(message)))
    },
    staleIn(result) {
      const counts = countErrors(result)
      const ours = Object.entries(entryOf(result.filePath)).filter(([rule]) => isOurs(rule))
      return ours.reduce((sum, [rule, { count }]) => sum + Math.max(0, count - (counts.get(rule) ?? 0)), 0)
    },
    update(action, results) {
      for (const result of results) {
        const { path, entries } = baselineOf(result.filePath)
        const entry = entryOf(result.filePath)
        const counts = countErrors(result)
        if (action === 'prune') lower(entry, counts)
        else for (const [rule, count] of counts) entry[rule] = { count }
        entries.set(routeFrom(dirname(path), result.filePath), entry)
      }
      for (const { path, entries } of action === 'prune' ? all : []) {
        for (const [file, entry] of entries) if (!statOf(resolve(dirname(path), file))) lower(entry, new Map())
      }
      return [...all].filter(baseline => save(baseline, cwd)).map(({ path }) => path)
    },
  }
}

function isOurs(rule: string): boolean {
  return rule.startsWith('cordis/')
}

/** Warnings are left out: ESLint would take their entries for unused ones, and fail. */
function countErrors({ messages }: ESLint.LintResult): Map<string, number> {
  const counts = new Map<string, number>()
  for (const { ruleId, severity } of messages) if (ruleId && severity === 2) counts.set(ruleId, (counts.get(ruleId) ?? 0) + 1)
  return counts
}

function lower(entry: Entry, counts: Map<string, number>): void {
  for (const [rule, { count }] of Object.entries(entry).filter(([name]) => isOurs(name))) {
    if (counts.has(rule)) entry[rule] = { count: Math.min(count, counts.get(rule)!) }
    else delete entry[rule]
  }
}

function readBaseline(path: string): Baseline {
  if (!statOf(path)) return { path, entries: new Map(), saved: undefined }
  const json: unknown = JSON.parse(new TextDecoder().decode(readFileSync(path)))
  const isEntry = (entry: unknown): boolean =>
    isRecord(entry) && Object.values(entry).every(rule => isRecord(rule) && Number.isInteger(rule.count))
  if (!isRecord(json) || !Object.values(json).every(isEntry)) throw new Error('not of the form { "file": { "rule": { "count": 1 } } }')
  const entries = new Map(Object.entries(json as Record<string, Entry>))
  return { path, entries, saved: serialize(entries) }
}

/** In ESLint's order and layout, so that the two tools do not rewrite each other's lines. */
function serialize(entries: Map<string, Entry>): string {
  const sorted = <T>(pairs: [string, T][]): Record<string, T> => Object.fromEntries(pairs.sort(([a], [b]) => a < b ? -1 : 1))
  const used = [...entries].filter(([, entry]) => Object.keys(entry).length > 0)
  return JSON.stringify(sorted(used.map(([file, entry]) => [file, sorted(Object.entries(entry))])), undefined, 2)
}

function save({ path, entries, saved }: Baseline, cwd: string): boolean {
  const text = serialize(entries)
  if (text === (saved ?? '{}')) return false
  try {
    if (saved === undefined) writeFileSync(path, text, { flag: 'wx' })
    else replaceFile(path, text)
    return true
  } catch (error) {
    throw new Error(`Cannot write ${shownPath(cwd, path)}: ${causeOf(error)}`, { cause: error })
  }
}
