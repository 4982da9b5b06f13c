import type { Linter } from 'eslint'
import { describe, expect, it } from 'vitest'
import { lintProof, proofConfig } from '../../src/cli/commands/lint-proof.js'
import { releasesAffected } from '../../src/cordis/versions.js'
import { rules } from '../../src/rules/index.js'
import { proofs, prove, run, sourcesOf, works } from '../../src/runtime-shim/index.js'
import { INSTALLED } from './runtimes.js'
import { typedSources } from './typed-sources.js'
import { variantsOf } from './variants.js'

const ALL_RULES = Object.keys(rules)

/** Every source that taking fixes and suggestions leads to, each way, until none is on offer. */
function remediesOf(source: string, config: Linter.Config, depth = 0): string[] {
  if (depth > 4) throw new Error(`The remedies never come to an end:\n${source}`)
  const edits = lintProof(source, config).flatMap(({ fix, suggestions = [] }) => [...fix ? [fix] : [], ...suggestions.map(({ fix }) => fix)])
  if (edits.length === 0) return depth > 0 ? [source] : []
  return [...new Set(edits.flatMap(({ range, text }) => remediesOf(source.slice(0, range[0]) + text + source.slice(range[1]), config, depth + 1)))]
}

const CASES = await Promise.all(Object.entries(proofs).flatMap(([rule, proof]) => [...proof, ...variantsOf(rule)].flatMap(scenario =>
  INSTALLED.map(async ({ release, runtime }) => {
    const sources = sourcesOf(scenario, runtime.major)
    const everyRule = proofConfig(ALL_RULES, runtime, scenario.services)
    const reports = lintProof(sources.wrong, everyRule)
    return {
      rule, scenario, release, runtime, everyRule, reports, ...sources,
      isVariant: !proof.includes(scenario),
      outcome: await prove(scenario, runtime),
      remedies: remediesOf(sources.wrong, proofConfig([rule], runtime, scenario.services)),
    }
  }),
)))

/** The proofs import Cordis 4, which the shim swaps for the runtime under test; the compiler needs the same swap. */
const writtenFor = (major: number, source: string): string => major === 4 ? source : source.replaceAll('\'@deepseek-ai/cordis\'', '\'cordis\'')

const typed = typedSources(CASES.flatMap(({ release, wrong, right, remedies }) => [wrong, right, ...remedies].map(source => writtenFor(release.major, source))))
const places = (messages: Linter.LintMessage[]): string[] => messages.map(({ ruleId, line, column }) => `${ruleId} ${line}:${column}`)

it('has a proof for every rule, and a rule for every proof', () => {
  expect(Object.keys(proofs).filter(rule => proofs[rule]!.length > 0).sort()).toEqual([...ALL_RULES].sort())
})

it('leaves a fault unreported for want of a remedy only where Cordis 3 awaits no cleanup', () => {
  const unavoidable = CASES.filter(({ outcome }) => outcome.verdict === 'unavoidable')
  expect(new Set(unavoidable.map(({ rule, release }) => `${rule} ${release.version}`))).toEqual(new Set(['no-floating-cleanup 3.18.1']))
})

it('notices a type error', () => {
  const source = 'import type { Context } from \'@deepseek-ai/cordis\'\nexport function apply(ctx: Context) { ctx.effect(() => 1) }'
  expect(typedSources([source]).errorsIn(source)).not.toEqual([])
})

describe.each(ALL_RULES)('%s', rule => {
  const cases = CASES.filter(other => other.rule === rule)
  const { docs, fixable, messages } = rules[rule]!.meta

  it('declares the releases on which its fault is real', () => {
    const real = new Set(cases.filter(({ outcome }) => outcome.verdict === 'real').map(({ release }) => release))
    expect(real).toEqual(new Set(releasesAffected(docs!.affects)))
  })

  it('has a scenario for each of its messages, suggestions and fixes', () => {
    const reports = cases.flatMap(({ reports, isVariant }) => isVariant ? [] : reports)
    const shown = reports.flatMap(report => [report, ...report.suggestions ?? []]).map(({ messageId }) => messageId)
    expect(new Set(shown)).toEqual(new Set(Object.keys(messages)))
    expect(reports.some(({ fix }) => fix)).toBe(Boolean(fixable))
  })

  it.each(cases.map(each => [`${each.scenario.title}, on ${each.release.version}`, each] as const))('%s', async (_, { isVariant, scenario, release, runtime, everyRule, wrong, right, reports, remedies, outcome }) => {
    const real = outcome.verdict === 'real'
    if (isVariant && release.major === 4) expect(remedies).not.toEqual([])
    const reporters = [...new Set(reports.map(({ ruleId }) => ruleId))]
    expect(reporters, `${outcome.verdict}: ${outcome.wrong}`).toEqual(real ? [`cordis/${rule}`] : [])
    // The checker sees one Cordis of each major, so the other releases would only repeat its answers.
    const isTyped = release === INSTALLED.findLast(other => other.release.major === release.major)!.release
    if (isTyped) expect(places(typed.lint(writtenFor(release.major, wrong), everyRule)), 'with types').toEqual(places(reports))

    if (outcome.verdict !== 'unavoidable') expect(scenario.showsFault(outcome.right), String(outcome.right)).toBe(false)
    if (release.major === 4) expect(works(scenario, outcome.right), String(outcome.right)).toBe(true)
    for (const source of [right, ...remedies]) {
      expect(places(lintProof(source, everyRule)), source).toEqual([])
      if (isTyped) expect(places(typed.lint(writtenFor(release.major, source), everyRule)), source).toEqual([])
      if (real) expect(typed.errorsIn(writtenFor(release.major, source)), source).toEqual([])
    }
    for (const source of remedies) {
      const trace = await run(runtime, source, scenario.drive, scenario)
      expect(works(scenario, trace), `${source}\n${trace}`).toBe(true)
    }
  })
})
