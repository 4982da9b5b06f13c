import { Linter } from 'eslint'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { lintProof, proofConfig } from '../../src/cli/commands/lint-proof.js'
import { rules } from '../../src/rules/index.js'
import { run, type Runtime } from '../../src/runtime-shim/index.js'
import { anyPrograms, intendedOrder, soundPrograms, sourceOf, type Program } from './effect-grammar.js'
import { CORDIS_4 } from './runtimes.js'

const seed = Number(process.env.PROPERTY_SEED ?? 1)
const numRuns = Number(process.env.PROPERTY_RUNS ?? 120)

const runtimes = fc.nat(CORDIS_4.length - 1)
const ORDER_RULES = ['no-wrapped-raw-dispose', 'no-unadopted-disposer']

async function keepsOrder(program: Program, source: string, runtime: Runtime): Promise<boolean> {
  const trace = await run(runtime, source)
  expect(trace.errors, source).toEqual([])
  const closes = trace.steps.filter(step => step.startsWith('close'))
  expect(closes.toSorted(), source).toEqual(intendedOrder(program).toSorted())
  return closes.join() === intendedOrder(program).join()
}

it('never reports exact disposers of the same owner, and they do keep their order', async () => {
  await fc.assert(fc.asyncProperty(soundPrograms, runtimes, async (program, index) => {
    const [source, runtime] = [sourceOf(program), CORDIS_4[index]!]
    expect(lintProof(source, proofConfig(Object.keys(rules), runtime)), source).toEqual([])
    expect(await keepsOrder(program, source, runtime), source).toBe(true)
  }), { seed, numRuns: numRuns / 5 })
})

it('reports wherever the order is broken, before and after --fix, which never leaves code that throws', async () => {
  const seen = { broken: 0, repaired: 0 }
  await fc.assert(fc.asyncProperty(anyPrograms, runtimes, async (program, index) => {
    const [source, runtime] = [sourceOf(program), CORDIS_4[index]!]
    const config = proofConfig(ORDER_RULES, runtime)
    const broken = !await keepsOrder(program, source, runtime)
    if (broken) expect(lintProof(source, config), source).not.toEqual([])

    const { fixed, output, messages } = new Linter().verifyAndFix(source, config, 'plugin.ts')
    const stillBroken = fixed ? !await keepsOrder(program, output, runtime) : broken
    if (stillBroken) expect(messages, output).not.toEqual([])
    seen.broken += Number(broken)
    seen.repaired += Number(broken && !stillBroken)
  }), { seed, numRuns })
  // A grammar that broke nothing, or a fixer that did nothing, would pass the above.
  expect(seen.broken).toBeGreaterThan(numRuns / 4)
  expect(seen.repaired).toBeGreaterThan(numRuns / 50)
})
