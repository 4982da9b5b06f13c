import { expect, it } from 'vitest'
import { project } from '../runtime-shim/projects.js'
import { CLEAN, FIXED, LEAK, lint, plugin, read, WRAPPED } from './command.js'

const CORDIS = { 'node_modules/@deepseek-ai/cordis': '@deepseek-ai/cordis' }
const compilerOptions = { strict: true, target: 'es2022', lib: ['es2022'], module: 'nodenext', types: [] }
const HOST = 'import type { Context } from \'@deepseek-ai/cordis\'\nexport declare const host: { app: Context, save(): Promise<void> }\n'
/** Only types can tell that `host.save()` gives a promise. */
const RELOAD = 'import { host } from \'./host.js\'\nexport function apply(ctx: any) {\n  ctx.effect(() => () => { host.save() })\n}\n'
const MANIFEST = { type: 'module', dsh: {} }
const SOURCES = { 'package.json': MANIFEST, 'src/host.d.ts': HOST, 'src/reload.ts': RELOAD }
const FINDING = 'src/reload.ts:3 no-floating-cleanup'

it('uses types where a tsconfig covers the file, unless told not to', async () => {
  const cwd = project({ ...SOURCES, 'tsconfig.json': { compilerOptions, include: ['src'] }, 'scripts/a.ts': LEAK }, CORDIS)
  const typed = await lint(cwd)
  expect(typed.found).toContain(FINDING)
  expect(typed.stderr).toContain('Linted 2 files: 1 with types, 1 without types.\n  No types for 1 file: not covered by a tsconfig\n')
  expect(typed.stderr).toContain('@deepseek-ai/cordis 4.0.4 (installed)')

  const untyped = await lint(cwd, '--no-types')
  expect(untyped.found).not.toContain(FINDING)
  expect(untyped.stderr).toContain('No types for 2 files: turned off by --no-types')
})

it('reads files as people save them, in a pnpm layout', async () => {
  const store = 'node_modules/.pnpm/@deepseek-ai+cordis@4.0.4/node_modules/@deepseek-ai/cordis'
  const cwd = project({
    ...SOURCES,
    'src/reload.ts': `\uFEFF${RELOAD.replaceAll('\n', '\r\n')}`,
    'base.json': { compilerOptions },
    'tsconfig.json': '\uFEFF{\r\n  // 注释\r\n  "extends": "./base.json",\r\n  "compilerOptions": { "optionOfALaterTypeScript": true, },\r\n}\r\n',
  }, { [store]: '@deepseek-ai/cordis', 'node_modules/@deepseek-ai/cordis': `./${store}` })
  expect(await lint(cwd)).toMatchObject({ code: 0, found: [FINDING] })
})

it('follows project references, with nothing built', async () => {
  const cwd = project({
    'package.json': MANIFEST,
    'tsconfig.json': { files: [], references: [{ path: 'tsconfig.app.json' }] },
    'tsconfig.app.json': { compilerOptions, include: ['src'], references: [{ path: 'core' }] },
    'core/tsconfig.json': { compilerOptions: { ...compilerOptions, composite: true, outDir: 'lib' } },
    'core/package.json': { name: 'core', type: 'module' },
    'core/host.ts': HOST,
    'src/reload.ts': RELOAD.replace('./host', '../core/host'),
  }, CORDIS)
  expect((await lint(cwd)).found).toEqual([FINDING])
})

it('types JavaScript under a jsconfig', async () => {
  const cwd = project({ 'package.json': MANIFEST, 'jsconfig.json': { compilerOptions }, 'host.d.ts': HOST, 'reload.js': RELOAD.replace(': any', '') }, CORDIS)
  expect((await lint(cwd)).found).toEqual(['reload.js:3 no-floating-cleanup'])
})

it('fixes with types, and checks the fixed text', async () => {
  const typed = (text: string): string => `#!/usr/bin/env node\nimport type { Context } from '@deepseek-ai/cordis'\n${text.replace('(ctx)', '(ctx: Context)').replace('{', '{\n  ctx.effect(() => () => { host.save() })')}import { host } from './host.js'\n`
  const cwd = project({ ...SOURCES, 'tsconfig.json': { compilerOptions }, 'src/reload.ts': typed(WRAPPED) }, CORDIS)
  expect((await lint(cwd, '--fix')).found).toEqual(['src/reload.ts:4 no-floating-cleanup'])
  expect(read(cwd, 'src/reload.ts')).toBe(typed(FIXED))
})

it.each([
  ['Cordis is not installed', { compilerOptions }, 'the types of Cordis are not imported, or do not resolve'],
  ['the tsconfig is not JSON', '{ "compilerOptions": ', 'tsconfig.json is broken: '],
  ['the tsconfig extends a missing one', { extends: '@tsconfig/node20' }, 'tsconfig.json is broken: File \'@tsconfig/node20\' not found.'],
])('goes on without types, and says why, when %s', async (_, tsconfig, reason) => {
  const { code, found, stderr } = await lint(plugin({ 'tsconfig.json': tsconfig, 'index.ts': `${LEAK}import '@deepseek-ai/cordis'\n` }))
  expect([code, found]).toEqual([1, ['index.ts:2 no-unowned-resource']])
  expect(stderr).toContain(`No types for 1 file: ${reason}`)
})

it('loses only the types when one file of a project is nested too deep', async () => {
  const nested = `export default ${'['.repeat(50_000)}${']'.repeat(50_000)}\n`
  const { found, stderr } = await lint(plugin({ 'tsconfig.json': { compilerOptions }, 'a.ts': RELOAD.replace('{\n', '{\n  setInterval(host.save, 1)\n'), 'deep.ts': nested }))
  expect(found).toEqual(['a.ts:3 no-unowned-resource', 'deep.ts:1 nested too deeply'])
  expect(stderr).toContain('TypeScript could not load the project: nested too deeply')
})

it('refuses a file over the limit by name, also where the tsconfig includes it, and keeps the types of the others', async () => {
  const cwd = project({ ...SOURCES, 'tsconfig.json': { compilerOptions }, 'src/table.ts': 'f(1)\n'.repeat(500_000) }, CORDIS)
  const { code, found } = await lint(cwd)
  expect([code, found]).toEqual([2, [FINDING, 'src/table.ts:1 larger than the limit of 1 MiB']])
})

it('builds no program where types could change nothing', async () => {
  const files = { ...SOURCES, 'tsconfig.json': { compilerOptions }, 'src/huge.d.ts': ' '.repeat(9_000_000) }
  expect((await lint(project(files, CORDIS))).stderr).toContain('No types from src/huge.d.ts: larger than the limit of 8 MiB')
  expect((await lint(project({ ...files, 'src/reload.ts': CLEAN }, CORDIS))).stderr).not.toContain('No types')
})
