import type { ESLint } from 'eslint'
import type { CordisVersion } from '../../project/cordis-version.js'
import { memoize } from '../../project/memoize.js'
import { screen, type Screening } from '../../rules/support/screen.js'
import { ParseError } from '../../syntax/parse.js'
import { levelsOf, type Config } from '../files/config.js'
import type { LintOptions } from '../options.js'
import { resultWithoutMessages } from '../outcome.js'
import type { Engine } from './engine.js'
import type { FileTypes } from './file-types.js'

/** A comment that names one of the rules can turn it on, be misspelt or be unused. */
const NAMES_A_RULE = /(?<![\w/@.-])cordis\/[\w-]/
const DIRECTIVE = /\/[/*]\s*(?:es|ox)lint\b/

interface Job {
  path: string
  text: string
  config: Config
  types: FileTypes
}

/**
 * Asks the rules whether a text is clean, as most are. Only the others go through ESLint, which words the reports,
 * applies the comments and makes the fixes. Rejects with a `ParseError` for a text that does not parse.
 */
export function createTextLinter(options: LintOptions): (job: Job) => Promise<{ result: ESLint.LintResult, cordis?: CordisVersion }> {
  let engine: Engine | undefined
  const enabledRules = memoize((config: Config) => Object.entries(levelsOf(config, options.preset))
    .filter(([, level]) => level !== 'off' && level !== 0)
    .map(([id]) => id.replace('cordis/', '')))

  return async ({ path, text, config, types }) => {
    let screening: Screening
    try {
      screening = screen(path, text, config.settings, enabledRules(config))
    } catch (error) {
      throw error instanceof ParseError ? (await import('./syntax-error.js')).explainSyntaxError(path, text, error) : error
    }
    const { cordis, hasReports, hasReportsWith } = screening
    const program = types.programWith(text)
    const needsEslint = hasReports || (DIRECTIVE.test(text) && NAMES_A_RULE.test(text)) || (program && hasReportsWith?.(program))
    if (!needsEslint) return { result: resultWithoutMessages(path), cordis }
    engine ??= (await import('./engine.js')).createEngine(options)
    return { result: await engine({ path, text, config, program }), cordis }
  }
}
