// Reads the YAML files with which a package has the loader mount and configure its plugins.
import { dirname, resolve } from 'node:path'
import { packageNameOf } from '../cordis/packages.js'
import { cachedReader, statOf } from './file-cache.js'
import { ancestorsOf, isRecord, readManifest, type Manifest } from './manifest.js'
import { isForDsh } from './plugin-manifests.js'
import { parseYaml } from './yaml.js'

const USUAL_FILES = ['cordis.patch.yml', 'cordis.patch.yaml', 'cordis.yml']
const MAX_MIB = 1

/** One item of a patch file: it mounts a module, inserts items that do, or changes an earlier one by its id. */
type Item = Record<string, unknown>

interface Patch {
  items: Item[]
  /** Why it cannot be read. */
  cause?: string
  /** It cannot be read, and may inject something. */
  isUnknown?: boolean
}

interface Entry {
  /** The module that it mounts. Absent where it changes an entry of another bundle. */
  name: unknown
  inject: unknown
  /** The group that holds it, whose services it can read too. */
  parent?: Entry
}

const readPatchText = cachedReader((text): Patch => {
  const unreadable = (cause: string): Patch => ({ items: [], cause, isUnknown: text.includes('inject') })
  try {
    const document = parseYaml(text) ?? []
    if (!Array.isArray(document)) return unreadable('it is not a list of entries')
    const items = document.filter(isRecord)
    const isUnderstood = entriesOf(items).every(({ inject }) => servicesIn(inject))
    return isUnderstood ? { items } : unreadable('an `inject` in it is not a list of service names')
  } catch (error) {
    // The lines after the first quote the file.
    return unreadable((error as Error).message.split('\n')[0]!.replace(/:$/, ''))
  }
})

function readPatch(path: string): Patch {
  const stats = statOf(path)
  if (!stats?.isFile()) return { items: [], cause: stats ? 'it is not a file' : 'it does not exist' }
  if (stats.size > MAX_MIB * 2 ** 20) return { items: [], cause: `it is larger than ${MAX_MIB} MiB`, isUnknown: true }
  return readPatchText(path) ?? { items: [], cause: 'it cannot be opened', isUnknown: true }
}

/** The paths of a package's patch files. Those of one inner list are applied in order, each over the ones before. */
function stacksOf({ directory, json }: Manifest): string[][] {
  const bundle = isRecord(json.dsh) ? json.dsh.bundle : undefined
  const declared = [isRecord(bundle) ? bundle.patch : []].flat().filter(file => typeof file === 'string')
  const listed = declared.map(file => resolve(directory, file))
  const usual = USUAL_FILES.map(file => resolve(directory, file)).filter(path => !listed.includes(path) && statOf(path))
  return [listed, ...usual.map(path => [path])]
}

/** The entries that the loader ends with. A later `inject` replaces an earlier one. */
function entriesOf(items: Item[]): Entry[] {
  const entries: Entry[] = []
  const byId = new Map<unknown, Entry>()
  // YAML aliases can make a list hold itself.
  const seen = new Set<unknown>()

  function add(list: unknown, parent: Entry | undefined, isPatch: boolean): void {
    if (!Array.isArray(list) || seen.has(list)) return
    seen.add(list)
    for (const { id, name, insert, config, ...fields } of list.filter(isRecord)) {
      const target = isPatch ? byId.get(id) : undefined
      if (insert) {
        add(insert, target ?? parent, false)
        continue
      }
      // The loader skips a patch that names another module than its target has.
      if (target?.name && name && name !== target.name) continue
      const entry = target ?? { name, inject: undefined, parent }
      if (!target) entries.push(entry)
      if (id !== undefined) byId.set(id, entry)
      if ('inject' in fields) entry.inject = fields.inject
      if (isRecord(config)) add(config.patches, entry, true)
      else add(config, entry, false)
    }
  }

  add(items, undefined, true)
  return entries
}

/** Undefined where `inject` is in no form that the loader takes. */
function servicesIn(inject: unknown): string[] | undefined {
  if (inject === undefined || inject === null) return []
  if (Array.isArray(inject)) return inject.every(name => typeof name === 'string') ? inject : undefined
  if (!isRecord(inject) || typeof inject.expression === 'string') return undefined
  // Cordis 3 has lists under `required` and `optional`.
  return Object.entries(inject).flatMap(([key, value]) => Array.isArray(value) ? value.filter(name => typeof name === 'string') : [key])
}

function isPath(name: string): boolean {
  return /^(?:\.|\/|file:)/.test(name)
}

/** Whether an entry of `bundle` mounts a module of the package. */
function mounts({ name }: Entry, bundle: Manifest, manifest: Manifest): boolean {
  if (typeof name !== 'string') return false
  if (!isPath(name)) return packageNameOf(name) === manifest.name
  return bundle.directory === manifest.directory || [...ancestorsOf(resolve(bundle.directory, name))].includes(manifest.directory)
}

function entriesFor(manifest: Manifest, bundle: Manifest, entries: Entry[]): Entry[] {
  const own = entries.filter(entry => mounts(entry, bundle, manifest))
  if (own.length > 0 || bundle !== manifest) return own
  // The package may be mounted under another name, or by another bundle. Only dsh's own packages are surely not this one.
  return entries.filter(({ name }) => typeof name !== 'string' || !name.startsWith('@deepseek-ai/'))
}

/** The package itself, and the dsh bundles around it, which may mount it. */
function bundlesOf(manifest: Manifest): Manifest[] {
  const around = [...ancestorsOf(dirname(manifest.directory))].map(readManifest)
  return [manifest, ...around.filter((bundle): bundle is Manifest => bundle !== undefined && isForDsh(bundle))]
}

/** The services that patch files inject into a package's plugins. Undefined where one that may do so cannot be read. */
export function injectedByPatches(manifest: Manifest): string[] | undefined {
  const services = new Set<string>()
  for (const bundle of bundlesOf(manifest)) {
    for (const patches of stacksOf(bundle).map(paths => paths.map(readPatch))) {
      if (patches.some(patch => patch.isUnknown)) return undefined
      const entries = new Set(entriesFor(manifest, bundle, entriesOf(patches.flatMap(patch => patch.items))))
      for (const { inject, parent } of entries) {
        if (parent) entries.add(parent)
        for (const service of servicesIn(inject) ?? []) services.add(service)
      }
    }
  }
  return [...services]
}

/** The patch files that bear on a package and cannot be read, by absolute path. */
export function unreadablePatchesOf(manifest: Manifest): { path: string, cause: string }[] {
  return [...new Set(bundlesOf(manifest).flatMap(stacksOf).flat())].flatMap(path => {
    const { cause } = readPatch(path)
    return cause ? [{ path, cause }] : []
  })
}
