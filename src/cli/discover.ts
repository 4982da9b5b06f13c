import { readdirSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import type { Configs } from './config.js'
import { gitignoreIn, trackedPaths } from './git.js'
import { memoize } from './memoize.js'
import type { Outcome } from './outcome.js'
import { isInside, isRepository, repositoryOf } from './paths.js'
import { entering, isIgnored, type Patterns } from './patterns.js'
import { causeOf } from './terminal.js'

const SOURCE = /\.(?:[cm]?[jt]s|[jt]sx)$/i
const DECLARATION = /\.d\.(?:[cm]ts|(?:[^./\\]+\.)?ts)$/
const COMPONENT = /\.(?:vue|svelte|astro)$/
const NEVER_SOURCE = new Set(['.git', '.hg', '.svn'])
const INSTALLED = new Set(['node_modules', '.yarn', '.pnpm-store', '.pnp.cjs', '.pnp.loader.mjs'])

export interface Target {
  path: string
  /** Named on the command line, so linted whatever would have skipped it. */
  named: boolean
}

/** What decides about the entries of one directory. */
interface Scope {
  repository: string | undefined
  gitignores: Patterns[]
  ignores: Patterns[]
  /** Inside a directory that Git ignores, where only tracked files count. */
  onlyTracked: boolean
}

/** The files to lint under `paths`, each once. What is left out goes into `outcome`. */
export function discover(paths: string[], cwd: string, configs: Configs, outcome: Outcome): Target[] {
  const targets: Target[] = []
  const seen = new Set<string>()
  const links: { path: string, scope: Scope }[] = []
  const tracked = memoize(trackedPaths)
  const skip = (path: string, reason: string): void => void outcome.skipped.push({ path, reason })

  function attempt(path: string, action: () => void): void {
    try {
      action()
    } catch (error) {
      if (!(error instanceof Error && 'syscall' in error)) throw error
      outcome.failures.push({ path, cause: causeOf(error) })
    }
  }

  function isNew(real: string): boolean {
    return seen.size < seen.add(real).size
  }

  function walk(directory: string, real: string, outer: Scope): void {
    const scope = enter(outer, directory, configs)
    attempt(directory, () => {
      for (const entry of readdirSync(directory, { withFileTypes: true })) {
        const path = join(directory, entry.name)
        if (entry.isSymbolicLink()) links.push({ path, scope })
        else visit(path, join(real, entry.name), entry, scope)
      }
    })
  }

  function visit(path: string, real: string, kind: Dirent | Stats, scope: Scope): void {
    const isDirectory = kind.isDirectory()
    const name = basename(path)
    const mayBeCode = isDirectory ? !NEVER_SOURCE.has(name) : kind.isFile() && (SOURCE.test(name) || COMPONENT.test(name))
    if (!mayBeCode || !isNew(real)) return
    if (INSTALLED.has(name)) return skip(path, 'installed packages')
    if (isIgnored(scope.ignores, path, isDirectory)) return skip(path, 'ignored by package.json')
    const gitIgnores = scope.onlyTracked || isIgnored(scope.gitignores, path, isDirectory)
    if (gitIgnores && !(scope.repository && tracked(scope.repository).has(path))) return skip(path, 'ignored by .gitignore')
    if (isDirectory) walk(path, real, { ...scope, onlyTracked: gitIgnores })
    else if (DECLARATION.test(name)) skip(path, 'type declarations')
    else if (COMPONENT.test(name)) skip(path, 'not JavaScript or TypeScript')
    else targets.push({ path, named: false })
  }

  function follow(path: string, scope: Scope): void {
    let real: string
    try {
      real = realpathSync.native(path)
    } catch {
      return skip(path, 'broken symbolic links')
    }
    attempt(path, () => {
      if (!isInside(real, realpathSync.native(dirname(path)))) visit(path, real, statSync(real), scope)
    })
  }

  const roots = locate(paths, cwd)
  for (const { path, real } of roots.filter(root => !root.isDirectory && isNew(root.real))) {
    if (SOURCE.test(path) && statSync(real).isFile()) targets.push({ path, named: true })
    else skip(path, 'not JavaScript or TypeScript')
  }
  // Innermost first, so that a named directory is entered even if a walk from above would skip it.
  for (const { path, real } of roots.filter(root => root.isDirectory).sort((a, b) => b.real.length - a.real.length)) {
    if (isNew(real)) walk(path, real, scopeAbove(path, configs))
  }
  // Links come last, so that a file which has a path of its own is reported under it.
  for (const { path, scope } of links) follow(path, scope)
  return targets.sort((a, b) => a.path < b.path ? -1 : 1)
}

function locate(paths: string[], cwd: string): { path: string, real: string, isDirectory: boolean }[] {
  return paths.map(given => {
    const path = resolve(cwd, given)
    try {
      return { path, real: realpathSync.native(given === '' ? given : path), isDirectory: statSync(path).isDirectory() }
    } catch (error) {
      const hint = given.includes('*') ? ' Patterns are for the shell to expand; a directory is searched without one.' : ''
      throw new Error(`Cannot lint "${given}": ${causeOf(error)}.${hint}`, { cause: error })
    }
  })
}

function enter(outer: Scope, directory: string, configs: Configs): Scope {
  const base = isRepository(directory) ? { repository: directory, gitignores: [], onlyTracked: false } : outer
  return {
    ...base,
    gitignores: [...entering(base.gitignores, directory), ...gitignoreIn(directory)],
    ignores: entering(configs.of(directory).ignores, directory),
  }
}

/** Gathers the .gitignore files between the root of the repository and a directory. */
function scopeAbove(directory: string, configs: Configs): Scope {
  const repository = repositoryOf(directory)
  if (!repository || repository === directory) return { repository, gitignores: [], ignores: [], onlyTracked: false }
  return enter(scopeAbove(dirname(directory), configs), dirname(directory), configs)
}
