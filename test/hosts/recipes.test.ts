// The recipes that need no install, each taken from the page that gives it.
import { createRequire } from 'node:module'
import { join } from 'node:path'
import json from '@eslint/json'
import markdown from '@eslint/markdown'
import { ESLint } from 'eslint'
import { beforeAll, describe, expect, test } from 'vitest'
import plugin from '../../src/index.js'
import { expectFindings, LEAK, WRAPPED } from '../package/project.js'
import { linesOf, recipe } from '../package/recipes.js'
import { CHECKOUT, must, paste, run, scratch, writeFiles, type Result } from '../package/shell.js'
import { link, OXLINTS } from './install.js'

const CONFIGURATION = 'docs/configuration.md'
const BIN = join(CHECKOUT, 'dist/cli/bin.js')
const MANIFEST = { name: 'sample', type: 'module', dsh: {}, scripts: { build: 'tsc' } }
const STANDALONE = recipe('// eslint.config.mjs')

const eslint = (cwd: string, ...args: string[]): Promise<Result> =>
  run(cwd, process.execPath, join(CHECKOUT, 'node_modules/eslint/bin/eslint.js'), '--format', 'json', ...args)

async function oxlint(cwd: string, bin: string): Promise<string[]> {
  const { stdout } = await run(cwd, process.execPath, bin, '--format', 'json')
  return JSON.parse(stdout).diagnostics.map(({ filename, labels, code, message }) =>
    `${filename}:${labels[0]?.span.line} ${code?.replace(/\((.*)\)/, '/$1') ?? message}`).sort()
}

function linked(directory: string, files: Record<string, string | object>): string {
  link(writeFiles(directory, files), 'eslint-plugin-cordis')
  return directory
}

describe('in a repository as authors keep them', () => {
  const project = scratch()
  const FINDINGS = ['client/panel.jsx', 'handwritten/lib/index.js', 'scripts/outside-tsconfig.mts', 'src/commented.ts', 'src/index.ts']
    .map(file => `${file}:2 cordis/no-unowned-resource`)

  beforeAll(async () => {
    linked(project, {
      'package.json': MANIFEST,
      'tsconfig.json': { compilerOptions: { outDir: 'lib' }, include: ['src'] },
      '.gitignore': '/scratch\n',
      'eslint.config.mjs': STANDALONE,
      '.oxlintrc.json': recipe('"extends"'),
      'src/index.ts': `${LEAK}const unused: number[] = new Array(3)\ndebugger\n`,
      'src/commented.ts': `${LEAK}/* eslint-env node */\n// eslint-disable-next-line react-hooks/exhaustive-deps, no-console\nvoid 0\n`,
      'src/disabled.ts': LEAK.replace('  setInterval', '  // oxlint-disable-next-line cordis/no-unowned-resource\n  setInterval'),
      'src/types.d.ts': 'export function apply(ctx: unknown): void\n',
      'client/panel.jsx': LEAK.replace('{}', '<b />'),
      'scripts/outside-tsconfig.mts': LEAK,
      'scripts/colours.cjs': 'console.log(\'\\033[0m\')\n',
      'handwritten/package.json': { dsh: {} },
      'handwritten/lib/index.js': LEAK,
      'lib/index.js': LEAK,
      'lib/client.js': `${LEAK}//# sourceMappingURL=client.js.map\n`,
      'scratch/try.js': `${LEAK}this is no code\n`,
      'node_modules/other/index.js': `${LEAK}nor is this\n`,
    })
    await must(project, 'git', 'init', '--quiet')
  })

  test('cordis-lint has these findings', async () => {
    expectFindings(project, await run(project, process.execPath, BIN, '--format', 'json'), FINDINGS)
  })

  test('the README\'s ESLint config has the same', async () => {
    expectFindings(project, await eslint(project), FINDINGS)
  })

  test.for(OXLINTS)('the README\'s oxlint config has the same, on $version', async ({ bin }) => {
    expect(await oxlint(project, bin)).toEqual(FINDINGS)
  })
})

