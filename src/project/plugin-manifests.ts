// Which manifests speak for a file, and which hosts they name.
import { basename, dirname, join } from 'node:path'
import { familyOf } from '../cordis/packages.js'
import { statOf } from './file-cache.js'
import { briefly, foldersIn } from './folders.js'
import { ancestorsOf, isRecord, manifestOf, readManifest, startsPackage, type Manifest } from './manifest.js'

/** A plugin in one of these shows or tests the code beside it, and is not built from it. */
const SIDE_SHOW = /^_*(?:examples?|demos?|samples?|templates?|tests?|fixtures?|e2e|playground|docs?)_*$/i
const SOURCE_FOLDERS = ['src', 'lib']

/** Whether the manifest says, in a field of dsh's own, that dsh loads the package. */
export function isForDsh({ json }: Manifest): boolean {
  return 'dsh' in json || (isRecord(json.engines) && 'dsh' in json.engines)
}

export function isForKoishi({ json, name = '' }: Manifest): boolean {
  return 'koishi' in json || /(?:^|\/)koishi-plugin-/.test(name)
}

export function hasPatchFile({ directory }: Manifest): boolean {
  return statOf(join(directory, 'cordis.patch.yml')) !== undefined
}

function namesCordis(manifest: Manifest): boolean {
  return isForDsh(manifest) || isForKoishi(manifest) || manifest.dependencies.some(({ name }) => familyOf(name)) || hasPatchFile(manifest)
}

function isDshPlugin(manifest: Manifest | undefined): manifest is Manifest {
  return manifest !== undefined && (isForDsh(manifest) || hasPatchFile(manifest))
}

export function isPlugin(manifest: Manifest | undefined): boolean {
  return manifest !== undefined && (isForKoishi(manifest) || isDshPlugin(manifest))
}

const pluginFoldersIn = briefly(directory => foldersIn(directory)
  .filter(folder => !SIDE_SHOW.test(basename(folder)) && isDshPlugin(readManifest(folder))))

/**
 * The manifests that describe the plugin which `file` is part of. Its own package's comes first. Where that is no dsh plugin's,
 * those of the dsh plugins in the folders beside the file's follow, as `plugin/package.json` does for `src/index.ts`.
 */
export function pluginManifestsOf(file: string): Manifest[] {
  const own = manifestOf(file)
  if (own && isPlugin(own)) return [own]
  const beside = manifestsBeside(file, own)
  return own ? [own, ...beside] : beside
}

/** The manifests that tell which Cordis `file` runs on: its own package's alone, where that names one. */
export function hostManifestsOf(file: string): Manifest[] {
  const own = manifestOf(file)
  if (own && namesCordis(own)) return [own]
  const beside = manifestsBeside(file, own)
  return own && beside.length === 0 ? [own] : beside
}

function manifestsBeside(file: string, own: Manifest | undefined): Manifest[] {
  const ancestors = [...ancestorsOf(dirname(file))]
  for (const directory of ancestors.slice(0, levelsInProject(ancestors, own))) {
    const found = pluginFoldersIn(directory).map(readManifest).filter(isDshPlugin)
    if (found.length > 0) return found
  }
  return []
}

/** How many of the folders above a file belong to its project. Further up, a plugin beside it is someone else's. */
function levelsInProject(ancestors: string[], own: Manifest | undefined): number {
  if (own && startsPackage(own)) return ancestors.indexOf(own.directory) + 1
  const repository = ancestors.findIndex(directory => statOf(join(directory, '.git')))
  if (repository >= 0) return repository + 1
  const sources = ancestors.findIndex(directory => SOURCE_FOLDERS.includes(basename(directory)))
  return sources >= 0 ? sources + 2 : 1
}
