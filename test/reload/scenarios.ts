// Plays a proof's scenario as an author's test would: with Node's real timers, files and sockets, and the drive as `exercise`.
import { once } from 'node:events'
import * as fs from 'node:fs'
import * as http from 'node:http'
import * as net from 'node:net'
import { join } from 'node:path'
import { setImmediate as turn } from 'node:timers/promises'
import { compileFunction } from 'node:vm'
import { isCorePackage, SCOPE_PACKAGE } from '../../src/cordis/packages.js'
import { compile } from '../../src/runtime-shim/compile.js'
import { createScope, type Runtime, type Scenario } from '../../src/runtime-shim/index.js'
import { checkReload, ReloadError, type Report } from '../../src/testing/index.js'
import type { Untyped } from '../cordis/dsh.js'

/** Takes turns of the event loop and no time, so that its order is the same on a busy machine. */
async function hold(): Promise<void> {
  for (let count = 0; count < 10; count++) await turn()
}

const STEPS = { mark() {}, hold, trace: { errors: [] } }
const nothing = async () => {}
const portOf = (server: net.Server) => (server.address() as net.AddressInfo).port
const isProviding = (label: string) => label.startsWith('provide ')

export function modulesOf({ modules = {} }: Scenario): Record<string, unknown> {
  return typeof modules === 'function' ? modules(STEPS) : modules
}

/** The real functions, with every path inside `directory` and every address on loopback. */
function realModules(directory: string, peer: net.Server): Record<string, unknown> {
  const inside = (open: Untyped) => (name: string, ...rest: unknown[]) => {
    if (!name.startsWith('missing')) fs.appendFileSync(join(directory, name), '')
    return open()(join(directory, name), ...rest)
  }
  const slowly = (call: Untyped) => async (...args: unknown[]) => {
    await hold()
    return call(...args)
  }
  let ownPort = 0
  return {
    'node:fs': { ...fs, openSync: inside(() => fs.default.openSync), watch: inside(() => fs.watch) },
    'node:fs/promises': Object.fromEntries(
      ['open', 'readFile', 'appendFile', 'stat'].map(name => [name, inside(() => slowly(fs.promises[name]))]),
    ),
    // A scenario that reconnects for ever gets no further once its peer is gone.
    'node:net': { connect: () => peer.listening ? net.connect(portOf(peer), '127.0.0.1').on('error', nothing) : new net.Socket() },
    'node:http': {
      createServer() {
        const server = http.createServer().on('listening', () => ownPort = portOf(server))
        return Object.assign(server, { listen: () => http.Server.prototype.listen.call(server, { port: ownPort, host: '127.0.0.1' }) })
      },
    },
  }
}

function evaluate(source: string, runtime: Runtime, modules: Record<string, unknown>, filename: string): Untyped {
  const { code, steps } = compile(source)
  const globals = {
    exports: {},
    require: (name: string) => modules[name] ?? (name === SCOPE_PACKAGE ? { createScope } : isCorePackage(name) && runtime.module),
    ...Object.fromEntries(steps.map(({ name, async }) => [name, async ? STEPS.hold : STEPS.mark])),
  }
  compileFunction(code, Object.keys(globals), { filename })(...Object.values(globals))
  return globals.exports
}

/** What the drive sets up round the plugin: its config, services, and listeners on the root before the load. */
async function surroundingsOf({ drive }: Scenario, runtime: Runtime) {
  const found = { config: undefined as unknown, services: {} as Record<string, unknown>, listeners: [] as unknown[][], plugins: [] as Untyped[] }
  const root = { on: (...args: unknown[]) => found.listeners.push(args), plugin: (plugin: unknown) => found.plugins.push(plugin), get() {} }
  const host = new Proxy({
    ...STEPS,
    runtime,
    root,
    exports: { themes: [] },
    act: async (label: string, action: () => unknown) => isProviding(label) && action(),
    load: async (config: unknown) => found.config ??= config,
    provide: async (name: string, service: object) => ({ dispose: found.services[name] ??= service }),
  }, { get: (known, key) => Reflect.get(known, key) ?? nothing })
  await drive?.(host as Untyped)
  return found
}

export async function checkScenario(scenario: Scenario, source: string, runtime: Runtime, directory: string): Promise<Report> {
  const peer = net.createServer().listen(0, '127.0.0.1')
  await once(peer, 'listening')
  const modules = { ...modulesOf(scenario), ...realModules(directory, peer) }
  const exports = evaluate(source, runtime, modules, join(directory, 'plugin.js'))
  // Where the scenario only offers functions, its drive mounts the plugin that calls them.
  if (!exports.default) exports.apply ??= () => {}
  const { config, services, listeners, plugins } = await surroundingsOf(scenario, runtime)
  let ctx: Untyped
  const others = (own: Untyped) => {
    for (const args of listeners) own.on(...args)
    const isPlugin = (fiber: Untyped) => [exports.default, exports.default?.apply, exports.apply].includes(fiber.runtime?.callback)
    own.on('internal/plugin', (fiber: Untyped) => { if (isPlugin(fiber)) ctx = fiber.ctx })
  }
  const exercise = (root: Untyped) => scenario.drive?.(new Proxy({
    ...STEPS,
    runtime,
    exports,
    root: new Proxy(root, { get: (_, key) => key === 'on' ? nothing : root[key] }),
    mounted: ctx.fiber,
    provide: async () => ({ dispose: nothing }),
    act: async (label: string, action: () => unknown) => { if (!isProviding(label)) await action() },
    emit: async (event: string) => root.emit(event),
    call: async (name: string) => exports[name](ctx),
  }, { get: (known, key) => Reflect.get(known, key) ?? nothing }) as Untyped)
  try {
    return await checkReload(exports, { runtime, config, services, plugins: [others, ...plugins], exercise, interrupt: true, timeout: 10_000 })
  } catch (error) {
    if (error instanceof ReloadError) return error.report
    throw error
  } finally {
    peer.close()
  }
}
