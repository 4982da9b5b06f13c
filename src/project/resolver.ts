// Finds the file that an import leads to: relative paths, `#imports`, and the `paths` of a tsconfig.
import { createRequire, isBuiltin } from 'node:module'
import { dirname } from 'node:path'
import type * as Oxc from 'oxc-resolver'
import { familyOf, packageNameOf } from '../cordis/packages.js'

const OPTIONS: Oxc.NapiResolveOptions = {
  extensions: ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs'],
  extensionAlias: { '.js': ['.ts', '.tsx', '.js', '.jsx'], '.jsx': ['.tsx', '.jsx'], '.mjs': ['.mts', '.mjs'], '.cjs': ['.cts', '.cjs'] },
  conditionNames: ['source', 'import', 'node', 'require'],
  // Only the package's own files are of interest, under the paths by which they were listed.
  modules: [],
  symlinks: false,
}

export type Resolver = (file: string, specifier: string) => string | undefined

/** It remembers what it has seen of the disk, so make a new one when files have changed. */
export function createResolver(): Resolver {
  // Loaded on first use, to keep the plugin's import short.
  const { ResolverFactory } = createRequire(import.meta.url)('oxc-resolver') as typeof Oxc
  let plain: Oxc.ResolverFactory | undefined
  let withPaths: Oxc.ResolverFactory | undefined
  return (file, specifier) => {
    if (isBuiltin(specifier) || familyOf(packageNameOf(specifier))) return undefined
    // A tsconfig that extends a package which is not installed fails every look-up, so it is asked only where it is needed.
    const found = /^[.#]/.test(specifier) ? (plain ??= new ResolverFactory(OPTIONS)).sync(dirname(file), specifier).path : undefined
    if (found !== undefined || specifier.startsWith('.')) return found
    return (withPaths ??= new ResolverFactory({ ...OPTIONS, tsconfig: 'auto' })).resolveFileSync(file, specifier).path
  }
}
