// The shortcut for clean files must never hide what ESLint would report.
import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { lintProof, proofConfig } from '../../src/cli/commands/lint-proof.js'
import { screen } from '../../src/rules/support/screen.js'
import { proofs, sourcesOf } from '../../src/runtime-shim/index.js'
import { project } from '../runtime-shim/projects.js'
import { ROOT, runtimeAt } from '../runtime-shim/runtimes.js'
import { CLEAN, LEAK, plugin, shell } from './command.js'

it.each(Object.keys(proofs))('passes just the proofs of %s in which ESLint finds nothing', rule => {
  for (const scenario of proofs[rule]!) {
    const config = proofConfig([rule], runtimeAt('4.0.4'), scenario.services)
    for (const source of Object.values(sourcesOf(scenario, 4))) {
      const text = `\uFEFF// 你好 🎉\n${source}`
      const { hasReports } = screen('/cordis-lint-proof/plugin.ts', text, config.settings!.cordis, [rule])
      expect(hasReports, source).toBe(lintProof(text, config).length > 0)
    }
  }
})

/** The built package, with every dependency but those that `isMissing` names. */
function installWithout(isMissing: (name: string) => boolean): string {
  const install = project()
  mkdirSync(join(install, 'node_modules'))
  for (const name of readdirSync(join(ROOT, 'node_modules')).filter(name => name !== 'oxc-parser' && !isMissing(name))) {
    symlinkSync(join(ROOT, 'node_modules', name), join(install, 'node_modules', name))
  }
  for (const path of ['package.json', 'dist', 'node_modules/oxc-parser']) cpSync(join(ROOT, path), join(install, path), { recursive: true })
  return `BIN='${install}/dist/cli/bin.js'; cordis_lint`
}

it('says once that the native parser is missing, and gives no verdict', () => {
  const { code, stdout, stderr } = shell(plugin({ 'a.js': LEAK, 'b.js': CLEAN }), installWithout(name => name === '@oxc-parser'))
  expect([code, stdout]).toEqual([2, ''])
  expect(stderr).toMatch(/^cordis-lint: The native binary of oxc-parser .* could not be loaded\..*\n$/)
})

it('loads neither ESLint nor TypeScript for clean JavaScript', () => {
  const command = installWithout(name => name === 'eslint' || name === 'typescript')
  expect(shell(plugin({ 'a.js': CLEAN }), `${command} -f json`)).toMatchObject({ code: 0, stderr: expect.stringContaining('No problems') })
})
