import type { InitializeHook, ResolveHook } from 'node:module'

/** The URL to import in place of each specifier. */
let aliases: ReadonlyMap<string, string> = new Map()

export const initialize: InitializeHook<typeof aliases> = data => {
  aliases = data
}

export const resolve: ResolveHook = (specifier, context, next) => {
  const url = aliases.get(specifier)
  return url ? { url, shortCircuit: true } : next(specifier, context)
}
