import type { ESLint } from 'eslint'

/** A path that was left out on purpose. */
export interface Skipped {
  path: string
  reason: string
  /** Known only for a file that was read. */
  mayHoldCordis?: boolean
}

/** A path on which the job could not be done. */
export interface Failure {
  path: string
  cause: string
  line?: number
  column?: number
  /** The text that `line` is in. */
  source?: string
  isTooLarge?: boolean
}

export interface Linted {
  result: ESLint.LintResult
  whyNoTypes?: string
  /** The Cordis version and how it was found, where the file holds Cordis code. */
  cordis?: string
}

export interface Fixed {
  path: string
  before: string
  after: string
  problems: number
}

/** What became of every path of a run. */
export interface Outcome {
  linted: Map<string, Linted>
  skipped: Skipped[]
  failures: Failure[]
  fixed: Map<string, Fixed>
  /** What else bears on how far the reports can be trusted. */
  notes: Set<string>
  baseline: { written: string[], accepted: number, stale: number }
}

export function emptyOutcome(): Outcome {
  const baseline = { written: [], accepted: 0, stale: 0 }
  return { linted: new Map(), skipped: [], failures: [], fixed: new Map(), notes: new Set(), baseline }
}

export function resultWithoutMessages(filePath: string): ESLint.LintResult {
  return {
    filePath,
    messages: [],
    suppressedMessages: [],
    errorCount: 0,
    fatalErrorCount: 0,
    warningCount: 0,
    fixableErrorCount: 0,
    fixableWarningCount: 0,
    usedDeprecatedRules: [],
  }
}

/** The same result with its counts taken from `messages`. */
export function withMessages(result: ESLint.LintResult, messages: ESLint.LintResult['messages']): ESLint.LintResult {
  const errors = messages.filter(message => message.severity === 2)
  const warnings = messages.filter(message => message.severity === 1)
  return {
    ...result,
    messages,
    errorCount: errors.length,
    fatalErrorCount: errors.filter(message => message.fatal).length,
    warningCount: warnings.length,
    fixableErrorCount: errors.filter(message => message.fix).length,
    fixableWarningCount: warnings.filter(message => message.fix).length,
  }
}

/** One result for each path, in order. A failure is a fatal message, as a syntax error is in ESLint. */
export function resultsOf({ linted, failures, fixed }: Outcome): ESLint.LintResult[] {
  // As in ESLint, a fixed file has `output` in place of `source`.
  const results = new Map<string, ESLint.LintResult>(Array.from(linted, ([path, { result }]) =>
    [path, fixed.has(path) ? { ...result, source: undefined, output: fixed.get(path)!.after } : result]))
  for (const { path, cause, line = 1, column = 1, source } of failures) {
    const result = results.get(path) ?? { ...resultWithoutMessages(path), source }
    results.set(path, withMessages(result, [{ ruleId: null, fatal: true, severity: 2, message: cause, line, column }, ...result.messages]))
  }
  return [...results.values()].sort((a, b) => a.filePath < b.filePath ? -1 : 1)
}
