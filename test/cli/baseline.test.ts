import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ESLint } from 'eslint'
import { expect, it } from 'vitest'
import cordis from '../../src/index.js'
import { CLEAN, FIXED, FLOATING, LEAK, lint, plugin, read, run, WRAPPED } from './command.js'

const FILE = 'eslint-suppressions.json'
const RULE = 'cordis/no-unowned-resource'
const TWO_LEAKS = LEAK.replace(/ {2}set.*\n/, '$&$&')
const FOREIGN = { 'no-console': { count: 3 } }
const baselineIn = (cwd: string) => JSON.parse(read(cwd, FILE))

it('accepts today\'s errors for both tools, and fails on one more', async () => {
  const cwd = plugin({ 'src/a.js': LEAK, 'b.js': FLOATING })
  expect((await run(join(cwd, 'src'), '--suppress-all', '..')).code).toBe(0)
  expect(baselineIn(cwd)).toEqual({ 'src/a.js': { [RULE]: { count: 1 } } })

  const eslint = new ESLint({ cwd, overrideConfigFile: true, overrideConfig: cordis.configs.recommended, applySuppressions: true })
  const [theirs] = await eslint.lintFiles('src/a.js')
  const { code, results, stderr } = await lint(join(cwd, 'src'))
  expect([code, theirs!.errorCount]).toEqual([0, 0])
  expect(results[0]!.suppressedMessages).toEqual(theirs!.suppressedMessages)
  expect(stderr).toContain('Suppressed by eslint-suppressions.json: 1 error.\nNo new problems found')

  writeFileSync(join(cwd, 'src/a.js'), TWO_LEAKS)
  expect(await lint(cwd, 'src')).toMatchObject({ code: 1, found: ['src/a.js:2 no-unowned-resource', 'src/a.js:3 no-unowned-resource'] })
})

it('prunes what is gone, and nothing that it did not check', async () => {
  const sources = Object.fromEntries(['fewer', 'mended', 'deleted', 'broken', 'unnamed'].map(name => [`${name}.js`, TWO_LEAKS]))
  const cwd = plugin({ ...sources, [FILE]: `\uFEFF${JSON.stringify({ 'mended.js': FOREIGN, 'gone.js': FOREIGN })}` })
  await run(cwd, '--suppress-all')
  writeFileSync(join(cwd, 'fewer.js'), LEAK)
  writeFileSync(join(cwd, 'mended.js'), CLEAN)
  writeFileSync(join(cwd, 'broken.js'), 'let a = ;')
  rmSync(join(cwd, 'deleted.js'))
  expect((await run(cwd)).stderr).toContain('Suppressed, but gone: 3 errors.')
  await run(cwd, '--prune-suppressions', 'fewer.js', 'mended.js', 'broken.js')
  expect(baselineIn(cwd)).toEqual({
    'broken.js': { [RULE]: { count: 2 } },
    'fewer.js': { [RULE]: { count: 1 } },
    'gone.js': FOREIGN,
    'mended.js': FOREIGN,
    'unnamed.js': { [RULE]: { count: 2 } },
  })
})

it('fixes an accepted error only when it prunes the entry too', async () => {
  const cwd = plugin({ 'a.js': WRAPPED })
  await run(cwd, '--suppress-all')
  await run(cwd, '--fix')
  expect(read(cwd, 'a.js')).toBe(WRAPPED)
  await run(cwd, '--fix', '--prune-suppressions')
  expect([read(cwd, 'a.js'), baselineIn(cwd)]).toEqual([FIXED, {}])
})

it('honours the file of a nested package, and makes none for nothing', async () => {
  const cwd = plugin({ 'a/package.json': { dsh: {} }, 'a/index.js': LEAK, [`a/${FILE}`]: { 'index.js': { [RULE]: { count: 1 } } } })
  expect((await run(cwd, '--prune-suppressions')).code).toBe(0)
  expect(existsSync(join(cwd, FILE))).toBe(false)
})

it.each(['<<<<<<< HEAD', '[]', '{ "a.js": { "cordis/await-delete": 1 } }'])('stops, and overwrites nothing, when the file is %s', async text => {
  const cwd = plugin({ 'a.js': WRAPPED, [FILE]: text })
  expect(await run(cwd, '--fix', '--suppress-all')).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(`cordis-lint: ${FILE}: not `) })
  expect([read(cwd, FILE), read(cwd, 'a.js')]).toEqual([text, WRAPPED])
})
