import { describe, expect, it } from 'vitest'
import { project } from '../runtime-shim/projects.js'
import { FLOATING, LEAK, lint, plugin, read, run, WRAPPED } from './command.js'

const LEGACY = 'export function apply(ctx) {\n  ctx.on(\'dispose\', () => {})\n}\n'
const STRICT_ONLY = `export function apply(ctx) {
  ctx.provide('jobs', {
    add() {
      const dispose = ctx.effect(() => () => {})
      return () => void dispose()
    },
  })
}
`

describe('the "cordis-lint" field', () => {
  it('sets the preset, and the command line overrides it', async () => {
    const cwd = plugin({ 'index.js': STRICT_ONLY }, { preset: 'strict' })
    expect((await lint(cwd)).found).toEqual(['index.js:5 return-exact-disposer'])
    expect((await lint(cwd, '--preset', 'recommended')).found).toEqual([])
  })

  it('sets levels, with or without the prefix, over any preset', async () => {
    const rules = { 'no-unowned-resource': 'warn', 'cordis/no-floating-cleanup': 'off', 'return-exact-disposer': [1] }
    const cwd = plugin({ 'a.js': LEAK, 'b.js': FLOATING, 'c.js': STRICT_ONLY }, { rules })
    for (const preset of ['recommended', 'strict']) {
      expect(await lint(cwd, '--preset', preset)).toMatchObject({ code: 0, found: ['a.js:2 no-unowned-resource', 'c.js:5 return-exact-disposer'] })
    }
  })

  it.each([{ version: 3 }, { cordis: { version: 3 } }])('takes the settings %j', async settings => {
    const { found, stderr } = await lint(plugin({ 'index.js': LEGACY }, { settings }))
    expect(found).toEqual([])
    expect(stderr).toContain('Cordis 3 (from the settings)')
  })

  it('makes code count as Cordis where nothing else says so', async () => {
    const cwd = project({ 'package.json': { 'cordis-lint': { settings: { version: 4 } } }, 'index.js': LEGACY })
    expect((await lint(cwd)).found).toEqual(['index.js:2 no-legacy-lifecycle'])
  })

  it('adds services', async () => {
    const files = { 'index.js': 'export const inject = [\'routes\']\nexport function apply(ctx) {\n  ctx.routes.add(\'/\')\n}\n' }
    expect((await lint(plugin(files))).found).toEqual([])
    expect((await lint(plugin(files, { settings: { services: { routes: { untied: ['add'] } } } }))).found).toEqual(['index.js:3 no-discarded-disposer'])
  })

  it('ignores paths in the syntax of .gitignore', async () => {
    const files = { 'a.js': LEAK, 'old/b.js': LEAK, 'src/c.spec.js': LEAK, 'src/keep.spec.js': LEAK, 'src/old/d.js': LEAK }
    const { files: linted, stderr } = await lint(plugin(files, { ignores: ['./old', '*.spec.js', '!keep.*'] }))
    expect(linted).toEqual(['a.js', 'src/keep.spec.js', 'src/old/d.js'])
    expect(stderr).toContain('Skipped (ignored by package.json): old, src/c.spec.js')
  })

  it('is inherited and refined by the packages of a monorepo, wherever the command runs', async () => {
    const cwd = plugin({
      'a/package.json': { dsh: {} },
      'a/index.js': LEAK,
      'a/old.js': FLOATING,
      'b/package.json': { 'dsh': {}, 'cordis-lint': { rules: { 'no-unowned-resource': 'error' } } },
      'b/index.js': LEAK,
    }, { rules: { 'no-unowned-resource': 'off' }, ignores: ['old.js'] })
    expect((await lint(cwd)).found).toEqual(['b/index.js:2 no-unowned-resource'])
    expect(await lint(`${cwd}/a`)).toMatchObject({ files: ['index.js'], found: [] })
  })

  it('does not reach into another repository', async () => {
    const cwd = plugin({ 'inner/.git/HEAD': '', 'inner/package.json': { dsh: {} }, 'inner/index.js': LEAK }, { rules: { 'no-unowned-resource': 'off' } })
    expect((await lint(cwd)).found).toEqual(['inner/index.js:2 no-unowned-resource'])
  })

  it.each([
    ['strict', '"cordis-lint" must be an object, but it is "strict".'],
    [{ ignore: [] }, 'A key of "cordis-lint" must be "preset", "rules", "settings" or "ignores", but it is "ignore".'],
    [{ preset: 'all' }, 'cordis-lint.preset must be "recommended" or "strict", but it is "all".'],
    [{ ignores: 'lib' }, 'cordis-lint.ignores must be a list of .gitignore patterns, but it is "lib".'],
    [{ rules: [] }, 'cordis-lint.rules must be an object such as { "await-delete": "warn" }, but it is [].'],
    [{ rules: { 'await-delet': 'off' } }, 'cordis-lint.rules names "await-delet", which is no rule. The nearest names are await-delete, '],
    [{ rules: { 'await-delete': 'warning' } }, 'The level of "await-delete" must be "off", "warn", "error", 0, 1 or 2, but it is "warning".'],
    [{ settings: { version: 5 } }, 'settings.cordis.version must be 3, 4 or an exact Cordis version such as "4.0.4", but it is 5.'],
  ])('stops before any fix when it is %j', async (field, message) => {
    const cwd = plugin({ 'a.js': WRAPPED, 'z/package.json': { 'cordis-lint': field }, 'z/index.js': LEAK })
    expect(await run(cwd, '--fix')).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(`cordis-lint: z/package.json: ${message}`) })
    expect(read(cwd, 'a.js')).toBe(WRAPPED)
  })
})

