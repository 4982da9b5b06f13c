import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import Ajv from 'ajv'
import { ESLint } from 'eslint'
import { describe, expect, it } from 'vitest'
import { formatGithub } from '../../src/cli/output/github.js'
import { formatSarif } from '../../src/cli/output/sarif.js'
import { resultWithoutMessages, withMessages } from '../../src/cli/outcome.js'
import cordis from '../../src/index.js'
import { CLEAN, FLOATING, LEAK, lint, plugin, run, WRAPPED } from './command.js'

const AWKWARD_NAME = 'a, b: [100%] 插件#\n::error::x.js'

/** A result whose message quotes awkward text, as a rule's message quotes code. */
function quoting(message: string): ESLint.LintResult[] {
  return [withMessages(resultWithoutMessages('/root/a.js'), [{ ruleId: 'cordis/await-delete', severity: 2, message, line: 1, column: 2, endLine: 3, endColumn: 1 }])]
}

describe('stylish', () => {
  it('is the default, and is empty for clean code', async () => {
    const { stdout } = await run(plugin({ 'a.js': WRAPPED, 'b.js': FLOATING }))
    expect(stdout).toMatch(/a\.js\n +4:\d+ +error .* cordis\/no-wrapped-raw-dispose\n[^]*b\.js\n +3:\d+ +warning /)
    expect(stdout).toContain('2 problems (1 error, 1 warning)')
    expect((await run(plugin({ 'a.js': CLEAN }))).stdout).toBe('')
  })

  it('spells out control characters in a name, as does the summary', async () => {
    const { stdout, stderr } = await run(plugin({ 'a\x1B[2J\n.js': 'let a = ;' }))
    for (const output of [stdout, stderr]) expect(output).toContain(String.raw`a\u001b[2J\u000a.js`)
  })
})

it('json is what ESLint gives', async () => {
  const cwd = plugin({ 'a.js': WRAPPED, 'b.js': FLOATING, 'c.js': CLEAN, 'd.js': 'export {}\n' })
  const eslint = new ESLint({ cwd, overrideConfigFile: true, overrideConfig: cordis.configs.recommended })
  const expected = JSON.parse(await (await eslint.loadFormatter('json')).format(await eslint.lintFiles('*.js')))
  expect((await lint(cwd)).results).toEqual(expected)
})

describe('github', () => {
  it('annotates paths from the root of the repository', async () => {
    const cwd = plugin({ '.git/HEAD': '', 'src/a.js': LEAK, 'src/b.js': FLOATING, 'src/c.js': 'let a = ;' })
    expect((await run(join(cwd, 'src'), '-f', 'github')).stdout.split('\n')).toEqual([
      expect.stringMatching(/^::error file=src\/a\.js,line=2,endLine=2,col=3,endColumn=\d+,title=cordis\/no-unowned-resource::\S/),
      expect.stringMatching(/^::warning file=src\/b\.js,line=3,/),
      '::error file=src/c.js,line=1,col=9,title=cordis-lint::syntax error: Expression expected.',
      '',
    ])
  })

  it('keeps a file name as text', async () => {
    const { stdout } = await run(plugin({ [AWKWARD_NAME]: LEAK }), '-f', 'github')
    expect(stdout).toMatch(/^::error file=a%2C b%3A \[100%25\] 插件#%0A%3A%3Aerror%3A%3Ax\.js,line=2,.*\n$/)
  })

  it('lets no terminal escape through, and nor does any other format', async () => {
    const cwd = plugin({ 'a\x1B[2J\x9B.js': LEAK.replace('1000', '1000 /* \x1B]0;x\x07 */') })
    for (const name of ['github', 'json', 'sarif', 'stylish', 'pretty']) {
      expect((await run(cwd, '-f', name)).stdout).toMatch(/^[\n\P{Cc}]+$/u)
    }
  })

  it('keeps quoted code as text', () => {
    expect(formatGithub(quoting('100%\r\n::warning::x'), '/root')).toBe('::error file=a.js,line=1,endLine=3,title=cordis/await-delete::100%25%0D%0A::warning::x\n')
  })
})

describe('sarif', () => {
  const schema = createRequire(import.meta.url)('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json')
  const validate = new Ajv({ schemaId: 'auto', format: 'full', validateSchema: false, meta: false }).compile(schema)

  async function sarifRun(cwd: string, ...paths: string[]) {
    const log = JSON.parse((await run(cwd, '-f', 'sarif', ...paths)).stdout)
    validate(log)
    expect(validate.errors).toBeNull()
    expect(validate({ ...log, version: '2.0.0' })).toBe(false)
    return log.runs[0]
  }

  it('lists the rules and the findings', async () => {
    const { tool, results, invocations } = await sarifRun(plugin({ 'a.js': LEAK, 'b.js': FLOATING }))
    expect(tool.driver.rules.map(({ id }) => id)).toEqual(Object.keys(cordis.configs.strict.rules!))
    for (const { fullDescription, help } of tool.driver.rules) {
      expect(fullDescription.text).toMatch(/^.{40,1024}$/s)
      expect(help.text).toMatch(/Symptom: [^]+cordis-lint explain/)
    }
    expect(results).toMatchObject([
      { ruleId: 'cordis/no-unowned-resource', level: 'error', locations: [{ physicalLocation: { artifactLocation: { uri: 'a.js' }, region: { startLine: 2, startColumn: 3 } } }] },
      { ruleId: 'cordis/no-floating-cleanup', level: 'warning' },
    ])
    expect(invocations).toMatchObject([{ executionSuccessful: true }])
  })

  it('tells a failed run from a clean one', async () => {
    expect(await sarifRun(plugin({ 'a.js': CLEAN }))).toMatchObject({ results: [], invocations: [{ executionSuccessful: true }] })
    expect(await sarifRun(plugin({ 'a.js': 'let a = ;' }))).toMatchObject({
      results: [],
      invocations: [{ executionSuccessful: false, toolExecutionNotifications: [{ message: { text: 'syntax error: Expression expected.' } }] }],
    })
  })

  it('gives URIs that lead back to the files, inside the project or not', async () => {
    const [cwd, other] = [plugin({ [AWKWARD_NAME]: LEAK }), plugin({ [AWKWARD_NAME]: LEAK })]
    const { results, originalUriBaseIds } = await sarifRun(cwd, '.', other)
    const paths = results.map(({ locations }) => fileURLToPath(new URL(locations[0].physicalLocation.artifactLocation.uri, originalUriBaseIds['%SRCROOT%'].uri)))
    expect(paths).toEqual([join(cwd, AWKWARD_NAME), join(other, AWKWARD_NAME)].sort())
  })

  it('keeps quoted code from becoming a link or a placeholder', () => {
    expect(JSON.parse(formatSarif(quoting('list[0](1) {0}'), '/root')).runs[0].results[0].message.text).toBe(String.raw`list\[0\](1) {{0}}`)
  })
})
