import { rules } from '../../rules/index.js'
import {
  drawTimeline, loadProjectRuntime, proofs, prove, sourcesOf, type Runtime, type Scenario, type Verdict,
} from '../../runtime-shim/index.js'
import { lintProof, proofConfig } from './lint-proof.js'
import { nearestNames } from '../nearest-names.js'
import { describeRuntime, indent, type ProofOptions } from './proof-text.js'

const WITHOUT_FAULT: Record<Exclude<Verdict, 'real'>, string> = {
  harmless: 'On this runtime the wrong code is harmless.',
  unsupported: 'This code relies on something that this runtime lacks, so the fault does not arise.',
  unavoidable: 'On this runtime the right code does no better.',
}

/** Shows a rule's wrong and right code, and what each does when run on the project's Cordis. */
export async function explain(rule: string, { cwd, write }: ProofOptions): Promise<0> {
  const name = rule.replace(/^cordis\//, '')
  if (!Object.hasOwn(rules, name)) {
    throw new Error(`There is no rule "${rule}". The nearest names are ${nearestNames(name, Object.keys(rules)).join(', ')}.`)
  }
  const runtime = await loadProjectRuntime(cwd)
  write(`cordis/${name}: ${rules[name]!.meta.docs!.description}\n${describeRuntime(runtime)}\n`)
  write('Time runs to the right: ├─┤ is a step that takes time, ● one that does not, ✗ an error.\n')
  for (const scenario of proofs[name]!) write(`\n${await explainScenario(name, scenario, runtime)}\n`)
  return 0
}

async function explainScenario(rule: string, scenario: Scenario, runtime: Runtime): Promise<string> {
  const { verdict, wrong, right } = await prove(scenario, runtime)
  const sources = sourcesOf(scenario, runtime.major)
  const reports = lintProof(sources.wrong, proofConfig([rule], runtime, scenario.services))
  const shared = `${scenario.prelude}\n\n`
  const rightCode = sources.right.startsWith(shared) ? sources.right.slice(shared.length) : sources.right
  return [
    `── ${scenario.title} ──`,
    ...scenario.services ? [`With settings.cordis.services = ${JSON.stringify(scenario.services)}`] : [],
    indent(scenario.prelude),
    'Wrong:',
    indent(underline(sources.wrong, reports).slice(shared.length).trimEnd()),
    indent(drawTimeline(wrong)),
    indent(verdict === 'real' ? scenario.fault : WITHOUT_FAULT[verdict]),
    'Right:',
    indent(rightCode.trimEnd()),
    indent(drawTimeline(right)),
  ].join('\n\n')
}

function underline(source: string, reports: ReturnType<typeof lintProof>): string {
  return source.split('\n').flatMap((text, index) => [
    text,
    ...reports.filter(({ line }) => line === index + 1).map(({ line, column, endLine, endColumn = column + 1 }) => {
      const end = endLine === line ? endColumn : text.length + 1
      return ' '.repeat(column - 1) + '^'.repeat(end - column)
    }),
  ]).join('\n')
}
