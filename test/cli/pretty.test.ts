import { join } from 'node:path'
import type { Linter } from 'eslint'
import stringWidth from 'string-width'
import { expect, it } from 'vitest'
import { resultWithoutMessages, withMessages } from '../../src/cli/outcome.js'
import { format } from '../../src/cli/output/format.js'
import { project } from '../runtime-shim/projects.js'
import { FLOATING, LEAK, lint, plugin, run, runWith } from './command.js'

function pretty(source: string, message: Partial<Linter.LintMessage>, columns = 60, cwd = '/work'): string[] {
  const messages = [{ ruleId: 'cordis/reload', severity: 2 as const, message: 'It leaks.', line: 1, column: 1, ...message }]
  const result = withMessages({ ...resultWithoutMessages(join(cwd, 'src/a.js')), source }, messages)
  return format('pretty', [result], { cwd, stdout: { write() {}, columns }, stderr: { write() {} } }).trimEnd().split('\n')
}

it('shows the consequence, the code, the related place and the remedy', () => {
  const cwd = project({ 'my lib/poll.ts': 'class Poller {\n  stop() {}\n}\n' })
  const message = 'Nothing calls `a. B (c.ts:1)` (../my lib/poll.ts:2) on unload, so the timer keeps firing. Call it in an effect.'
  expect(pretty('\uFEFF// 注释\r\n\t名字 = start()\r\n', { message, line: 2, column: 7, endLine: 2, endColumn: 14 }, 60, cwd)).toEqual([
    'error: Nothing calls `a. B (c.ts:1)` (../my lib/poll.ts:2)',
    '       on unload, so the timer keeps firing.',
    ' --> src/a.js:2:7',
    '1 | // 注释',
    '2 |   名字 = start()',
    '  |          ^^^^^^^',
    ' ::: my lib/poll.ts:2',
    '2 |   stop() {}',
    '  |   ^^^^^^^^^',
    'help: Call it in an effect.',
    'rule: cordis/reload',
  ])
})

it.each([30, 80])('keeps the report in sight, and every line within %i columns', columns => {
  const source = `${'长'.repeat(300)}\n${'长;'.repeat(200)}leak(${'a, '.repeat(100)}\n1,\n2,\n3)`
  const lines = pretty(source, { message: `${'word '.repeat(40)}ends. Write \`${'x'.repeat(200)}\`.`, line: 2, column: 401, endLine: 5, endColumn: 3 }, columns)
  expect(Math.max(...lines.map(line => stringWidth(line)))).toBeLessThanOrEqual(columns)
  const row = lines.findIndex(line => line.includes('leak('))
  expect(stringWidth(lines[row]!.split('leak(')[0]!)).toBe(lines[row + 1]!.indexOf('^'))
})

it('is the default on a terminal only, and frames a syntax error too', async () => {
  const cwd = plugin({ 'a.js': LEAK, 'b.js': 'let a = ;' })
  const { stdout } = await runWith({ cwd, columns: 80 })
  expect(stdout).toMatch(/^error: [^]*\n --> a\.js:2:3\n[^]*\nhelp: [^]*\nrule: cordis\/no-unowned-resource/)
  expect(stdout).toContain('1 | let a = ;\n  |         ^\n')
  expect((await run(cwd)).stdout).toBe((await runWith({ cwd, columns: 80 }, '-f', 'stylish')).stdout)
})

it('--quiet hides warnings, which --max-warnings still counts', async () => {
  const cwd = plugin({ 'a.js': LEAK, 'b.js': FLOATING })
  expect((await lint(cwd, '--quiet')).found).toEqual(['a.js:2 no-unowned-resource'])
  expect(await run(cwd, '--quiet', '--max-warnings', '0', 'b.js')).toEqual({ code: 1, stdout: '', stderr: 'Found 0 errors and 1 warning (--max-warnings is 0).\n' })
})
