import Loader from '@deepseek-ai/cordis-plugin-loader'
import { createScope } from '@deepseek-ai/dsh-scope'
import Settings from '@deepseek-ai/dsh-settings'
import Schema from '@deepseek-ai/schemastery'
import { describe, expect, it, onTestFinished } from 'vitest'
import { CORDIS_4_MEMBERS } from '../../src/cordis/members.js'
import {
  DSH_DUPLICATE_ERRORS, DSH_EXACT_DISPOSERS, DSH_NAMESPACED_SERVICES, DSH_OBJECT_RESULTS, DSH_REGISTRATIONS, DSH_ROOT_MEMBERS, DSH_SERVICES,
  namespacedServiceOf,
} from '../../src/cordis/services.js'
import { mount, providedServices, settle, type Side, type Untyped } from './dsh.js'
import { type Probe, PROBES, SCOPE_KEY } from './probes.js'

async function start(side: Side): Promise<Untyped> {
  const root = await mount(side)
  onTestFinished(() => root.fiber.dispose())
  return root
}

/** Mounts a plugin that injects every service, and returns its context and a way to make the probe's call on it. */
async function loadCaller(root: Untyped, probe: Probe) {
  let ctx: Untyped
  const fiber = await root.inject(providedServices(root), (own: Untyped) => {
    ctx = probe.scoped ? createScope(own, SCOPE_KEY).ctx : own
  })
  await settle(root)
  const keys = probe.path.split('.')
  const method = keys.pop()!
  return {
    ctx,
    register: () => keys.reduce((owner, key) => owner[key], ctx)[method](...probe.args(ctx)),
    unload: () => fiber.dispose(),
  }
}

describe.each(PROBES)('$path in the $side', probe => {
  const binding = DSH_REGISTRATIONS.get(probe.path)
  const duplicateError = DSH_DUPLICATE_ERRORS.get(probe.path)
  const exact = DSH_EXACT_DISPOSERS.has(probe.path)

  async function setUp() {
    const root = await start(probe.side)
    await probe.prepare?.(root)
    return { root, caller: await loadCaller(root, probe) }
  }

  it('returns its disposer', async () => {
    const { root, caller } = await setUp()
    expect(await probe.isLive(root)).toBe(false)
    const dispose = await caller.register()
    expect(await probe.isLive(root)).toBe(true)
    await dispose()
    await expect.poll(() => probe.isLive(root), { interval: 1 }).toBe(false)
  })

  it(`is ${binding}, and ${duplicateError ? `throws "${duplicateError}"` : 'throws nothing'} on reload`, async () => {
    const { root, caller } = await setUp()
    await caller.register()
    await caller.unload()
    expect(await probe.isLive(root) ? 'untied' : 'tied').toBe(binding)

    const { register } = await loadCaller(root, probe)
    if (duplicateError) expect(register).toThrow(duplicateError)
    else await register()
  })

  it(`${exact ? 'can' : 'cannot'} be adopted by an effect`, async () => {
    const { caller: { ctx, register } } = await setUp()
    const effects = () => ctx.fiber.getEffects().length
    const before = effects()
    const result = register()
    await result
    const added = effects() - before
    // Adoption takes the registration off the Fiber's list, and puts the new effect in its place.
    if (typeof result === 'function') ctx.effect(() => result)
    expect(typeof result === 'function' && added > 0 && effects() === before + added).toBe(exact)
  })
})

describe.each<Side>(['host', 'browser'])('the services of the %s', side => {
  /** Reads the names from a plugin that the real loader mounts without `inject`, and returns those that throw. */
  async function refusedReads(root: Untyped, names: string[]): Promise<string[]> {
    let refused: string[] | undefined
    await root.plugin(Loader)
    root.loader.builtins.reader = (ctx: Untyped) => {
      refused = names.filter(name => {
        try {
          void ctx[name]
          return false
        } catch (error) {
          return (error as Error).message.includes('without inject')
        }
      })
    }
    await root.loader.create({ name: 'cordis:reader' })
    await root.loader.await()
    return refused!
  }

  it('are all in the table', async () => {
    const provided = providedServices(await start(side))
    expect(provided.length).toBeGreaterThan(10)
    expect(provided.filter(name => !DSH_SERVICES.has(name))).toEqual([])
  })

  it('cannot be read without inject', async () => {
    expect(await refusedReads(await start(side), [...DSH_SERVICES])).toEqual([...DSH_SERVICES])
  })

  it('leave a loaded plugin nothing to read but the members of Cordis and of the root', async () => {
    const root = await start(side)
    const names = ['loader', ...Object.keys(root.reflect.props)]
    const refused = await refusedReads(root, names)
    const free = names.filter(name => !refused.includes(name) && !CORDIS_4_MEMBERS.has(name))
    expect(free).toEqual(side === 'host' ? ['loader', 'agent'] : ['loader'])
    expect(free.filter(name => !DSH_ROOT_MEMBERS.has(name))).toEqual([])
  })
})

it('lists no name both as a service and as free to read', () => {
  expect([...DSH_SERVICES].filter(name => DSH_ROOT_MEMBERS.has(name) || CORDIS_4_MEMBERS.has(name))).toEqual([])
})

it('lists no method as returning both a disposer and an object', () => {
  expect([...DSH_OBJECT_RESULTS].filter(path => DSH_REGISTRATIONS.has(path))).toEqual([])
})

describe('a method that returns an object', () => {
  /** dsh leaves it to a subclass where settings are stored. */
  class UnsavedSettings extends Settings {
    writable = false
    async load() {
      return {}
    }

    async persist() {}
  }

  it.each<[string, Side, (ctx: Untyped) => unknown]>([
    ['settings.register', 'host', ctx => ctx.settings.register('probe', Schema.object({}))],
    ['settingsScope.bind', 'browser', ctx => ctx.settingsScope.bind({ namespace: 'probe' })],
  ])('%s makes an effect invalid', async (path, side, call) => {
    const root = await start(side)
    if (side === 'host') await root.plugin(UnsavedSettings)
    const load = async () => await root.inject(providedServices(root), (ctx: Untyped) => void ctx.effect(() => call(ctx)))
    await expect(load()).rejects.toThrow('Invalid effect')
    expect(DSH_OBJECT_RESULTS).toContain(path)
  })
})

describe('remote', () => {
  it('has no member of its own that is taken for a service', async () => {
    const { remote } = await start('browser')
    const members = [remote, Object.getPrototypeOf(remote)].flatMap(holder => Object.getOwnPropertyNames(holder))
    expect(new Set(members.filter(name => name !== 'constructor'))).toEqual(DSH_NAMESPACED_SERVICES.get('remote'))
    expect([...members, '$later', 'then', 'toString'].filter(member => namespacedServiceOf('remote', member))).toEqual([])
  })

  it('leads to services that need an inject of their own', async () => {
    const root = await start('browser')
    const names = Object.keys(root.reflect.props).filter(name => name.startsWith('remote.'))
    expect(names).toContain('remote.commands')
    expect(names.map(name => namespacedServiceOf('remote', name.slice('remote.'.length)))).toEqual(names)
    const read = async (inject: string[]) => await root.inject(inject, (ctx: Untyped) => void ctx.remote.commands)
    await expect(read(['remote'])).rejects.toThrow('"remote.commands" without inject')
    await expect(read(['remote.commands'])).rejects.toThrow('"remote" without inject')
    await read(['remote', 'remote.commands'])
  })

  it('is the only service that does', () => {
    expect(namespacedServiceOf('tools', 'register')).toBeUndefined()
  })
})
