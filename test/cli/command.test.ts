import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { main } from '../../src/cli/main.js'
import { project } from '../runtime-shim/projects.js'
import { CLEAN, FLOATING, LEAK, lint, plugin, run, shell } from './command.js'

describe('arguments', () => {
  it('prints the help and the version', async () => {
    const help = await run('.', '--help')
    for (const word of ['--fix', '--preset', '--no-types', '--max-warnings', '--format', 'verify', 'explain']) expect(help.stdout).toContain(word)
    expect(help.code).toBe(0)
    expect(await run('.', '-v')).toEqual({ code: 0, stdout: `${manifest.version}\n`, stderr: '' })
  })

  it.each([
    [['--fxi'], 'Unknown option --fxi. See cordis-lint --help.'],
    [['--format'], '--format needs a value.'],
    [['--fix=yes'], '--fix takes no value.'],
    [['--format', 'xml'], '--format must be "pretty", "stylish", "json", "sarif" or "github", but it is "xml".'],
    [['--preset=all'], '--preset must be "recommended" or "strict", but it is "all".'],
    [['--max-warnings', '1.5'], '--max-warnings must be a whole number, but it is "1.5".'],
    [['verify', 'src'], 'verify takes no arguments: run it in the directory of the project.'],
    [['--unsafe-fixes'], '--unsafe-fixes needs --fix, or --diff to see the changes first.'],
    [['--stdin-filename', '--fix'], '--stdin-filename needs a value.'],
    [['--stdin-filename', 'a.js', 'src'], '--stdin-filename cannot be used with paths.'],
    [['--suppress-all', '--diff'], '--suppress-all cannot be used with --diff.'],
    [['--init', 'src'], '--init takes no other arguments: run it in the directory of the package.'],
    [['--with', 'a'], '--with is an option of --reload. See cordis-lint --help.'],
    [['--reload', '--fix'], '--reload cannot be used with --fix.'],
    [['--reload', 'a', 'b'], '--reload takes one package.'],
    [['--reload', '--timeout', '0'], '--timeout must be a number of seconds above 0 and up to 86400, but it is "0".'],
    [['explain'], 'explain takes one rule, as in: cordis-lint explain await-delete'],
    [['index.js', 'scr'], 'Cannot lint "scr": no such file or directory.'],
    [[''], 'Cannot lint "": no such file or directory.'],
    [['*.ts'], 'Cannot lint "*.ts": no such file or directory. Patterns are for the shell to expand; a directory is searched without one.'],
  ])('rejects %j', async (args, message) => {
    expect(await run(plugin({ 'index.js': LEAK }), ...args)).toEqual({ code: 2, stdout: '', stderr: `cordis-lint: ${message}\n` })
  })

  it('takes paths that look like options or commands', async () => {
    const cwd = plugin({ '--fix/a.js': LEAK, 'verify/a.js': LEAK })
    expect((await lint(cwd, './verify', '--', '--fix')).files).toEqual(['--fix/a.js', 'verify/a.js'])
  })
})

describe('the exit code', () => {
  it.each([
    ['clean code', CLEAN, [], 0, 'No problems found in the 1 file with Cordis code.'],
    ['an error', LEAK, [], 1, 'Found 1 error and 0 warnings.'],
    ['a warning', FLOATING, [], 0, 'Found 0 errors and 1 warning.'],
    ['a warning at the limit', FLOATING, ['--max-warnings', '1'], 0, 'Found 0 errors and 1 warning.'],
    ['a warning with no limit', FLOATING, ['--max-warnings', '-1'], 0, 'Found 0 errors and 1 warning.'],
    ['a warning over the limit', FLOATING, ['--max-warnings', '0'], 1, 'Found 0 errors and 1 warning (--max-warnings is 0).'],
    ['a warning under strict', FLOATING, ['--preset', 'strict'], 1, 'Found 1 error and 0 warnings.'],
    ['a syntax error', 'export function apply(ctx) {', [], 2, 'The run is incomplete: it failed on 1 path.'],
  ])('for %s', async (_, source, args, code, verdict) => {
    const result = await run(plugin({ 'index.js': source }), ...args)
    expect([result.code, result.stderr.trimEnd().split('\n').at(-1)]).toEqual([code, verdict])
  })

  it('is 2 when there is no file to lint', async () => {
    const { code, stderr } = await run(plugin({ 'README.md': '' }))
    expect(stderr).toContain('there were no JavaScript or TypeScript files to lint')
    expect(code).toBe(2)
  })
})

