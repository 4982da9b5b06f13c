import { realpathSync, statSync } from 'node:fs'
import { normalize, resolve } from 'node:path'
import { judgeFromAbove, scopeAround, type Scope } from '../../project/ignores.js'
import { routeFrom } from '../../project/paths.js'
import { DECLARATION_FILE, INSTALLED, SOURCE_FILE, walk } from '../../project/walk.js'
import type { LintOptions } from '../options.js'
import type { Outcome } from '../outcome.js'
import { causeOf } from '../terminal.js'

export interface Target {
  path: string
  /** Named on the command line, so linted whatever would have skipped it. */
  named: boolean
  /** The bytes from stdin, which stand for the file. */
  piped?: Buffer
}

/** The files to lint, each once. What is left out goes into `outcome`. */
export function discover({ paths, stdinFilename, forceExclude }: LintOptions, cwd: string, outcome: Outcome): Target[] {
  const skip = (path: string, reason: string): void => void outcome.skipped.push({ path, reason })
  const files = new Map<string, string>()
  const roots: { path: string, scope: Scope }[] = []

  for (const given of stdinFilename === undefined ? paths : [stdinFilename]) {
    const path = resolve(cwd, given)
    const { real, kind } = stdinFilename === undefined ? locate(given, path) : { real: path, kind: 'file' }
    // To be in a folder is not to ask for it by name.
    const isForced = forceExclude || /^\.[\\/]?$/.test(normalize(given))
    const scope = !isForced ? scopeAround(path) : excluded(path, kind === 'directory', forceExclude ? cwd : path)
    if (typeof scope === 'string') skip(path, scope)
    else if (kind === 'directory') roots.push({ path, scope })
    else if (kind !== 'file' || !SOURCE_FILE.test(path)) skip(path, 'not JavaScript or TypeScript')
    else if (!files.has(real)) files.set(real, path)
  }

  const onError = (path: string, error: Error): void => void outcome.failures.push({ path, cause: causeOf(error) })
  const found = walk({ roots, known: [...files.keys()], onSkip: skip, onError })
  const targets = [...[...files.values()].map(path => ({ path, named: !forceExclude })), ...found.map(path => ({ path, named: false }))]
  return targets.sort((a, b) => a.path < b.path ? -1 : 1)
}

/** The reason why a search from `start` would not have come to the path, or else its scope. */
function excluded(path: string, isDirectory: boolean, start: string): Scope | string {
  if (routeFrom(start, path).split('/').some(name => INSTALLED.has(name))) return 'installed packages'
  return !isDirectory && DECLARATION_FILE.test(path) ? 'type declarations' : judgeFromAbove(path, isDirectory)
}

function locate(given: string, path: string): { real: string, kind: 'directory' | 'file' | 'other' } {
  try {
    const real = realpathSync.native(given === '' ? given : path)
    const stats = statSync(real)
    return { real, kind: stats.isDirectory() ? 'directory' : stats.isFile() ? 'file' : 'other' }
  } catch (error) {
    const hint = given.includes('*') ? ' Patterns are for the shell to expand; a directory is searched without one.' : ''
    throw new Error(`Cannot lint "${given}": ${causeOf(error)}.${hint}`, { cause: error })
  }
}
