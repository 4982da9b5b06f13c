// One file, so that every project installs the same tarball and it is built once.
import { readdirSync, readFileSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import { join } from 'node:path'
import semver from 'semver'
import ts from 'typescript'
import { beforeAll, describe, expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { familyOf, packageNameOf } from '../../src/cordis/packages.js'
import plugin from '../../src/index.js'
import { bin, expectFindings, expectLeakFound, installedVersion, LEAK, plainProject, TYPED_FINDING, typedProject } from './project.js'
import { CHECKOUT, must, scratch, writeFiles } from './shell.js'
import { copySource, pack } from './source.js'

// Not the version that the shim bundles, so that the two can be told apart.
const CORDIS = '@deepseek-ai/cordis@4.0.2'
const root = scratch()
let tarball: string

beforeAll(async () => {
  tarball = await pack(await copySource(join(root, 'source')))
})

function install(project: string, ...packages: string[]): Promise<string> {
  return must(project, 'npm', 'install', '--save-dev', '--save-exact', ...packages)
}

async function expectOxlintFindsLeak(project: string): Promise<void> {
  writeFiles(project, {
    '.oxlintrc.json': { extends: ['./node_modules/eslint-plugin-cordis/dist/oxlint/recommended.json'] },
    'leak/package.json': { dsh: {} },
    'leak/index.js': LEAK,
  })
  const { status, stdout } = await bin(project, 'oxlint', '--quiet', '--format', 'json', 'leak')
  expect(status, stdout).toBe(1)
  expect(JSON.parse(stdout).diagnostics).toMatchObject([{ code: 'cordis(no-unowned-resource)' }])
}

describe('the tarball', () => {
  test('passes publint', async () => {
    expect(await bin(CHECKOUT, 'publint', 'run', tarball, '--strict')).toMatchObject({ status: 0 })
  })

  test('passes attw', async () => {
    expect(await bin(CHECKOUT, 'attw', tarball, '--profile', 'esm-only', '--no-definitely-typed')).toMatchObject({ status: 0 })
  })
})

describe('installed alone with npm', () => {
  const project = join(root, 'npm')
  const installed = join(project, 'node_modules', manifest.name)

  beforeAll(() => install(plainProject(project), tarball))

  test('cordis-lint finds a mistake in plain JavaScript', () => expectLeakFound(project))

  test('cordis-lint verify proves every rule on the bundled Cordis', async () => {
    const { status, stdout, stderr } = await bin(project, 'cordis-lint', 'verify')
    expect(status, stderr || stdout).toBe(0)
    for (const rule of Object.keys(plugin.rules)) expect(stdout).toContain(rule)
  })

  test('the runtime shim can be imported', async () => {
    const script = 'console.log(Object.keys(await import("eslint-plugin-cordis/runtime-shim")).length)'
    expect(Number(await must(project, process.execPath, '--input-type=module', '--eval', script))).toBeGreaterThan(0)
  })

  test('the tree is valid, and holds no Cordis package', async () => {
    const paths = await must(project, 'npm', 'ls', '--all', '--parseable')
    const names = paths.trim().split('\n').slice(1).map(path => path.split('node_modules/').at(-1)!)
    expect(names).toContain('eslint')
    expect(names.filter(name => familyOf(name) || name.startsWith('cordis'))).toEqual([])
  })

  test('every bundled package supports the oldest Node that this one does', () => {
    const { packages } = JSON.parse(readFileSync(join(project, 'package-lock.json'), 'utf8'))
    const ranges = Object.entries<{ engines?: { node?: string } }>(packages).map(([path, { engines }]) => ({ path, range: engines?.node ?? '*' }))
    expect(ranges.filter(({ path, range }) => path.endsWith('/eslint') && range !== '*')).toHaveLength(1)
    expect(ranges.filter(({ range }) => !semver.satisfies(semver.minVersion(manifest.engines.node)!, range))).toEqual([])
  })

  test('no code or declaration imports a package that users lack', () => {
    const files = readdirSync(join(installed, 'dist'), { recursive: true, encoding: 'utf8' }).map(file => join(installed, 'dist', file))
    const importsOf = (file: string): string[] => ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles.map(({ fileName }) => fileName)
    // Only the declarations that an entry point leads to are ever read.
    const entries = Object.values(manifest.exports).flatMap(entry => typeof entry === 'string' ? [] : join(installed, entry.types))
    const declarations = ts.createProgram(entries, { module: ts.ModuleKind.NodeNext, noLib: true, types: [] })
      .getSourceFiles().map(({ fileName }) => fileName).filter(file => files.includes(file))
    const imported = [...files.filter(file => file.endsWith('.js')), ...declarations].flatMap(importsOf)
      .filter(specifier => !specifier.startsWith('.') && !isBuiltin(specifier)).map(packageNameOf)
    expect(imported).toContain('eslint')
    expect([...new Set(imported)].filter(name => !(name in { ...manifest.dependencies, ...manifest.optionalDependencies }))).toEqual([])
  })

  // cordis-lint would only be slower without it, so no other test would notice.
  test('the native parser is installed for the user\'s platform, and not taken from the tarball', async () => {
    expect(await must(project, 'tar', '-tzf', tarball)).not.toContain('oxc-parser/')
    const script = 'console.log((await import("oxc-parser")).parseSync("a.js", "a").program.type)'
    expect(await must(installed, process.execPath, '--input-type=module', '--eval', script)).toBe('Program\n')
  })

  test('the lockfile that npm wrote installs again, and works without optional packages', async () => {
    await must(project, 'npm', 'ci', '--omit=optional')
    await expectLeakFound(project)
  })
})

describe('installed with pnpm', () => {
  const project = join(root, 'pnpm')
  const add = (spec: string): Promise<string> => must(project, join(CHECKOUT, 'node_modules/.bin/pnpm'), 'add', '--save-dev', spec)

  test('cordis-lint finds a mistake in plain JavaScript', async () => {
    plainProject(project)
    await add(tarball)
    await expectLeakFound(project)
  })

  test('oxlint loads the preset through the symlink', async () => {
    await add(`oxlint@${manifest.devDependencies.oxlint}`)
    await expectOxlintFindsLeak(project)
  })
})

describe('in a project on TypeScript 7', () => {
  const project = join(root, 'typescript-7')

  beforeAll(() => install(typedProject(project), 'typescript@7.1.2', `oxlint@${manifest.devDependencies.oxlint}`, CORDIS, tarball))

  test('cordis-lint finds a mistake that takes types to see', async () => {
    expect(installedVersion(project, 'typescript')).toMatch(/^7\./)
    expectFindings(project, await bin(project, 'cordis-lint', '--format', 'json', 'src'), [TYPED_FINDING])
    expect(await bin(project, 'cordis-lint', '--no-types', 'src')).toMatchObject({ status: 0 })
  })

  test('oxlint finds a mistake', () => expectOxlintFindsLeak(project))

  test('the project\'s Cordis stays the only one, and the proofs run on it', async () => {
    const copies = await must(project, 'npm', 'ls', '--all', '--parseable', '@deepseek-ai/cordis', 'cordis')
    expect(copies.trim()).toBe(join(project, 'node_modules/@deepseek-ai/cordis'))
    expect(await bin(project, 'cordis-lint', 'verify')).toMatchObject({ status: 0, stdout: expect.stringContaining(CORDIS.replace(/\b@/, ' ')) })
  })
})

const ESLINT_CONFIG = `// @ts-check
import parser from '@typescript-eslint/parser'
import cordis from 'eslint-plugin-cordis'
import { defineConfig } from 'eslint/config'

export default defineConfig(
  cordis.configs.recommended,
  { files: ['src/**/*.ts'], languageOptions: { parser, parserOptions: { projectService: true } } },
  { files: ['strict/**'], extends: [cordis.configs.strict] },
  { files: ['named/**'], plugins: { cordis }, extends: ['cordis/recommended'] },
)

// @ts-expect-error Fails if the declarations have decayed to any.
void cordis.configs.missing
`

// The oldest pair and the newest. The plugin meets ESLint and TypeScript in separate places, so the mixed pairs add only time.
describe.for([
  { eslint: '9.39.5', typescript: '5.9.3' },
  { eslint: '10.17.0', typescript: '6.0.3' },
])('with the user\'s own ESLint $eslint and TypeScript $typescript', ({ eslint, typescript }) => {
  const project = join(root, `eslint-${eslint}`)
  const parser = `@typescript-eslint/parser@${installedVersion(CHECKOUT, '@typescript-eslint/parser')}`

  beforeAll(() => {
    writeFiles(typedProject(project), {
      'eslint.config.js': ESLINT_CONFIG,
      'tsconfig.config.json': { extends: './tsconfig.json', compilerOptions: { allowJs: true }, include: ['eslint.config.js'] },
    })
    return install(project, `eslint@${eslint}`, `typescript@${typescript}`, parser, CORDIS, tarball)
  })

  test('the plugin finds a mistake that takes types to see', async () => {
    expect([installedVersion(project, 'eslint'), installedVersion(project, 'typescript')]).toEqual([eslint, typescript])
    expectFindings(project, await bin(project, 'eslint', '--format', 'json', 'src'), [TYPED_FINDING])
  })

  test('its declarations fit defineConfig', async () => {
    expect(await bin(project, 'tsc', '--project', 'tsconfig.config.json')).toMatchObject({ status: 0, stdout: '' })
  })
})
