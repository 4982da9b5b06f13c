// Imports plugins as a host's loader does.
import Module, { register } from 'node:module'
import { basename } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describeError } from '../errors.js'
import { ownFile } from '../own-files.js'
import { NoVerdict } from '../report.js'
import type { HostRuntime } from '../runtime.js'
import { wrapMethod } from '../watch/ledger.js'
import { authorsLineIn } from '../watch/origins.js'
import type { Sources } from '../watch/sources.js'

const RUNTIME = 'cordis-lint.runtime'
/** Without Koishi, `koishi` has only the exports of Cordis. */
const NOT_INSTALLED = /Cannot find (?:package|module) '[^./]|module 'koishi' does not provide/

export class NeedsTypeScript extends Error {}

export async function installLoader({ module, aliases }: HostRuntime, typescript: boolean): Promise<void> {
  if (typescript) {
    (await import('tsx/cjs/api')).register()
    ;(await import('tsx/esm/api')).register()
  }
  if (aliases.length === 0) return
  Reflect.set(globalThis, Symbol.for(RUNTIME), module)
  const names = Object.keys(module).filter(name => name !== 'default').join(', ')
  const source = `const all = globalThis[Symbol.for('${RUNTIME}')]; export const { ${names} } = all; export default all`
  const url = `data:text/javascript,${encodeURIComponent(source)}`
  register(pathToFileURL(ownFile('dist/reload/child/resolve-hook.js')), { data: new Map(aliases.map(alias => [alias, url])) })
  // On Node 20 the hook does not see `require`.
  wrapMethod(Module, '_load', (proceed, args) => aliases.includes(args[0] as string) ? module : proceed(args))
}

/** The default export, else the module. A compiler's CommonJS has it one level further down. */
export async function importPlugin(file: string, sources: Sources, hasLoader: boolean): Promise<{ plugin: unknown }> {
  type Exports = { default?: Exports, __esModule?: boolean }
  try {
    const exports = await import(pathToFileURL(file).href) as Exports
    const inner = exports.default ?? exports
    return { plugin: inner.__esModule ? inner.default ?? inner : inner }
  } catch (error) {
    const text = describeError(error)
    if (!hasLoader && /Unknown file extension "\.[cm]?tsx?"/.test(text)) throw new NeedsTypeScript()
    const advice = NOT_INSTALLED.test(text) ? ' Install the dependencies of the plugin.' : ''
    const location = authorsLineIn(sources.framesOf(error)) ?? { file, line: 1, column: 1 }
    throw new NoVerdict(`${basename(file)} does not import: ${text}.${advice}`, location)
  }
}
