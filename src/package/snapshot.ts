// A package's files at one moment. Those that import each other form a group, and each group is linked by itself.
import { dirname } from 'node:path'
import { familyOf, packageNameOf } from '../cordis/packages.js'
import { cordisOfPackage, type CordisVersion } from '../project/cordis-version.js'
import { statOf } from '../project/file-cache.js'
import { memoize } from '../project/memoize.js'
import { isTestPath } from '../project/package-files.js'
import type { Settings } from '../project/settings.js'
import type { FileSummary } from '../summary/vocabulary.js'
import type { Link } from './link.js'
import { linkFiles } from './linker.js'
import type { Source } from './summaries.js'
import { isTest, isTrialScript } from './test-files.js'

/** What stays the same while only the texts of files change. */
export interface Layout {
  root: string
  settings: Settings
  isForDsh: boolean
  isPlugin: boolean
  isNamedEntry: (path: string) => boolean
  patchInjects: readonly string[] | undefined
  read: (path: string) => Source | undefined
  /** The paths that a file's imports lead to, by specifier. */
  targetsOf: (file: FileSummary) => ReadonlyMap<string, string>
  /** The links made so far, by the first path of their group. */
  links: Map<string, Link>
}

function importsCordis({ specifiers }: FileSummary): boolean {
  return [...specifiers].some(specifier => familyOf(packageNameOf(specifier)))
}

export class Snapshot {
  private readonly members = new Map<string, FileSummary>()
  private readonly trialScripts = new Set<string>()
  private readonly importers = new Map<string, string[]>()
  private readonly links = new Map<FileSummary, Link>()
  private readonly relevant = new Map<object, FileSummary[]>()
  private readonly versions = new Map<string, CordisVersion>()
  private readonly askersOf = new Map<Link, Set<FileSummary>>()
  /** Links that other groups ask about, and may again. */
  private readonly consulted = new Set<Link>()
  private readonly importsCordis: boolean
  private latest?: Link

  constructor(private readonly layout: Layout, readonly sources: readonly Source[]) {
    for (const source of sources) if (!source.isGenerated && source.summary) this.members.set(source.path, source.summary)
    for (const file of this.members.values()) {
      for (const target of layout.targetsOf(file).values()) {
        if (!this.importers.get(target)?.push(file.path)) this.importers.set(target, [file.path])
      }
    }
    this.importsCordis = [...this.members.values()].some(importsCordis)
    for (const [path, file] of this.members) {
      if (this.importers.has(path) || layout.isNamedEntry(path) || !isTrialScript(layout.root, file)) continue
      this.trialScripts.add(path)
      this.members.delete(path)
    }
  }

  /** The link of the group that `file` belongs to. It stands in for the file of its path on the disk. */
  linkOf(file: FileSummary): Link {
    const link = this.linked(file)
    if (this.latest !== link) this.leave()
    this.latest = link
    this.askersOf.set(link, (this.askersOf.get(link) ?? new Set<FileSummary>()).add(file))
    return link
  }

  /** A link is hundreds of times the size of its source, so the last one goes if each of its files has been linted. */
  leave(): void {
    const link = this.latest
    this.latest = undefined
    if (!link || this.askersOf.get(link)!.size < link.files.length || this.consulted.has(link)) return
    this.askersOf.delete(link)
    for (const file of link.files) this.links.delete(file)
    if (this.layout.links.get(link.files[0]!.path) === link) this.layout.links.delete(link.files[0]!.path)
  }

  private linked(file: FileSummary): Link {
    const known = this.links.get(file)
    if (known) return known
    const isMember = this.members.has(file.path)
    const files = this.groupOf(file, isMember)
    const key = isMember ? files[0]!.path : ''
    const earlier = this.layout.links.get(key)
    const isSame = earlier?.files.length === files.length && earlier.surroundings.usesCordis === this.usesCordis(files)
      && earlier.files.every((each, index) => each === files[index])
    const link = isSame ? earlier : this.link(files, isMember)
    this.layout.links.set(key, link)
    if (this.members.get(file.path) === file) for (const each of files) this.links.set(each, link)
    return link
  }

  private isTest(file: FileSummary): boolean {
    return this.trialScripts.has(file.path) || isTest(this.layout.root, file)
  }

