import { dirname, join } from 'node:path'
import { familyOf, packageNameOf, type Family } from '../cordis/packages.js'
import { releasesAffected, type Release } from '../cordis/versions.js'
import { statOf } from './file-cache.js'
import { cordisPackagesAmong, moduleSpecifiersIn } from './imports.js'
import { installedPackage, manifestOf, readManifest, type Dependency, type Manifest } from './manifest.js'
import { releasesMatching } from './releases.js'
import type { Settings } from './settings.js'

/** The Cordis that a file runs on. */
export interface CordisVersion {
  /** For people: `@deepseek-ai/cordis 4.0.4`, `Cordis 3`. */
  label: string
  /** `assumed` when nothing says that the file's package uses Cordis. */
  source: 'settings' | 'installed' | 'manifest' | 'imports' | 'assumed'
  /** Every proven release that it may be. */
  releases: readonly Release[]
}

const CORE_OF: Record<Family, string> = { dsh: '@deepseek-ai/cordis', koishi: 'koishi', upstream: 'cordis' }
const CORES = Object.values(CORE_OF)

export function detectCordis(file: string, text: string, settings: Settings): CordisVersion {
  if (settings.version) return { label: `Cordis ${settings.version.label}`, source: 'settings', releases: settings.version.releases }
  const manifest = manifestOf(file)
  const directory = manifest?.directory ?? dirname(file)
  const listed = manifest ? declaredCores(manifest) : []
  const specifiers = listed.length === 1 ? [] : moduleSpecifiersIn(text)
  const imported = cordisPackagesAmong(specifiers).map(coreFor)
  const declared = narrowByImports(listed, specifiers, imported)
  const wanted = declared.length > 0 ? declared : imported

  // A hoisted Cordis may be a sibling package's, so one that this package does not name counts only in its own node_modules.
  const installed = combine(wanted.map(core => versionOf(installedPackage(core.specifier, directory))))
    ?? CORES.map(name => versionOf(readManifest(join(directory, 'node_modules', name)))).find(Boolean)
  if (installed) return installed
  const source = declared.length > 0 ? 'manifest' : 'imports'
  const named = combine(wanted.map(core => versionFor(core, source)))
  if (named) return named
  const hoisted = combine(CORES.map(name => versionOf(installedPackage(name, directory))))
  const isOneMajor = new Set(hoisted?.releases.map(({ major }) => major)).size === 1
  const guess = hoisted && isOneMajor ? hoisted : cordisMajor(4, 'assumed')
  return { ...guess, source: settings.given ? 'settings' : 'assumed' }
}

/** The Cordis behind any package of a family, at no particular version. */
function coreFor(name: string): Dependency {
  const core = CORE_OF[familyOf(name)!]
  return { specifier: core, name: core, range: '' }
}

function declaredCores(manifest: Manifest): Dependency[] {
  const { dependencies, directory, json, name = '' } = manifest
  const implied = dependencies.map(dependency => dependency.name).filter(familyOf)
  if ('dsh' in json) implied.push(CORE_OF.dsh)
  if ('koishi' in json || /(?:^|\/)koishi-plugin-/.test(name)) implied.push(CORE_OF.koishi)
  if (implied.length === 0 && statOf(join(directory, 'cordis.patch.yml'))) implied.push(CORE_OF.dsh)
  const cores = [
    ...dependencies.filter(dependency => CORES.includes(dependency.name)),
    ...[...new Set(implied.map(member => CORE_OF[familyOf(member)!]))].map(coreFor),
  ]
  const distinct = cores.filter((core, index) => cores.findIndex(other => repeats(core, other)) === index)
  // A host runs its plugins on its own Cordis, whichever one they take their types from.
  const hosts = distinct.filter(isHost)
  return 'dsh' in json || hosts.some(core => core.name === CORE_OF.koishi) ? hosts : distinct
}

/** A core without a range adds nothing to another of its name, even one under an alias. */
function repeats(core: Dependency, other: Dependency): boolean {
  return other.name === core.name && (other.specifier === core.specifier || !core.range)
}

function isHost(core: Dependency): boolean {
  return core.name !== CORE_OF.upstream
}

/** Where a package depends on several, a file's imports tell which one it is written for; else it is the host's. */
function narrowByImports(cores: Dependency[], specifiers: string[], imported: Dependency[]): Dependency[] {
  if (cores.length < 2) return cores
  const names = specifiers.map(packageNameOf)
  const direct = cores.filter(core => names.includes(core.specifier))
  const related = cores.filter(core => imported.some(other => other.specifier === core.specifier))
  return [direct, related, cores.filter(isHost)].find(list => list.length > 0) ?? cores
}

function versionOf(installed: Manifest | undefined): CordisVersion | undefined {
  if (!installed?.name || !installed.version || !CORES.includes(installed.name)) return undefined
  return versionFor({ specifier: installed.name, name: installed.name, range: installed.version }, 'installed')
}

function versionFor({ name, range }: Dependency, source: CordisVersion['source']): CordisVersion {
  if (name !== 'cordis' && name !== '@deepseek-ai/cordis') return { ...cordisMajor(3, source), label: 'Cordis 3 (Koishi)' }
  const releases = range === '' || range === '*' ? [] : releasesMatching(range, name)
  return releases.length > 0 ? { label: `${name} ${range}`, source, releases } : cordisMajor(4, source)
}

function cordisMajor(major: 3 | 4, source: CordisVersion['source']): CordisVersion {
  return { label: `Cordis ${major}`, source, releases: releasesAffected(`cordis-${major}`) }
}

function combine(versions: (CordisVersion | undefined)[]): CordisVersion | undefined {
  const found = versions.filter(version => version !== undefined)
  return found[0] && {
    label: [...new Set(found.map(version => version.label))].join(' or '),
    source: found[0].source,
    releases: [...new Set(found.flatMap(version => version.releases))],
  }
}
