import { join, posix } from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { packageOf } from '../../src/package/packages.js'
import { whyGenerated } from '../../src/project/generated.js'
import { rules } from '../../src/rules/index.js'
import { settingsOf } from '../../src/rules/support/create-rule.js'
import { writeFiles } from '../rules/cases.js'
import { emptyProject } from '../rules/linting.js'
import { packageCases, type PackageCase } from '../rules/packages.js'
import { keepInRecord, makeClass } from './forms.js'
import { makeMethods, moveConstants, moveFunctions, type Move } from './moves.js'

const seed = Number(process.env.PROPERTY_SEED ?? 1)
const numRuns = Number(process.env.PROPERTY_RUNS ?? 40)

const root = emptyProject({ installed: false })
const isModule = ([path, text]: [string, string]) => /\.m?[jt]s$/.test(path) && !path.endsWith('.d.ts') && /^(?:import|export) /m.test(text)
const samples = packageCases.filter(({ flags, files }) => !flags.includes('types') && !/"cordis-lint"|"cordis":\{/.test(files['package.json']))
let packages = 0

/** The rule and message of each report that needs no types. */
function verdictOf(files: Record<string, string>): string[] {
  const directory = join(root, `package-${packages++}`)
  writeFiles(directory, files)
  return Object.entries(files).filter(([path]) => /\.[cm]?[jt]sx?$/.test(path)).flatMap(([name, text]) => {
    const path = join(directory, name)
    const { summary, error, isGenerated } = packageOf(path).sourceOf(path, text)
    if (!summary || isGenerated) return error ? [error.message] : []
    const link = packageOf(path).linkOf(summary, settingsOf(undefined))
    return Object.entries(rules).flatMap(([rule, { findingsIn }]) => {
      const places = findingsIn(link, summary).filter(({ ifTypes }) => !ifTypes).map(({ site, mark = site.op }) => `${site.op.start}:${mark.start}:${mark.end}`)
      return [...new Set(places)].map(() => rule)
    })
  }).sort()
}

function afterMove({ files }: PackageCase, move: Move, isChosen: () => boolean): Record<string, string> {
  return Object.fromEntries(Object.entries(files).flatMap(([path, text]) => {
    // Code that leaves a generated file becomes source.
    if (!isModule([path, text]) || whyGenerated(path, text)) return [[path, text]]
    // Whoever imports a plugin counts on its form.
    if (move === makeClass && path !== Object.keys(files)[0]) return [[path, text]]
    const siblingPath = path.replace(/\.\w+$/, '-moved$&')
    const { source, sibling } = move(text, isChosen, `./${posix.basename(siblingPath)}`)
    return [[path, source], ...sibling ? [[siblingPath, sibling]] : []]
  }))
}

const MOVES = {
  'functions move into another file': moveFunctions,
  'constants move into another file': moveConstants,
  'functions become methods': makeMethods,
  'variables become members of a record': keepInRecord,
  'the plugin becomes a class': makeClass,
}

it.each(Object.entries(MOVES))('a verdict stays the same when %s', (_, move) => {
  let moves = 0
  const check = (sample: PackageCase, isChosen: () => boolean) => {
    const files = afterMove(sample, move, isChosen)
    if (JSON.stringify(files) === JSON.stringify(sample.files)) return
    moves++
    const shown = Object.entries(files).map(([path, text]) => `+++ ${path}\n${text}`).join('')
    expect(verdictOf(files), `${sample.name}\n${shown}`).toEqual(verdictOf(sample.files))
  }
  for (const sample of samples.filter((_, index) => (index + seed) % 6 === 0)) check(sample, () => true)
  const choices = fc.infiniteStream(fc.boolean())
  fc.assert(fc.property(fc.constantFrom(...samples), choices, (sample, stream) => check(sample, () => stream.next().value)), { seed, numRuns })
  // A move that found nothing to move would pass the above.
  expect(moves).toBeGreaterThan(20)
})
