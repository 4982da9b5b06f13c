import { chmodSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { project } from '../runtime-shim/projects.js'
import { LEAK, lint, plugin } from './command.js'

describe('the same finding', () => {
  it.each([
    ['a byte order mark', 'index.js', `\uFEFF${LEAK}`],
    ['CRLF', 'index.js', LEAK.replaceAll('\n', '\r\n')],
    ['CR', 'index.js', LEAK.replaceAll('\n', '\r')],
    ['no last newline', 'index.js', LEAK.trimEnd()],
    ['Chinese and emoji', '插件 🎉/入口.ts', `const 名字 = '你好 🎉'; ${LEAK}`],
    ['spaces and brackets in the path', 'my plugin (1)/[id]/{a,b} !.js', LEAK],
    ['an extension in capitals', 'INDEX.JS', LEAK],
    ['JSX in a .js file', 'index.js', `${LEAK}export const view = <p>hi</p>\n`],
    ['CommonJS', 'index.js', `${LEAK.replace('export function apply', 'exports.apply = function ')}if (!module.parent) return\n`],
    ['octal escapes in sloppy mode', 'index.cjs', `${LEAK.replace('export function apply', 'exports.apply = function ')}log("\\033[0m", 0755)\n`],
    ['decorators and a cast', 'index.ts', `${LEAK}@sealed class A { @field a = <number>one }\n`],
  ])('with %s', async (_, name, source) => {
    const { found, results } = await lint(plugin({ [name]: source }))
    expect(found).toEqual([`${name}:2 no-unowned-resource`])
    expect(results[0]!.messages[0]!.column).toBe(3)
  })

  it('beside a sloppy script with no Cordis code', async () => {
    const cwd = plugin({ 'a.js': LEAK, 'b.cjs': 'if (process.env.CI) return\nconsole.log("\\033[0m")\n' })
    expect((await lint(cwd)).found).toEqual(['a.js:2 no-unowned-resource'])
  })

  it('with a shebang', async () => {
    expect((await lint(plugin({ 'index.js': `#!/usr/bin/env node\n${LEAK}` }))).found).toEqual(['index.js:3 no-unowned-resource'])
  })

  it('with a byte order mark and CRLF in package.json', async () => {
    const manifest = '\uFEFF{\r\n  "dsh": {},\r\n  "cordis-lint": { "ignores": ["old.js"] }\r\n}\r\n'
    expect((await lint(project({ 'package.json': manifest, 'index.js': LEAK, 'old.js': LEAK }))).found).toEqual(['index.js:2 no-unowned-resource'])
  })

  it('with a comment in GBK', async () => {
    const cwd = plugin({})
    writeFileSync(join(cwd, 'index.js'), Buffer.from(`${LEAK}// \xC4\xE3\xBA\xC3\n`, 'latin1'))
    expect((await lint(cwd)).found).toEqual(['index.js:2 no-unowned-resource'])
  })
})

describe('a file that cannot be read is named with its cause, and the others are linted', () => {
  const utf16 = Buffer.from(`\uFEFF${LEAK}`, 'utf16le')
  const nested = `export default ${'['.repeat(100_000)}${']'.repeat(100_000)}\n`

  async function expectFailure(cwd: string, line: number, cause: string): Promise<void> {
    const { code, found, stderr } = await lint(cwd)
    expect(found).toEqual(['a.js:2 no-unowned-resource', `bad.js:${line} ${cause}`, 'z.js:2 no-unowned-resource'])
    expect(stderr).toMatch(/Failed on bad\.js[:\d]*: /)
    expect(stderr).toContain(`: ${cause}\n`)
    expect(code).toBe(2)
  }

  it.each([
    ['a syntax error', LEAK.replace('1000', '1000 1'), 2, 'syntax error: \',\' expected.'],
    ['a syntax error and no sign of Cordis', '\nlet a = ;', 2, 'syntax error: Expression expected.'],
    ['a merge conflict', `<<<<<<< HEAD\n${LEAK}=======\n>>>>>>> main\n`, 1, 'syntax error: Merge conflict marker encountered.'],
    ['GBK in its code', Buffer.from(`let \xC4\xE3\xBA\xC3\n${LEAK}`, 'latin1'), 1, 'not UTF-8; save it as UTF-8'],
    ['UTF-16', utf16, 1, 'encoded as UTF-16; save it as UTF-8'],
    ['UTF-16 with no mark', utf16.subarray(2), 1, 'encoded as UTF-16; save it as UTF-8'],
    ['big-endian UTF-16', Buffer.from(utf16).swap16(), 1, 'encoded as UTF-16; save it as UTF-8'],
    ['over the size limit', LEAK + '// padding\n'.repeat(400_000), 1, 'larger than the limit of 1 MiB'],
    ['nested too deep', LEAK + nested, 4, 'nested too deeply'],
    ['nested too deep and no sign of Cordis', nested.replace('export default', ''), 1, 'nested too deeply'],
  ])('%s', async (_, content, line, cause) => {
    const cwd = plugin({ 'a.js': LEAK, 'z.js': LEAK })
    writeFileSync(join(cwd, 'bad.js'), content)
    await expectFailure(cwd, line, cause)
  })

  it.skipIf(process.getuid?.() === 0)('no permission', async () => {
    const cwd = plugin({ 'a.js': LEAK, 'bad.js': LEAK, 'z.js': LEAK })
    chmodSync(join(cwd, 'bad.js'), 0)
    await expectFailure(cwd, 1, 'permission denied')
  })
})
