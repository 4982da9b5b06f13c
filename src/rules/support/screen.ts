// Asks the rules about a file without a host, for `cordis-lint`.
import type ts from 'typescript'
import { typesOf } from '../../model/types.js'
import { packageOf } from '../../package/packages.js'
import type { CordisVersion } from '../../project/cordis-version.js'
import { rules } from '../index.js'
import { settingsOf } from './create-rule.js'

export interface Screening {
  /** The Cordis of a file in which a plugin, an effect or a listener was recognised. */
  cordis: CordisVersion | undefined
  /** Some rule reports, with or without types. */
  hasReports: boolean
  /** Whether some rule reports more, given the types. Undefined where no types could add a report. */
  hasReportsWith: ((program: ts.Program) => boolean) | undefined
}

/** Throws a `ParseError` for a text that does not parse. A file that is a tool's output is judged like any other. */
export function screen(path: string, text: string, rawSettings: unknown, ruleNames: readonly string[]): Screening {
  const found = packageOf(path)
  const { summary, error } = found.sourceOf(path, text.replace(/^\uFEFF/, ''))
  if (!summary) throw error!
  const link = found.linkOf(summary, settingsOf(rawSettings))
  const findings = ruleNames.flatMap(name => rules[name]!.findingsIn(link, summary))
  const doubts = findings.flatMap(({ ifTypes }) => ifTypes ?? [])
  const holdsCordis = findings.length > 0 || summary.functions.some(fn => link.frames.get(fn)
    ?.some(({ calls, callers }) => calls.some(({ callee }) => callee.kind === 'method') || callers.some(({ how }) => how === 'mount')))
  return {
    cordis: holdsCordis ? link.surroundings.versionOf(summary) : undefined,
    hasReports: findings.length > doubts.length,
    hasReportsWith: doubts.length > 0 ? program => doubts.some(doubt => doubt(typesOf(program))) : undefined,
  }
}
