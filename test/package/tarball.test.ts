// One file, so that the tarball is built once. Each package manager installs it once, into a project that several tests share.
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import { join } from 'node:path'
import semver from 'semver'
import ts from 'typescript'
import { beforeAll, describe, expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { familyOf, packageNameOf } from '../../src/cordis/packages.js'
import plugin from '../../src/index.js'
import { bin, expectFindings, installedVersion, LEAK, plainProject, TYPED_FINDING, typedProject, WRAPPED } from './project.js'
import { linesOf, recipe } from './recipes.js'
import { CHECKOUT, must, mustPaste, paste, scratch, writeFiles } from './shell.js'
import { commitAll, pack } from './source.js'

// Not the version that the shim bundles, so that the two can be told apart.
const CORDIS = { '@deepseek-ai/cordis': '4.0.2' }
const NPM_INSTALL = recipe('npm install --save-dev ./vendor')
const root = scratch()
const clone = join(root, 'clone')
let tarball: string

beforeAll(async () => {
  tarball = await pack(clone)
})

/** Many plugins have Git ignore tarballs. */
function install(project: string, command: string): Promise<string> {
  writeFiles(project, { '.gitignore': 'node_modules\n*.tgz\n' })
  return mustPaste(project, `git init --quiet\n${recipe('mkdir -p vendor', { clone })}\n${command}`)
}

async function expectOxlintFindsLeak(project: string): Promise<void> {
  writeFiles(project, { '.oxlintrc.json': recipe('"extends"'), 'leak/package.json': { dsh: {} }, 'leak/index.js': LEAK })
  const { status, stdout } = await bin(project, 'oxlint', '--format', 'json', 'leak')
  expect(status, stdout).toBe(1)
  expect(JSON.parse(stdout).diagnostics).toMatchObject([{ code: 'cordis(no-unowned-resource)' }])
}

/** The plugin is in TypeScript, so the loader and its native binary have to be there. */
async function expectReloadFindsLeak(project: string, cordisLint = 'npx --no -- cordis-lint'): Promise<void> {
  const files = { 'package.json': { type: 'module', main: 'index.ts', dsh: {} }, 'index.ts': LEAK.replace('(ctx)', '(ctx: unknown)') }
  const directory = writeFiles(join(project, 'reloaded'), files)
  const command = `${recipe(/^npx .* --reload$/m).trim().replace(/^.*cordis-lint/, () => cordisLint)} reloaded --format json`
  const { status, stdout, stderr } = await paste(project, command)
  rmSync(directory, { recursive: true })
  expect(status, stderr).toBe(1)
  expect(JSON.parse(stdout)).toMatchObject([{ filePath: join(directory, 'index.ts'), messages: [{ line: 2 }] }])
}

describe('the tarball', () => {
  test('passes publint', async () => {
    expect(await bin(CHECKOUT, 'publint', 'run', tarball, '--strict')).toMatchObject({ status: 0 })
  })

  test('passes attw', async () => {
    expect(await bin(CHECKOUT, 'attw', tarball, '--profile', 'esm-only', '--no-definitely-typed')).toMatchObject({ status: 0 })
  })

  test('holds no installed package, so no binary of the machine that packed it', async () => {
    expect(await must(root, 'tar', '-tzf', tarball)).not.toContain('node_modules')
  })
})

describe('installed alone with npm, committed, and installed again in CI', () => {
  const project = join(root, 'elsewhere/project')
  const installed = join(project, 'node_modules', manifest.name)
  const locked = (): [string, { engines?: { node?: string }, optional?: boolean }][] =>
    Object.entries(JSON.parse(readFileSync(join(project, 'package-lock.json'), 'utf8')).packages)
  const [npmCi, gate] = linesOf(recipe('- run:')).map(step => step.replace('- run: ', ''))

  beforeAll(async () => {
    const first = plainProject(join(root, 'npm'))
    await install(first, `${NPM_INSTALL}\n${linesOf(recipe('# gate in CI'))[1]}`)
    await commitAll(first)
    await must(root, 'git', 'clone', '--quiet', first, project)
    rmSync(first, { recursive: true })
    await mustPaste(project, npmCi!)
  })

  test('the workflow annotates a mistake in plain JavaScript, and fails', async () => {
    expect(await paste(project, gate!)).toMatchObject({ status: 1, stdout: expect.stringMatching(/^::error .*file=index\.js,line=2/m) })
  })

  test('cordis-lint verify proves every rule on the bundled Cordis', async () => {
    const { status, stdout, stderr } = await bin(project, 'cordis-lint', 'verify')
    expect(status, stderr || stdout).toBe(0)
    for (const rule of Object.keys(plugin.rules)) expect(stdout).toContain(rule)
  })

  test('the reload check runs on the bundled Cordis', () => expectReloadFindsLeak(project))

  test('every entry point can be imported', async () => {
    const entries = Object.keys(manifest.exports).filter(entry => !entry.endsWith('.json')).map(entry => join(manifest.name, entry))
    const script = 'for (const entry of process.argv.slice(1)) if (Object.keys(await import(entry)).length > 0) console.log(entry)'
    expect(linesOf(await must(project, process.execPath, '--input-type=module', '--eval', script, ...entries))).toEqual(entries)
  })

  test('the tree is valid, and holds no Cordis package', async () => {
    const paths = await must(project, 'npm', 'ls', '--all', '--parseable')
    const names = linesOf(paths).slice(1).map(path => path.split('node_modules/').at(-1)!)
    expect(names).toContain('eslint')
    expect(names.filter(name => familyOf(name) || name.startsWith('cordis'))).toEqual([])
  })

  test('every package that came with it supports each Node that it admits', () => {
    const ranges = locked().flatMap(([path, { engines }]) => engines?.node ? { path, range: engines.node } : [])
    expect(ranges.map(({ path }) => path)).toContain('node_modules/eslint')
    expect(ranges.filter(({ range }) => !semver.subset(manifest.engines.node, range))).toEqual([])
  })

  test.for(['darwin-arm64', 'win32-x64', 'linux-x64', 'linux-arm64'])('the lock file has the native binaries for %s', platform => {
    const binaries = locked().filter(([path, { optional }]) => optional && path.includes(platform))
    expect([...new Set(binaries.map(([path]) => path.split('/')[1]))]).toEqual(['@esbuild', '@oxc-parser', '@oxc-resolver'])
  })

  test('it imports no package that users lack, and depends on none that it does not use', () => {
    const files = readdirSync(join(installed, 'dist'), { recursive: true, encoding: 'utf8' }).map(file => join(installed, 'dist', file))
    const importsOf = (file: string): string[] => ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles.map(({ fileName }) => fileName)
    // Only the declarations that an entry point leads to are ever read.
    const entries = Object.values(manifest.exports).flatMap(entry => typeof entry === 'string' ? [] : join(installed, entry.types))
    const declarations = ts.createProgram(entries, { module: ts.ModuleKind.NodeNext, noLib: true, types: [] })
      .getSourceFiles().map(({ fileName }) => fileName).filter(file => files.includes(file))
    const scripts = files.filter(file => file.endsWith('.js'))
    const required = scripts.flatMap(file => Array.from(
      readFileSync(file, 'utf8').matchAll(/(?:\b(?:__require|require\d+(?:\.resolve)?|import\.meta\.resolve)|\(import\.meta\.url\))\("([^"]+)"\)/g),
      ([, specifier]) => specifier!,
    ))
    // Cordis and its hosts are looked up in the user's project.
    const used = [...[...scripts, ...declarations].flatMap(importsOf), ...required.filter(specifier => !familyOf(specifier))]
      .filter(specifier => !specifier.startsWith('.') && !isBuiltin(specifier)).map(packageNameOf)
      // Its bundled loader asks for these from the installed package.
      .map(name => name.startsWith('@oxc-parser/binding-') ? 'oxc-parser' : name)
    expect([...new Set(used)].filter(name => name !== manifest.name).sort()).toEqual(Object.keys(manifest.dependencies))
  })

  test('without the native binaries, cordis-lint says so and gives no verdict', async () => {
    for (const scope of ['@oxc-parser', '@oxc-resolver']) rmSync(join(project, 'node_modules', scope), { recursive: true })
    const { status, stderr } = await bin(project, 'cordis-lint')
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('native binary') })
    expect(stderr).not.toMatch(/^\s+at /m)
  })
})

