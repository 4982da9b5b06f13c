import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { derive } from '../../scripts/dsh/derive.js'
import { PUBLISHED_CLASSES, PUBLISHED_METHODS, PUBLISHED_SERVICES, PUBLISHED_WATERFALLS } from '../../src/cordis/published.js'
import { DSH_EXACT_DISPOSERS, DSH_REGISTRATIONS, DSH_ROOT_MEMBERS, DSH_SERVICES } from '../../src/cordis/services.js'
import { WATERFALLS } from '../../src/cordis/waterfalls.js'
import { project } from '../runtime-shim/projects.js'
import { ROOT } from '../runtime-shim/runtimes.js'
import { mount, providedServices } from './dsh.js'

/** The methods that the table lacks or contradicts. */
function disagreements(methods: Iterable<[string, string]>): [string, string][] {
  return [...methods].filter(([path, derived]) => derived === 'unread'
    ? !DSH_REGISTRATIONS.has(path)
    : DSH_REGISTRATIONS.get(path) !== 'tied' || (derived === 'exact' && !DSH_EXACT_DISPOSERS.has(path)))
}

describe('the table', () => {
  it('has every published method that returns a disposer, and agrees with its code', () => {
    expect(disagreements(Object.entries(PUBLISHED_METHODS))).toEqual([])
  })

  it.each(Object.entries(PUBLISHED_WATERFALLS))('agrees with the type of %s', (event, { nextAt, ...rest }) => {
    expect(WATERFALLS.get(event)).toEqual({ ...rest, nextAt: expect.arrayContaining([...nextAt]) })
  })
})

it('derives from the installed dsh packages what running them shows', async () => {
  const { services, rootMembers, methods, waterfalls } = derive(join(ROOT, 'node_modules/@deepseek-ai'))
  const roots = [await mount('host'), await mount('browser')]
  expect(services).toEqual(expect.arrayContaining(roots.flatMap(providedServices)))
  await Promise.all(roots.map(root => root.fiber.dispose()))
  expect(services.filter((name: string) => !DSH_SERVICES.has(name))).toEqual([])
  expect(rootMembers).toEqual(expect.arrayContaining(['agent', 'loader']))
  expect(rootMembers.filter((name: string) => !DSH_ROOT_MEMBERS.has(name))).toEqual([])
  expect(disagreements(methods)).toEqual([])
  expect(['tools.register', 'web.registerFetchProvider', 'webServer.register'].map(path => methods.get(path))).toEqual(['exact', 'tied', 'unread'])
  expect(waterfalls.get('llm/stream')).toEqual({ nextAt: 1, isSync: true, result: 'required' })
})

describe('npm run services:update', () => {
  function update(folder: string) {
    const out = join(folder, 'published.ts')
    const { status, stderr } = spawnSync(process.execPath, [join(ROOT, 'scripts/dsh-services.js'), '--from', folder, '--out', out])
    return { out, status, stderr: String(stderr) }
  }

  it('takes in what a release adds, keeps the names that it drops, and runs none of its code', async () => {
    const scope = 'node_modules/@deepseek-ai'
    const { out, status } = update(project({
      [`${scope}/dsh/package.json`]: { version: '9.0.0' },
      [`${scope}/dsh/lib/bin.js`]: 'const KEY = "startedAt"; root.provide(KEY, 0); process.exit(3)',
      [`${scope}/dsh-pins/lib/index.js`]: `var Pins = class extends Service {
        constructor(ctx) { super(ctx, "pins"); this.own = ctx }
        add() { return this.ctx.effect(() => {}) }
        addAll() { const stop = this.add(); return () => stop() }
        watch() { return this.own.effect(() => {}) }
      }; process.exit(3)`,
      [`${scope}/dsh-pins/lib/index.d.ts`]: `
        declare class Service {}
        export {}
        export declare class Pin {}
        export declare class Pins extends Service { add(): () => void; addAll(): () => void; watch(): () => void; count(): () => number }
        declare module '@deepseek-ai/cordis' {
          interface Context { pins: Pins; pinLimit?: number }
          interface Events { 'pins/pick'(a: 1, b: 2, next: () => unknown): Promise<string | undefined>; 'pins/added'(a: 1): void }
        }`,
    }))
    expect(status).toBe(0)
    expect({ ...await import(out) }).toEqual({
      PUBLISHED_VERSION: '9.0.0',
      PUBLISHED_SERVICES: [...PUBLISHED_SERVICES, 'pins'].sort(),
      PUBLISHED_ROOT_MEMBERS: expect.arrayContaining(['loader', 'pinLimit', 'startedAt']),
      PUBLISHED_CLASSES: [...PUBLISHED_CLASSES, '@deepseek-ai/dsh-pins.Pins'].sort(),
      PUBLISHED_METHODS: { 'pins.add': 'exact', 'pins.addAll': 'tied', 'pins.watch': 'unread' },
      PUBLISHED_WATERFALLS: { 'pins/pick': { nextAt: [2], isSync: false, result: 'optional' } },
    })
  })

  it('says so, and writes nothing, where no dsh is installed', () => {
    const folder = project()
    const { out, status, stderr } = update(folder)
    expect([status, stderr, existsSync(out)]).toEqual([1, `@deepseek-ai/dsh is not installed in ${folder}. The table is unchanged.\n`, false])
  })
})
