import { dirname } from 'node:path'
import { mayHoldCordisCode } from '../analysis/index.js'
import { detectCordis, type CordisVersion } from '../project/cordis-version.js'
import { parseSettings } from '../project/settings.js'
import { createHosts } from './compiler-host.js'
import type { Configs } from './config.js'
import type { Target } from './discover.js'
import { createEngine } from './engine.js'
import { whyGenerated } from './generated.js'
import type { LintOptions } from './options.js'
import { resultWithoutMessages, type Outcome } from './outcome.js'
import { checkSyntax, ParseError } from './parse.js'
import { openProject, type Types } from './programs.js'
import type { Progress } from './progress.js'
import { readSource, TooLargeError, writeFixed, type Source } from './source.js'
import { causeOf } from './terminal.js'
import { createTsconfigs, type Project } from './tsconfig.js'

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
  progress: Progress
  outcome: Outcome
}

/** Lints the targets one project after another, so that only one program is alive at a time. */
export async function lintFiles(targets: Target[], { cwd, options, configs, progress, outcome }: Run): Promise<void> {
  const analyse = createEngine(options.preset)
  const tsconfigs = createTsconfigs(cwd)
  const hosts = createHosts(tsconfigs)

  async function lintFile({ path, named }: Target, openTypes: () => Types | string): Promise<void> {
    const source = readUnlessGenerated(path, named)
    if (typeof source === 'string') return void outcome.skipped.push({ path, reason: source })
    const { text, isExact } = source
    if (!mayHoldCordisCode(text)) {
      checkSyntax(path, text)
      return void outcome.linted.push({ result: resultWithoutMessages(path), depth: 'syntax' })
    }

    const config = configs.of(dirname(path))
    const types = openTypes()
    const job = { path, text, config, types: typeof types === 'string' ? undefined : types }
    let { result, holdsCordis } = await analyse({ ...job, fix: options.fix && isExact })
    if (result.output !== undefined) {
      try {
        writeFixed(path, source, result.output)
        outcome.fixed.push(path)
      } catch (error) {
        outcome.failures.push({ path, cause: `not fixed: ${causeOf(error)}` });
        ({ result, holdsCordis } = await analyse({ ...job, fix: false }))
      }
    } else if (options.fix && !isExact && result.fixableErrorCount + result.fixableWarningCount > 0) {
      outcome.failures.push({ path, cause: 'not fixed: it has bytes that are not UTF-8, which writing it would change' })
    }
    const version = holdsCordis || result.messages.length > 0 ? detectCordis(path, text, parseSettings(config.settings)) : undefined
    outcome.linted.push({
      result,
      ...typeof types === 'string' ? { depth: 'no-types', whyNoTypes: types } : { depth: 'types' },
      cordis: version && `${version.label} (${EVIDENCE[version.source]})`,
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
      try {
        await lintFile(target, openTypes)
      } catch (error) {
        const place = error instanceof ParseError ? { line: error.line, column: error.column } : {}
        outcome.failures.push({ path: target.path, cause: causeOf(error), ...place })
      }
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
    const reason = error instanceof TooLargeError && whyGenerated(path, error.sample)
    if (reason) return reason
    throw error
  }
}