  /** A file that is no source sees what it imports, and no source sees it. */
  private groupOf(file: FileSummary, isMember: boolean): FileSummary[] {
    // To a test the sources are like another package: linking them again for each test would be quadratic.
    if (!isMember && this.isTest(file))
      return this.reach(file, false, path => this.members.has(path) ? undefined : this.outsiderAt(path))
    return this.reach(file, isMember, path => this.members.get(path) ?? (isMember ? undefined : this.outsiderAt(path)))
  }

  private reach(file: FileSummary, followsImporters: boolean, summaryAt: (path: string) => FileSummary | undefined): FileSummary[] {
    const group = new Map([[file.path, file]])
    const join = (path: string): void => {
      const summary = group.get(path) ?? summaryAt(path)
      if (summary) group.set(path, summary)
    }
    for (const each of group.values()) {
      for (const path of this.layout.targetsOf(each).values()) join(path)
      for (const path of followsImporters ? this.importers.get(each.path) ?? [] : []) join(path)
    }
    return [...group.values()].sort((a, b) => a.path < b.path ? -1 : 1)
  }

  private outsiderAt(path: string): FileSummary | undefined {
    const { root, read } = this.layout
    return path.startsWith(root) && /\.[cm]?[jt]sx?$/.test(path) ? read(path)?.summary : undefined
  }

  /** Files of one folder that import the same packages run on the same Cordis. */
  private versionOf({ path, specifiers }: FileSummary): CordisVersion {
    const packages = [...specifiers].filter(specifier => !specifier.startsWith('.'))
    const key = [dirname(path), ...packages].join('\0')
    if (!this.versions.has(key)) this.versions.set(key, cordisOfPackage(path, packages, this.layout.settings))
    return this.versions.get(key)!
  }

  private usesCordis(files: FileSummary[]): boolean {
    return this.importsCordis || files.some(importsCordis) || cordisOfPackage(files[0]!.path, [], this.layout.settings).source !== 'assumed'
  }

  private link(files: FileSummary[], areMembers: boolean): Link {
    const { layout, members } = this
    const { root, settings } = layout
    const byPath = new Map(files.map(file => [file.path, file]))
    const loaded = new Set(files.flatMap(file => [...file.loads].map(specifier => layout.targetsOf(file).get(specifier))))
    const versionOf = memoize((file: FileSummary) => this.versionOf(file))
    const hasRealContexts = files.some(importsCordis)
    const isEntry = ({ path }: FileSummary): boolean => {
      // What imports a file that is no source is out of sight.
      const mayBeImported = loaded.has(path) || (!members.has(path) && !isTestPath(root, path) && statOf(path) !== undefined)
      return !mayBeImported || layout.isNamedEntry(path)
    }
    return linkFiles(files, {
      settings,
      versionOf,
      patchInjects: layout.patchInjects,
      isForDsh: layout.isForDsh,
      isPlugin: layout.isPlugin,
      usesCordis: this.usesCordis(files),
      resolve: (file, specifier) => byPath.get(layout.targetsOf(file).get(specifier) ?? ''),
      isEntry: memoize(isEntry),
      isNamedEntry: ({ path }) => layout.isNamedEntry(path),
      isJudged: file => areMembers || (!members.has(file.path) && (hasRealContexts || !this.isTest(file))),
      isTest: memoize(file => this.isTest(file)),
      neighbours: isRelevant => {
        // What it learns from them holds only until one of them changes.
        if (layout.links.get(files[0]!.path)?.files === files) layout.links.delete(files[0]!.path)
        return this.neighbours(byPath, isRelevant)
      },
    })
  }

  /** The links of the groups, other than that of `own`, in which `isRelevant` holds for some file. */
  private neighbours(own: ReadonlyMap<string, unknown>, isRelevant: (file: FileSummary) => boolean): Link[] {
    let relevant = this.relevant.get(isRelevant)
    if (!relevant) this.relevant.set(isRelevant, relevant = [...this.members.values()].filter(isRelevant))
    const links = new Set(relevant.filter(({ path }) => !own.has(path)).map(file => this.linked(file)))
    for (const link of links) this.consulted.add(link)
    return [...links]
  }
}
