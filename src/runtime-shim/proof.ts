import type { CordisSettings } from '../project/settings.js'
import type { Drive, RunOptions } from './host.js'
import { run } from './run.js'
import type { Runtime } from './runtime.js'
import type { Trace } from './trace.js'

/** One way to make a rule's mistake, as source text that is both linted and run. */
export interface Scenario extends RunOptions {
  title: string
  /** What the wrong code's trace shows, as a sentence. */
  fault: string
  /** The lines that the wrong and the right code both start with. */
  prelude: string
  wrong: string
  right: string
  /** A whole module, where `right` uses an API that Cordis 3 lacks although the fault exists there. */
  rightOnCordis3?: string
  /** `settings.cordis.services`, where the rule needs them to see the fault. */
  services?: CordisSettings['services']
  /** By default, loads the plugin and unloads it. */
  drive?: Drive
  /** An error that `drive` causes on purpose. */
  provokes?: string
  showsFault(trace: Trace): boolean
  /** Whether the plugin did its job, so that code which does nothing cannot pass as right. */
  didItsJob(trace: Trace): boolean
}

export type Proof = readonly Scenario[]

export type Verdict =
  /** The wrong code shows the fault and the right code works. A rule must report exactly these. */
  | 'real'
  /** The wrong code works. */
  | 'harmless'
  /** The wrong code does not get as far as the fault: it uses something that this Cordis lacks. */
  | 'unsupported'
  /** The right code does no better than the wrong code. */
  | 'unavoidable'

export interface Outcome {
  verdict: Verdict
  wrong: Trace
  right: Trace
}

/** The whole modules of a scenario, for a major version of Cordis. */
export function sourcesOf(scenario: Scenario, major: 3 | 4): { wrong: string, right: string } {
  const { prelude, wrong, right, rightOnCordis3 } = scenario
  return {
    wrong: `${prelude}\n\n${wrong}\n`,
    right: major === 3 && rightOnCordis3 ? `${rightOnCordis3}\n` : `${prelude}\n\n${right}\n`,
  }
}

/** Whether a trace is free of the scenario's fault and of any other. */
export function works(scenario: Scenario, trace: Trace): boolean {
  return !scenario.showsFault(trace) && scenario.didItsJob(trace) && trace.errors.every(message => message === scenario.provokes)
}

/** Runs the wrong and the right code, and tells whether the fault exists on this runtime. */
export async function prove(scenario: Scenario, runtime: Runtime): Promise<Outcome> {
  const sources = sourcesOf(scenario, runtime.major)
  const wrong = await run(runtime, sources.wrong, scenario.drive, scenario)
  const right = await run(runtime, sources.right, scenario.drive, scenario)
  if (scenario.showsFault(wrong)) return { verdict: works(scenario, right) ? 'real' : 'unavoidable', wrong, right }
  return { verdict: works(scenario, wrong) ? 'harmless' : 'unsupported', wrong, right }
}
