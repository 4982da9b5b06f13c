// Chooses the Cordis that a plugin runs on.
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type { CordisModule } from '../runtime-shim/cordis.js'
import { findPackage, loadProjectRuntime, type Runtime } from '../runtime-shim/runtime.js'

export interface HostRuntime extends Pick<Runtime, 'major' | 'module'> {
  /** For people. */
  label: string
  /** The imports that must give this runtime's exports, since Node would find none or a second copy. */
  aliases: string[]
}

/** `major` is the Cordis that the plugin is written for. */
export async function loadHostRuntime(directory: string, major: 3 | 4): Promise<HostRuntime> {
  const require = createRequire(join(directory, 'package.json'))
  const missing = (...names: string[]): string[] => names.filter(name => !findPackage(name, directory))
  const koishi = major === 3 ? findPackage('koishi', directory) : undefined
  // Koishi's loader requires its plugins, so they all share its CommonJS build.
  if (koishi) {
    const module = require('koishi') as CordisModule
    return { major, module, label: `koishi ${koishi.version}`, aliases: ['koishi'] }
  }
  const runtime = await loadProjectRuntime(directory)
  if (runtime.directory && (runtime.major === 3 || major === 4)) return { ...runtime, label: labelOf(runtime), aliases: [] }
  if (major === 4) return { ...runtime, label: `${labelOf(runtime)} (bundled)`, aliases: missing('@deepseek-ai/cordis', 'cordis') }
  const { module, version } = await import('./bundled-koishi-cordis.js') as Pick<Runtime, 'module' | 'version'>
  const label = `cordis ${version} (bundled, as Koishi is not installed)`
  return { major, module, label, aliases: missing('koishi', 'cordis', '@cordisjs/core') }
}

export function labelOf({ name, version }: Runtime): string {
  return `${name} ${version}`
}
