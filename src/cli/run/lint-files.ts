import { closeSync, openSync, readSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import type { TSESTree } from '@typescript-eslint/utils'
import { mayHoldCordisCode } from '../../analysis/index.js'
import { detectCordis, type CordisVersion } from '../../project/cordis-version.js'
import { parseSettings } from '../../project/settings.js'
import { createHosts } from './compiler-host.js'
import { levelsOf, type Config, type Configs } from '../files/config.js'
import type { Target } from '../files/discover.js'
import { createEngine, type Analysed, type Job } from './engine.js'
import { whyGenerated } from '../../project/generated.js'
import { memoize } from '../../project/memoize.js'
import type { NativeParser } from './native-parser.js'
import type { LintOptions } from '../options.js'
import { resultWithoutMessages, type Outcome } from '../outcome.js'
import { checkSyntax, ParseError } from './parse.js'
import { openProject, type Types } from './programs.js'
import type { Progress } from '../output/progress.js'
import { writeFixed } from '../files/replace-file.js'
import { screen } from './screen.js'
import { readSource, TooLargeError, type Source } from '../../project/source.js'
import { causeOf } from '../terminal.js'
import { createTsconfigs, type Project } from '../files/tsconfig.js'

const LOOKAHEAD = 4

const EVIDENCE: Record<CordisVersion['source'], string> = {
  settings: 'from the settings',
  installed: 'installed',
  manifest: 'from package.json',
  imports: 'from imports',
  assumed: 'assumed',
}

export interface Run {
  cwd: string
  options: LintOptions
  configs: Configs
  native: NativeParser
  progress: Progress
  outcome: Outcome
}

/** A file that was read, and what the native parser made of it. */
interface Opened extends Source {
  /** The types or the reason for none. Left out for a file on which no rule can report. */
  types?: Types | string
  isValid?: boolean
  tree?: () => TSESTree.Program
}

/** Lints the targets one project after another, so that only one program is alive at a time. */
export async function lintFiles(targets: Target[], { cwd, options, configs, native, progress, outcome }: Run): Promise<void> {
  const analyse = createEngine(options.preset)
  const tsconfigs = createTsconfigs(cwd)
  const hosts = createHosts(tsconfigs)
  const enabledRules = memoize((config: Config) => Object.entries(levelsOf(config, options.preset))
    .filter(([, level]) => level !== 'off' && level !== 0)
    .map(([id]) => id.replace('cordis/', '')))

  function fail(path: string, error: unknown): undefined {
    const place = error instanceof ParseError ? { line: error.line, column: error.column } : {}
    outcome.failures.push({ path, cause: causeOf(error), ...place })
  }

  async function open({ path, named }: Target, openTypes: () => Types | string): Promise<Opened | undefined> {
    const source = readUnlessGenerated(path, named)
    if (typeof source === 'string') return void outcome.skipped.push({ path, reason: source })
    if (!mayHoldCordisCode(source.text)) return { ...source, isValid: await native.accepts(path, source.text) }
    const types = openTypes()
    return { ...source, types, tree: typeof types === 'string' ? await native.treeOf(path, source.text) : undefined }
  }

  async function lintFile(path: string, file: Opened): Promise<void> {
    const { text, types, tree } = file
    if (!types) {
      if (!file.isValid) checkSyntax(path, text)
      return void outcome.linted.push({ result: resultWithoutMessages(path), depth: 'syntax' })
    }
    const config = configs.of(dirname(path))
    const clean = tree && screen({ path, text, tree: tree(), ruleNames: enabledRules(config), settings: config.settings })
    const { result, holdsCordis } = clean
      ? { ...clean, result: resultWithoutMessages(path) }
      : await lintAndFix({ path, text, config, types: typeof types === 'string' ? undefined : types, fix: options.fix }, file)
    const version = holdsCordis || result.messages.length > 0 ? detectCordis(path, text, parseSettings(config.settings)) : undefined
    outcome.linted.push({
      result,
      ...typeof types === 'string' ? { depth: 'no-types', whyNoTypes: types } : { depth: 'types' },
      cordis: version && `${version.label} (${EVIDENCE[version.source]})`,
    })
  }

  async function lintAndFix(job: Job, source: Source): Promise<Analysed> {
    const analysed = await analyse(job)
    if (analysed.result.output === undefined) return analysed
    try {
      writeFixed(job.path, source, analysed.result.output)
      outcome.fixed.push(job.path)
      return analysed
    } catch (error) {
      outcome.failures.push({ path: job.path, cause: `not fixed: ${causeOf(error)}` })
      return analyse({ ...job, fix: false })
    }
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
    const start = (target: Target): Promise<Opened | undefined> => open(target, openTypes).catch(error => fail(target.path, error))
    progress.update(done, targets.length)
    // The native parser works on the next files while the rules run on this one.
    const ahead = members.slice(0, LOOKAHEAD).map(start)
    for (const [index, { path }] of members.entries()) {
      const next = members[index + LOOKAHEAD]
      if (next) ahead.push(start(next))
      const file = await ahead.shift()
      if (file) await lintFile(path, file).catch(error => fail(path, error))
      progress.update(++done, targets.length)
    }
  }
}

/** The source, or else the reason to skip it. */
function readUnlessGenerated(path: string, named: boolean): Source | string {
  if (named) return readSource(path)
  try {
    const source = readSource(path)
    return whyGenerated(path, source.text) ?? source
  } catch (error) {
    const reason = error instanceof TooLargeError && whyGenerated(path, sampleOf(path))
    if (reason) return reason
    throw error
  }
}

/** The start and the end of a file that is too large to read, which is enough to tell a bundle. */
function sampleOf(path: string): string {
  const half = 128 * 1024
  const buffer = Buffer.alloc(2 * half)
  const file = openSync(path, 'r')
  try {
    readSync(file, buffer, 0, half, 0)
    readSync(file, buffer, half, half, statSync(path).size - half)
  } finally {
    closeSync(file)
  }
  return buffer.toString()
}