describe('installed with npm beside TypeScript 7 and the newest ESLint', () => {
  const project = join(root, 'newest')

  beforeAll(() => {
    typedProject(project, { ...CORDIS, 'typescript': '7.1.2', 'eslint': '10.17.0', 'lint-staged': '16.3.4' })
    return install(project, NPM_INSTALL)
  })

  test('cordis-lint finds a mistake that takes types to see', async () => {
    expect(installedVersion(project, 'typescript')).toMatch(/^7\./)
    expectFindings(project, await bin(project, 'cordis-lint', '--format', 'json', 'src'), [TYPED_FINDING])
    expect(await bin(project, 'cordis-lint', '--no-types', 'src')).toMatchObject({ status: 0 })
  })

  test('so does the standalone config, once it is given types', async () => {
    writeFiles(project, { 'eslint.config.mjs': recipe('...standalone', {}, 'docs/configuration.md') })
    expectFindings(project, await bin(project, 'eslint', '--format', 'json'), [TYPED_FINDING])
  })

  test('the declarations fit defineConfig', () => expectDeclarationsFit(project))

  test('the project\'s Cordis stays the only one', async () => {
    const copies = await must(project, 'npm', 'ls', '--all', '--parseable', '@deepseek-ai/cordis', 'cordis')
    expect(copies.trim()).toBe(join(project, 'node_modules/@deepseek-ai/cordis'))
  })

  test('lint-staged fixes what is staged, passes over build output, and stops a commit with a fault', async () => {
    const built = `${WRAPPED}//# sourceMappingURL=index.js.map\n`
    await commitAll(writeFiles(project, { '.lintstagedrc.json': recipe('--force-exclude --fix'), 'plugin/package.json': { dsh: {} } }))
    const stage = (files: Record<string, string>) => paste(writeFiles(project, files), 'git add --all\nnpx --no -- lint-staged')
    expect(await stage({ 'plugin/lib/index.js': built })).toMatchObject({ status: 0 })
    expect(await stage({ 'plugin/index.js': WRAPPED })).toMatchObject({ status: 0 })
    expect(await must(project, 'git', 'show', ':plugin/index.js')).toContain('yield child.dispose\n')
    expect(await must(project, 'git', 'show', ':plugin/lib/index.js')).toBe(built)
    expect(await stage({ 'plugin/other.js': 'export const apply = ctx => { ctx.effect(() => 1) }\n' }))
      .toMatchObject({ status: 1, stderr: expect.stringContaining('cordis/valid-effect-result') })
  })
})

