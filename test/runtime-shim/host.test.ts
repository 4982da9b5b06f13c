import { Loader } from '@deepseek-ai/cordis-plugin-loader'
import { describe, expect, it, vi } from 'vitest'
import { drawTimeline, proofs, prove, run } from '../../src/runtime-shim/index.js'
import { Trace, type TraceEvent } from '../../src/runtime-shim/trace.js'
import { INSTALLED, runtimeAt } from './runtimes.js'

const reference = runtimeAt('4.0.4')
const STEPS = 'declare function slow(name?: string): Promise<void>\ndeclare function quick(name?: string): void\n'

describe('run', () => {
  it('holds a step until nothing else can run, however many promise turns that takes', async () => {
    const trace = await run(reference, `${STEPS}
      export async function apply() {
        const first = slow('a')
        for (let turn = 0; turn < 1000; turn++) await null
        quick()
        await Promise.all([first, slow('b')])
      }`, host => host.load())
    expect(String(trace)).toBe('load+ slow(a)+ quick slow(b)+ slow(a)- slow(b)- load-')
  })

  it('leaves an action open when it never settles', async () => {
    const trace = await run(reference, 'export const apply = () => new Promise(() => {})', host => host.load())
    expect(trace.steps).toEqual(['load+'])
  })

  it.each(INSTALLED)('records each error once on $release.version, and prints nothing', async ({ runtime }) => {
    const spies = (['log', 'info', 'warn', 'error'] as const).map(method => vi.spyOn(console, method))
    const inSetUp = await run(runtime, 'export function apply() { throw new Error("first line\\nsecond line") }')
    const inCleanup = await run(runtime, 'export function apply(ctx) { ctx.effect(() => async () => { throw new Error("cleanup") }) }')
    expect([inSetUp.errors, inCleanup.errors]).toEqual([['first line'], ['cleanup']])
    expect(spies.flatMap(spy => spy.mock.calls)).toEqual([])
    vi.restoreAllMocks()
  })

  it.each(INSTALLED)('records that the plugin never became active on $release.version', async ({ runtime }) => {
    const source = 'export const inject = ["a", "b"]; export function apply() {}'
    const errorsWith = async (...services: string[]) => (await run(runtime, source, async host => {
      await host.load()
      for (const name of services) await host.provide(name, {})
      await host.unload()
    })).errors
    expect(await errorsWith()).toEqual(['The plugin never became active: it waits for a, b.'])
    expect(await errorsWith('a')).toEqual(['The plugin never became active: it waits for b.'])
    expect(await errorsWith('a', 'b')).toEqual([])
  })

  it('rejects a syntax error, an unknown import, and unloading before loading', async () => {
    await expect(run(reference, 'export function apply( {')).rejects.toThrow(SyntaxError)
    await expect(run(reference, 'import "node:net"')).rejects.toThrow('imports node:net')
    expect((await run(reference, '', host => host.unload())).errors).toEqual(['The plugin has not been loaded.'])
  })

  it.each([
    'export function apply() {}',
    'export const inject = []; export default function main() {}',
    'export function apply() {}; export default { apply() {} }',
  ])('mounts the same export as the real loader: %s', async source => {
    await run(reference, source, async host => {
      const mount = vi.fn()
      Object.defineProperty(host.root, 'plugin', { value: mount })
      await host.load()
      expect(mount.mock.calls[0]![0]).toBe(Loader.prototype.unwrapExports(host.exports))
    })
  })

  it('leaves no timer or listener behind after any proof', async () => {
    const intervals = vi.spyOn(globalThis, 'setInterval')
    const listeners = (): string[] => process.eventNames().map(name => `${String(name)} ${process.listenerCount(name)}`)
    const before = listeners()
    for (const scenario of Object.values(proofs).flat()) await prove(scenario, reference)
    expect(intervals).not.toHaveBeenCalled()
    expect(listeners()).toEqual(before)
    vi.restoreAllMocks()
  })
})

function traceOf(text: string): Trace {
  const kinds: Record<string, TraceEvent['kind']> = { '+': 'start', '-': 'end', '!': 'error' }
  return new Trace(text.split(' ').map(word => ({ kind: kinds[word.at(-1)!] ?? 'mark', label: word.replace(/[-+!]$/, '') })))
}

describe('Trace', () => {
  it('finds steps in order, and uses each one once', () => {
    const trace = traceOf('a+ b boom! a-')
    expect([trace.has('a+', 'a-'), trace.has('a-', 'a+'), trace.has('b', 'b'), trace.has('boom')]).toEqual([true, false, false, false])
    expect([trace.threw('boo'), trace.threw('bang')]).toEqual([true, false])
  })
})

describe('drawTimeline', () => {
  it('draws spans, marks and errors in the order they happened', () => {
    expect(drawTimeline(traceOf('unload+ a+ tick a+ a- a- tick boom! b+ unload-')).split('\n')).toEqual([
      'unload  ├─────────────────┤',
      'a         ├─────┤',
      'tick        ●       ●',
      'a             ├───┤',
      'error                 ✗ boom',
      'b                       ├─── never ends',
    ])
  })

  it('says so when nothing happened', () => {
    expect(drawTimeline(new Trace([]))).toBe('(nothing happened)')
  })
})
