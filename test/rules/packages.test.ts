import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import type { Linter } from 'eslint'
import type ts from 'typescript'
import { describe, expect, it } from 'vitest'
import { writeFiles } from './cases.js'
import { applyFix, emptyProject, lint, programOf, rewritesOf, ROOT } from './linting.js'
import { packageCases, sourcesOf, type PackageCase } from './packages.js'

function projectOf(cases: PackageCase[], installed: boolean): string {
  const root = emptyProject({ installed })
  for (const { name, files } of cases) writeFiles(join(root, name), files)
  return root
}

const named = (list: PackageCase[]) => list.map(sample => [sample.name, sample] as const)
const untyped = packageCases.filter(({ flags }) => !flags.includes('types'))
// An installed Cordis would override the version that such a manifest names.
const typed = packageCases.filter(({ flags, files }) => !flags.includes('bare') && (flags.includes('v3') || files['package.json'].includes('^4.0.')))
const bare = projectOf(packageCases, false)

function expectCount({ rules, reports }: PackageCase, found: { rule: string, at: string }[]) {
  const own = found.filter(({ rule }) => rules?.includes(rule) ?? true)
  if (reports === '1+') expect(own.length, JSON.stringify(found)).toBeGreaterThan(0)
  else if (reports !== '?') expect(own, JSON.stringify(found)).toHaveLength(Number(reports))
  // One fault gets one report.
  if (reports !== '0' && reports !== '?') expect(found.filter(each => !own.includes(each))).toEqual([])
}

function check(root: string, sample: PackageCase, program?: ts.Program) {
  const results = sourcesOf(sample).map(([path, text]) => ({ path, text, messages: lint(root, path, text, program?.getSourceFile(join(root, path)) && program) }))
  const messages = results.flatMap(result => result.messages)
  expect(messages.filter(({ fatal, message }) => fatal || /\{\{|undefined`/.test(message))).toEqual([])
  expectCount(sample, results.flatMap(({ path, messages }) => messages.map(({ ruleId, line }) => ({ rule: ruleId!.replace('cordis/', ''), at: `${path}:${line}` }))))
  for (const text of sample.says) expect(messages.map(({ message }) => message).join('\n')).toContain(text)
  if (sample.flags.includes('nofix')) expect(messages.filter(({ fix }) => fix)).toEqual([])
  if (program) return
  for (const { path, text, messages } of results) {
    if (sample.flags.includes('fix')) expect(lint(root, path, messages.reduceRight((fixed, { fix }: Linter.LintMessage) => fix ? applyFix(fixed, fix) : fixed, text))).toEqual([])
    for (const output of messages.flatMap(message => rewritesOf(text, message))) expect(lint(root, path, output).filter(({ fatal }) => fatal), output).toEqual([])
  }
}

it('gives each package its own name', () => {
  expect(packageCases.map(({ name }) => name).filter((name, index, names) => names.indexOf(name) !== index)).toEqual([])
})

describe('without types or Cordis', () => {
  it.each(named(untyped))('%s', (_, sample) => check(bare, sample))
})

describe('with types', () => {
  const root = projectOf(typed, true)
  let program: ts.Program
  it.each(named(typed))('%s', (_, sample) => check(root, sample, program ??= programOf(root, typed.flatMap(sourcesOf).map(([path]) => path))))
})

describe('under oxlint', () => {
  let diagnostics
  const run = () => {
    writeFiles(bare, { '.oxlintrc.json': JSON.stringify({ extends: [join(ROOT, 'dist/oxlint/strict.json')], plugins: [], categories: { correctness: 'off' } }) })
    const args = [join(ROOT, 'node_modules/oxlint/bin/oxlint'), '--format', 'json', ...untyped.flatMap(sourcesOf).map(([path]) => path)]
    return JSON.parse(spawnSync(process.execPath, args, { cwd: bare, encoding: 'utf8', maxBuffer: Infinity }).stdout).diagnostics
  }
  it.each(named(untyped))('%s', (name, sample) => expectCount(sample, (diagnostics ??= run()).filter(({ filename }) => filename.startsWith(`${name}/`))
    .map(({ code, message, filename }) => ({ rule: code?.replace(/^cordis\((.*)\)$/, '$1') ?? message, at: filename }))))
})