describe('a package.json that is not JSON', () => {
  it('is named, and the other packages are still linted', async () => {
    const { code, found } = await lint(plugin({ 'a.js': LEAK, 'b/package.json': '{ "dsh": {}, }', 'b/index.js': '' }))
    expect(found).toEqual(['a.js:2 no-unowned-resource', expect.stringMatching(/^b\/package\.json:1 not valid JSON: /)])
    expect(code).toBe(2)
  })

  it('keeps --fix from the files under it, which it may ignore', async () => {
    const cwd = project({ 'package.json': '{ "cordis-lin', 'a/package.json': { dsh: {} }, 'a/a.js': WRAPPED })
    expect((await run(cwd, '--fix')).code).toBe(2)
    expect(read(cwd, 'a/a.js')).toBe(WRAPPED)
  })

  it('stops the run if it has the field', async () => {
    const cwd = project({ 'package.json': '{ "dsh": {}, "cordis-lint": { "ignores": ["a.js"], } }', 'a.js': WRAPPED })
    expect(await run(cwd, '--fix')).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining('package.json: not valid JSON') })
  })
})

describe('comments', () => {
  const withComment = (comment: string): string => LEAK.replace('  setInterval', `  ${comment}\n  setInterval`)

  it.each([
    '// eslint-disable-next-line cordis/no-unowned-resource',
    '// eslint-disable-next-line no-console, cordis/no-unowned-resource -- lives as long as the process',
    '// oxlint-disable-next-line cordis/no-unowned-resource',
    '/* eslint-disable */',
  ])('%s hides the report', async comment => {
    const { code, found, results } = await lint(plugin({ 'index.js': withComment(comment) }))
    expect([code, found]).toEqual([0, []])
    expect(results[0]!.suppressedMessages).toMatchObject([{ ruleId: 'cordis/no-unowned-resource' }])
  })

  it.each([
    '// eslint-disable-next-line @typescript-eslint/no-explicit-any, react-hooks/exhaustive-deps',
    '/* eslint no-undef: "error", unicorn/no-null: ["error", { "a": 1 }], quotes: ["error", "nonsense"] */',
    '/* eslint-env browser */',
    '// eslint-disable-next-line cordis/await-delete',
  ])('%s is no error', async comment => {
    expect((await lint(plugin({ 'index.js': withComment(comment) }))).found).toEqual(['index.js:3 no-unowned-resource'])
  })

  it('that hide nothing are reported on request, for these rules only, and never removed', async () => {
    const source = `${withComment('// eslint-disable-next-line cordis/no-unowned-resource')}// eslint-disable-line no-console\n/* eslint-disable */\n`
    const unused = '// oxlint-disable-next-line no-console, cordis/await-delete\n1 + 1\n'
    const cwd = plugin({ 'a.js': source, 'b.js': unused })
    expect((await lint(cwd)).code).toBe(0)
    expect(await lint(cwd, '--fix', '--report-unused-disable-directives')).toMatchObject({
      code: 1,
      found: [expect.stringMatching(/^b\.js:1 Unused disable comment: nothing is reported here by `cordis\/await-delete`, /)],
    })
    expect(read(cwd, 'b.js')).toBe(unused)
  })

  it('can turn a rule on', async () => {
    const source = `/* eslint cordis/return-exact-disposer: "error" */\n${STRICT_ONLY}`
    expect((await lint(plugin({ 'index.js': source }))).found).toEqual(['index.js:6 return-exact-disposer'])
  })

  it('are reported when they name a cordis rule that does not exist', async () => {
    const source = 'export function apply(ctx) {} // eslint-disable-line cordis/no-such-rule\n'
    expect(await lint(plugin({ 'index.js': source }))).toMatchObject({ code: 1, found: ['index.js:1 no-such-rule'] })
  })
})
