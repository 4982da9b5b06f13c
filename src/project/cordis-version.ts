import { dirname, join } from 'node:path'
import { familyOf, packageNameOf, type Family } from '../cordis/packages.js'
import { affectsAll, differsWithinMajor, DROPPED_MEMBERS, releasesAffected, type Affected, type Release } from '../cordis/versions.js'
import { installedPackage, readManifest, type Dependency, type Manifest } from './manifest.js'
import { hasPatchFile, hostManifestsOf, isForDsh, isForKoishi } from './plugin-manifests.js'
import { isNewerThanProven, lowestMajorOf, releasesMatching } from './releases.js'
import type { Settings } from './settings.js'
import { withPlainRange } from './workspace.js'

/** The Cordis that a file runs on. */
export interface CordisVersion {
  /** For people: `@deepseek-ai/cordis 4.0.4`, `Cordis 3`. */
  label: string
  /** `assumed` when nothing says that the file's package uses Cordis. */
  source: 'settings' | 'installed' | 'manifest' | 'imports' | 'assumed'
  /** Every proven release that it may be. For a newer one, the last that was proven. */
  releases: readonly Release[]
  /** It was published after every proven release of its line. */
  isNewer: boolean
}

const CORE_OF: Record<Family, string> = { dsh: '@deepseek-ai/cordis', koishi: 'koishi', upstream: 'cordis' }
const MAIN_CORES = Object.values(CORE_OF)

/** Packages that bring upstream Cordis with them, each with its last major that brings Cordis 3. */
const CARRIERS: ReadonlyMap<string, number> = new Map([['@cordisjs/core', 3], ['@satorijs/core', 4]])
const CORES = [...MAIN_CORES, ...CARRIERS.keys()]

/** Whether the fault exists on every Cordis that `version` may be. */
export function runsOnly(version: CordisVersion, affected: Affected): boolean {
  return affectsAll(affected, version.releases) && !(version.isNewer && differsWithinMajor(affected))
}

/** Whether `version` may have dropped this member of a context, so that no rewrite may use it. */
export function lacksMember(version: CordisVersion, name: string): boolean {
  return version.isNewer && DROPPED_MEMBERS.has(name) && version.releases.some(({ major }) => major === 4)
}

/** The Cordis that `file` runs on, given the module specifiers that it imports. */
export function cordisOfPackage(file: string, specifiers: readonly string[], settings: Settings): CordisVersion {
  if (settings.version) return { ...settings.version, label: `Cordis ${settings.version.label}`, source: 'settings' }
  const manifests = hostManifestsOf(file)
  const packages = [...new Set(specifiers.map(packageNameOf))]
  return combine((manifests.length > 0 ? manifests : [undefined]).map(manifest => {
    const directory = manifest?.directory ?? dirname(file)
    return namedCordis(manifest ? declaredCores(manifest) : [], packages, directory) ?? guessedCordis(directory, settings)
  }))!
}

function namedCordis(listed: Dependency[], packages: string[], directory: string): CordisVersion | undefined {
  const imported = withoutRepeats(packages.filter(familyOf).map(coreFor))
  const wanted = listed.length > 0 ? narrowByImports(listed, packages, imported) : imported
  // A hoisted Cordis may be a sibling package's, so one that this package does not name counts only in its own node_modules.
  const unnamed = wanted.some(core => CARRIERS.has(core.name)) ? [] : MAIN_CORES
  return combine(wanted.map(core => versionOf(installedPackage(core.specifier, directory))))
    ?? unnamed.map(name => versionOf(readManifest(join(directory, 'node_modules', name)))).find(Boolean)
    ?? combine(wanted.map(core => versionFor(core, listed.length > 0 ? 'manifest' : 'imports')))
}

function guessedCordis(directory: string, settings: Settings): CordisVersion {
  const hoisted = combine(MAIN_CORES.map(name => versionOf(installedPackage(name, directory))))
  const isOneMajor = new Set(hoisted?.releases.map(({ major }) => major)).size === 1
  const guess = hoisted && isOneMajor ? hoisted : cordisMajor(4, 'assumed')
  return { ...guess, source: settings.given ? 'settings' : 'assumed' }
}

/** The Cordis behind any package of a family, at no particular version. */
function coreFor(name: string): Dependency {
  const core = CARRIERS.has(name) ? name : CORE_OF[familyOf(name)!]
  return { specifier: core, name: core, range: '' }
}

