// Each measurement races its commands and gives rows of the table.
import { join } from 'node:path'
import { cordisLint, importOf, oxlint, typedEslint } from './commands.js'
import { generateProject } from './generate.js'
import { race } from './race.js'

const time = seconds => seconds < 1 ? `${(seconds * 1000).toFixed(0)} ms` : `${seconds.toFixed(2)} s`
const memory = mebibytes => `${mebibytes.toFixed(0)} MiB`

function ratio(name, value, baseline, limit, format = time) {
  const row = { name, measured: format(value), beside: format(baseline), target: `at most ${limit}x` }
  // A difference of two noisy times can come out at nothing, and then there is no ratio to judge.
  return value > 0 && baseline > 0 ? { ...row, ratio: value / baseline, met: value / baseline <= limit } : row
}

function types(bench) {
  const [ours, baseline, untyped] = race([
    typedEslint('recommended', bench),
    typedEslint('await-thenable', bench),
    cordisLint('cordis-lint --no-types', bench.project, '--no-types'),
  ], bench)
  const typed = Math.min(ours.seconds, baseline.seconds)
  const speedUp = typed / untyped.seconds
  return [
    ratio('ESLint with types: time', ours.seconds, baseline.seconds, 1.1),
    ratio('ESLint with types: memory', ours.mebibytes, baseline.mebibytes, 1.1, memory),
    { name: 'cordis-lint --no-types: speed-up', measured: time(untyped.seconds), beside: time(typed), ratio: speedUp, target: 'at least 8x', met: speedUp >= 8 },
    { name: 'cordis-lint --no-types: memory', measured: memory(untyped.mebibytes), target: 'under 600 MiB', met: untyped.mebibytes < 600 },
  ]
}

function underOxlint(bench) {
  const [ours, baseline] = race([oxlint('recommended', bench), oxlint('visit-calls', bench)], bench)
  return [ratio('oxlint: time', ours.seconds, baseline.seconds, 2)]
}

function heap(bench) {
  const row = { name: 'cordis-lint, whole project, default heap', target: 'finishes' }
  try {
    const [run] = race([cordisLint('cordis-lint', { ...bench.project, paths: ['.'] })], { ...bench, rounds: 1 })
    return [{ ...row, measured: `${time(run.seconds)}, ${memory(run.mebibytes)}`, met: true }]
  } catch (error) {
    console.error(error.message)
    return [{ ...row, measured: 'failed', met: false }]
  }
}

function scaling(bench) {
  const { files, scratch } = bench
  const lint = (name, size) => cordisLint(`cordis-lint --no-types, ${name}`, generateProject(join(scratch, name), size), '--no-types')
  const [startUp, few, many, short, long] = race([
    lint('start-up', { files: 1, sections: 1 }),
    lint('1x files', { files }),
    lint('10x files', { files: files * 10 }),
    lint('1x length', { files: 1, sections: Math.ceil(files / 2) }),
    lint('10x length', { files: 1, sections: Math.ceil(files / 2) * 10 }),
  ], bench)
  // Start-up is the same in both runs, and could hide a cost that grows faster than the input.
  return [['Ten times the files', many, few], ['One file ten times as long', long, short]].flatMap(([name, large, small]) => [
    ratio(name, large.seconds, small.seconds, 12),
    ratio(`${name}, less start-up`, large.seconds - startUp.seconds, small.seconds - startUp.seconds, 12),
  ])
}

function importing(bench) {
  const [ours, eslint] = race([importOf('eslint-plugin-cordis'), importOf('eslint')], bench)
  return [ratio('Import, beside ESLint\'s', ours.seconds, eslint.seconds, 0.25)]
}

export const MEASUREMENTS = { types, oxlint: underOxlint, heap, scaling, import: importing }
