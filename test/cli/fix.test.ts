import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { writeFixed } from '../../src/cli/files/replace-file.js'
import { readSource } from '../../src/project/source.js'
import { fixText } from '../../src/cli/run/fix.js'
import { FIXED, LEAK, lint, plugin, RACE, read, run, runWith, shell, WRAPPED } from './command.js'

it('writes only with --fix, and only the files that it fixes', async () => {
  const cwd = plugin({ 'a.js': WRAPPED, 'b.js': RACE })
  const untouched = statSync(join(cwd, 'b.js')).ino
  expect((await lint(cwd)).found).toEqual(['a.js:4 no-wrapped-raw-dispose', 'b.js:2 await-delete'])
  expect(read(cwd, 'a.js')).toBe(WRAPPED)

  expect(await lint(cwd, '--fix')).toMatchObject({ code: 1, found: ['b.js:2 await-delete'], stderr: expect.stringContaining('Fixed 1 file.\n    a.js: 1 problem\n') })
  expect(read(cwd, 'a.js')).toBe(FIXED)
  expect(statSync(join(cwd, 'b.js')).ino).toBe(untouched)
  expect((await lint(cwd, '--fix')).stderr).not.toContain('Fixed')
})

it.each([
  ['a byte order mark', (text: string) => `\uFEFF${text}`],
  ['CRLF', (text: string) => text.replaceAll('\n', '\r\n')],
  ['mixed line ends', (text: string) => text.replace('\n', '\r\n')],
  ['Chinese and emoji', (text: string) => `// 你好 🎉\n${text.replaceAll('worker', '工人')}`],
  ['a shebang', (text: string) => `#!/usr/bin/env node\n${text}`],
])('keeps %s', async (_, saved) => {
  const cwd = plugin({ 'index.js': saved(WRAPPED) })
  expect((await lint(cwd, '--fix')).code).toBe(0)
  expect(read(cwd, 'index.js')).toBe(saved(FIXED))
})

it('keeps the mode of the file, and a link to it', async () => {
  const cwd = plugin({ 'real.js': WRAPPED })
  chmodSync(join(cwd, 'real.js'), 0o775)
  symlinkSync('real.js', join(cwd, 'link.js'))
  await lint(cwd, '--fix', 'link.js')
  expect(read(cwd, 'real.js')).toBe(FIXED)
  expect(statSync(join(cwd, 'real.js')).mode & 0o777).toBe(0o775)
  expect(lstatSync(join(cwd, 'link.js')).isSymbolicLink()).toBe(true)
})

it('leaves the file whole when the disk takes only part of it', () => {
  const source = WRAPPED + '// padding\n'.repeat(1000)
  const cwd = plugin({ 'index.js': source })
  const { code, stdout, stderr } = shell(cwd, 'ulimit -f 2; cordis_lint --fix')
  expect(read(cwd, 'index.js')).toBe(source)
  expect(readdirSync(cwd)).toEqual(['index.js', 'package.json'])
  expect(stderr).toContain('Failed on index.js: not fixed: larger than this process may write')
  expect(stdout).toContain('cordis/no-wrapped-raw-dispose')
  expect(code).toBe(2)
})

it('leaves a file that is not UTF-8 as it is', async () => {
  const cwd = plugin({})
  const bytes = Buffer.from(`${WRAPPED}// \xC4\xE3\xBA\xC3\n`, 'latin1')
  writeFileSync(join(cwd, 'index.js'), bytes)
  expect(await lint(cwd, '--fix')).toMatchObject({
    code: 2,
    found: ['index.js:1 not fixed: it has bytes that are not UTF-8, which writing it would change', 'index.js:4 no-wrapped-raw-dispose'],
  })
  expect(readFileSync(join(cwd, 'index.js'))).toEqual(bytes)
})

it.skipIf(process.getuid?.() === 0)('leaves a read-only file as it is', async () => {
  const cwd = plugin({ 'index.js': WRAPPED })
  chmodSync(join(cwd, 'index.js'), 0o444)
  expect((await lint(cwd, '--fix')).found).toContain('index.js:1 not fixed: permission denied')
  expect(read(cwd, 'index.js')).toBe(WRAPPED)
})

it('does not overwrite an edit made during the run', () => {
  const path = join(plugin({ 'index.js': WRAPPED }), 'index.js')
  const source = readSource(path)
  writeFileSync(path, LEAK)
  expect(() => writeFixed(path, source, FIXED)).toThrow('it changed while it was being linted')
  expect(readFileSync(path, 'utf8')).toBe(LEAK)
})

it('finishes a write before it gives way to Ctrl-C', () => {
  const interrupt = `import fs from 'node:fs'
    import { syncBuiltinESMExports } from 'node:module'
    fs.fsyncSync = () => process.kill(process.pid, 'SIGINT')
    syncBuiltinESMExports()`
  const cwd = plugin({ 'a.js': WRAPPED, 'b.js': WRAPPED, 'interrupt.mjs': interrupt })
  expect(shell(cwd, '"$NODE" --import ./interrupt.mjs "$BIN" --fix; exit $?').code).toBe(130)
  expect(readdirSync(cwd)).toEqual(['a.js', 'b.js', 'interrupt.mjs', 'package.json'])
  expect([read(cwd, 'a.js'), read(cwd, 'b.js')]).toEqual([FIXED, WRAPPED])
})

