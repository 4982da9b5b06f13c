import { dirname, resolve } from 'node:path'
import { memoize } from '../../project/memoize.js'
import { shownPath } from '../../project/paths.js'
import { TooLargeError, type Source } from '../../project/source.js'
import { screen } from '../../rules/support/screen.js'
import { ParseError } from '../../syntax/parse.js'
import { levelsOf, type Config } from '../files/config.js'
import type { Target } from '../files/discover.js'
import { readTarget } from '../files/read.js'
import { createTsconfigs, type Project } from '../files/tsconfig.js'
import { resultWithoutMessages } from '../outcome.js'
import { causeOf } from '../terminal.js'
import { createHosts } from './compiler-host.js'
import { describeCordis } from './describe-cordis.js'
import { createEngine } from './engine.js'
import { explainSyntaxError } from './parse.js'
import { openProject, type Types } from './programs.js'
import { repair } from './repair.js'
import type { Run } from './run.js'

/** Lints the targets one project after another, so that only one program is alive at a time. */
export async function lintFiles(targets: Target[], run: Run): Promise<void> {
  const { cwd, options, configs, progress, outcome } = run
  const analyse = createEngine(options)
  const tsconfigs = createTsconfigs(cwd)
  const hosts = createHosts(tsconfigs, (path, limit) =>
    outcome.notes.add(`No types from ${shownPath(cwd, resolve(path))}: larger than the limit of ${limit / 1024 / 1024} MiB`))
  const enabledRules = memoize((config: Config) => Object.entries(levelsOf(config, options.preset))
    .filter(([, level]) => level !== 'off' && level !== 0)
    .map(([id]) => id.replace('cordis/', '')))

  function fail(path: string, error: unknown, source?: Source): undefined {
    const place = error instanceof ParseError && error.line ? { line: error.line, column: error.column, source: source?.text } : undefined
    const cause = place && source?.isExact === false ? 'not UTF-8; save it as UTF-8' : causeOf(error)
    outcome.failures.push({ path, cause, ...place, isTooLarge: error instanceof TooLargeError })
  }

  async function lintFile(target: Target, source: Source, openTypes: () => Types | string): Promise<void> {
    const { path } = target
    const { text } = source
    const config = configs.of(dirname(path))
    const { cordis, hasReports, hasReportsWith } = screen(path, text, config.settings, enabledRules(config))
    const mayReport = hasReports || !!hasReportsWith || text.includes('cordis/')
    if (!mayReport && !cordis) return void outcome.linted.set(path, { result: resultWithoutMessages(path), depth: 'syntax' })
    const types = openTypes()
    const job = { path, text, config, types: typeof types === 'string' ? undefined : types }
    const result = mayReport ? await analyse(job) : resultWithoutMessages(path)
    outcome.linted.set(path, {
      result: await repair(target, source, result, draft => analyse({ ...job, text: draft }), run),
      ...typeof types === 'string' ? { depth: 'no-types', whyNoTypes: types } : { depth: 'types' },
      cordis: cordis && describeCordis(path, cordis, run),
    })
  }

  const groups = new Map<Project | string, Target[]>()
  for (const target of targets) {
    const project = options.types ? tsconfigs.projectOf(target.path) : 'turned off by --no-types'
    if (!groups.get(project)?.push(target)) groups.set(project, [target])
  }

  let done = 0
  for (const [project, members] of groups) {
    let types: Types | string | undefined
    const openTypes = (): Types | string => types ??= typeof project === 'string' ? project : openProject(project, hosts)
    for (const target of members) {
      progress.update(done++, targets.length)
      let source: ReturnType<typeof readTarget> | undefined
      try {
        source = readTarget(target)
        if ('reason' in source)
          outcome.skipped.push({ path: target.path, reason: source.reason, mayHoldCordis: /\b(?:apply|cordis|koishi)\b/.test(source.text) })
        else await lintFile(target, source, openTypes)
      } catch (error) {
        const read = source && 'isExact' in source ? source : undefined
        fail(target.path, read && error instanceof ParseError ? explainSyntaxError(target.path, read.text, error) : error, read)
      }
    }
  }
}
