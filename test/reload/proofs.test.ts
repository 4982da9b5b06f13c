import { describe, it } from 'vitest'
import { proofs, prove, sourcesOf, type Outcome, type Scenario, type Trace } from '../../src/runtime-shim/index.js'
import { project } from '../runtime-shim/projects.js'
import { runtimeAt } from '../runtime-shim/runtimes.js'
import { checkScenario, modulesOf } from './scenarios.js'

const runtime = runtimeAt('4.0.4')

/** Every scenario in the folder, whether or not a rule has it yet. */
const SCENARIOS = Object.entries(import.meta.glob<object>('../../src/runtime-shim/proofs/*.ts', { eager: true }))
  .flatMap(([file, exports]) => Object.values(exports).filter(Array.isArray).flat().map((scenario: Scenario) => (
    { name: `${/[\w-]+(?=\.ts)/.exec(file)![0]}: ${scenario.title}`, scenario }
  )))
  // The check runs no browser half.
  .filter(({ scenario }) => !('globalThis' in modulesOf(scenario)))

/** The steps that come when an unload has ended, before the next load. */
function afterUnload({ steps }: Trace): string[] {
  return steps.filter((_, index) => steps.slice(0, index).findLast(step => step === 'unload-' || step === 'load+') === 'unload-')
}

/** Read from the traces: the wrong code throws, hangs, acts after unload, does a thing twice, or releases less. */
function isThrowHangOrLeak({ provokes }: Scenario, { wrong, right }: Outcome): boolean {
  return wrong.errors.some(message => message !== provokes)
    || ['load', 'unload'].some(action => wrong.count(`${action}+`) > wrong.count(`${action}-`))
    || afterUnload(wrong).length > afterUnload(right).length
    || wrong.steps.some(step => right.has(step) && wrong.count(step) > right.count(step))
    || right.steps.some(step => /^(clear\w+|close|destroy)$/.test(step) && wrong.count(step) < right.count(step))
}

/** Its leak is an entry in a Set of the plugin's own, which no host can see. */
const leaksOnlyData = ({ prelude }: Scenario): boolean => prelude.includes('export const themes = new Set')

it('has every listed proof', ({ expect }) => {
  const listed = Object.values(proofs).flat().filter(scenario => !('globalThis' in modulesOf(scenario)))
  expect(SCENARIOS.map(({ scenario }) => scenario)).toEqual(expect.arrayContaining(listed))
})

describe.concurrent.for(SCENARIOS)('$name', async ({ scenario }) => {
  const outcome = await prove(scenario, runtime)
  const { wrong, right } = sourcesOf(scenario, runtime.major)

  /** All that the check objects to, but for the error that the scenario causes on purpose. */
  async function complaintsOf(source: string, directory: string): Promise<string[]> {
    const { obstacle, findings } = await checkScenario(scenario, source, runtime, directory)
    const provoked = scenario.provokes?.split(':')[0]
    return [...obstacle ? [obstacle] : [], ...findings].map(({ message }) => message).filter(text => !provoked || !text.includes(provoked))
  }

  if (outcome.verdict === 'real' && isThrowHangOrLeak(scenario, outcome) && !leaksOnlyData(scenario)) {
    it('catches the wrong code', async ({ expect, onTestFinished }) => {
      // What a handler throws at `exercise` rejects the check as it is, and must be the proof's error.
      const complaints = await complaintsOf(wrong, project({}, {}, onTestFinished)).catch((error: Error) => {
        expect(outcome.wrong.errors).toContain(error.message)
        return [error.message]
      })
      expect(complaints).not.toEqual([])
    })
  }

  it('passes the right code', async ({ expect, onTestFinished }) => {
    expect(await complaintsOf(right, project({}, {}, onTestFinished))).toEqual([])
  })
})
