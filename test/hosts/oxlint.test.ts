import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import parser from '@typescript-eslint/parser'
import { Linter, type Rule } from 'eslint'
import { beforeAll, describe, expect, test } from 'vitest'
import plugin from '../../src/index.js'
import { run, scratch, writeFiles, type Result } from '../package/shell.js'
import { installPlugin, oxlintConfig, OXLINTS } from './install.js'
import { samples, SCRIPTS, SETTINGS } from './samples.js'

interface OxlintDiagnostic {
  filename: string
  code?: string
  message: string
  severity: string
  labels: { span: { offset: number, length: number } }[]
}

type Preset = typeof PRESETS[number]

const PRESETS = ['recommended', 'strict'] as const
const project = scratch()
const files = samples()
const sources = Object.keys(files).filter(file => !file.endsWith('package.json'))
const bomOf = (file: string): string => files[file]!.startsWith('\uFEFF') ? '\uFEFF' : ''

/** What ESLint says of each file, without types. */
const messages: Record<Preset, Map<string, Linter.LintMessage[]>> = { recommended: new Map(), strict: new Map() }

beforeAll(() => {
  installPlugin(writeFiles(project, files))
  const linter = new Linter({ cwd: project })
  for (const preset of PRESETS) {
    const config = [{ files: ['**/*.{ts,tsx}'], languageOptions: { parser } }, plugin.configs[preset], { settings: SETTINGS }]
    for (const file of sources) messages[preset].set(file, linter.verify(files[file]!, config, join(project, file)))
  }
})

function eslintReports(preset: Preset): string[] {
  return sources.flatMap(file => messages[preset].get(file)!.map(({ ruleId, severity, message, line, column, endLine, endColumn }) =>
    `${file}:${line}:${column}-${endLine}:${endColumn} ${severity === 2 ? 'error' : 'warning'} ${ruleId} ${message}`)).sort()
}

function oxlintReport({ filename, code, severity, message, labels: [label] }: OxlintDiagnostic): string {
  if (!label || !code) return `${filename} ${message}`
  const position = (offset: number): string => {
    const lines = Buffer.from(files[filename]!).toString('utf8', 0, offset).slice(bomOf(filename).length).split('\n')
    return `${lines.length}:${lines.at(-1)!.length + 1}`
  }
  const { offset, length } = label.span
  return `${filename}:${position(offset)}-${position(offset + length)} ${severity} ${code.replace(/\((.*)\)/, '/$1')} ${message}`
}

/** One pass, as oxlint makes: an edit that touches an earlier one waits for the next run. */
function applyOnce(file: string, edits: (Rule.Fix | undefined)[]): string {
  const text = files[file]!.slice(bomOf(file).length)
  let output = bomOf(file)
  let done = -1
  for (const { range: [start, end], text: replacement } of edits.filter(edit => !!edit).sort((a, b) => a.range[0] - b.range[0] || a.range[1] - b.range[1])) {
    if (start <= done) continue
    output += text.slice(Math.max(done, 0), start) + replacement
    done = end
  }
  return output + text.slice(Math.max(done, 0))
}

test('the samples break every rule, and every script is reported', () => {
  const reports = eslintReports('strict')
  expect(Object.keys(plugin.rules).filter(rule => !reports.some(report => report.includes(` cordis/${rule} `)))).toEqual([])
  expect(Object.keys(SCRIPTS).filter(path => !messages.strict.get(`samples/${path}`)!.some(({ ruleId }) => ruleId))).toEqual([])
})

describe.for(OXLINTS)('oxlint $version, with no ESLint or TypeScript to load,', ({ bin }) => {
  function oxlint(config: object, ...args: string[]): Promise<Result> {
    writeFiles(project, { ...files, '.oxlintrc.json': config })
    return run(project, process.execPath, bin, ...args)
  }

  test.for(PRESETS)('gives the reports of ESLint with the %s preset', async preset => {
    const expected = eslintReports(preset)
    const { status, stdout, stderr } = await oxlint(oxlintConfig(preset, { settings: SETTINGS }), '--format', 'json', 'samples')
    expect(status, stderr || stdout).toBe(1)
    expect(JSON.parse(stdout).diagnostics.map(oxlintReport).sort()).toEqual(expected)
  })

  test.for([
    { flags: ['--fix'], editOf: (message: Linter.LintMessage) => message.fix },
    { flags: ['--fix', '--fix-suggestions'], editOf: (message: Linter.LintMessage) => message.fix ?? message.suggestions?.[0]?.fix },
  ])('makes the edits of ESLint with $flags', async ({ flags, editOf }) => {
    const expected = Object.fromEntries(sources.map(file => [file, applyOnce(file, messages.strict.get(file)!.map(editOf))]))
    expect(sources.filter(file => expected[file] !== files[file])).not.toEqual([])
    await oxlint(oxlintConfig('strict', { settings: SETTINGS }), ...flags, 'samples')
    expect(Object.fromEntries(sources.map(file => [file, readFileSync(join(project, file), 'utf8')]))).toEqual(expected)
  })

  test('names a wrong setting', async () => {
    const { status, stdout } = await oxlint(oxlintConfig('recommended', { settings: { cordis: { version: 5 } } }), '--format', 'json', 'samples/commonjs')
    expect(status).toBe(1)
    expect(stdout).toContain('settings.cordis.version must be 3, 4 or an exact Cordis version')
  })
})
