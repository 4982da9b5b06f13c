import type { Baselines } from '../files/baseline.js'
import type { Configs } from '../files/config.js'
import type { LintOptions } from '../options.js'
import type { Outcome } from '../outcome.js'
import type { Progress } from '../output/progress.js'

/** What the steps of one run share. */
export interface Run {
  cwd: string
  options: LintOptions
  configs: Configs
  baselines: Baselines
  progress: Progress
  outcome: Outcome
}
