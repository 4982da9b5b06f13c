// What a project asks to leave out: Git's lists, and `ignores` in the `cordis-lint` field of package.json.
import { basename, dirname, join } from 'node:path'
import { statOf } from './file-cache.js'
import { excludesOf, gitignoreIn, trackedPaths } from './git.js'
import { isRecord, readManifest, type Manifest } from './manifest.js'
import { isRepository, parentInRepository, routeFrom } from './paths.js'
import { createPatterns, entering, isIgnored, type Patterns } from './patterns.js'

export const BY_SETTING = 'ignored by package.json'
export const BY_GIT = 'ignored by .gitignore'

/** What decides about the entries of one directory. */
export interface Scope {
  repository: string | undefined
  gitignores: Patterns[]
  ignores: Patterns[]
  manifests: Manifest[]
  /** Inside a directory that Git ignores, where only tracked files count. */
  onlyTracked: boolean
}

const OUTSIDE: Scope = { repository: undefined, gitignores: [], ignores: [], manifests: [], onlyTracked: false }

/** The scope inside `directory`. Entering a directory sets aside the patterns that ignore it. */
export function enter(outer: Scope, directory: string, has: (name: string) => boolean = () => true): Scope {
  const startsRepository = has('.git') && isRepository(directory)
  const base = startsRepository ? { ...outer, repository: directory, gitignores: excludesOf(directory), onlyTracked: false } : outer
  const manifest = has('package.json') ? readManifest(directory) : undefined
  return {
    ...base,
    gitignores: [...entering(base.gitignores, directory), ...has('.gitignore') ? gitignoreIn(directory) : []],
    ignores: [...entering(base.ignores, directory), ...manifest ? ignoresOf(manifest) : []],
    manifests: manifest ? [...base.manifests, manifest] : base.manifests,
  }
}

function ignoresOf({ directory, json }: Manifest): Patterns[] {
  const field = json['cordis-lint']
  const patterns = stringsIn(isRecord(field) && field.ignores)
  // Git matches nothing with a leading `./`, which people used to globs write all the same.
  return patterns.length > 0 ? [createPatterns(directory, patterns.map(pattern => pattern.replace(/^(!?)\.\//, '$1/')))] : []
}

function stringsIn(list: unknown): string[] {
  return Array.isArray(list) ? list.filter(item => typeof item === 'string') : []
}

/** The reason to skip an entry, or else the scope to go on with. */
export function judge(scope: Scope, path: string, isDirectory: boolean): Scope | typeof BY_SETTING | typeof BY_GIT {
  if (isIgnored(scope.ignores, path, isDirectory)) return BY_SETTING
  if (!scope.onlyTracked && !isIgnored(scope.gitignores, path, isDirectory)) return scope
  if (isDirectory && scope.manifests.some(manifest => leadsToWorkspace(manifest, path))) return { ...scope, onlyTracked: false }
  return scope.repository && trackedPaths(scope.repository).has(path) ? { ...scope, onlyTracked: true } : BY_GIT
}

/** A Koishi workspace has Git ignore `external/`, which holds its plugins, and lists `external/*` in `workspaces`. */
function leadsToWorkspace({ directory, dependencies, json: { workspaces } }: Manifest, path: string): boolean {
  const isKoishi = (): boolean => dependencies.some(({ name }) => name === 'koishi') || statOf(join(directory, 'koishi.yml')) !== undefined
  if (path === join(directory, 'external') && isKoishi()) return true
  const route = routeFrom(directory, path).split('/')
  return stringsIn(isRecord(workspaces) ? workspaces.packages : workspaces).some(pattern => {
    const steps = pattern.replace(/^\.\//, '').split('/')
    if (!route.every((name, index) => steps[index] === name || /^\*+$/.test(steps[index] ?? ''))) return false
    return steps[route.length - 1] === basename(path) || readManifest(path) !== undefined
  })
}

/** The directories whose lists bear on `path`, outermost first: from its repository, or else from its outermost package. */
export function directoriesAbove(path: string): string[] {
  const above: string[] = []
  for (let directory = parentInRepository(path); directory; directory = parentInRepository(directory)) above.unshift(directory)
  const top = above.findIndex(directory => isRepository(directory) || statOf(join(directory, 'package.json')))
  return top < 0 ? above.filter(directory => directory === dirname(path)) : above.slice(top)
}

/** The scope in which `path` lies, whether or not the directories on the way to it are ignored. */
export function scopeAround(path: string): Scope {
  return directoriesAbove(path).reduce((scope, directory) => enter(scope, directory), OUTSIDE)
}

/** Judges `path` and each directory on the way to it, as a walk from above would. That Git ignores a whole package does not count. */
export function judgeFromAbove(path: string, isDirectory: boolean): ReturnType<typeof judge> {
  const steps = [...directoriesAbove(path), path]
  const innermostPackage = steps.findLastIndex(step => readManifest(step))
  let scope = OUTSIDE
  for (const [index, step] of steps.entries()) {
    const verdict = judge(scope, step, step !== path || isDirectory)
    if (verdict === BY_SETTING || (verdict === BY_GIT && index > innermostPackage)) return verdict
    if (verdict !== BY_GIT && index > innermostPackage) scope = verdict
    if (step !== path) scope = enter(scope, step)
  }
  return scope
}
