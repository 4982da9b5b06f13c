import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { CLEAN, LEAK, lint, plugin, shell } from './command.js'

describe('a walk', () => {
  it('takes every kind of source, and says what it leaves', async () => {
    const sources = ['.hidden/a.js', 'a.cjs', 'a.cts', 'a.js', 'a.jsx', 'a.mjs', 'a.mts', 'a.ts', 'a.tsx']
    const others = ['a.d.ts', 'a.vue', 'notes.md', 'node_modules/dep/index.js', '.git/hooks/a.js']
    const { found, stderr } = await lint(plugin(Object.fromEntries([...sources, ...others].map(name => [name, LEAK]))))
    expect(found).toEqual(sources.map(name => `${name}:2 no-unowned-resource`))
    expect(stderr).toContain('Skipped (type declarations): a.d.ts\n')
    expect(stderr).toContain('Skipped (not JavaScript or TypeScript): a.vue\n')
    expect(stderr).toContain('Skipped (installed packages): node_modules\n')
  })

  it('lints a file once, however many paths lead to it', async () => {
    const cwd = plugin({ 'src/a.js': CLEAN }, undefined, { 'alias': './src', 'src/loop': './' })
    symlinkSync('gone', join(cwd, 'broken.js'))
    const { code, files, stderr } = await lint(cwd, '.', 'src', 'src/a.js')
    expect([code, files]).toEqual([0, ['src/a.js']])
    expect(stderr).toContain('Skipped (broken symbolic links): broken.js')
  })

  it('follows a link out of the directory', async () => {
    const cwd = plugin({ 'shared/a.js': LEAK }, undefined, { 'src/shared': './shared' })
    expect((await lint(cwd, 'src')).found).toEqual(['src/shared/a.js:2 no-unowned-resource'])
  })

  it('reaches outside the working directory', async () => {
    const cwd = plugin({ 'a/index.js': CLEAN, 'b/index.js': LEAK })
    expect((await lint(join(cwd, 'a'), '../b')).found).toEqual(['../b/index.js:2 no-unowned-resource'])
  })
})

describe('.gitignore', () => {
  const files = {
    '.git/HEAD': '',
    '.gitignore': '\uFEFF/out\r\n*.tmp.js\r\n',
    'out/deep/a.js': CLEAN,
    'out/deep/a.tmp.js': CLEAN,
    'src/.gitignore': '!keep.tmp.js\n',
    'src/a.tmp.js': CLEAN,
    'src/keep.tmp.js': CLEAN,
    'src/out/a.js': CLEAN,
  }

  it('applies at every level, also from above the working directory', async () => {
    const cwd = plugin(files)
    expect(await lint(cwd)).toMatchObject({ files: ['src/keep.tmp.js', 'src/out/a.js'], stderr: expect.stringContaining('(ignored by .gitignore): out, src/a.tmp.js') })
    expect((await lint(join(cwd, 'src'))).files).toEqual(['keep.tmp.js', 'out/a.js'])
  })

  it('gives way to a path on the command line', async () => {
    expect((await lint(plugin(files), 'out', 'src/a.tmp.js')).files).toEqual(['out/deep/a.js', 'src/a.tmp.js'])
  })

  it('does not hide a file that Git tracks', async () => {
    const cwd = plugin({ '.gitignore': 'lib\n', 'lib/index.js': CLEAN, 'lib/scratch.js': CLEAN })
    expect(shell(cwd, 'git init -q && git add -f lib/index.js').code).toBe(0)
    expect((await lint(cwd)).files).toEqual(['lib/index.js'])
  })
})

describe('ignores', () => {
  const files = { '.gitignore': 'out\n*.tmp.js\n', 'src/a.js': CLEAN, 'src/a.tmp.js': LEAK, 'src/old/b.js': LEAK, 'out/c.js': LEAK }
  const field = { ignores: ['src/old'] }

  it('hold in a subfolder, with no repository, and even in an ignored one', async () => {
    const cwd = plugin(files, field)
    expect((await lint(join(cwd, 'src'))).files).toEqual(['a.js'])
    for (const folder of ['src/old', 'out']) expect(await lint(join(cwd, folder))).toMatchObject({ code: 2, files: [] })
    expect((await lint(join(cwd, 'src/old'), '../old')).files).toEqual(['b.js'])
  })

  it('apply to named paths under --force-exclude, which passes when none is left', async () => {
    const cwd = plugin({ ...files, 'a.min.js': LEAK, 'a.d.ts': '', 'node_modules/a/a.js': LEAK }, field)
    const ignored = ['src/a.tmp.js', 'src/old/b.js', 'src/old', 'out/c.js', 'a.min.js', 'a.d.ts', 'node_modules/a/a.js', 'package.json']
    expect(await lint(cwd, '--force-exclude', 'src/a.js', ...ignored)).toMatchObject({ code: 0, files: ['src/a.js'] })
    expect(await lint(cwd, '--force-exclude', ...ignored)).toMatchObject({ code: 0, files: [], stderr: expect.stringContaining('No file is left') })
  })

  it('include .git/info/exclude, also in a worktree', async () => {
    const cwd = plugin({
      '.git/info/exclude': 'mine.js\n', '.git/worktrees/w/commondir': '../..\n', 'w/.git': 'gitdir: ../.git/worktrees/w\n',
      'mine.js': LEAK, 'w/mine.js': LEAK, 'a.js': CLEAN,
    })
    expect((await lint(cwd)).files).toEqual(['a.js'])
  })

  it.each([
    ['external', { workspaces: ['external/*'] }],
    ['external/*', { workspaces: { packages: ['./external/*'] } }],
    ['/external/', { dependencies: { koishi: '^4.18.0' } }],
  ])('do not hide the plugins of a Koishi workspace that ignores %s', async (pattern, manifest) => {
    const cwd = plugin({
      'package.json': manifest, '.git/HEAD': '', '.gitignore': `${pattern}\nlib\n`,
      'external/a/package.json': { name: 'koishi-plugin-a' }, 'external/a/src/index.js': LEAK, 'external/a/lib/old.js': LEAK,
    })
    expect((await lint(cwd)).found).toEqual(['external/a/src/index.js:2 no-unowned-resource'])
    expect((await lint(join(cwd, 'external/a'))).files).toEqual(['src/index.js'])
    expect((await lint(cwd, '--force-exclude', 'external/a/src/index.js')).code).toBe(1)
  })
})

describe('generated code', () => {
  const built = { 'package.json': { dsh: {}, scripts: { build: 'tsc' } }, 'src/index.ts': CLEAN }

  it.each([
    ['marked as generated', 'api.ts', `// @generated\n${LEAK}`, {}],
    ['minified', 'huge.js', 'a=b(c);'.repeat(700_000), {}],
    ['build output', 'lib/index.js', LEAK, built],
  ])('is skipped as %s: %s (%#)', async (reason, name, source, others) => {
    const { code, stderr } = await lint(plugin({ 'main.js': CLEAN, [name]: source, ...others }))
    expect(stderr).toContain(`Skipped (${reason}): ${name}\n`)
    expect(code).toBe(0)
  })

  it('is linted when named, as is a file in node_modules', async () => {
    const cwd = plugin({ 'app.min.js': LEAK, 'node_modules/dep/package.json': { dsh: {} }, 'node_modules/dep/index.js': LEAK })
    const { found } = await lint(cwd, 'app.min.js', 'node_modules/dep/index.js')
    expect(found).toEqual(['app.min.js:2 no-unowned-resource', 'node_modules/dep/index.js:2 no-unowned-resource'])
  })
})
