// Makes each call on the published dsh service and on its stand-in, and compares what happens.
import { createScope } from '@deepseek-ai/dsh-scope'
import { describe, expect, it, onTestFinished } from 'vitest'
import { DSH_REGISTRATIONS } from '../../src/cordis/services.js'
import { checkReload, type ReloadError } from '../../src/testing/index.js'
import { mount, providedServices, settle, type Untyped } from '../cordis/dsh.js'
import { PROBES, SCOPE_KEY, type Probe } from '../cordis/probes.js'

function call(ctx: Untyped, { path }: Probe, args: unknown[]): Untyped {
  const keys = path.split('.')
  const method = keys.pop()!
  return keys.reduce((owner, key) => owner[key], ctx)[method](...args)
}

function errorOf(action: () => unknown): string | undefined {
  try {
    void Promise.resolve(action()).catch(() => {})
    return undefined
  } catch (error) {
    return (error as Error).message
  }
}

async function onRealService(probe: Probe) {
  const root = await mount(probe.side)
  onTestFinished(() => root.fiber.dispose())
  await probe.prepare?.(root)
  const load = async () => {
    let ctx: Untyped
    const fiber = await root.inject(providedServices(root), (own: Untyped) => {
      ctx = probe.scoped ? createScope(own, SCOPE_KEY).ctx : own
    })
    await settle(root)
    return { ctx, fiber }
  }
  const first = await load()
  const args = probe.args(first.ctx)
  await call(first.ctx, probe, args)
  const twice = errorOf(() => call(first.ctx, probe, probe.args(first.ctx)))
  await first.fiber.dispose()
  const survives = await probe.isLive(root)
  const { ctx } = await load()
  return { args, twice, survives, reloaded: errorOf(() => call(ctx, probe, probe.args(ctx))) }
}

async function findingsOnStandIn(probe: Probe, apply: (ctx: Untyped) => void) {
  const { findings, obstacle, standIns } = await checkReload({ inject: [probe.path.split('.')[0]], apply })
    .catch((error: ReloadError) => error.report)
  expect([obstacle, standIns]).toEqual([undefined, [probe.path.split('.')[0]]])
  return { survives: findings.some(({ kind }) => kind === 'survivor'), error: findings.find(({ kind }) => kind === 'error')?.message }
}

describe.each(PROBES.filter(({ path }) => DSH_REGISTRATIONS.has(path)))('the stand-in for $path in the $side', probe => {
  it('keeps and refuses what the real one does', async () => {
    const real = await onRealService(probe)
    const once = await findingsOnStandIn(probe, ctx => void call(ctx, probe, real.args))
    const twice = await findingsOnStandIn(probe, ctx => void [call(ctx, probe, real.args), call(ctx, probe, real.args)])
    const tied = await findingsOnStandIn(probe, ctx => void ctx.effect(() => call(ctx, probe, real.args)))
    expect(once.survives).toBe(real.survives)
    expect(tied).toEqual({ survives: false, error: undefined })
    // The check runs no browser half.
    const knowsRepeats = real.survives || probe.side === 'host'
    for (const [standIn, text] of [[once.error, real.reloaded], ...knowsRepeats ? [[twice.error, real.twice]] : []]) {
      if (text === undefined) expect(standIn).toBeUndefined()
      else expect(text).toContain(standIn?.split(probe.path)[1]?.replace(/^[^:]*: |\.$/g, '') ?? 'an error from the stand-in')
    }
  })
})
