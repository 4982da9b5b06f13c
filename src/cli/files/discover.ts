import { realpathSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { scopeAround } from '../../project/ignores.js'
import { SOURCE_FILE, walk } from '../../project/walk.js'
import type { Outcome } from '../outcome.js'
import { causeOf } from '../terminal.js'

export interface Target {
  path: string
  /** Named on the command line, so linted whatever would have skipped it. */
  named: boolean
}

/** The files to lint under `paths`, each once. What is left out goes into `outcome`. */
export function discover(paths: string[], cwd: string, outcome: Outcome): Target[] {
  const skip = (path: string, reason: string): void => void outcome.skipped.push({ path, reason })
  const located = locate(paths, cwd)
  const named = new Map<string, string>()
  for (const { path, real } of located.filter(root => !root.isDirectory)) {
    if (!SOURCE_FILE.test(path) || !statSync(real).isFile()) skip(path, 'not JavaScript or TypeScript')
    else if (!named.has(real)) named.set(real, path)
  }
  const found = walk({
    roots: located.filter(root => root.isDirectory).map(({ path }) => ({ path, scope: scopeAround(path) })),
    known: [...named.keys()],
    onSkip: skip,
    onError: (path, error) => outcome.failures.push({ path, cause: causeOf(error) }),
  })
  const targets = [...[...named.values()].map(path => ({ path, named: true })), ...found.map(path => ({ path, named: false }))]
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