const TYPED_CONFIG = `import cordis from 'eslint-plugin-cordis'
import standalone from 'eslint-plugin-cordis/standalone'
import { defineConfig } from 'eslint/config'

export default defineConfig(
  standalone,
  cordis.configs.recommended,
  { files: ['strict/**'], extends: [cordis.configs.strict] },
  { files: ['named/**'], plugins: { cordis }, extends: ['cordis/recommended'] },
)

// @ts-expect-error Fails if the declarations have decayed to any.
void cordis.configs.missing
`

async function expectDeclarationsFit(project: string): Promise<void> {
  writeFiles(project, {
    'configs/esm.mjs': TYPED_CONFIG,
    'configs/commonjs.cjs': 'const cordis = require(\'eslint-plugin-cordis\')\nmodule.exports = [cordis.configs.strict, cordis.default.configs.strict]\n',
    'configs/tsconfig.json': { extends: '../tsconfig.json', compilerOptions: { allowJs: true, checkJs: true }, include: ['.'] },
  })
  expect(await bin(project, 'tsc', '--project', 'configs')).toMatchObject({ status: 0, stdout: '' })
}

describe('installed with pnpm beside TypeScript 5, ESLint 9 and oxlint', () => {
  const project = join(root, 'pnpm')
  const eslint = (name: string) => paste(project, `node node_modules/${name}/bin/eslint.js --format json src leak`)
  const LEAK_FINDING = 'leak/index.js:2 cordis/no-unowned-resource'

  beforeAll(() => {
    const { oxlint, '@typescript-eslint/parser': parser } = manifest.devDependencies
    const eslints = { 'eslint': '9.39.5', 'eslint-9.0': 'npm:eslint@9.0.0' }
    typedProject(project, { ...CORDIS, ...eslints, oxlint, 'typescript': '5.9.3', '@typescript-eslint/parser': parser })
    writeFiles(project, { 'leak/package.json': { dsh: {} }, 'leak/index.js': LEAK })
    return install(project, recipe('--allow-build=esbuild ./vendor'))
  })

  test('cordis-lint finds both mistakes', async () => {
    expectFindings(project, await bin(project, 'cordis-lint', '--format', 'json'), [LEAK_FINDING, TYPED_FINDING])
  })

  test('the reload check runs', () => expectReloadFindsLeak(project))

  test('oxlint loads the preset through the symlink', () => expectOxlintFindsLeak(project))

  test('ESLint 9.0 runs the README\'s config', async () => {
    writeFiles(project, { 'eslint.config.mjs': recipe('// eslint.config.mjs') })
    expectFindings(project, await eslint('eslint-9.0'), [LEAK_FINDING])
  })

  test('ESLint 9.0 runs a preset with the user\'s own parser and types', async () => {
    const typed = '{ files: [\'**/*.ts\'], languageOptions: { parser, parserOptions: { projectService: true } } }'
    const own = recipe('import cordis from', {}, 'docs/configuration.md').replace(/\]\n$/, `  ${typed},\n]\n`)
    writeFiles(project, { 'eslint.config.mjs': `import parser from '@typescript-eslint/parser'\n${own}` })
    expectFindings(project, await eslint('eslint-9.0'), [LEAK_FINDING, TYPED_FINDING])
  })

  test('the declarations fit defineConfig', () => expectDeclarationsFit(project))
})

