import type { ESLint } from 'eslint'

/** A path that was left out on purpose. */
export interface Skipped {
  path: string
  reason: string
}

/** A path on which the job could not be done. */
export interface Failure {
  path: string
  cause: string
  line?: number
  column?: number
}

export interface Linted {
  result: ESLint.LintResult
  /** `syntax` for a file that was only parsed, because no rule could report on its text. */
  depth: 'types' | 'no-types' | 'syntax'
  whyNoTypes?: string
  /** The Cordis version and how it was found, where the file holds Cordis code. */
  cordis?: string
}

/** What became of every path of a run. */
export interface Outcome {
  linted: Linted[]
  skipped: Skipped[]
  failures: Failure[]
  fixed: string[]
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
export function resultsOf({ linted, failures }: Outcome): ESLint.LintResult[] {
  const results = new Map(linted.map(({ result }) => [result.filePath, result]))
  for (const { path, cause, line = 1, column = 1 } of failures) {
    const result = results.get(path) ?? resultWithoutMessages(path)
    results.set(path, withMessages(result, [{ ruleId: null, fatal: true, severity: 2, message: cause, line, column }, ...result.messages]))
  }
  return [...results.values()].sort((a, b) => a.filePath < b.filePath ? -1 : 1)
}
