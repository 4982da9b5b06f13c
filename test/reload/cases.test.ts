import { relative } from 'node:path'
import type { ESLint } from 'eslint'
import { it } from 'vitest'
import { CASES, markedLinesOf, packageOf } from './cases.js'
import { reload } from './command.js'

it.concurrent.for(CASES)('$name exits with $code', async (subject, { expect, onTestFinished }) => {
  const directory = packageOf(subject, onTestFinished)
  const { code, stdout, stderr } = await reload(directory, '--format', 'json', ...subject.args)
  const output = stdout.replaceAll('\\"', '"') + stderr
  expect(code, output).toBe(subject.code)
  for (const text of subject.says) expect(output).toContain(text)
  for (const text of subject.never) expect(output).not.toContain(text)

  const marked = markedLinesOf(subject).sort()
  const results = JSON.parse(stdout) as ESLint.LintResult[]
  const named = results.flatMap(({ filePath, messages }) => messages
    .filter(({ fatal }) => !fatal || marked.length > 0)
    .map(({ line }) => `${relative(directory, filePath)}:${line}`))
  expect([...new Set(named)].sort(), output).toEqual(marked)
})
