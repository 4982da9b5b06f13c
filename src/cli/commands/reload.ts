import { resolve } from 'node:path'
import type { ESLint, Linter } from 'eslint'
import { injectedByPatches } from '../../project/patch-file.js'
import { shownPath } from '../../project/paths.js'
import { parseSettings } from '../../project/settings.js'
import { readSource } from '../../project/source.js'
import { findEntry, readJson, type Entry } from '../../reload/entry.js'
import type { Job } from '../../reload/job.js'
import { cordisMajorOf, findPlugin } from '../../reload/package.js'
import { emptyReport, NoVerdict, type Location, type Report } from '../../reload/report.js'
import { pageOf, summaryOf } from '../../reload/summary.js'
import { supervise } from '../../reload/supervise.js'
import { createConfigs } from '../files/config.js'
import type { Format, ReloadOptions } from '../options.js'
import { resultWithoutMessages, withMessages } from '../outcome.js'
import { format } from '../output/format.js'
import { count, printable, type Terminal } from '../terminal.js'

const DEFAULT_TIMEOUT = 10
const TYPESCRIPT = /\.(?:[cm]?ts|[jt]sx)$/

/** Runs the plugin. The findings go to stdout, the summary to stderr. */
export async function reload(options: ReloadOptions, terminal: Terminal): Promise<0 | 1 | 2> {
  const { cwd, stdout, stderr } = terminal
  let subject = resolve(cwd, options.path)
  let report: Report
  try {
    const entry = findEntry(subject)
    subject = entry.file
    report = await supervise(jobOf(entry, options, cwd))
  } catch (error) {
    if (!(error instanceof NoVerdict)) throw error
    report = { ...emptyReport(), obstacle: error }
  }

  const { findings, obstacle } = report
  const pages = [...new Set(findings.map(pageOf))].map(page => `  Explained in ${shownPath(cwd, page)}`)
  const verdict = findings.length > 0 ? [`Found ${count(findings.length, 'problem')}.`] : obstacle ? [] : ['Nothing survived unload.']
  if (obstacle) verdict.push(`No verdict on ${shownPath(cwd, subject)}. ${obstacle.message}`)
  stdout.write(format(options.format, resultsOf(report, subject, options.format), terminal))
  stderr.write([...summaryOf(report, shownPath(cwd, subject)), ...pages, ...verdict].map(line => `${printable(line)}\n`).join(''))
  return obstacle ? 2 : findings.length > 0 ? 1 : 0
}

function jobOf({ file, directory, manifest }: Entry, options: ReloadOptions, cwd: string): Job {
  const settings = parseSettings(createConfigs(cwd).of(directory).settings)
  const plugins = options.with.map(name => ({ name, file: findPlugin(name, cwd, directory) }))
  return {
    entry: file,
    directory,
    major: cordisMajorOf(file, textOf(file) ?? '', settings),
    config: options.config === undefined ? undefined : readJson(resolve(cwd, options.config)),
    inject: (manifest && injectedByPatches(manifest)) ?? [],
    with: plugins,
    bindings: [...settings.registrations],
    limit: (options.timeout ?? DEFAULT_TIMEOUT) * 1000,
    interrupt: options.interrupt,
    typescript: [file, ...plugins.map(plugin => plugin.file)].some(path => TYPESCRIPT.test(path)),
  }
}

/** One result for each file, the entry's among them. No verdict is a fatal message, as a syntax error is in ESLint. */
function resultsOf({ findings, obstacle }: Report, entry: string, name: Format): ESLint.LintResult[] {
  const files = new Map<string, Linter.LintMessage[]>([[entry, []]])
  const add = (location: Location | undefined, message: Omit<Linter.LintMessage, 'line' | 'column'>): void => {
    const { file, line, column } = location ?? { file: entry, line: 1, column: 1 }
    files.set(file, [...files.get(file) ?? [], { ...message, line, column }])
  }
  if (obstacle) add(obstacle.location, { ruleId: null, fatal: true, severity: 2, message: obstacle.message })
  for (const { location, rule = 'reload', message } of findings) add(location, { ruleId: `cordis/${rule}`, severity: 2, message })
  return [...files].sort(([a], [b]) => a < b ? -1 : 1).map(([file, messages]) => ({
    ...withMessages(resultWithoutMessages(file), messages.sort((a, b) => a.line - b.line || a.column - b.column)),
    source: messages.length > 0 && name !== 'json' ? textOf(file) : undefined,
  }))
}

/** A file that is too large, or that only a source map names, goes without its text. */
function textOf(file: string): string | undefined {
  try {
    return readSource(file).text
  } catch {
    return undefined
  }
}
