import { dirname, isAbsolute, join, relative, sep } from 'node:path'
import { statOf } from './file-cache.js'

export function isInside(directory: string, path: string): boolean {
  const route = relative(directory, path)
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route)
}

/** Relative, with forward slashes on every system. */
export function routeFrom(directory: string, path: string): string {
  return relative(directory, path).replaceAll(sep, '/')
}

/** For people: relative inside `cwd`, absolute outside it. */
export function shownPath(cwd: string, path: string): string {
  return isInside(cwd, path) ? relative(cwd, path) || '.' : path
}

export function isRepository(directory: string): boolean {
  return statOf(join(directory, '.git')) !== undefined
}

/** The directory above, unless a repository or the file system starts here. */
export function parentInRepository(directory: string): string | undefined {
  return dirname(directory) === directory || isRepository(directory) ? undefined : dirname(directory)
}

export function repositoryOf(directory: string): string | undefined {
  const parent = parentInRepository(directory)
  if (parent) return repositoryOf(parent)
  return isRepository(directory) ? directory : undefined
}
