import { readdirSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { statOf } from './file-cache.js'
import { enter, judge, type Scope } from './ignores.js'
import { isInside } from './paths.js'

export const SOURCE_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/i
export const DECLARATION_FILE = /\.d\.(?:[cm]ts|(?:[^./\\]+\.)?ts)$/
export const INSTALLED = new Set(['node_modules', '.yarn', '.pnpm-store', '.pnp.cjs', '.pnp.loader.mjs'])
const COMPONENT = /\.(?:vue|svelte|astro)$/
const NEVER_SOURCE = new Set(['.git', '.hg', '.svn'])

export interface Walk {
  /** Each directory with the scope that it lies in. */
  roots: { path: string, scope: Scope }[]
  /** Real paths that the caller has already. */
  known?: string[]
  /** Leaves a file or directory out, before anything else is asked about it. */
  prune?: (path: string, isDirectory: boolean) => boolean
  onSkip?: (path: string, reason: string) => void
  onError?: (path: string, error: Error) => void
}

/** The JavaScript and TypeScript files under some directories, each once and in no order. Reads none of them. */
export function walk({ roots, known, prune, onSkip, onError }: Walk): string[] {
  const files: string[] = []
  const seen = new Set(known)
  const links: { path: string, scope: Scope }[] = []
  const isNew = (real: string): boolean => seen.size < seen.add(real).size

  function attempt(path: string, action: () => void): void {
    try {
      action()
    } catch (error) {
      if (!(error instanceof Error && 'syscall' in error)) throw error
      onError?.(path, error)
    }
  }

  function descend(directory: string, real: string, outer: Scope): void {
    // Tells a cached lookup that it depends on the entries of this directory.
    statOf(directory)
    attempt(directory, () => {
      const entries = readdirSync(directory, { withFileTypes: true })
      const scope = enter(outer, directory, name => entries.some(entry => entry.name === name))
      for (const entry of entries) {
        const path = join(directory, entry.name)
        if (entry.isSymbolicLink()) links.push({ path, scope })
        else visit(path, real === directory ? path : join(real, entry.name), entry, scope)
      }
    })
  }

  function visit(path: string, real: string, kind: Dirent | Stats, outer: Scope): void {
    const isDirectory = kind.isDirectory()
    const name = basename(path)
    const mayBeCode = isDirectory ? !NEVER_SOURCE.has(name) : kind.isFile() && (SOURCE_FILE.test(name) || COMPONENT.test(name))
    if (!mayBeCode || !isNew(real)) return
    if (INSTALLED.has(name)) return onSkip?.(path, 'installed packages')
    if (prune?.(path, isDirectory)) return
    const scope = judge(outer, path, isDirectory)
    if (typeof scope === 'string') onSkip?.(path, scope)
    else if (isDirectory) descend(path, real, scope)
    else if (DECLARATION_FILE.test(name)) onSkip?.(path, 'type declarations')
    else if (COMPONENT.test(name)) onSkip?.(path, 'not JavaScript or TypeScript')
    else files.push(path)
  }

  function follow(path: string, scope: Scope): void {
    if (!statOf(path)) return onSkip?.(path, 'broken symbolic links')
    attempt(path, () => {
      const real = realpathSync.native(path)
      if (!isInside(real, realpathSync.native(dirname(path)))) visit(path, real, statSync(real), scope)
    })
  }

  // Innermost first, so that a root is entered even if a walk from above would skip it.
  for (const { path, scope } of roots.toSorted((a, b) => b.path.length - a.path.length)) {
    attempt(path, () => {
      const real = realpathSync.native(path)
      if (isNew(real)) descend(path, real, scope)
    })
  }
  // Links come last, so that a file which has a path of its own is found under it.
  for (const { path, scope } of links) follow(path, scope)
  return files
}
