import { rules } from '../../rules/index.js'
import {
  drawTimeline, loadProjectRuntime, proofs, prove, sourcesOf, type Outcome, type Runtime, type Scenario,
} from '../../runtime-shim/index.js'
import { lintProof, proofConfig } from './lint-proof.js'
import { describeRuntime, indent, VERDICTS, type ProofOptions } from './proof-text.js'

const INTRODUCTION = `This tests the linter, not your code: none of your files is read. Each line is one
of the linter's own examples of a mistake, run on the Cordis above. A tick means
that the rule is right about it here. To check your code, run cordis-lint alone.
`

/** Runs every rule's proof on the project's Cordis. Gives 1 if a rule's reports and the runtime disagree. */
export async function verify({ cwd, write }: ProofOptions): Promise<0 | 1> {
  const runtime = await loadProjectRuntime(cwd)
  write(`${describeRuntime(runtime)}\n\n${INTRODUCTION}\n`)
  const names = Object.keys(rules).sort()
  const disagreeing = new Set<string>()
  const verdicts: Outcome['verdict'][] = []
  let off = 0
  for (const rule of names) {
    write(`${rule}\n`)
    for (const scenario of proofs[rule]!) {
      const outcome = await prove(scenario, runtime)
      const mismatch = disagreementOf(rule, scenario, runtime, outcome, false)
      // On a newer Cordis some checks are off on purpose. That is no disagreement if they would have been right.
      const disagreement = mismatch && disagreementOf(rule, scenario, runtime, outcome, true)
      const isOff = mismatch !== undefined && !disagreement && outcome.verdict === 'real'
      if (isOff) off++
      verdicts.push(outcome.verdict)
      write(`  ${disagreement ? '✗' : isOff ? '-' : '✓'} ${VERDICTS[outcome.verdict].padEnd(18)} ${scenario.title}\n`)
      if (!disagreement) continue
      disagreeing.add(rule)
      const timelines = ['Wrong code:', indent(drawTimeline(outcome.wrong)), 'Right code:', indent(drawTimeline(outcome.right))]
      write(`${indent([disagreement, ...timelines].join('\n'), 6)}\n`)
    }
  }

  const real = verdicts.filter(verdict => verdict === 'real').length
  write(`\n${real} of ${verdicts.length} example mistakes are real faults on this runtime.\n`)
  if (off > 0) write(`It is newer than any proven release, so the checks for ${off} of them (marked -) are off.\n`)
  if (disagreeing.size === 0) {
    write(`All ${names.length} rules agree with it: they report ${off > 0 ? 'the other' : 'those'} faults and no others.\n`)
    return 0
  }
  write(`It does not behave as the rules expect of ${runtime.name} ${runtime.version}. Do not rely on: ${[...disagreeing].join(', ')}.\n`)
  return 1
}

function disagreementOf(rule: string, scenario: Scenario, runtime: Runtime, { verdict }: Outcome, asProven: boolean): string | undefined {
  const { wrong, right } = sourcesOf(scenario, runtime.major)
  const config = proofConfig([rule], runtime, scenario.services, asProven)
  const reported = lintProof(wrong, config).length > 0
  if (verdict === 'real' && !reported) return 'The fault is real here, but the rule does not report it.'
  if (verdict === 'unavoidable' && reported) return 'The rule reports this code, but the right code does no better here.'
  if (verdict !== 'real' && reported) return 'The rule reports this code, but it does not show the fault here.'
  return lintProof(right, config).length > 0 ? 'The rule reports the right code.' : undefined
}
