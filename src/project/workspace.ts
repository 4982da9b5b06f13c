// Follows the ranges that only mean something inside a workspace: `catalog:`, `workspace:` and paths.
import { basename, join, resolve } from 'node:path'
import { cachedReader } from './file-cache.js'
import { briefly, foldersIn } from './folders.js'
import { ancestorsOf, dependencyOn, isRecord, readManifest, type Dependency } from './manifest.js'
import { parseYaml } from './yaml.js'

const readYaml = cachedReader(parseYaml)

/** The dependency with the range that its protocol stands for, or with `*` where that cannot be found. */
export function withPlainRange(dependency: Dependency, directory: string): Dependency {
  const [, protocol, rest = ''] = /^(catalog|workspace|file|link|portal):(.*)$/.exec(dependency.range) ?? []
  if (!protocol) return dependency
  if (protocol === 'catalog') return dependencyOn(dependency.specifier, catalogEntry(dependency.specifier, rest.trim(), directory))
  if (protocol !== 'workspace' || rest.startsWith('.')) {
    return { ...dependency, range: readManifest(resolve(directory, rest))?.version ?? '*' }
  }
  return { ...dependency, range: memberVersion(dependency.name, directory) ?? (/\d/.test(rest) ? rest : '*') }
}

/** Where pnpm, Yarn, npm and Bun describe a workspace whose root is `directory`. */
function descriptionsAt(directory: string): Record<string, unknown>[] {
  const json = readManifest(directory)?.json
  const workspaces = Array.isArray(json?.workspaces) ? { packages: json.workspaces } : json?.workspaces
  return [readYaml(join(directory, 'pnpm-workspace.yaml')), readYaml(join(directory, '.yarnrc.yml')), workspaces, json].filter(isRecord)
}

function catalogEntry(specifier: string, catalogName: string, directory: string): unknown {
  const name = catalogName || 'default'
  for (const ancestor of ancestorsOf(directory)) {
    const entry = descriptionsAt(ancestor)
      .flatMap(({ catalog, catalogs }) => [name === 'default' && catalog, isRecord(catalogs) && catalogs[name]])
      .filter(isRecord)
      .find(catalog => specifier in catalog)?.[specifier]
    if (entry !== undefined) return entry
  }
  return undefined
}

/** The folder of each package in the workspace at `root`, by name. */
const membersOf = briefly((root): ReadonlyMap<string | undefined, string> => {
  const patterns = descriptionsAt(root).flatMap(({ packages }): unknown => packages).filter(pattern => typeof pattern === 'string')
  const matching = (pattern: string): string[] => pattern.split('/').reduce(stepInto, [root])
  const excluded = new Set(patterns.filter(pattern => pattern.startsWith('!')).flatMap(pattern => matching(pattern.slice(1))))
  const folders = patterns.filter(pattern => !pattern.startsWith('!')).flatMap(matching).filter(folder => !excluded.has(folder))
  return new Map(folders.map(folder => [readManifest(folder)?.name, folder]))
})

/** The folders that one more segment of a pattern leads to. */
function stepInto(folders: string[], segment: string): string[] {
  if (segment === '**') {
    const below = new Set(folders)
    for (const folder of below) for (const child of foldersIn(folder)) below.add(child)
    return [...below]
  }
  if (!segment.includes('*')) return folders.map(folder => resolve(folder, segment))
  const [start, end] = [segment.slice(0, segment.indexOf('*')), segment.slice(segment.lastIndexOf('*') + 1)]
  return folders.flatMap(foldersIn).filter(folder => basename(folder).startsWith(start) && folder.endsWith(end))
}

function memberVersion(name: string, directory: string): string | undefined {
  for (const ancestor of ancestorsOf(directory)) {
    const folder = membersOf(ancestor).get(name)
    if (folder) return readManifest(folder)?.version
  }
  return undefined
}
