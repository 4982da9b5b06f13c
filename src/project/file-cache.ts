import { readFileSync, statSync, type Stats } from 'node:fs'
import { MAX_BYTES } from './source.js'

/** File times are coarse: a file written this recently may change again and keep its stamp. */
const SETTLE_MS = 50

/** While a `cachedLookup` computes, what it has looked at. */
let observed: Map<string, Stats | undefined> | undefined

/** While a command runs, the manifests that it has looked for. Each file asks for those of all the folders above it. */
let heldManifests: Map<string, Stats | undefined> | undefined

export function holdManifests(isHeld: boolean): void {
  heldManifests = isHeld ? new Map() : undefined
}

function statOnDisk(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

export function statOf(path: string): Stats | undefined {
  const stats = heldManifests?.has(path) ? heldManifests.get(path) : statOnDisk(path)
  if (path.endsWith('package.json')) heldManifests?.set(path, stats)
  if (observed && !observed.has(path)) observed.set(path, stats)
  return stats
}

function isUnchanged(before: Stats | undefined, now: Stats | undefined): boolean {
  return before?.ino === now?.ino && before?.size === now?.size && before?.mtimeMs === now?.mtimeMs && before?.ctimeMs === now?.ctimeMs
}

function isSettled(stats: Stats | undefined, at: number): boolean {
  return !stats || Math.abs(at - stats.ctimeMs) > SETTLE_MS
}

/** Computes once for each key, and again when a path changes that `compute` passed to `statOf` or to a cached reader. */
export function cachedLookup<T>(compute: (key: string) => T): (key: string) => T {
  const cache = new Map<string, { inputs: [string, Stats | undefined][], value: T }>()
  return key => {
    const cached = cache.get(key)
    if (cached?.inputs.every(([path, stats]) => isUnchanged(stats, statOf(path)))) return cached.value
    const outer = observed
    const inputs = observed = new Map<string, Stats | undefined>()
    const start = Date.now()
    try {
      const value = compute(key)
      if ([...inputs.values()].every(stats => isSettled(stats, start))) cache.set(key, { inputs: [...inputs], value })
      return value
    } finally {
      observed = outer
      for (const [path, stats] of inputs) if (outer && !outer.has(path)) outer.set(path, stats)
    }
  }
}

/**
 * Returns a reader that parses a file once, and again when it changes.
 * It gives `undefined` for a file that is missing or over the size limit, or that `parse` rejects.
 */
export function cachedReader<T>(parse: (text: string, path: string) => T): (path: string) => T | undefined {
  const cache = new Map<string, { stats: Stats, value: T | undefined }>()
  return path => {
    const stats = statOf(path)
    if (!stats?.isFile() || stats.size > MAX_BYTES) return undefined
    const cached = cache.get(path)
    if (cached && isUnchanged(cached.stats, stats)) return cached.value
    const start = Date.now()
    let value: T | undefined
    try {
      value = parse(readFileSync(path, 'utf8').replace(/^\uFEFF/, ''), path)
    } catch {
      value = undefined
    }
    if (isSettled(stats, start)) cache.set(path, { stats, value })
    return value
  }
}

export const readText = cachedReader(text => text)
