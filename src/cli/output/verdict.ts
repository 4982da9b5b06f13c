import { BY_GIT, BY_SETTING } from '../../project/ignores.js'
import { shownPath } from '../../project/paths.js'
import type { LintOptions } from '../options.js'
import type { Outcome } from '../outcome.js'
import { count } from '../terminal.js'

const SET_VERSION = 'set "cordis-lint": { "settings": { "version": 4 } } in package.json (3 for Koishi).'

/** The last line and the exit code. It speaks only of the code that was understood. */
export function verdictOf(outcome: Outcome, { maxWarnings, forceExclude }: LintOptions, cwd: string): { code: 0 | 1 | 2, text: string } {
  const { skipped, failures, baseline } = outcome
  const linted = [...outcome.linted.values()]
  const errors = linted.reduce((sum, file) => sum + file.result.errorCount, 0)
  const warnings = linted.reduce((sum, file) => sum + file.result.warningCount, 0)
  const understood = linted.filter(file => file.cordis).length
  const limit = warnings > maxWarnings ? ` (--max-warnings is ${maxWarnings})` : ''
  const found = `Found ${count(errors, 'error')} and ${count(warnings, 'warning')}${limit}.`

  if (failures.length > 0) {
    const incomplete = `The run is incomplete: it failed on ${count(new Set(failures.map(failure => failure.path)).size, 'path')}.`
    return { code: 2, text: errors + warnings > 0 ? `${found} ${incomplete}` : incomplete }
  }
  if (errors + warnings > 0) return { code: errors > 0 || warnings > maxWarnings ? 1 : 0, text: found }
  if (understood > 0) {
    const problems = baseline.accepted > 0 ? 'new problems' : 'problems'
    return { code: 0, text: `No ${problems} found in the ${count(understood, 'file')} with Cordis code.` }
  }
  // A commit may well hold no plugin code.
  if (forceExclude && linted.length > 0) return { code: 0, text: 'These files hold no Cordis code, so nothing was checked.' }
  if (forceExclude && skipped.length > 0) return { code: 0, text: 'No file is left to lint.' }

  const generated = skipped.find(entry => entry.mayHoldCordis)
  const suspect = generated ?? skipped.find(({ reason }) => reason === BY_GIT || reason === BY_SETTING)
  const name = suspect && (suspect.path === cwd ? cwd : shownPath(cwd, suspect.path))
  const nameIt = suspect ? ` ${name} was skipped (${suspect.reason}); to lint it, name it on the command line.` : ''
  if (linted.length === 0) {
    return { code: 2, text: `No Cordis code was found: there were no JavaScript or TypeScript files to lint.${nameIt}` }
  }
  const advice = generated ? nameIt : `${nameIt} If ${suspect ? 'the linted files hold' : 'there is'} some, ${SET_VERSION}`
  return { code: 0, text: `No Cordis code was found, so nothing was checked.${advice}` }
}
