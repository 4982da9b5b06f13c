import { createRequire } from 'node:module'
import { dirname, join, resolve } from 'node:path'
import type * as ChildProcess from 'node:child_process'
import { cachedLookup, cachedReader, readText, statOf } from './file-cache.js'
import { createPatterns, type Patterns } from './patterns.js'

/** Each package of a monorepo asks for the list at its top. */
const readPatterns = cachedReader((text, path) => /^[^#\r\n]/m.test(text) ? [createPatterns(dirname(path), text)] : [])

export function gitignoreIn(directory: string): Patterns[] {
  return patternsIn(join(directory, '.gitignore'), directory)
}

/** The repository's own list, which is never committed. */
export function excludesOf(repository: string): Patterns[] {
  const own = gitDirectoryOf(repository)
  const shared = resolve(own, readText(join(own, 'commondir'))?.trim() ?? '.')
  return patternsIn(join(shared, 'info', 'exclude'), repository)
}

/** Git too goes on without a list that it cannot read. */
function patternsIn(path: string, directory: string): Patterns[] {
  return readPatterns(path)?.map(({ matcher }) => ({ directory, matcher })) ?? []
}

/** In a worktree or a submodule, `.git` is a file that points elsewhere. */
function gitDirectoryOf(repository: string): string {
  const pointer = readText(join(repository, '.git'))
  return resolve(repository, pointer?.replace(/^gitdir:/, '').trim() ?? '.git')
}

/** The files in Git's index and the directories that hold them. Empty where Git is missing or refuses. */
export const trackedPaths = cachedLookup((repository): ReadonlySet<string> => {
  const paths = new Set<string>()
  for (const file of statOf(join(gitDirectoryOf(repository), 'index')) ? listIndex(repository) : []) {
    for (let path = join(repository, file); path !== repository && !paths.has(path); path = dirname(path)) paths.add(path)
  }
  return paths
})

function listIndex(repository: string): string[] {
  const { spawnSync } = createRequire(import.meta.url)('node:child_process') as typeof ChildProcess
  // A repository's own configuration can name a program as its fsmonitor, and nothing of the project's may run.
  const args = ['-c', 'core.fsmonitor=', '-C', repository, 'ls-files', '-z']
  // A Git hook sets these for the repository that is being committed to, which need not be this one.
  const env = { ...process.env, GIT_DIR: undefined, GIT_INDEX_FILE: undefined, GIT_WORK_TREE: undefined }
  const { status, stdout } = spawnSync('git', args, { env, encoding: 'utf8', maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'ignore'] })
  return status === 0 ? stdout.split('\0').filter(Boolean) : []
}
