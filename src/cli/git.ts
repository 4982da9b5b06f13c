import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { statOf } from '../project/file-cache.js'
import { createPatterns, type Patterns } from './patterns.js'

export function gitignoreIn(directory: string): Patterns[] {
  const path = join(directory, '.gitignore')
  try {
    return statOf(path)?.isFile() ? [createPatterns(directory, readFileSync(path, 'utf8').replace(/^\uFEFF/, ''))] : []
  } catch {
    // Git too goes on without a .gitignore that it cannot read.
    return []
  }
}

/** The files in Git's index and the directories that hold them. Empty where Git is missing or refuses. */
export function trackedPaths(repository: string): Set<string> {
  const paths = new Set<string>()
  for (const file of listIndex(repository)) {
    for (let path = join(repository, file); path !== repository && !paths.has(path); path = dirname(path)) paths.add(path)
  }
  return paths
}

function listIndex(repository: string): string[] {
  try {
    // A repository's own configuration can name a program as its fsmonitor, and nothing of the project's may run.
    const args = ['-c', 'core.fsmonitor=', '-C', repository, 'ls-files', '-z']
    const listing = execFileSync('git', args, { encoding: 'utf8', maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'ignore'] })
    return listing.split('\0').filter(Boolean)
  } catch {
    return []
  }
}