function declaredCores(manifest: Manifest): Dependency[] {
  // A catalog may hold an alias, so its entries are resolved before their names are judged.
  const dependencies = manifest.dependencies
    .map(dependency => /cordis|koishi|satori/.test(dependency.name) ? withPlainRange(dependency, manifest.directory) : dependency)
  const implied = dependencies.map(dependency => dependency.name).filter(familyOf)
  if (isForDsh(manifest)) implied.push(CORE_OF.dsh)
  if (isForKoishi(manifest)) implied.push(CORE_OF.koishi)
  if (implied.length === 0 && hasPatchFile(manifest)) implied.push(CORE_OF.dsh)
  const cores = withoutRepeats([...dependencies.filter(dependency => CORES.includes(dependency.name)), ...implied.map(coreFor)])
  // A host runs its plugins on its own Cordis, whichever one they take their types from.
  const hosts = cores.filter(isHost)
  return isForDsh(manifest) || hosts.some(core => core.name === CORE_OF.koishi) ? hosts : cores
}

/** Keeps the first core under each specifier. One that tells no version adds nothing to another of its family that does. */
function withoutRepeats(cores: Dependency[]): Dependency[] {
  const distinct = cores.filter((core, index) => index === cores.findIndex(other => isSame(core, other)))
  const hasRival = (core: Dependency, test: (other: Dependency) => boolean): boolean =>
    distinct.some(other => other !== core && familyOf(other.name) === familyOf(core.name) && test(other))
  const telling = distinct.filter(core => !hasRival(core, other => tellsMore(other, core)))
  return telling.filter((core, index) => index === telling.findIndex(other => other.specifier === core.specifier))
}

function isSame(core: Dependency, other: Dependency): boolean {
  return core.specifier === other.specifier && core.range === other.range
}

function tellsMore(core: Dependency, other: Dependency): boolean {
  // An implied core has the empty range.
  if (other.range === '') return core.range !== '' || (CARRIERS.has(core.name) && !CARRIERS.has(other.name))
  return core.range !== '' && lowestMajorOf(core.range) !== undefined && lowestMajorOf(other.range) === undefined
}

function isHost(core: Dependency): boolean {
  return familyOf(core.name) !== 'upstream'
}

/** Where a package depends on several, a file's imports tell which one it is written for; else it is the host's. */
function narrowByImports(cores: Dependency[], packages: string[], imported: Dependency[]): Dependency[] {
  const direct = cores.filter(core => packages.includes(core.specifier))
  const related = cores.filter(core => imported.some(other => other.specifier === core.specifier))
  return [direct, related, cores.filter(isHost)].find(list => list.length > 0) ?? cores
}

function versionOf(installed: Manifest | undefined): CordisVersion | undefined {
  if (!installed?.name || !installed.version || !CORES.includes(installed.name)) return undefined
  return versionFor({ specifier: installed.name, name: installed.name, range: installed.version }, 'installed')
}

function versionFor({ name, range }: Dependency, source: CordisVersion['source']): CordisVersion {
  if (name === 'cordis' || name === '@deepseek-ai/cordis') {
    const releases = range === '' || range === '*' ? [] : releasesMatching(range, name)
    if (releases.length === 0) return cordisMajor(4, source)
    return { label: `${name} ${range}`, source, releases, isNewer: isNewerThanProven(range, name) }
  }
  const lastOnCordis3 = CARRIERS.get(name)
  if (lastOnCordis3 === undefined) return { ...cordisMajor(3, source), label: 'Cordis 3 (Koishi)' }
  const major = (lowestMajorOf(range) ?? lastOnCordis3) > lastOnCordis3 ? 4 : 3
  return { ...cordisMajor(major, source), label: `Cordis ${major} (${name})` }
}

function cordisMajor(major: 3 | 4, source: CordisVersion['source']): CordisVersion {
  return { label: `Cordis ${major}`, source, releases: releasesAffected(`cordis-${major}`), isNewer: false }
}

function combine(versions: (CordisVersion | undefined)[]): CordisVersion | undefined {
  const found = versions.filter(version => version !== undefined)
  return found[0] && {
    label: [...new Set(found.map(version => version.label))].join(' or '),
    source: found[0].source,
    releases: [...new Set(found.flatMap(version => version.releases))],
    isNewer: found.some(version => version.isNewer),
  }
}
