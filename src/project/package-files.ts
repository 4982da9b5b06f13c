import { dirname } from 'node:path'
import { cachedLookup, statOf } from './file-cache.js'
import { scopeAround } from './ignores.js'
import { manifestOf, readManifest, startsPackage } from './manifest.js'
import { isRepository, repositoryOf, routeFrom } from './paths.js'
import { MAX_BYTES } from './source.js'
import { walk } from './walk.js'

const TEST_PATH = /(?:^|\/)(?:tests?|spec|e2e|fixtures?|__(?:tests?|fixtures|mocks)__)\/|\.(?:test|spec|e2e)\.[cm]?[jt]sx?$/

/** The folder of the file's manifest, or else of its repository, or else its own. */
export function packageRootOf(file: string): string {
  return manifestOf(file)?.directory ?? repositoryOf(dirname(file)) ?? dirname(file)
}

/** Whether a file is a test or a fixture of the package at `root`. */
export function isTestPath(root: string, path: string): boolean {
  return TEST_PATH.test(routeFrom(root, path))
}

const candidatesIn = cachedLookup(root => {
  statOf(root)
  // A loose file may lie in a home directory, whose subfolders have nothing to do with it.
  const recurses = readManifest(root) !== undefined || isRepository(root)
  const prune = (path: string, isDirectory: boolean): boolean => {
    if (!isDirectory) return isTestPath(root, path)
    if (!recurses || TEST_PATH.test(`${routeFrom(root, path)}/`)) return true
    const manifest = readManifest(path)
    return manifest !== undefined && startsPackage(manifest)
  }
  return walk({ roots: [{ path: root, scope: scopeAround(root) }], prune }).sort()
})

/**
 * The source files of the package at `root`, sorted: no tests, nested packages, ignored files or files over the size limit.
 * No source text is read, so generated files are still among them.
 */
export function listSources(root: string): string[] {
  return candidatesIn(root).filter(path => (statOf(path)?.size ?? Infinity) <= MAX_BYTES)
}
