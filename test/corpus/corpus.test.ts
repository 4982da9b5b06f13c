// Lints published packages and compares with reports.json, so that a new false alarm or a lost finding fails the build.
// After a change that is meant: run `npm run corpus:update`, read each `unreviewed` report against its source, and
// give it a verdict and a reason. The verdicts in the list are model-labelled.
import { readFileSync } from 'node:fs'
import { beforeAll, expect, test } from 'vitest'
import { scratch } from '../package/shell.js'
import { download } from './download.js'
import { lint, type Outcome, type Report } from './lint.js'

interface Reviewed extends Report {
  /** `intended`: the report is true, and the code means it, as a rule that only `strict` turns on allows for. */
  verdict: 'fault' | 'intended' | 'unreviewed'
  reason: string
}

const read = <T>(name: string): T => JSON.parse(readFileSync(new URL(name, import.meta.url), 'utf8'))
const directory = scratch()
let outcome: Outcome
let reviewed: Reviewed[]

beforeAll(async () => {
  await download(read('packages.json'), directory)
  outcome = await lint(directory)
  const known = read<Reviewed[]>('reports.json')
  reviewed = outcome.reports.map(report =>
    known.find(({ at, rule }) => at === report.at && rule === report.rule) ?? { ...report, verdict: 'unreviewed', reason: '' })
})

// Without a floor, an analysis that recognised nothing would pass as one without false alarms.
test.for([
  { files: 'built files of dsh', pattern: /^@deepseek-ai\/[^/]+\/lib\//, floor: 30 },
  { files: 'built files of Koishi', pattern: /^@koishijs\/[^/]+\/lib\//, floor: 15 },
  { files: 'source files of Koishi', pattern: /\.ts$/, floor: 30 },
])('finds Cordis code in at least $floor $files', ({ pattern, floor }) => {
  expect(outcome.recognised.filter(file => pattern.test(file)).length).toBeGreaterThanOrEqual(floor)
})

test('the reports are those in the list', async () => {
  await expect(`${JSON.stringify(reviewed, null, 2)}\n`).toMatchFileSnapshot('reports.json')
})

test('every report has been read, and none is a false alarm', () => {
  expect(reviewed.filter(({ verdict, reason }) => !['fault', 'intended'].includes(verdict) || !reason)).toEqual([])
})