describe('--unsafe-fixes', () => {
  it('applies suggestions too, as the summary promised, and a second run changes nothing', async () => {
    const cwd = plugin({ 'a.js': WRAPPED, 'b.js': RACE.replace(/ {2}await.*\n/, '$&$&') })
    expect((await run(cwd)).stderr).toContain('  1 fixable with --fix, 2 more with --fix --unsafe-fixes.\n')
    expect((await run(cwd, '--fix')).stderr).toContain('  2 more fixable with --fix --unsafe-fixes.\n')
    expect(await lint(cwd, '--fix', '--unsafe-fixes')).toMatchObject({ code: 0, stderr: expect.stringContaining('b.js: 2 problems') })
    expect(shell(cwd, '"$NODE" --check b.js').code).toBe(0)
    expect((await run(cwd, '--fix', '--unsafe-fixes')).stderr).not.toContain('Fixed')
  })

  it('gives up a suggestion that only brings another report', async () => {
    const lintText = async (text: string) => ({ messages: [{ suggestions: [{ fix: { range: [0, 0], text: `${text.length}` } }] }] }) as never
    const original = { text: 'a', result: await lintText('a') }
    expect(await fixText(original, { lint: lintText, select: result => result.messages, unsafe: true })).toBe(original)
  })

  it('keeps a safe fix that uncovers a report which has none', async () => {
    const lintText = async (text: string) => ({ messages: [text === 'a' ? { fix: { range: [0, 1], text: 'b' } } : {}] }) as never
    const original = { text: 'a', result: await lintText('a') }
    expect((await fixText(original, { lint: lintText, select: result => result.messages, unsafe: false })).text).toBe('b')
  })
})

it('--diff writes nothing, and prints a patch that gives what --fix gives', async () => {
  const files = { 'my file.js': `\uFEFF${WRAPPED.replaceAll('\n', '\r\n')}`, '插件\n"a".js': WRAPPED.trimEnd(), 'src/b.js': RACE }
  const [patched, fixed] = [plugin(files), plugin(files)]
  const { code, stdout, stderr } = await run(patched, '--diff', '--unsafe-fixes')
  for (const [name, text] of Object.entries(files)) expect(read(patched, name)).toBe(text)
  expect([code, stderr]).toEqual([1, expect.stringContaining('Would fix 3 files.')])
  writeFileSync(join(patched, 'fix.patch'), stdout)
  expect(shell(patched, 'git apply fix.patch').code).toBe(0)
  await run(fixed, '--fix', '--unsafe-fixes')
  for (const name of Object.keys(files)) expect(read(patched, name)).toBe(read(fixed, name))
})

it.each(['--fix', '--diff'])('%s lets each file see the fixes of the others', async flag => {
  const helper = (name: string) => `export function ${name}(ctx) {\n  ctx.tools.get('${name}')\n}\n`
  const index = 'import { a } from \'./a.js\'\nexport function apply(ctx) {\n  ctx.tools.get(\'b\')\n  a(ctx)\n  z(ctx)\n}\nimport { z } from \'./z.js\'\n'
  const { stderr } = await run(plugin({ 'a.js': helper('a'), 'index.js': index, 'z.js': helper('z') }), flag, '--unsafe-fixes')
  expect(stderr).toContain('    index.js: 1 problem\n')
  expect(stderr).not.toContain('z.js')
})

describe('--stdin-filename', () => {
  it('lints the text in place of the file, which need not exist', async () => {
    const cwd = plugin({ 'a.js': LEAK })
    expect((await runWith({ cwd, stdin: FIXED }, '--stdin-filename', 'a.js')).code).toBe(0)
    expect(shell(cwd, 'cat a.js | cordis_lint --stdin-filename src/new.ts').stdout).toMatch(/src\/new\.ts\n +2:3 +error/)
  })

  it('makes --fix a filter that writes no file', async () => {
    const cwd = plugin({ 'a.js': WRAPPED })
    expect(await runWith({ cwd, stdin: WRAPPED }, '--fix', '--stdin-filename', 'a.js')).toMatchObject({ code: 0, stdout: FIXED })
    expect(await runWith({ cwd, stdin: 'let a = ;' }, '--fix', '--stdin-filename', 'a.js')).toMatchObject({ code: 2, stdout: 'let a = ;' })
    expect(read(cwd, 'a.js')).toBe(WRAPPED)
  })

  it('has the limit of a file', async () => {
    const { code, stderr } = await runWith({ cwd: plugin({}), stdin: ' '.repeat(5_000_000) }, '--stdin-filename', 'a.js')
    expect([code, stderr]).toEqual([2, expect.stringContaining('Failed on a.js: larger than the limit')])
  })
})
