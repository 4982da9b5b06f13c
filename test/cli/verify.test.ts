import { expect, it } from 'vitest'
import { verify } from '../../src/cli/commands/verify.js'
import { rules } from '../../src/rules/index.js'
import { project, relabelled } from '../runtime-shim/projects.js'

async function verifyIn(cwd: string): Promise<{ code: number, output: string }> {
  let output = ''
  const code = await verify({ cwd, write: text => output += text })
  return { code, output }
}

it('runs every rule on the bundled runtime where none is installed', async () => {
  const { code, output } = await verifyIn(project())
  expect(output).toMatch(/^Runtime: @deepseek-ai\/cordis 4\.0\.4, bundled/)
  for (const rule of Object.keys(rules)) expect(output).toContain(`\n${rule}\n  ✓ real fault`)
  expect(output).toContain('This tests the linter, not your code')
  expect(output).toContain(`All ${Object.keys(rules).length} rules agree`)
  expect(code).toBe(0)
})

it('tells which faults are real on an installed Cordis 3', async () => {
  const cwd = project({}, { 'node_modules/cordis': 'cordis' })
  const { code, output } = await verifyIn(cwd)
  expect(output).toContain(`Runtime: cordis 3.18.1, installed at ${cwd}`)
  expect(output).toMatch(/✓ harmless here +The `dispose` event/)
  expect(output).toMatch(/✓ not applicable +A wrapped scope/)
  expect(output).toMatch(/✓ real fault +An interval/)
  expect(code).toBe(0)
})

it('is not swayed by the project\'s own patch file', async () => {
  const patch = '- insert:\n    - name: sample\n      inject: [webServer]\n'
  const { code } = await verifyIn(project({ 'package.json': { name: 'sample', dsh: {} }, 'cordis.patch.yml': patch }))
  expect(code).toBe(0)
})

it('accepts an unknown version that behaves like its predecessor', async () => {
  const { code, output } = await verifyIn(project(relabelled('cordis-rc.11', 'cordis', '4.0.7')))
  expect(output).toContain('Runtime: cordis 4.0.7')
  expect(code).toBe(0)
})

it.each([
  ['cordis-ds-4.0.1', '4.0.4', 'The rule reports this code, but it does not show the fault here.'],
  ['@deepseek-ai/cordis', '4.0.1', 'The fault is real here, but the rule does not report it.'],
])('fails where %s calls itself %s', async (specifier, version, reason) => {
  const { code, output } = await verifyIn(project(relabelled(specifier, '@deepseek-ai/cordis', version)))
  expect(output).toContain(`\`fiber.update()\`\n      ${reason}`)
  expect(output).toContain('Do not rely on: no-premature-await.')
  expect(code).toBe(1)
})

it('throws where the installed Cordis cannot be loaded, rather than using another', async () => {
  const cwd = project({ 'node_modules/cordis/package.json': { name: 'cordis', version: '3.18.1' } })
  await expect(verifyIn(cwd)).rejects.toThrow(/^Cannot load cordis 3\.18\.1 from /)
})
