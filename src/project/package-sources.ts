import { readdirSync, type Dirent } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { importedNames } from './code-text.js'
import { cordisPackagesAmong } from './imports.js'
import { manifestOf, readManifest, startsPackage, type Manifest } from './manifest.js'
import { injectedByPatches } from './patch-file.js'
import { readSourceFile, type SourceFile } from './source-facts.js'

const SOURCE_FILE = /\.[cm]?[jt]sx?$/
const SKIPPED = /^(?:node_modules|dist|coverage|\..*)$|\.d\.[cm]?ts$|\.min\.js$/
const TEST_PATH = /(?:^|[\\/])(?:tests?|__tests__|spec|e2e|fixtures)[\\/]|\.(?:test|spec|e2e)\.[cm]?[jt]sx?$/
const MAX_FILES = 20_000
/** Up to this size, a package is checked against the disk for every file that asks. */
const SMALL_PACKAGE = 12
/** A larger one is checked when a file asks again, as in an editor, or after this many times the cost of the last check. */
const REUSE_FACTOR = 20

/** What the source files of one package say, read from the disk. Tests are left out. */
class Scan {
  readonly files: SourceFile[] = []
  readonly importers = new Map<string, SourceFile[]>()
  readonly byModule = new Map<string, SourceFile>()
  readonly askers = new Set<string>()
  readonly matches = new Map<string, SourceFile[]>()
  /** False where there is no package, or it is too large to read. */
  readonly isComplete: boolean
  importsCordis?: boolean
  private readonly names = new Map<string, Set<string>>()
  readonly staleAt: number

  constructor(root: string | undefined) {
    const start = performance.now()
    const directories = root === undefined ? [] : [root]
    for (const directory of directories) {
      const entries = entriesOf(directory)
      const nested = directory !== root && entries.some(({ name }) => name === 'package.json') && readManifest(directory)
      if (nested && startsPackage(nested)) continue
      for (const entry of entries) {
        const path = join(directory, entry.name)
        if (TEST_PATH.test(entry.isDirectory() ? `${entry.name}/` : entry.name)) continue
        if (entry.isDirectory()) directories.push(path)
        else if (SOURCE_FILE.test(entry.name)) this.add(path)
      }
      if (this.files.length > MAX_FILES) break
    }
    this.isComplete = root !== undefined && this.files.length <= MAX_FILES
    const end = performance.now()
    this.staleAt = this.files.length > SMALL_PACKAGE ? end + (end - start) * REUSE_FACTOR : 0
  }

  /** The names that the files declare under one heading. */
  all(heading: 'injected' | 'provided' | 'applyContexts'): Set<string> {
    if (!this.names.has(heading)) this.names.set(heading, new Set(this.files.flatMap(file => file.declarations()[heading])))
    return this.names.get(heading)!
  }

  private add(path: string): void {
    const file = readSourceFile(path)
    if (!file) return
    this.files.push(file)
    this.byModule.set(moduleIdOf(path), file)
    for (const id of new Set(file.specifiers.filter(isLocal).map(specifier => moduleIdOf(resolve(dirname(path), specifier))))) {
      const importers = this.importers.get(id) ?? []
      this.importers.set(id, importers)
      importers.push(file)
    }
  }
}

function entriesOf(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true }).filter(({ name }) => !SKIPPED.test(name))
  } catch {
    return []
  }
}

export function isLocal(specifier: string): boolean {
  return specifier.startsWith('.')
}

/** The same for `./a`, `./a.js`, `./a.ts` and `./a/index.ts`. */
function moduleIdOf(path: string): string {
  return path.replace(SOURCE_FILE, '').replace(/[\\/]index$/, '')
}

const scans = new Map<string, Scan>()

/** A package as one of its files sees it. The disk is read only when a question needs it. */
export class PackageSources {
  private readonly manifest: Manifest | undefined
  private current?: Scan

  constructor(private readonly path: string) {
    this.manifest = manifestOf(path)
  }

  private get scan(): Scan {
    if (this.current) return this.current
    const root = this.manifest?.directory
    let scan = scans.get(root ?? '')
    if (!scan || scan.askers.has(this.path) || performance.now() > scan.staleAt) scans.set(root ?? '', scan = new Scan(root))
    scan.askers.add(this.path)
    return this.current = scan
  }

  /** Whether this file is a test or a fixture. */
  get isInTests(): boolean {
    return TEST_PATH.test(relative(this.manifest?.directory ?? dirname(this.path), this.path))
  }

  get importsCordis(): boolean {
    return this.scan.importsCordis ??= this.scan.files.some(({ specifiers }) => cordisPackagesAmong(specifiers).length > 0)
  }

  /** The files that import this one. */
  get importers(): readonly SourceFile[] {
    return this.scan.importers.get(moduleIdOf(this.path)) ?? []
  }

  /** The file that a relative import leads to. */
  moduleAt(specifier: string): SourceFile | undefined {
    return isLocal(specifier) ? this.scan.byModule.get(moduleIdOf(resolve(dirname(this.path), specifier))) : undefined
  }

  /** The other files whose code matches. */
  matching(pattern: RegExp): SourceFile[] {
    const { files, matches } = this.scan
    if (!matches.has(pattern.source)) matches.set(pattern.source, files.filter(({ code }) => pattern.test(code)))
    return matches.get(pattern.source)!.filter(({ path }) => path !== this.path)
  }

  /** Whether an argument in `file` is spelled like a plugin's context there, or like that of an `apply` which may have handed it on. */
  namesContext(file: SourceFile, argument: string): boolean {
    if (argument === 'this.ctx' || file.declarations().childContexts.includes(argument)) return true
    return file.declarations().applyContexts.includes(argument) || this.scan.all('applyContexts').has(argument)
  }

  /** The names under which each importer knows an export of this file. */
  aliasesOf(exported: string): { importer: SourceFile, name: string }[] {
    const id = moduleIdOf(this.path)
    return this.importers.flatMap(importer => {
      const leadsHere = (specifier: string): boolean => moduleIdOf(resolve(dirname(importer.path), specifier)) === id
      return importedNames(importer.code, exported, leadsHere).map(name => ({ importer, name }))
    })
  }

  provides(service: string): boolean {
    return this.scan.all('provided').has(service)
  }

  /** False only when it is certain that nothing in the package injects the service. */
  mayInject(service: string): boolean {
    const { scan } = this
    return !scan.isComplete || scan.all('injected').has(service) || scan.files.some(file => file.declarations().injectsUnknown)
  }

  patchMayInject(service: string): boolean {
    return this.manifest !== undefined && (injectedByPatches(this.manifest)?.includes(service) ?? true)
  }
}
