// Looks around a package for others. A look lists folders, so its result serves all the files that are linted right after it.
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { statOf } from './file-cache.js'

/** How long an editor may go on with a list of folders that has changed. */
const FRESH_MS = 2000

/** Remembers each result of `look` for a moment. */
export function briefly<T>(look: (directory: string) => T): (directory: string) => T {
  const results = new Map<string, { until: number, value: T }>()
  return directory => {
    const known = results.get(directory)
    if (known && Date.now() < known.until) return known.value
    const value = look(directory)
    results.set(directory, { until: Date.now() + FRESH_MS, value })
    return value
  }
}

/** The paths of the folders in `directory` that may hold a package of the project. Links are not followed. */
export function foldersIn(directory: string): string[] {
  if (!statOf(directory)?.isDirectory()) return []
  try {
    return readdirSync(directory, { withFileTypes: true })
      .filter(entry => entry.isDirectory() && entry.name !== 'node_modules' && !entry.name.startsWith('.'))
      .map(entry => join(directory, entry.name))
      .sort()
  } catch {
    // A folder that may not be listed shows no package.
    return []
  }
}