describe('installed with Yarn', () => {
  const tools = join(root, 'tools')
  const yarn = { 1: '', 4: '' }

  beforeAll(async () => {
    const dependencies = { 'yarn-1': 'npm:yarn@1.22.22', 'yarn-4': 'npm:@yarnpkg/cli-dist@4.18.1' }
    await must(writeFiles(tools, { 'package.json': { dependencies } }), 'npm', 'install', '--ignore-scripts')
    // Yarn has a registry of its own. Yarn 1 would also keep an earlier tarball of the same version in its cache.
    const registry = (await must(tools, 'npm', 'config', 'get', 'registry')).trim()
    const define = (major: number, settings: string): string =>
      `yarn() { ${settings} node "${tools}/node_modules/yarn-${major}/bin/yarn.js" "$@"; }\n`
    yarn[1] = define(1, `YARN_REGISTRY="${registry}" YARN_CACHE_FOLDER="${tools}/cache"`)
    yarn[4] = define(4, `YARN_NPM_REGISTRY_SERVER="${registry}" YARN_GLOBAL_FOLDER="${tools}/global"`)
  })

  test.for([1, 4] as const)('with Yarn %i, linting and the reload check find a mistake, and verify takes the project\'s Cordis', async major => {
    // Two files, since Plug'n'Play changes how the resolver works.
    const project = writeFiles(join(root, `yarn-${major}`), {
      'package.json': { type: 'module', devDependencies: CORDIS },
      'index.js': 'import { poll } from \'./poll.js\'\n\nexport function apply(ctx) {\n  poll()\n}\n',
      'poll.js': LEAK.replace('apply(ctx)', 'poll()'),
    })
    await install(project, yarn[major] + recipe('yarn add'))
    const cordisLint = `${yarn[major]}yarn ${major === 1 ? '--silent' : ''} cordis-lint`
    expectFindings(project, await paste(project, `${cordisLint} --format json`), ['poll.js:2 cordis/no-unowned-resource'])
    expect(await paste(project, `${cordisLint} verify`)).toMatchObject({ status: 0, stdout: expect.stringContaining('@deepseek-ai/cordis 4.0.2') })
    await expectReloadFindsLeak(project, cordisLint)
  })
})
