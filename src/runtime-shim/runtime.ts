import { realpathSync } from 'node:fs'
import Module, { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { CordisPackage } from '../cordis/versions.js'
import { installedPackage, manifestOf, readManifest, type Manifest } from '../project/manifest.js'
import type { CordisModule } from './cordis.js'

/** A real Cordis, loaded into this process. */
export interface Runtime {
  name: CordisPackage
  version: string
  /** Told by the API that it has, whatever its version says. */
  major: 3 | 4
  /** Where it is installed; `undefined` for the bundled one. */
  directory: string | undefined
  module: CordisModule
}

/** Hosts come first: they run a plugin on their own Cordis. */
const ENTRY_PACKAGES = ['@deepseek-ai/cordis', 'koishi', 'cordis']

/** The dependency through which each package reaches Cordis. */
const NEXT_PACKAGE: Record<string, string> = { 'koishi': '@koishijs/core', '@koishijs/core': 'cordis' }

/** Loads the Cordis that `specifier` names from `directory`: Cordis itself, an npm alias of it, or `koishi`. */
export async function loadRuntime(specifier: string, directory: string = process.cwd()): Promise<Runtime> {
  const from = resolve(directory)
  const manifest = findPackage(specifier, from)
  if (!manifest) throw new Error(`Cannot load Cordis: ${specifier} is not installed for ${from}.`)
  const { name = specifier, version } = manifest
  const next = NEXT_PACKAGE[name]
  // Under pnpm a package finds its dependencies beside its real path.
  if (next) return loadRuntime(next, realpathSync(manifest.directory))
  if ((name !== 'cordis' && name !== '@deepseek-ai/cordis') || !version) {
    throw new Error(`Cannot load Cordis: ${manifest.directory} is not a release of cordis or @deepseek-ai/cordis.`)
  }
  try {
    const entry = createRequire(join(from, 'package.json')).resolve(specifier)
    return runtimeOf(await import(pathToFileURL(entry).href), { name, version, directory: manifest.directory })
  } catch (cause) {
    const [reason] = (cause instanceof Error ? cause.message : String(cause)).split('\n')
    throw new Error(`Cannot load ${name} ${version} from ${manifest.directory}: ${reason}`, { cause })
  }
}

/** Loads the reference runtime that ships inside this package. */
export async function loadBundledRuntime(): Promise<Runtime> {
  const { module, version } = await import('./bundled-cordis.js')
  return runtimeOf(module, { name: '@deepseek-ai/cordis', version, directory: undefined })
}

/** Loads the Cordis that the project in `directory` runs on, or the bundled one where none is installed. */
export async function loadProjectRuntime(directory: string): Promise<Runtime> {
  const from = resolve(directory)
  const project = manifestOf(join(from, 'index.js'))
  const declared = project ? declaredSpecifiers(project) : []
  // A package that names its Cordis does not run on another one that happens to be hoisted nearby.
  const specifier = (declared.length > 0 ? declared : ENTRY_PACKAGES).find(candidate => findPackage(candidate, from))
  return specifier ? loadRuntime(specifier, from) : loadBundledRuntime()
}

/** Yarn adds this to `node:module` in a Plug'n'Play project, which has no node_modules. */
interface PlugAndPlay {
  findPnpApi?(path: string): { resolveToUnqualified(request: string, issuer: string): string | null } | null
}

/** The package that `specifier` names from `directory`. */
export function findPackage(specifier: string, directory: string): Manifest | undefined {
  const issuer = join(directory, 'package.json')
  const yarn = (Module as PlugAndPlay).findPnpApi?.(issuer)
  if (!yarn) return installedPackage(specifier, directory)
  try {
    const location = yarn.resolveToUnqualified(specifier, issuer)
    return location ? readManifest(location) : undefined
  } catch {
    // Yarn throws for a package that is not declared, and for a peer that nothing provides.
    return undefined
  }
}

function declaredSpecifiers({ dependencies }: Manifest): string[] {
  return ENTRY_PACKAGES.flatMap(name => {
    const specifiers = dependencies.filter(dependency => dependency.name === name).map(dependency => dependency.specifier)
    return specifiers.includes(name) ? [name] : specifiers
  })
}

function runtimeOf(loaded: unknown, identity: Pick<Runtime, 'name' | 'version' | 'directory'>): Runtime {
  const module = loaded as CordisModule
  if (typeof module.Context !== 'function') throw new Error('it exports no Context.')
  const root = new module.Context()
  if (!('fiber' in root) && !('lifecycle' in root)) throw new Error('it has the API of neither Cordis 3 nor Cordis 4.')
  return { ...identity, major: 'fiber' in root ? 4 : 3, module }
}