describe('the standalone config', () => {
  const root = scratch()

  test('follows the cordis-lint field, and names the files that do not parse', async () => {
    const field = { rules: { 'no-unowned-resource': 'off' }, settings: { version: 4 }, ignores: ['/legacy'] }
    const project = linked(join(root, 'field'), {
      'package.json': { 'type': 'module', 'cordis-lint': field },
      'eslint.config.mjs': STANDALONE,
      'broken.ts': '\nconst = 1\n',
      'index.js': LEAK.replace(/}\n$/, '  ctx.effect(() => 1)\n}\n'),
      'legacy/index.js': 'this is no code',
      'utf-16.js': [...'let a'].join('\0'),
    })
    const [broken, unreadable] = ['broken.ts:2', 'utf-16.js:1'].map(place => expect.stringContaining(`${place} Parsing error`))
    expectFindings(project, await eslint(project), [broken, 'index.js:3 cordis/valid-effect-result', unreadable])
  })

  test('applies fixes, and names a misspelt rule of ours', async () => {
    const project = linked(join(root, 'fix'), {
      'package.json': MANIFEST,
      'eslint.config.mjs': STANDALONE,
      'index.js': `// eslint-disable-next-line cordis/await-delet\n${WRAPPED}`,
    })
    const [{ output, messages }] = JSON.parse((await eslint(project, '--fix-dry-run', 'index.js')).stdout)
    expect(output).toContain('yield child.dispose\n')
    expect(messages).toMatchObject([{ message: 'Definition for rule \'cordis/await-delet\' was not found.' }])
  })
})

describe('the configuration page', () => {
  const project = scratch()
  const FLOATING = 'async function flush() { await fetch(url) }\nexport function apply(ctx) {\n  ctx.effect(() => () => { flush() })\n}\n'

  // Only the recipes' settings say that this is Cordis code, and only their levels make the warning an error.
  beforeAll(() => void linked(project, {
    'package.json': { type: 'module' },
    'index.js': FLOATING,
    'eslint.config.mjs': recipe('import cordis from', {}, CONFIGURATION),
    '.oxlintrc.json': recipe(/^\{\n {2}"extends"/, {}, CONFIGURATION),
  }))

  test('has an ESLint config that works', async () => {
    expectFindings(project, await eslint(project), ['index.js:3 cordis/no-floating-cleanup'])
  })

  test('has an oxlint config that works', async () => {
    const { status, stdout } = await run(project, process.execPath, OXLINTS.at(-1)!.bin, '--quiet', 'index.js')
    expect({ status, stdout }).toEqual({ status: 1, stdout: expect.stringContaining('no-floating-cleanup') })
  })
})

describe('the README\'s baseline', () => {
  const project = scratch()

  test('lets old errors pass in both tools, and stops new ones', async () => {
    const [record, prune] = linesOf(recipe('--suppress-all'))
    const lint = async (): Promise<unknown> => [(await run(project, process.execPath, BIN)).status, (await eslint(project)).status]
    linked(project, { 'package.json': { ...MANIFEST, scripts: { 'lint:cordis': `node "${BIN}"` } }, 'eslint.config.mjs': STANDALONE, 'old.js': LEAK })
    expect(await paste(project, record!)).toMatchObject({ status: 0 })
    expect(await lint()).toEqual([0, 0])
    writeFiles(project, { 'old.js': '' })
    expect(await paste(project, prune!)).toMatchObject({ status: 0 })
    writeFiles(project, { 'old.js': LEAK })
    expect(await lint()).toEqual([1, 1])
  })
})

describe('the presets', () => {
  const project = scratch()

  test.for(['recommended', 'strict'] as const)('%s works beside other languages, and on any file that holds JavaScript', async preset => {
    writeFiles(project, { 'package.json': MANIFEST, 'README.md': `# a\n\n### b\n\n\`\`\`js\n${LEAK}\`\`\`\n`, 'data.json': '{ "ctx.on(": 1, "ctx.on(": 2 }', 'index.es': LEAK })
    const overrideConfig = [
      ...markdown.configs.recommended,
      { files: ['**/*.json'], language: 'json/json', ...json.configs.recommended },
      { files: ['**/*.es'] },
      plugin.configs[preset],
    ]
    const results = await new ESLint({ cwd: project, overrideConfigFile: true, overrideConfig }).lintFiles('.')
    expect(results.flatMap(({ messages }) => messages.map(({ ruleId }) => ruleId)).sort())
      .toEqual(['cordis/no-unowned-resource', 'json/no-duplicate-keys', 'markdown/heading-increment'])
  })

  test('come with require, which gives the plugin itself and keeps .default', () => {
    const required = createRequire(import.meta.url)('eslint-plugin-cordis')
    expect(required.configs.recommended.plugins.cordis).toBe(required)
    expect(required.default).toBe(required)
    expect(Object.keys(required)).toEqual(['meta', 'rules', 'configs'])
  })
})
