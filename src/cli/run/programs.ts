import { dirname, join, resolve } from 'node:path'
import type { Program } from 'typescript'
import { CORE_PACKAGES, familyOf } from '../../cordis/packages.js'
import { manifestOf } from '../../project/manifest.js'
import { memoize } from '../../project/memoize.js'
import { shownPath } from '../../project/paths.js'
import { createTsconfigs, type Project } from '../files/tsconfig.js'
import { causeOf } from '../terminal.js'
import { ts } from '../typescript.js'
import { createHosts } from './compiler-host.js'
import { withoutTypes, type FileTypes, type Typing } from './file-types.js'
import type { Run } from './run.js'

const UNRESOLVED = 'the types of Cordis are not imported, or do not resolve'

/** Gives each file the types of its project, and builds a program only when a rule has a question for it. */
export function createTyping({ cwd, outcome }: Run): Typing {
  const tsconfigs = createTsconfigs(cwd)
  const projectOf = memoize(tsconfigs.projectOf)
  const hosts = createHosts(tsconfigs, (path, limit) =>
    outcome.notes.add(`No types from ${shownPath(cwd, resolve(path))}: larger than the limit of ${limit / 1024 / 1024} MiB`))
  for (const { path, after } of outcome.fixed.values()) hosts.setText(path, after)
  const failures = new Map<Project, string>()
  const resolvesCordis = memoize(findsCordis)
  let open: { project: Project, program: Program, isStale: boolean } | undefined

  function setText(path: string, text: string): void {
    const held = open?.program.getSourceFile(path)
    if (held && held.text !== text.replace(/^\uFEFF/, '')) open!.isStale = true
    hosts.setText(path, text)
  }

  function programOf(project: Project): Program | undefined {
    if (failures.has(project)) return undefined
    if (open?.project === project && !open.isStale) return open.program
    const { fileNames: rootNames, options, projectReferences } = project.commandLine
    const oldProgram = open?.project === project ? open.program : undefined
    open = undefined
    hosts.trim()
    try {
      const program = ts.createProgram({ rootNames, options, projectReferences, oldProgram, host: hosts.hostFor(options) })
      program.getTypeChecker()
      open = { project, program, isStale: false }
    } catch (error) {
      // A file may have been left half bound.
      hosts.trim(0)
      failures.set(project, `TypeScript could not load the project: ${causeOf(error)}`)
    }
    return open?.program
  }

  function typesIn(project: Project, path: string): FileTypes {
    let wasAsked = false
    return {
      programWith: text => lazily(() => {
        wasAsked = true
        setText(path, text)
        return programOf(project)
      }),
      settle(text) {
        if (wasAsked || outcome.fixed.has(path)) setText(path, text)
      },
      whyNone: () => failures.get(project) ?? (wasAsked || resolvesCordis(project) ? undefined : UNRESOLVED),
    }
  }

  return {
    of(path) {
      const project = projectOf(path)
      return typeof project === 'string' ? withoutTypes(project) : typesIn(project, path)
    },
    byProject(targets) {
      const order = [...new Set(targets.map(({ path }) => projectOf(path)))]
      return order.flatMap(project => targets.filter(({ path }) => projectOf(path) === project))
    },
  }
}

/** Stands in for a program until it is asked something. One that could not be built holds no file. */
function lazily(build: () => Program | undefined): Program {
  const built = memoize<void, Program>(() => build() ?? ts.createProgram([], { noLib: true, types: [] }))
  return new Proxy({} as Program, { get: (_, key): unknown => Reflect.get(built(), key) })
}

/** Whether an import of Cordis, or of a package that is built on it, would find types. */
function findsCordis({ path, commandLine: { options, fileNames } }: Project): boolean {
  const importer = fileNames[0] ?? join(dirname(path), 'index.ts')
  const dependencies = manifestOf(importer)?.dependencies.filter(({ name }) => familyOf(name)).map(({ specifier }) => specifier) ?? []
  return [...CORE_PACKAGES, ...dependencies].some(name => ([ts.ModuleKind.ESNext, ts.ModuleKind.CommonJS] as const)
    .some(mode => ts.resolveModuleName(name, importer, options, ts.sys, undefined, undefined, mode).resolvedModule))
}
