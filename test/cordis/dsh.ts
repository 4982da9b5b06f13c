// Mounts the published dsh services on the real Cordis. Packages that package.json does not name are peers of those
// that it does, and the lock file pins them.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { compileFunction } from 'node:vm'
import * as cordis from '@deepseek-ai/cordis'
import * as slots from '@deepseek-ai/dsh-client-ui-slots'

export type Side = 'host' | 'browser'

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- services are reached by the table's strings
export type Untyped = any

const HOST_PLUGINS: Record<string, object | undefined> = {
  'host-webserver': { host: '127.0.0.1', port: 0 },
  'agent': undefined,
  'api-gateway': undefined,
  'client-connection': undefined,
  'commands': undefined,
  'cordis-host-runner': undefined,
  'goal': undefined,
  'invariants': undefined,
  'llm': undefined,
  'session': undefined,
  'session-projection': undefined,
  'session-title': { fallbackMaxWords: 5, fallbackMaxBytes: 40, maxTitleBytes: 80 },
  'skill': undefined,
  'storage': undefined,
  'subagent': undefined,
  'system-prompt': undefined,
  'tools': undefined,
  'typert-registry': undefined,
  'user-approval': undefined,
  'user-questions': undefined,
  'web': undefined,
}

// Each comes after the bundles that it requires.
const BROWSER_PLUGINS = [
  'typert-registry', 'client-connection', 'api-gateway', 'api-remotes', 'client-runtime', 'client-ui-settings', 'client-locale',
  'client-ui-theme', 'client-ui-input-trigger',
]

const require = createRequire(import.meta.url)

function offline(): never {
  throw new Error('a browser bundle reached for the network')
}

/** Evaluates the browser bundles as dsh's page does, and returns their exports. */
function loadBrowserPlugins(): Untyped[] {
  const modules = new Map<string, unknown>([
    ['@deepseek-ai/cordis', cordis],
    ['@deepseek-ai/dsh-client-ui-slots', slots],
    // Only rendering uses these, and nothing is rendered.
    ['@deepseek-ai/dsh-client-ui-primitives', {}],
    ['react', {}],
    ['react/jsx-runtime', {}],
  ])
  return BROWSER_PLUGINS.map(name => {
    const id = `@deepseek-ai/dsh-${name}/client`
    const load = ({ factory }: Untyped) => modules.set(id, factory((wanted: string) => modules.get(wanted)))
    const globals = {
      window: { __ModuleLoader__: { load } },
      // With `?fixture`, dsh's connection answers from memory.
      location: { search: '?fixture', hostname: '127.0.0.1' },
      navigator: { languages: ['en'], language: 'en' },
      fetch: offline,
      WebSocket: offline,
    }
    compileFunction(readFileSync(require.resolve(id), 'utf8'), Object.keys(globals), { filename: id })(...Object.values(globals))
    return modules.get(id)
  })
}

let browserPlugins: Untyped[] | undefined

/** Lets every Fiber finish loading, also those that another's service has only just woken. */
export async function settle(root: Untyped): Promise<void> {
  for (;;) {
    const busy = [...root.registry.values()].flatMap(runtime => [...runtime.fibers]).filter(fiber => fiber.inertia)
    if (busy.length === 0) return
    await Promise.all(busy.map(fiber => fiber.await()))
  }
}

/** Returns a new root context with every service of one side, each provided by its own plugin. */
export async function mount(side: Side): Promise<Untyped> {
  const root: Untyped = new cordis.Context()
  if (side === 'host') {
    for (const [name, config] of Object.entries(HOST_PLUGINS)) {
      const exports = await import(`@deepseek-ai/dsh-${name}`)
      await root.plugin(exports.default ?? exports, config)
    }
  } else {
    for (const plugin of browserPlugins ??= loadBrowserPlugins()) await root.plugin(plugin)
  }
  await settle(root)
  return root
}

/** The names of the services that plugins provide at present. */
export function providedServices(root: Untyped): string[] {
  // A dotted name such as `remote.commands` is a member of another service.
  return Object.keys(root.reflect.props).filter(name => !name.includes('.') && root.get(name) !== undefined)
}
