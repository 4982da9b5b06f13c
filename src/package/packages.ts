// Keeps the packages that are being linted, and notices when their files change.
import { join } from 'node:path'
import { cordisOfPackage } from '../project/cordis-version.js'
import { entryTestOf } from '../project/entry-files.js'
import { holdManifests, readText } from '../project/file-cache.js'
import { readManifest } from '../project/manifest.js'
import { listSources, packageRootOf } from '../project/package-files.js'
import { injectedByPatches } from '../project/patch-file.js'
import { isForDsh, isPlugin, pluginManifestsOf } from '../project/plugin-manifests.js'
import { createResolver, type Resolver } from '../project/resolver.js'
import type { Settings } from '../project/settings.js'
import type { FileSummary } from '../summary/vocabulary.js'
import type { Link } from './link.js'
import { Snapshot, type Layout } from './snapshot.js'
import { createSourceReader, Source } from './summaries.js'

/** Up to this size, a package is checked against the disk for every file that asks. */
const SMALL_PACKAGE = 12
/** A larger one is checked when a file asks again, as in an editor, or after this many times the cost of the last check. */
const REUSE_FACTOR = 20
/** Other packages are kept summarised until they have this much source text. So the last one always is, as an editor may go back. */
const KEPT_CHARACTERS = 1_500_000

/** While the packages are held, the texts that stand in for files on the disk. */
let overrides: Map<string, Source> | undefined
/** And the one resolver, since each new one reads all the tsconfigs of a monorepo again. */
let heldResolver: Resolver | undefined

export class Package {
  /** The files that have asked since the last check. */
  private readonly askers = new Set<string>()
  private readonly unasked = new Set<string>()
  private readonly readDisk = createSourceReader()
  private readonly read = (path: string): Source | undefined => overrides?.get(path) ?? this.readDisk(path)
  private state?: { signature: string, layout: Layout, snapshot: Snapshot }
  private edited?: Source
  private staleAt = 0
  /** Set when an override has changed. */
  isOutdated = false
  size = 0

  constructor(private readonly root: string) {}

  /** Whether every source file has been linted, so that a single run has no more use for it. */
  get isDone(): boolean {
    return this.unasked.size === 0
  }

  /** The file with this text, which overrides the disk. */
  sourceOf(path: string, text: string): Source {
    const saved = this.read(path)
    if (saved?.text === text) return saved
    return this.edited = this.edited?.path === path && this.edited.text === text ? this.edited : new Source(path, text)
  }

  linkOf(file: FileSummary, settings: Settings): Link {
    const mayHaveChanged = overrides ? this.isOutdated : this.askers.has(file.path) || performance.now() > this.staleAt
    if (mayHaveChanged || this.state?.layout.settings !== settings) this.check(settings)
    this.askers.add(file.path)
    this.unasked.delete(file.path)
    return this.state!.snapshot.linkOf(file)
  }

  leave(): void {
    this.state?.snapshot.leave()
  }

  private check(settings: Settings): void {
    const { root, state } = this
    const start = performance.now()
    const sources = listSources(root).flatMap(path => this.read(path) ?? [])
    const inside = join(root, 'index.js')
    const injected = pluginManifestsOf(inside).map(injectedByPatches)
    const patchInjects = injected.every(each => each !== undefined) ? injected.flat() : undefined
    const signature = JSON.stringify([
      sources.map(({ path }) => path), patchInjects, cordisOfPackage(inside, [], settings),
      ...['package.json', 'tsconfig.json'].map(name => readText(join(root, name))),
    ])
    const cost = performance.now() - start
    const layout =
      state?.signature === signature && state.layout.settings === settings ? state.layout : this.layoutOf(settings, patchInjects)
    if (layout !== state?.layout || sources.some((source, index) => source !== state.snapshot.sources[index])) {
      this.state = { signature, layout, snapshot: new Snapshot(layout, sources) }
      this.size = sources.reduce((size, source) => size + (source.isGenerated ? 0 : source.text.length), 0)
    }
    if (!state) for (const source of sources) if (!source.isGenerated) this.unasked.add(source.path)
    this.askers.clear()
    this.isOutdated = false
    this.staleAt = sources.length > SMALL_PACKAGE ? performance.now() + cost * REUSE_FACTOR : 0
  }

  private layoutOf(settings: Settings, patchInjects: Layout['patchInjects']): Layout {
    const { root, read } = this
    const resolve = overrides ? heldResolver ??= createResolver() : createResolver()
    const targets = new WeakMap<FileSummary, Map<string, string>>()
    const targetsOf = (file: FileSummary): Map<string, string> => {
      if (!targets.has(file)) {
        targets.set(file, new Map([...file.specifiers].flatMap(specifier => {
          const path = resolve(file.path, specifier)
          return path === undefined ? [] : [[specifier, path] as const]
        })))
      }
      return targets.get(file)!
    }
    const manifest = readManifest(root)
    return {
      root, settings, patchInjects, read, targetsOf, links: new Map(),
      isNamedEntry: entryTestOf(root, manifest),
      isPlugin: isPlugin(manifest),
      isForDsh: pluginManifestsOf(join(root, 'index.js')).some(isForDsh),
    }
  }
}

/** Least recently used first. */
const packages = new Map<string, Package>()

export function packageOf(path: string): Package {
  const root = packageRootOf(path)
  const current = packages.get(root) ?? new Package(root)
  packages.delete(root)
  for (const other of packages.values()) other.leave()
  // A command goes through the packages one by one.
  if (overrides) packages.clear()
  let kept = 0
  for (const [other, { isDone, size }] of [...packages].reverse()) {
    if (isDone || kept > KEPT_CHARACTERS) packages.delete(other)
    else kept += size
  }
  packages.set(root, current)
  return current
}

/** For one run of a command: each package is read once, and changes only by `overrideText`. Gives the function that ends this. */
export function holdPackages(): () => void {
  packages.clear()
  overrides = new Map()
  holdManifests(true)
  return () => {
    packages.clear()
    overrides = heldResolver = undefined
    holdManifests(false)
  }
}

/** While the packages are held, every other file sees this text in `path`. */
export function overrideText(path: string, text: string): void {
  const owner = packageOf(path)
  const source = owner.sourceOf(path, text.replace(/^\uFEFF/, ''))
  if (overrides?.get(path) === source) return
  overrides?.set(path, source)
  owner.isOutdated = true
}
