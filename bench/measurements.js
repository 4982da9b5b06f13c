// Each measurement races its commands and gives rows of the table.
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { cordisLint, importOf, oxlint, relint, typedEslint } from './commands.js'
import { generateProject, writeProject } from './generate.js'
import { race } from './race.js'
import { importedFiles, separateFiles, SHAPES, TIDY_PLUGIN } from './shapes.js'

const time = seconds => seconds < 1 ? `${(seconds * 1000).toFixed(0)} ms` : `${seconds.toFixed(2)} s`
const memory = mebibytes => `${mebibytes.toFixed(0)} MiB`

function ratio(name, value, baseline, limit, format = time) {
  const row = { name, measured: format(value), beside: format(baseline), target: `at most ${limit}x` }
  // A difference of two noisy times can come out at nothing, and then there is no ratio to judge.
  return value > 0 && baseline > 0 ? { ...row, ratio: value / baseline, met: value / baseline <= limit } : row
}

function speedUp(name, run, typed, least, mebibytes) {
  const factor = typed / run.seconds
  return [
    { name: `${name}: speed-up`, measured: time(run.seconds), beside: time(typed), ratio: factor, target: `at least ${least}x`, met: factor >= least },
    { name: `${name}: memory`, measured: memory(run.mebibytes), target: `under ${mebibytes} MiB`, met: run.mebibytes < mebibytes },
  ]
}

function types(bench) {
  const [ours, baseline, untyped, plain] = race([
    typedEslint('recommended', bench),
    typedEslint('await-thenable', bench),
    cordisLint('cordis-lint --no-types', bench.project, '--no-types'),
    cordisLint('cordis-lint', bench.project),
  ], bench)
  const typed = Math.min(ours.seconds, baseline.seconds)
  const [found, expected] = [plain, ours].map(run => run.reports.filter(report => /\.[cm]?tsx?:\d+:\d+ \S+$/.test(report)).sort())
  return [
    ratio('ESLint with types: time', ours.seconds, baseline.seconds, 1.1),
    ratio('ESLint with types: memory', ours.mebibytes, baseline.mebibytes, 1.1, memory),
    ...speedUp('cordis-lint --no-types', untyped, typed, 8, 600),
    ...speedUp('cordis-lint', plain, typed, 4, 1536),
    { name: 'cordis-lint: reports', measured: `${found.length}`, beside: `${expected.length}`, target: 'those of typed ESLint', met: isDeepStrictEqual(found, expected) },
  ]
}

function underOxlint(bench) {
  const [ours, baseline] = race([oxlint('recommended', bench), oxlint('visit-calls', bench)], bench)
  return [ratio('oxlint: time', ours.seconds, baseline.seconds, 3)]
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
  const lint = (name, write, size) => cordisLint(`cordis-lint --no-types, ${name}`, write(join(scratch, name), size), '--no-types')
  const shapes = Object.entries(SHAPES)
  const [startUp, ...runs] = race([
    lint('start-up', generateProject, { files: 1, sections: 1 }),
    ...shapes.flatMap(([name, write]) => [1, 10].map(factor => lint(`${factor}x ${name}`, write, files * factor))),
  ], bench)
  // Start-up is the same in both runs, and could hide a cost that grows faster than the input.
  return shapes.flatMap(([name], index) => {
    const [small, large] = runs.slice(2 * index)
    return [
      ratio(`Ten times the ${name}`, large.seconds, small.seconds, 12),
      ratio(`Ten times the ${name}, less start-up`, large.seconds - startUp.seconds, small.seconds - startUp.seconds, 12),
    ]
  })
}

function editing(bench) {
  return Object.entries({ 'separate files': separateFiles, 'files that the entry imports': importedFiles }).flatMap(([name, write]) => {
    const [large, small] = race([1000, 10].map(files => relint(`One edit among ${files} ${name}`, write(join(bench.scratch, `${files} ${name}`), files))), bench)
    return ratio(`One edit, among 1,000 or 10 ${name}`, large.seconds, small.seconds, 5)
  })
}

function reload(bench) {
  return ['js', 'ts'].map(extension => {
    const project = writeProject(join(bench.scratch, `reload-${extension}`), { [`index.${extension}`]: TIDY_PLUGIN })
    const [run, lint] = race([
      cordisLint(`cordis-lint --reload, .${extension}`, { ...project, paths: [] }, '--reload'),
      cordisLint(`cordis-lint --no-types, .${extension}`, project, '--no-types'),
    ], bench)
    return ratio(`--reload of a small .${extension} plugin, beside --no-types`, run.seconds, lint.seconds, 3)
  })
}

function importing(bench) {
  const [ours, eslint] = race([importOf('eslint-plugin-cordis'), importOf('eslint')], bench)
  return [ratio('Import, beside ESLint\'s', ours.seconds, eslint.seconds, 0.25)]
}

export const MEASUREMENTS = { types, oxlint: underOxlint, heap, scaling, edit: editing, reload, import: importing }
