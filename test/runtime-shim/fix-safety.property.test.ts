// Runs awkward generated programs before and after --fix. Ordering a cleanup must not make unload hang, or skip another.
import { Linter } from 'eslint'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { proofConfig } from '../../src/cli/commands/lint-proof.js'
import { rules } from '../../src/rules/index.js'
import { run } from '../../src/runtime-shim/index.js'
import { CORDIS_4 } from './runtimes.js'

const seed = Number(process.env.PROPERTY_SEED ?? 1)
const numRuns = Number(process.env.PROPERTY_RUNS ?? 120)

const WRAPPERS = ['() => scope.rawDispose()', 'async () => { await scope.rawDispose() }', '() => scope.dispose()', '() => void scope.rawDispose()']

/** What the generator yields after the wrapper. The scope's own cleanup settles `closed` and sets `isClosed`. */
const LATER = [
  (name: string) => `yield () => close('${name}')`,
  (name: string) => `yield async () => { await close('${name}'); log() }`,
  (name: string) => `yield async () => { await closed; await close('${name}') }`,
  () => 'yield () => closed',
  () => 'yield () => { throw new Error(\'cannot flush\') }',
  (name: string) => `yield async () => { await close('${name}'); fail() }`,
  (name: string) => `yield async () => { for (let turn = 0; !isClosed; turn++) await (turn < 3 ? close('${name}') : never) }`,
  () => 'scope = createScope(ctx, {})\nscope.ctx.effect(() => () => close(\'next\'))',
]

const programs = fc.record({
  wrapper: fc.constantFrom(...WRAPPERS),
  later: fc.array(fc.oneof(fc.nat(1), fc.nat(LATER.length - 1)), { minLength: 1, maxLength: 3 }),
  isDriven: fc.boolean(),
}).map(({ wrapper, later, isDriven }) => `
  import type { Context } from '@deepseek-ai/cordis'
  import { createScope } from '@deepseek-ai/dsh-scope'
  declare function close(step: string): Promise<void>
  declare function log(): void
  function fail() { throw new Error('cannot flush') }
  export function apply(ctx: Context) {
    let settle = () => {}, isClosed = false
    const [closed, never] = [new Promise<void>(resolve => { settle = resolve }), new Promise(() => {})]
    function* steps() {
      yield () => close('first')
      let scope = createScope(ctx, {})
      scope.ctx.effect(() => async () => { isClosed = true; await close('scope'); settle() })
      yield ${wrapper}
      ${later.map((kind, index) => LATER[kind](String(index))).join('\n')}
    }
    ctx.effect(${isDriven ? 'async function* () { yield* steps() }' : 'steps'})
  }
`)

it('after --fix, unload still ends, and every cleanup that ran before still runs', async () => {
  const seen = { fixed: 0, left: 0 }
  await fc.assert(fc.asyncProperty(programs, fc.constantFrom(...CORDIS_4), async (source, runtime) => {
    const { fixed, output } = new Linter().verifyAndFix(source, proofConfig(Object.keys(rules), runtime), 'plugin.ts')
    seen[fixed ? 'fixed' : 'left']++
    if (!fixed) return
    const [before, after] = [await run(runtime, source), await run(runtime, output)]
    expect(after.steps, output).toEqual(expect.arrayContaining([...before.steps]))
    expect(after.errors, output).toEqual(before.errors)
  }), { seed, numRuns })
  // A fixer that never fixed would pass the above.
  expect(seen.fixed).toBeGreaterThan(numRuns / 20)
  expect(seen.left).toBeGreaterThan(numRuns / 20)
})
