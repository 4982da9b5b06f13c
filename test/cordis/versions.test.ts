import { describe, expect, it } from 'vitest'
import { DROPPED_MEMBERS } from '../../src/cordis/versions.js'
import { WATERFALLS } from '../../src/cordis/waterfalls.js'
import { INSTALLED } from '../runtime-shim/runtimes.js'
import type { Untyped } from './dsh.js'

describe.each(INSTALLED)('$release.package $release.version', ({ release, runtime: { module: { Context } } }) => {
  it(`${release.updateListenersPileUp ? 'keeps' : 'drops'} a plugin's update listeners when it restarts`, async () => {
    const root: Untyped = new Context()
    await root.lifecycle?.start()
    let heard = 0
    const fiber = root.plugin((ctx: Untyped) => {
      ctx.on('internal/update', (...args: Untyped[]) => {
        heard++
        if (release.major === 4) return args.at(-1)()
      })
    }, { round: 0 })
    const counts: number[] = []
    for (const round of [1, 2, 3]) {
      await (fiber.await?.() ?? root.lifecycle.flush())
      heard = 0
      await fiber.update({ round })
      counts.push(heard)
    }
    expect(counts).toEqual(release.updateListenersPileUp ? [1, 2, 3] : [1, 1, 1])
  })

  it('still has the members that a later revision drops', () => {
    const root: Untyped = new Context()
    expect([...DROPPED_MEMBERS].filter(name => root[name] === undefined)).toEqual([])
  })
})

it('passes `next` to the listeners of Cordis\'s own waterfalls where the table says', async () => {
  const own = [...WATERFALLS].filter(([event]) => event.startsWith('internal/'))
  const seen = new Map(own.map(([event]) => [event, new Set<number>()]))
  for (const { runtime } of INSTALLED.filter(({ release }) => release.major === 4)) {
    const root: Untyped = new runtime.module.Context()
    for (const [event, positions] of seen) {
      root.on(event, (...args: Untyped[]) => {
        positions.add(args.length - 1)
        return args.at(-1)()
      }, { global: true })
    }
    const fiber = await root.plugin((ctx: Untyped) => {
      ctx.provide('count', 0)
      ctx.count += 1
    }, { round: 0 })
    await fiber.update({ round: 1 })
    await fiber.await()
  }
  expect(seen).toEqual(new Map(own.map(([event, { nextAt }]) => [event, new Set(nextAt)])))
})
