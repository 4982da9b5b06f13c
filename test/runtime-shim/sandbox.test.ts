import { describe, expect, it } from 'vitest'
import { tickAroundUnload } from '../../src/runtime-shim/drives.js'
import { run } from '../../src/runtime-shim/index.js'
import { interrupt } from '../../src/runtime-shim/proofs/interrupt.js'
import { INSTALLED, runtimeAt } from './runtimes.js'

const reference = runtimeAt('4.0.4')
const plugin = (body: string) => `
  declare function fire(): void
  declare function read(): Promise<void>
  export async function apply(ctx) { ${body} }`

describe('a timeout of a second or more', () => {
  it('fires once, on the next tick, with its arguments', async () => {
    const trace = await run(reference, plugin('setTimeout(fire, 1000, "a")'), tickAroundUnload)
    expect(String(trace)).toBe('load+ setTimeout load- tick+ fire(a) tick- unload+ unload- tick+ tick-')
  })

  it('fires once per tick when it arms itself again', async () => {
    const trace = await run(reference, plugin('const again = () => { fire(); setTimeout(again, 5000) }; setTimeout(again, 5000)'), tickAroundUnload)
    expect(trace.count('fire')).toBe(2)
  })

  it('does not fire when an earlier timer of the same tick clears it', async () => {
    const trace = await run(reference, plugin('setTimeout(() => clearTimeout(late), 1000); const late = setTimeout(fire, 2000)'), tickAroundUnload)
    expect([trace.count('clearTimeout'), trace.count('fire')]).toEqual([1, 0])
  })
})

it('lets a source sleep on a short timeout, and clear one', async () => {
  const source = plugin('clearTimeout(setTimeout(fire, 0, "cleared")); await new Promise(wake => setTimeout(wake, 2)); fire()')
  const trace = await run(reference, source, async host => {
    await host.load()
    await host.mounted
  })
  expect(String(trace)).toBe('load+ fire load-')
})

it('gives the source the globals in modules.globalThis', async () => {
  const trace = await run(reference, plugin('fire(document.title)'), undefined, { modules: { globalThis: { document: { title: 'page' } } } })
  expect(trace.has('fire(page)')).toBe(true)
})

it.each(INSTALLED)('interrupts an action at its first gate, on $release.version', async ({ runtime }) => {
  const trace = await run(runtime, plugin('await read()'), host => interrupt(() => host.load(), () => host.unload()))
  expect(trace.has('read+', 'unload+', 'read-')).toBe(true)
})
