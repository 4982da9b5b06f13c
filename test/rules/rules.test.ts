import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import type { Linter } from 'eslint'
import ts from 'typescript'
import { describe, expect, it } from 'vitest'
import plugin from '../../src/index.js'
import { cases, writeFiles, type Case } from './cases.js'
import { lint, programOf, projectOfCases, rewritesOf, ROOT } from './linting.js'

const bare = projectOfCases({ installed: false })
const installed = projectOfCases({ installed: true })
const program = programOf(installed, cases.map(({ path }) => path))

const untypedCases = cases.filter(({ flags }) => !flags.includes('types') && !flags.includes('veto'))
const named = (list: Case[]) => list.map(sample => [sample.path, sample] as const)
const ofRule = ({ rule }: Case, messages: Linter.LintMessage[]) => messages.filter(({ ruleId }) => ruleId === `cordis/${rule}`)

function marked(source: string, ranges: [number, number][]): string {
  return ranges.toSorted((a, b) => b[0] - a[0]).reduce((text, [start, end]) => `${text.slice(0, start)}«${text.slice(start, end)}»${text.slice(end)}`, source)
}

function check(sample: Case, messages: Linter.LintMessage[]) {
  const { source, flags, outputs, ranges } = sample
  const offsetOf = (line: number, column: number) => source.split('\n').slice(0, line - 1).join('\n').length + Number(line > 1) + column - 1
  const own = ofRule(sample, messages)
  expect(messages.filter(({ fatal }) => fatal)).toEqual([])
  const places = JSON.stringify(messages.map(({ ruleId, line, column }) => `${ruleId} ${line}:${column}`))
  expect(marked(source, own.map(({ line, column, endLine, endColumn }) => [offsetOf(line, column), offsetOf(endLine!, endColumn!)])), places).toBe(marked(source, ranges))
  expect(own.filter(({ message }) => /\{\{|undefined/.test(message))).toEqual([])
  // One mistake gets one report.
  expect(messages.filter(message => !own.includes(message)), places).toEqual([])
  expect(own.map(({ fix }) => fix !== undefined)).toEqual(sample.fixes)
  if (flags.includes('nosuggest')) expect(own.flatMap(({ suggestions }) => suggestions ?? [])).toEqual([])
  if (outputs.length > 0) expect(rewritesOf(source, own[0])).toEqual(outputs)
}

it('has cases on both sides for every rule, each under its own name', () => {
  for (const rule of Object.keys(plugin.rules)) {
    expect(new Set(cases.filter(sample => sample.rule === rule).map(({ ranges }) => ranges.length > 0)), rule).toEqual(new Set([true, false]))
  }
  expect(new Set(cases.map(({ path }) => path)).size).toBe(cases.length)
})

describe('with types', () => {
  it.each(named(cases))('%s', (_, sample) => check(sample, lint(installed, sample.path, sample.source, program)))
})

describe('without types or Cordis', () => {
  it.each(named(untypedCases))('%s', (_, sample) => check(sample, lint(bare, sample.path, sample.source)))
})

describe('under oxlint', () => {
  writeFiles(bare, { '.oxlintrc.json': JSON.stringify({ extends: [join(ROOT, 'dist/oxlint/strict.json')], plugins: [], categories: { correctness: 'off' } }) })
  const { stdout } = spawnSync(process.execPath, [join(ROOT, 'node_modules/oxlint/bin/oxlint'), '--format', 'json', '.'], { cwd: bare, encoding: 'utf8' })
  const { diagnostics } = JSON.parse(stdout)

  it.each(named(untypedCases))('%s', (_, { rule, path, source, ranges }) => {
    const own = diagnostics.filter(({ filename, code }) => filename === path && (!code || code === `cordis(${rule})`))
    const indexOf = (bytes: number) => Buffer.from(source).subarray(0, bytes).toString().length
    expect(marked(source, own.map(({ labels: [{ span }] }) => [indexOf(span.offset), indexOf(span.offset + span.length)]))).toBe(marked(source, ranges))
  })
})

describe('a fix or a suggestion', () => {
  const rewrites = untypedCases.flatMap(sample => ofRule(sample, lint(bare, sample.path, sample.source))
    .flatMap(message => rewritesOf(sample.source, message))
    .map((output, index) => ({ sample, output, path: sample.path.replace(/\.\w+$/, `.${index}$&`) })))
  const typed = rewrites.filter(({ path }) => path.endsWith('.ts'))
  const root = projectOfCases({ installed: true })
  writeFiles(root, Object.fromEntries(typed.map(({ path, output }) => [path, output])))
  const both = programOf(root, typed.flatMap(({ path, sample }) => [path, sample.path]))
  const errorsIn = (path: string) => both.getSemanticDiagnostics(both.getSourceFile(join(root, path))).map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, ' '))

  it.each(rewrites.map(rewrite => [rewrite.path, rewrite] as const))('%s parses, removes the report and adds no type error', (_, { sample, output, path }) => {
    const messages = lint(bare, sample.path, output)
    expect(messages.filter(({ fatal }) => fatal), output).toEqual([])
    expect(ofRule(sample, messages).length, output).toBeLessThan(sample.ranges.length)
    if (path.endsWith('.ts')) expect(errorsIn(path).filter(error => !errorsIn(sample.path).includes(error)), output).toEqual([])
  })
})