describe('the summary', () => {
  it('accounts for every file, and gives the version of each package', async () => {
    const { stderr } = await run(plugin({
      'index.js': LEAK,
      'math.js': 'export const two = 1 + 1\n',
      'app.min.js': LEAK,
      'broken.js': 'let a = ;\n',
      'bot/package.json': { peerDependencies: { koishi: '^4.18.0' } },
      'bot/index.js': CLEAN,
    }))
    expect(stderr.split('\n')).toEqual([
      'Linted 3 files: 0 with types, 3 without types.',
      '  No types for 3 files: not covered by a tsconfig',
      '  Cordis code in 1 file: Cordis 3 (Koishi) (from package.json)',
      '  Cordis code in 1 file: Cordis 4 (from package.json)',
      '  Skipped (minified): app.min.js',
      '  Failed on broken.js:1:9: syntax error: Expression expected.',
      expect.stringContaining('fixable with --fix'),
      'Found 1 error and 0 warnings. The run is incomplete: it failed on 1 path.',
      '',
    ])
  })

  it('does not call a project without Cordis code clean', async () => {
    const { code, stderr } = await run(project({ 'package.json': { name: 'canvas' }, 'draw.js': LEAK }))
    expect(stderr).toContain('No Cordis code was found, so nothing was checked.')
    expect(stderr).not.toContain('No problems')
    expect(code).toBe(0)
  })

  it.each([
    ['app.min.js', {}, 'minified'],
    ['old', { ignores: ['old'] }, 'ignored by package.json'],
  ])('points to %s when the only plugin is there', async (name, field, reason) => {
    const { stderr } = await run(plugin({ 'math.js': '1 + 1', [name === 'old' ? 'old/a.js' : name]: LEAK }, field))
    expect(stderr).toContain(`nothing was checked. ${name} was skipped (${reason}); to lint it, name it on the command line.`)
  })

  it('says once what turns checks off', async () => {
    const manifest = { name: 'sample', dsh: {}, peerDependencies: { '@deepseek-ai/cordis': '~4.9.0' } }
    const { stderr } = await run(project({ 'package.json': manifest, 'cordis.patch.yml': '- inject: [a\n', 'a.js': CLEAN, 'b.js': CLEAN }))
    for (const note of ['is newer than any proven release', 'Cannot read cordis.patch.yml: ', 'So require-inject is off for sample.']) {
      expect(stderr.split(note)).toHaveLength(2)
    }
  })

  it('follows progress on a terminal, and only there', async () => {
    const cwd = plugin({ 'a.js': CLEAN, 'b.js': CLEAN })
    let shown = ''
    await main([], { cwd, stdout: { write: () => {} }, stderr: { isTTY: true, write: text => shown += text } })
    const frames = shown.split('\r\x1B[K')
    expect(frames).toEqual(['', 'Linting 2 files: 0%', 'Linting 2 files: 50%', 'Linting 2 files: 100%', (await run(cwd)).stderr])
  })
})

describe('the built command', () => {
  it('finds a mistake with no configuration, and runs nothing of the project', () => {
    const trap = 'process.getBuiltinModule("node:fs").writeFileSync("ran", "")\n'
    const packages = ['eslint-formatter-stylish', 'eslint', 'typescript', 'oxc-parser', 'cordis', 'ts-plugin']
    const cwd = plugin({
      ...Object.fromEntries(packages.map(name => [`node_modules/${name}/index.js`, trap])),
      'index.js': trap + LEAK,
      'eslint.config.js': `${trap}export default [{ ignores: ['**'] }]\n`,
      'tsconfig.json': { compilerOptions: { allowJs: true, plugins: [{ name: 'ts-plugin' }] } },
    })
    const { code, stdout, stderr } = shell(cwd, 'cordis_lint')
    expect(stdout).toMatch(/index\.js\n +3:3 +error .* cordis\/no-unowned-resource\n/)
    expect(stderr).toMatch(/^Linted 2 files/)
    expect(code).toBe(1)
    expect(existsSync(join(cwd, 'ran'))).toBe(false)
  })

  it('writes all of a long report to a pipe, and minds no reader that leaves', () => {
    const cwd = plugin({ 'index.js': `export function apply(ctx) {\n${'  setInterval(() => {}, 1000)\n'.repeat(600)}}\n` })
    expect(JSON.parse(shell(cwd, 'cordis_lint -f json | cat').stdout)[0].errorCount).toBe(600)
    expect(shell(cwd, '{ cordis_lint -f json; echo "exit $?" >&2; } | true').stderr).toMatch(/Found 600 errors and 0 warnings\.\nexit 1\n$/)
  })

  it('has verify and explain', () => {
    const { code, stdout } = shell(project(), 'cordis_lint verify && cordis_lint explain await-delete')
    expect(stdout).toMatch(/rules agree with it[^]*cordis\/await-delete: [^]*Wrong:[^]*Right:/)
    expect(code).toBe(0)
  })
})
