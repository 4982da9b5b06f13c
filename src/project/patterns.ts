import { createRequire } from 'node:module'
import type createIgnore from 'ignore'
import type { Ignore } from 'ignore'
import { routeFrom } from './paths.js'

/** Patterns in .gitignore syntax, relative to a directory. */
export interface Patterns {
  directory: string
  matcher: Ignore
}

export function createPatterns(directory: string, patterns: string | string[] | Ignore): Patterns {
  // Loaded on first use, to keep the plugin's import short.
  const ignore = createRequire(import.meta.url)('ignore') as typeof createIgnore
  return { directory, matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns) }
}

/** `layers` go from the outermost directory inwards, and the innermost one with a say decides. */
export function isIgnored(layers: readonly Patterns[], path: string, isDirectory: boolean): boolean {
  for (const { directory, matcher } of layers.toReversed()) {
    const { ignored, unignored } = matcher.test(routeFrom(directory, path) + (isDirectory ? '/' : ''))
    if (ignored || unignored) return ignored
  }
  return false
}

/** The layers for what is inside `path`, once it is entered: a pattern that matches `path` itself no longer hides its contents. */
export function entering(layers: readonly Patterns[], path: string): Patterns[] {
  return layers.flatMap(layer => {
    const route = routeFrom(layer.directory, path)
    if (route === '' || !layer.matcher.ignores(`${route}/`)) return layer
    const copy = createPatterns(layer.directory, layer.matcher)
    // Any directory at these depths will do, as only paths under `path` are asked about.
    route.split('/').forEach((_, depth) => copy.matcher.add(`!/${'*/'.repeat(depth + 1)}`))
    // What is left of `external/**` would still hide everything.
    return copy.matcher.ignores(`${route}/\0`) ? [] : copy
  })
}
