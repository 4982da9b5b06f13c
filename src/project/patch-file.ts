// Reads the YAML files with which a package has the loader mount and configure its plugins.
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type * as Yaml from 'yaml'
import { cachedReader, statOf } from './file-cache.js'
import { isRecord, type Manifest } from './manifest.js'

const PATCH_FILES = ['cordis.patch.yml', 'cordis.patch.yaml', 'cordis.yml']

interface Entry {
  /** The module that the entry mounts. Absent where it changes an entry by its id. */
  name: unknown
  inject: unknown
}

const readEntries = cachedReader((text): Entry[] => {
  if (!text.includes('inject')) return []
  // Loaded on first use, to keep the plugin's import short.
  const { parse } = createRequire(import.meta.url)('yaml') as typeof Yaml
  const entries: Entry[] = []
  const nodes = new Set<unknown>([parse(text, { logLevel: 'error' })])
  for (const node of nodes) {
    if (isRecord(node) && 'inject' in node) entries.push({ name: node.name, inject: node.inject })
    if (typeof node === 'object' && node !== null) for (const child of Object.values(node)) nodes.add(child)
  }
  return entries
})

/** The services that a package's patch files inject into its plugins. Undefined where one cannot be understood. */
export function injectedByPatches({ directory, json, name }: Manifest): string[] | undefined {
  const bundle = isRecord(json.dsh) ? json.dsh.bundle : undefined
  const declared = isRecord(bundle) && typeof bundle.patch === 'string' ? [bundle.patch] : []
  const services: string[] = []
  for (const path of [...PATCH_FILES, ...declared].map(file => join(directory, file)).filter(statOf)) {
    const entries = readEntries(path)
    if (!entries) return undefined
    for (const entry of entries) {
      // An entry for one of dsh's own packages says nothing about this one.
      if (typeof entry.name === 'string' && entry.name.startsWith('@deepseek-ai/') && !(name && entry.name.startsWith(name))) continue
      if (typeof entry.inject === 'string') return undefined
      services.push(...JSON.stringify(entry.inject ?? '').match(/[\w$]+/g) ?? [])
    }
  }
  return services
}
