// The shortcut for clean files must never hide what ESLint would report.
import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, describe, expect, it, onTestFinished } from 'vitest'
import { lintProof, proofConfig } from '../../src/cli/commands/lint-proof.js'
import { createNativeParser } from '../../src/cli/run/native-parser.js'
import { screen } from '../../src/cli/run/screen.js'
import { rules } from '../../src/rules/index.js'
import { proofs, sourcesOf } from '../../src/runtime-shim/index.js'
import { project } from '../runtime-shim/projects.js'
import { ROOT, runtimeAt } from '../runtime-shim/runtimes.js'
import { CLEAN, LEAK, lint, plugin, shell } from './command.js'

const native = createNativeParser()
afterAll(native.close)

describe.each(Object.keys(proofs))('on the proofs of %s', rule => {
  it('passes just the code in which ESLint finds nothing', async () => {
    const verdicts = new Set<boolean>()
    for (const scenario of proofs[rule]!) {
      const config = proofConfig([rule], runtimeAt('4.0.4'), scenario.services)
      for (const source of Object.values(sourcesOf(scenario, 4))) {
        const [path, text] = ['/cordis-lint-proof/plugin.ts', `\uFEFF// 你好 🎉\n${source}`]
        const passed = screen({ path, text, tree: (await native.treeOf(path, text))!(), ruleNames: [rule], settings: config.settings!.cordis }) !== undefined
        expect(passed, source).toBe(lintProof(text, config).length === 0)
        verdicts.add(passed)
      }
    }
    expect(verdicts.size).toBe(2)
  })
})

it('leaves a file to ESLint when the rules need its comments', async () => {
  const source = '/** @param {import(\'@deepseek-ai/cordis\').Context} app */\nexport async function unload(app, child) {\n  await app.registry.delete(child)\n}\n'
  expect((await lint(project({ 'package.json': {}, 'index.js': source }))).found).toEqual(['index.js:3 await-delete'])
})

it('can run every rule', async () => {
  const [path, text] = [join(plugin({}), 'index.js'), CLEAN]
  expect(screen({ path, text, tree: (await native.treeOf(path, text))!(), ruleNames: Object.keys(rules), settings: undefined })).toEqual({ holdsCordis: true })
})

it('starts the native parser again after a crash', async () => {
  const parser = createNativeParser()
  onTestFinished(parser.close)
  expect(await parser.accepts('a.js', CLEAN)).toBe(true)
  expect(await parser.accepts('deep.js', '['.repeat(500_000))).toBe(false)
  expect(await parser.accepts('a.js', CLEAN)).toBe(true)
})

it.each([['its binding', ['oxc-parser']], ['the native parser', []]])('gives the same result where %s is not installed', (_, copied) => {
  const install = project()
  mkdirSync(join(install, 'node_modules'))
  for (const name of readdirSync(join(ROOT, 'node_modules')).filter(name => !name.includes('oxc-parser'))) {
    symlinkSync(join(ROOT, 'node_modules', name), join(install, 'node_modules', name))
  }
  for (const path of ['package.json', 'dist', ...copied.map(name => `node_modules/${name}`)]) cpSync(join(ROOT, path), join(install, path), { recursive: true })

  const cwd = plugin({ 'a.js': LEAK, 'b.js': `${CLEAN}// eslint-disable-line other/rule\n`, 'c.js': 'export {}\n', 'd.js': 'let a = ;' })
  const without = shell(cwd, `BIN='${install}/dist/cli/bin.js'; cordis_lint -f json`)
  expect(without.stdout).toContain('cordis/no-unowned-resource')
  expect(without).toEqual(shell(cwd, 'cordis_lint -f json'))
})
