import { dirname, resolve } from 'node:path'
import type { TSESTree } from '@typescript-eslint/utils'
import { mayHoldCordisCode } from '../../analysis/index.js'
import { detectCordis } from '../../project/cordis-version.js'
import { memoize } from '../../project/memoize.js'
import { shownPath } from '../../project/paths.js'
import { parseSettings } from '../../project/settings.js'
import { TooLargeError, type Source } from '../../project/source.js'
import { ParseError, parseSource } from '../../syntax/parse.js'
import { levelsOf, type Config } from '../files/config.js'
import type { Target } from '../files/discover.js'
import { readTarget } from '../files/read.js'
import { createTsconfigs, type Project } from '../files/tsconfig.js'
import { resultWithoutMessages } from '../outcome.js'
import { causeOf } from '../terminal.js'
import { createHosts } from './compiler-host.js'
import { describeCordis } from './describe-cordis.js'
import { createEngine } from './engine.js'
import { createNativeParser } from './native-parser.js'
import { explainSyntaxError } from './parse.js'
import { openProject, type Types } from './programs.js'
import { repair } from './repair.js'
import type { Run } from './run.js'
import { screen } from './screen.js'

const LOOKAHEAD = 4

/** A file that was read, and what the native parser made of it. */
interface Opened extends Source {
  /** The types or the reason for none. Left out for a file on which no rule can report. */
  types?: Types | string
  isValid?: boolean
  tree?: () => TSESTree.Program
}

/** Lints the targets one project after another, so that only one program is alive at a time. */
export async function lintFiles(targets: Target[], run: Run): Promise<void> {
  const { cwd, options, configs, progress, outcome } = run
  const native = createNativeParser()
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

  async function open(target: Target, openTypes: () => Types | string): Promise<Opened | undefined> {
    const { path } = target
    const source = readTarget(target)
    if ('reason' in source) return void outcome.skipped.push({ path, reason: source.reason, mayHoldCordis: mayHoldCordisCode(source.text) })
    const mayReport = mayHoldCordisCode(source.text) || source.text.includes('cordis/')
    if (!mayReport) return { ...source, isValid: await native.accepts(path, source.text) }
    const types = openTypes()
    return { ...source, types, tree: typeof types === 'string' ? await native.treeOf(path, source.text) : undefined }
  }

  async function lintFile(target: Target, file: Opened): Promise<void> {
    const { path } = target
    const { text, types, tree } = file
    if (!types) {
      try {
        if (!file.isValid) parseSource(path, text)
      } catch (error) {
        throw error instanceof ParseError ? explainSyntaxError(path, text, error) : error
      }
      return void outcome.linted.set(path, { result: resultWithoutMessages(path), depth: 'syntax' })
    }
    const config = configs.of(dirname(path))
    const job = { path, text, config, types: typeof types === 'string' ? undefined : types }
    const clean = tree && screen({ path, text, tree: tree(), ruleNames: enabledRules(config), settings: config.settings })
    const { result, holdsCordis } = clean ? { ...clean, result: resultWithoutMessages(path) } : await analyse(job)
    const version = holdsCordis || result.messages.length > 0 ? detectCordis(path, text, parseSettings(config.settings)) : undefined
    outcome.linted.set(path, {
      result: await repair(target, file, result, async draft => (await analyse({ ...job, text: draft })).result, run),
      ...typeof types === 'string' ? { depth: 'no-types', whyNoTypes: types } : { depth: 'types' },
      cordis: version && describeCordis(path, version, run),
    })
  }

  const groups = new Map<Project | string, Target[]>()
  for (const target of targets) {
    const project = options.types ? tsconfigs.projectOf(target.path) : 'turned off by --no-types'
    if (!groups.get(project)?.push(target)) groups.set(project, [target])
  }

  let done = 0
  try {
    for (const [project, members] of groups) {
      let types: Types | string | undefined
      const openTypes = (): Types | string => types ??= typeof project === 'string' ? project : openProject(project, hosts)
      const start = (target: Target): Promise<Opened | undefined> => open(target, openTypes).catch(error => fail(target.path, error))
      progress.update(done, targets.length)
      // The native parser works on the next files while the rules run on this one.
      const ahead = members.slice(0, LOOKAHEAD).map(start)
      for (const [index, target] of members.entries()) {
        const next = members[index + LOOKAHEAD]
        if (next) ahead.push(start(next))
        const file = await ahead.shift()
        if (file) await lintFile(target, file).catch(error => fail(target.path, error, file))
        progress.update(++done, targets.length)
      }
    }
  } finally {
    native.close()
  }
}
