// A report in words, for the command and for a test's failure alike.
import { DSH_SERVICES } from '../cordis/services.js'
import { ownFile } from './own-files.js'
import type { Finding, Report } from './report.js'

/** The page that explains a finding. */
export function pageOf({ rule }: Finding): string {
  return ownFile(rule ? `docs/rules/${rule}.md` : 'docs/reload.md')
}

/** What was run and what was not. `subject` names the plugin. */
export function summaryOf(report: Report, subject: string): string[] {
  const { runtime, loads, withdrawn, standIns, notRun, notes } = report
  if (!runtime) return []
  const times = ['`apply` did not run to its end', '`apply` ran to its end once'][loads] ?? `\`apply\` ran to its end ${loads} times`
  const named = standIns.map(name => DSH_SERVICES.has(name) ? name : `${name} (not in the service table)`)
  return [
    `Ran ${subject} on ${runtime}: ${times}.`,
    ...withdrawn.length > 0 ? [`  Withdrawn and restored: ${withdrawn.join(', ')}`] : [],
    ...named.length > 0 ? [`  Stand-ins: ${named.join(', ')}`] : [],
    `  Not run: the browser half (if any), and handlers that nothing triggered${notRun.length > 0 ? `: ${notRun.join(', ')}` : ''}`,
    ...notes.map(note => `  ${note}`),
  ]
}
