import { expect, it } from 'vitest'
import { explain } from '../../src/cli/commands/explain.js'
import { rules } from '../../src/rules/index.js'
import { proofs } from '../../src/runtime-shim/index.js'
import { project } from '../runtime-shim/projects.js'

async function explained(rule: string, cwd = project()): Promise<string> {
  let output = ''
  expect(await explain(rule, { cwd, write: text => output += text })).toBe(0)
  return output
}

it('underlines the mistake, and draws the two runs', async () => {
  const [, wrong, right] = (await explained('cordis/no-wrapped-raw-dispose')).split(/^(?:Wrong|Right):$/m)
  expect(wrong).toMatch(/yield \(\) => scope\.rawDispose\(\)\n +\^+\n/)
  expect(wrong).toContain('  flush             ├───┤\n  closeStore          ├───┤')
  expect(right).toContain('yield scope.rawDispose\n')
  expect(right).toContain('  flush             ├─┤\n  closeStore            ├─┤')
})

it.each(Object.keys(rules))('explains every scenario of %s', async rule => {
  const output = await explained(rule)
  for (const { fault } of proofs[rule]!) expect(output).toContain(fault)
})

it('shows what the project\'s own Cordis does', async () => {
  const output = await explained('no-legacy-lifecycle', project({}, { 'node_modules/cordis': 'cordis' }))
  expect(output).toContain('Runtime: cordis 3.18.1')
  expect(output).toContain('On this runtime the wrong code is harmless.')
  expect(output).not.toContain('^')
})

it.each([
  ['no-wraped-raw-dispose', 'no-wrapped-raw-dispose'],
  ['cordis/finally', 'no-finally-cleanup'],
  ['Await-Delete', 'await-delete'],
])('answers %s with the nearest names', async (typed, nearest) => {
  await expect(explained(typed)).rejects.toThrow(`There is no rule "${typed}". The nearest names are ${nearest}, `)
})

it('does not take a property of Object for a rule', async () => {
  await expect(explained('constructor')).rejects.toThrow('There is no rule')
})
