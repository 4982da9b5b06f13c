import Loader from '@deepseek-ai/cordis-plugin-loader'
import { createScope } from '@deepseek-ai/dsh-scope'
import { describe, expect, it, onTestFinished } from 'vitest'
import { DSH_DUPLICATE_ERRORS, DSH_EXACT_DISPOSERS, DSH_REGISTRATIONS, DSH_SERVICES } from '../../src/cordis/services.js'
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

  it('leave out what a loaded plugin can always read', async () => {
    const free = ['loader', 'logger', 'events', 'registry', 'reflect', 'root', 'fiber', ...side === 'host' ? ['agent'] : []]
    expect(await refusedReads(await start(side), free)).toEqual([])
    expect(free.filter(name => DSH_SERVICES.has(name))).toEqual([])
  })
})
