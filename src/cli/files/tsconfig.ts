import { dirname, resolve } from 'node:path'
import type { Diagnostic, ExtendedConfigCacheEntry, ParsedCommandLine } from 'typescript'
import { memoize } from '../../project/memoize.js'
import { shownPath } from '../../project/paths.js'
import { TooLargeError } from '../../project/source.js'
import { causeOf } from '../terminal.js'
import { readWithinLimit, ts } from '../typescript.js'
import { NOT_COVERED, tsconfigsAbove } from './tsconfig-paths.js'

/** An empty project, or an option or value of another TypeScript version: the rest of the file still holds. */
const HARMLESS = new Set([5023, 5025, 6046, 17010, 17018, 18002, 18003])

export interface Project {
  path: string
  commandLine: ParsedCommandLine
}

export interface Tsconfigs {
  /** The project that lists the file, or else the reason why there is none. */
  projectOf: (file: string) => Project | string
  /** A project, or else what is wrong with its tsconfig. */
  load: (path: string) => Project | string
}

export function createTsconfigs(cwd: string): Tsconfigs {
  const extended = new Map<string, ExtendedConfigCacheEntry>()

  const load = memoize((path: string): Project | string => {
    try {
      return { path, commandLine: parseTsconfig(path, extended) }
    } catch (error) {
      return `${shownPath(cwd, path)} is broken: ${causeOf(error)}`
    }
  })

  /** Each file of a tsconfig and of its references, with the closest project that lists it. */
  const coverageOf = memoize((path: string) => {
    const owners = new Map<string, Project>()
    let problem: string | undefined
    const queue = new Set([path])
    for (const next of queue) {
      const project = load(next)
      if (typeof project === 'string') {
        problem ??= project
        continue
      }
      for (const file of filesOf(project)) if (!owners.has(file)) owners.set(file, project)
      for (const reference of project.commandLine.projectReferences ?? []) queue.add(resolve(ts.resolveProjectReferencePath(reference)))
    }
    return { owners, problem }
  })

  const filesOf = memoize((project: Project) => new Set(project.commandLine.fileNames.map(file => resolve(file))))

  const candidatesFor = memoize(tsconfigsAbove)

  function projectOf(file: string): Project | string {
    let reason: string | undefined
    for (const path of candidatesFor(dirname(file))) {
      const nearest = load(path)
      if (typeof nearest === 'string') return nearest
      if (filesOf(nearest).has(file)) return nearest
      const { owners, problem } = coverageOf(path)
      const owner = owners.get(file)
      if (owner) return owner
      reason ??= problem
    }
    return reason ?? NOT_COVERED
  }

  return { projectOf, load }
}

function parseTsconfig(path: string, extended: Map<string, ExtendedConfigCacheEntry>): ParsedCommandLine {
  const fail = (diagnostic: Diagnostic): never => {
    throw new Error(ts.flattenDiagnosticMessageText(diagnostic.messageText, ' '))
  }
  const readFile = (file: string): string | undefined => readWithinLimit(file, () => {
    throw new TooLargeError()
  })
  const host = { ...ts.sys, readFile, onUnRecoverableConfigFileDiagnostic: fail }
  const commandLine = ts.getParsedCommandLineOfConfigFile(path, undefined, host, extended)!
  const error = ts.getConfigFileParsingDiagnostics(commandLine).find(diagnostic => !HARMLESS.has(diagnostic.code))
  return error ? fail(error) : commandLine
}
