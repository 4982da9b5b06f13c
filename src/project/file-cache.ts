import { readFileSync, statSync, type Stats } from 'node:fs'

/** File times are coarse: a file written this recently may change again and keep its stamp. */
const SETTLE_MS = 50

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

/**
 * Returns a reader that parses a file once, and again when it changes.
 * It gives `undefined` for a file that is missing or that `parse` rejects.
 */
export function cachedReader<T>(parse: (text: string, path: string) => T): (path: string) => T | undefined {
  const cache = new Map<string, { stamp: string, value: T | undefined }>()
  return path => {
    const stats = statOf(path)
    if (!stats?.isFile()) return undefined
    const stamp = `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`
    const cached = cache.get(path)
    if (cached?.stamp === stamp) return cached.value
    let value: T | undefined
    try {
      value = parse(readFileSync(path, 'utf8').replace(/^\uFEFF/, ''), path)
    } catch {
      value = undefined
    }
    if (Math.abs(Date.now() - stats.ctimeMs) > SETTLE_MS) cache.set(path, { stamp, value })
    return value
  }
}
