import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { writeFixed } from '../../src/cli/files/replace-file.js'
import { readSource } from '../../src/project/source.js'
import { FIXED, LEAK, lint, plugin, read, shell, WRAPPED } from './command.js'

it('writes only with --fix, and only the files that it fixes', async () => {
  const cwd = plugin({ 'a.js': WRAPPED, 'b.js': LEAK })
  const untouched = statSync(join(cwd, 'b.js')).ino
  expect((await lint(cwd)).found).toEqual(['a.js:4 no-wrapped-raw-dispose', 'b.js:2 no-unowned-resource'])
  expect(read(cwd, 'a.js')).toBe(WRAPPED)

  expect(await lint(cwd, '--fix')).toMatchObject({ code: 1, found: ['b.js:2 no-unowned-resource'], stderr: expect.stringContaining('Fixed 1 file.') })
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
