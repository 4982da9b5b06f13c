import { existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { ESLint } from 'eslint'
import { describe, expect, test } from 'vitest'
import { init } from '../../src/cli/commands/init.js'
import { LEAK } from '../package/project.js'
import { run } from '../package/shell.js'
import { project } from '../runtime-shim/projects.js'
import { link, OXLINTS } from './install.js'

const MANIFEST = '{\n  "name": "sample",\n  "type": "module",\n  "dsh": {}\n}\n'
const PRESET = './node_modules/eslint-plugin-cordis/dist/oxlint/recommended.json'
const UNICORN = 'export const list = new Array(3)\n'

function plugin(files: Record<string, string | object>): string {
  const cwd = project({ 'package.json': MANIFEST, 'index.js': `${LEAK}debugger\n`, ...files })
  for (const name of ['eslint-plugin-cordis', 'eslint', 'oxlint', 'typescript-eslint']) link(cwd, name)
  return cwd
}

const read = (cwd: string, file: string): string => readFileSync(join(cwd, file), 'utf8')

function runInit(cwd: string): { code: number, stdout: string, stderr: string } {
  const output = { stdout: '', stderr: '' }
  const code = init({ cwd, stdout: { write: text => output.stdout += text }, stderr: { write: text => output.stderr += text } })
  return { code, ...output }
}

/** `«…»` marks what is to be inserted. A second run must write nothing. */
function expectInserted(file: string, marked: string, more: Record<string, string | object> = {}): string {
  const cwd = plugin({ [file]: marked.replace(/«[^»]*»/g, ''), ...more })
  expect(runInit(cwd)).toMatchObject({ code: 0, stdout: expect.stringContaining(`${file}: added `), stderr: '' })
  expect(read(cwd, file)).toBe(marked.replace(/[«»]/g, ''))
  const { ino } = statSync(join(cwd, file))
  expect(runInit(cwd)).toMatchObject({ code: 0, stdout: expect.not.stringContaining('added') })
  expect(statSync(join(cwd, file)).ino).toBe(ino)
  return cwd
}

describe('package.json', () => {
  test.for([
    '{\n  "name": "a"«,\n  "scripts": {\n    "lint:cordis": "cordis-lint"\n  }»\n}\n',
    '{\n\t"scripts": {\n\t\t"test": "vitest"«,\n\t\t"lint:cordis": "cordis-lint"»\n\t},\n\t"files": ["lib", "\\u0061"], "size": 1.0\n}',
    '{\n    "scripts": {«\n        "lint:cordis": "cordis-lint"\n    »}\n}\n',
    '\uFEFF{\r\n  "description": "插件 🎉",\r\n  "scripts": {\r\n    "lint": "eslint ."«,\r\n    "lint:cordis": "cordis-lint"»\r\n  }\r\n}\r\n',
    '{"name":"a"«, "scripts": { "lint:cordis": "cordis-lint" }»}',
    '{« "scripts": { "lint:cordis": "cordis-lint" } »}\n',
  ])('gets the script, and keeps its layout: %j', marked => void expectInserted('package.json', marked))

  test('keeps a script of that name', () => {
    const cwd = plugin({ 'package.json': { scripts: { 'lint:cordis': 'cordis-lint src' } } })
    expect(runInit(cwd)).toMatchObject({ code: 0, stdout: expect.stringContaining('already has the script "lint:cordis": "cordis-lint src"') })
    expect(read(cwd, 'package.json')).toBe('{"scripts":{"lint:cordis":"cordis-lint src"}}')
  })

  test.for([['{ "name": "a", }', 'not valid JSON'], ['[]', 'not a JSON object']])('stops everything when it is %s', ([text, cause]) => {
    const cwd = plugin({ 'package.json': text!, '.oxlintrc.json': '{}' })
    expect(() => runInit(cwd)).toThrow(`package.json: ${cause}`)
    expect([read(cwd, 'package.json'), read(cwd, '.oxlintrc.json')]).toEqual([text, '{}'])
  })

  test('is not made up', () => {
    const cwd = project()
    expect(() => runInit(cwd)).toThrow('There is no package.json here')
    expect(existsSync(join(cwd, 'package.json'))).toBe(false)
  })

  test('says when the plugin has yet to be installed', () => {
    expect(runInit(project({ 'package.json': {} })).stdout).toContain('is not installed')
    expect(runInit(plugin({})).stdout).not.toContain('is not installed')
  })
})

describe('an ESLint config', () => {
  const OWN = '{ rules: { \'no-debugger\': 2 } }'
  const IMPORT = 'import cordis from \'eslint-plugin-cordis\''
  const REQUIRE = 'const cordis = require(\'eslint-plugin-cordis\')'
  const ENTRY = 'cordis.configs.recommended'
  const SHARED = { 'shared.cjs': `exports.defineConfig = async options => [${OWN}].slice(0, options.length)` }

  test.for([
    ['js', `// @ts-check\n«${IMPORT}\n\n»/** @type {object[]} */\nexport default [\n  ${OWN}, // ours«\n  ${ENTRY},»\n]\n`],
    ['js', `// TODO: 'eslint-plugin-cordis'\n«${IMPORT}\n\n»export default [\n\t${OWN}«,» // ours«\n\t${ENTRY}»\n]\n`],
    ['mjs', `import { defineConfig } from "eslint/config"; // helper«\nimport cordis from "eslint-plugin-cordis";»\n\nexport default defineConfig([${OWN}«, ${ENTRY}»]);\n`],
    ['mjs', `import ts from 'typescript-eslint'«\r\n${IMPORT}»\r\n\r\nexport default ts.config(\r\n  ${OWN},«\r\n  ${ENTRY},»\r\n)\r\n`],
    ['js', `«import cordisPlugin from 'eslint-plugin-cordis'\n\n»const cordis = [${OWN}«, cordisPlugin.configs.recommended»]\nexport default (cordis)\n`],
    ['js', `«${IMPORT}\n\n»export default «[»${OWN}«, ${ENTRY}]»\n`],
    ['js', `import { defineConfig } from './shared.cjs'«\n${IMPORT}»\nexport default «[await »defineConfig({})«, ${ENTRY}].flat()»\n`],
    ['js', `«${IMPORT}\n\n»export default «[await (»process.env.NONE ? [] : [${OWN}]«), ${ENTRY}].flat()»\n`],
    ['js', `«${IMPORT}\n\n»let config = []\nconfig = [${OWN}]\nexport default «[await »config«, ${ENTRY}].flat()»\n`],
    ['js', `import 'node:fs';«\n${IMPORT}\n»export default [${OWN}«, ${ENTRY}»]`],
    ['cjs', `#!/usr/bin/env node\n'use strict'«\n${REQUIRE}»\n\nmodule.exports = [${OWN}«, ${ENTRY}»]\n`],
    ['cjs', `const { defineConfig } = require('eslint/config')«\n${REQUIRE}»\nmodule.exports = defineConfig(${OWN}«, ${ENTRY}»)\n`],
    ['cjs', `«${REQUIRE}\n\n»module.exports = «Promise.resolve(»require('./shared.cjs').defineConfig({})«).then(config => [config, ${ENTRY}].flat())»\n`],
  ])('gets the preset, and ESLint runs both: %s %j', async ([extension, marked]) => {
    const cwd = expectInserted(`eslint.config.${extension}`, marked!, SHARED)
    const [result] = await new ESLint({ cwd }).lintFiles('index.js')
    expect(result!.messages.map(({ ruleId }) => ruleId)).toEqual(['cordis/no-unowned-resource', 'no-debugger'])
  })

  test.for([
    `import type { Linter } from 'eslint'«\n${IMPORT}»\n\nexport default [«${ENTRY}»] satisfies Linter.Config[]\n`,
    `«${IMPORT}\n\n»export default [\n  // nothing yet«\n  ${ENTRY}»\n] as object[]\n`,
  ])('in TypeScript gets the preset: %j', marked => void expectInserted('eslint.config.ts', marked))

  test('gets the preset that package.json names', () => {
    expectInserted('eslint.config.js', `«${IMPORT}\n\n»export default [«cordis.configs.strict»]`, { 'package.json': { 'cordis-lint': { preset: 'strict' } } })
  })

  test('is not run', () => {
    const cwd = expectInserted('eslint.config.cjs', `«${REQUIRE}\n\n»require('fs').writeFileSync(__dirname + '/ran', '')\nmodule.exports = [«${ENTRY}»]`)
    expect(existsSync(join(cwd, 'ran'))).toBe(false)
  })

  test.for([
    ['eslint.config.js', 'export { default } from \'eslint-plugin-cordis/standalone\'', 'already loads'],
    ['.eslintrc.yml', 'root: true', 'left as it is'],
  ])('stays as it is: %s %j', ([file, text, said]) => {
    const cwd = plugin({ [file!]: text! })
    expect(runInit(cwd)).toMatchObject({ code: 0, stdout: expect.stringContaining(`${file}: ${said}`) })
    expect(read(cwd, file!)).toBe(text)
  })
})

describe('an oxlint config', () => {
  const OWN = '"plugins": [], "categories": { "correctness": "warn" }'
  const FOUND = ['cordis(no-unowned-resource)', 'eslint(no-debugger)', 'eslint(no-unused-vars)']

  test.for([
    ['.oxlintrc.json', `{\n  // ours\n  ${OWN}«,\n  "extends": ["${PRESET}"]»\n}\n`],
    ['.oxlintrc.jsonc', `{\n  "extends": [\n    "./base.json", /* ours */«\n    "${PRESET}",»\n  ],\n  "plugins": [],\n}\n`],
  ])('gets the preset, and oxlint adds our findings and no others: %s', async ([file, marked]) => {
    // Only a plugin that is on by default, and off here, would report the second file.
    const cwd = expectInserted(file!, marked!, { 'base.json': `{ ${OWN} }`, 'other.js': UNICORN })
    const { stdout } = await run(cwd, process.execPath, OXLINTS.at(-1)!.bin, '--format', 'json', 'index.js', 'other.js')
    expect(JSON.parse(stdout).diagnostics.map(({ code }) => code).sort()).toEqual(FOUND)
  })

  test.for(OXLINTS)('keeps the default plugins of oxlint $version', async ({ bin }) => {
    const cwd = expectInserted('.oxlintrc.json', `{« "extends": ["${PRESET}"] »}`, { 'other.js': UNICORN })
    expect((await run(cwd, process.execPath, bin, 'other.js')).stdout).toContain('no-new-array')
  })

  test('in TypeScript gets the rules', async () => {
    const entry = '{ jsPlugins: [\'eslint-plugin-cordis\'], plugins: [], rules: cordis.configs.recommended.rules }'
    const marked = `import { defineConfig } from 'oxlint'«\nimport cordis from 'eslint-plugin-cordis'»

export default defineConfig({\n  plugins: [],«\n  extends: [${entry}],»\n})\n`
    // Node 20 cannot load TypeScript.
    const cwd = plugin({ 'config.mjs': read(expectInserted('oxlint.config.ts', marked), 'oxlint.config.ts'), 'other.js': UNICORN })
    const { stdout } = await run(cwd, process.execPath, OXLINTS.at(-1)!.bin, '--config', 'config.mjs', '--format', 'json', 'index.js', 'other.js')
    expect(JSON.parse(stdout).diagnostics.map(({ code }) => code).sort()).toEqual(FOUND)
  })

  test('that lists the plugin stays as it is', () => {
    expect(runInit(plugin({ '.oxlintrc.json': { jsPlugins: ['eslint-plugin-cordis'] } })).stdout).toContain('.oxlintrc.json: already loads')
  })
})

describe('in a workspace', () => {
  const WORKSPACE = { '.git/HEAD': '', 'packages/a/package.json': {}, 'eslint.config.js': 'export default []' }

  test('the config at the root counts, and so does a plugin that is installed there', () => {
    const root = plugin({ ...WORKSPACE, 'packages/a/.oxlintrc.json': '{}' })
    expect(runInit(join(root, 'packages/a'))).toMatchObject({ code: 0, stdout: expect.stringContaining('../../eslint.config.js: added') })
    expect(JSON.parse(read(root, 'packages/a/.oxlintrc.json'))).toEqual({ extends: [PRESET.replace('./', '../../')] })
    expect(read(root, 'package.json')).toBe(MANIFEST)
  })

  test('a config that could not load the plugin is left', () => {
    const root = project(WORKSPACE)
    expect(runInit(join(root, 'packages/a'))).toMatchObject({ code: 2, stderr: expect.stringContaining('not installed in its directory') })
    expect(read(root, 'eslint.config.js')).toBe('export default []')
  })

  test('a config outside the repository is left', () => {
    const root = plugin({ 'eslint.config.js': 'export default []', 'a/package.json': {}, 'a/.git/HEAD': '' })
    expect(runInit(join(root, 'a'))).toMatchObject({ code: 0, stdout: expect.stringContaining('Found no ESLint or oxlint config') })
  })
})

test.for([
  ['eslint.config.js', 'export default [\n{]', 'syntax error on line 2'],
  ['eslint.config.js', 'export { default } from \'./shared.js\'', 'it has no `export default`'],
  ['.oxlintrc.json', '{ "rules": ', 'syntax error on line 1'],
  ['.oxlintrc.json', '', 'it does not hold a JSON object'],
  ['.oxlintrc.json', '{ "extends": "./base.json" }', 'its `extends` is not written out as a list'],
  ['oxlint.config.ts', 'import base from \'./base.js\'\nexport default { ...base }', 'it spreads another config'],
  ['oxlint.config.ts', 'import make from \'./base.js\'\nexport default make({})', 'its config is not written out as an object'],
])('a config that cannot be changed safely is named, and the script is still added: %s %j', ([file, text, cause]) => {
  const cwd = plugin({ [file!]: text! })
  expect(runInit(cwd)).toMatchObject({ code: 2, stderr: expect.stringContaining(`${file}: not changed: ${cause}`) })
  expect(read(cwd, file!)).toBe(text)
  expect(JSON.parse(read(cwd, 'package.json')).scripts).toEqual({ 'lint:cordis': 'cordis-lint' })
})
