import { dirname, join } from 'node:path'
import { cachedReader } from './file-cache.js'

export interface Dependency {
  /** The name that code imports. */
  specifier: string
  /** The package behind it, which differs under an `npm:` alias. */
  name: string
  range: string
}

export interface Manifest {
  directory: string
  name: string | undefined
  version: string | undefined
  dependencies: Dependency[]
  json: Record<string, unknown>
}

const DEPENDENCY_FIELDS = ['dependencies', 'peerDependencies', 'optionalDependencies', 'devDependencies']

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

const readManifestFile = cachedReader((text, path): Manifest | undefined => {
  const json: unknown = JSON.parse(text)
  if (!isRecord(json)) return undefined
  return {
    directory: dirname(path),
    name: typeof json.name === 'string' ? json.name : undefined,
    version: typeof json.version === 'string' ? json.version : undefined,
    dependencies: DEPENDENCY_FIELDS.flatMap(field => dependenciesIn(json[field])),
    json,
  }
})

function dependenciesIn(field: unknown): Dependency[] {
  return Object.entries(isRecord(field) ? field : {}).map(([specifier, value]) => dependencyOn(specifier, value))
}

/** Reads one entry of a dependency list or a catalog. */
export function dependencyOn(specifier: string, value: unknown): Dependency {
  const range = typeof value === 'string' || typeof value === 'number' ? String(value) : '*'
  const alias = /^npm:(@?[^@]+)(?:@(.*))?$/.exec(range)
  return { specifier, name: alias?.[1] ?? specifier, range: alias ? alias[2] ?? '*' : range }
}

export function readManifest(directory: string): Manifest | undefined {
  return readManifestFile(join(directory, 'package.json'))
}

/** The directory itself, and each one above it. */
export function* ancestorsOf(directory: string): Generator<string> {
  for (let current = directory; ; current = dirname(current)) {
    yield current
    if (dirname(current) === current) return
  }
}

/** A package.json that only sets the module type of a folder does not start a package. */
export function startsPackage(manifest: Manifest): boolean {
  const fields = Object.keys(manifest.json)
  return !('type' in manifest.json) || fields.some(field => field !== 'type' && field !== 'sideEffects')
}

/** The manifest of the package that holds `file`. */
export function manifestOf(file: string): Manifest | undefined {
  let nearest: Manifest | undefined
  for (const directory of ancestorsOf(dirname(file))) {
    const manifest = readManifest(directory)
    if (manifest && startsPackage(manifest)) return manifest
    nearest ??= manifest
  }
  return nearest
}

/** The package that Node would load for `specifier` from `directory`. */
export function installedPackage(specifier: string, directory: string): Manifest | undefined {
  for (const ancestor of ancestorsOf(directory)) {
    const manifest = readManifest(join(ancestor, 'node_modules', specifier))
    if (manifest) return manifest
  }
  return undefined
}
