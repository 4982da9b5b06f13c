import { dirname } from 'node:path'
import { createConfigs } from '../files/config.js'
import { discover } from '../files/discover.js'
import { format } from '../output/format.js'
import { lintFiles } from '../run/lint-files.js'
import { createNativeParser } from '../run/native-parser.js'
import type { LintOptions } from '../options.js'
import { resultsOf, type Outcome } from '../outcome.js'
import { createProgress } from '../output/progress.js'
import { summarize, verdictOf } from '../output/summary.js'
import type { Terminal } from '../terminal.js'

/** The default command: the report goes to stdout, the summary to stderr. */
export async function lint(options: LintOptions, terminal: Terminal): Promise<0 | 1 | 2> {
  const { cwd, stdout, stderr } = terminal
  const outcome: Outcome = { linted: [], skipped: [], failures: [], fixed: [] }
  const configs = createConfigs(cwd)
  const targets = discover(options.paths, cwd, outcome)

  // A wrong field stops the run here, before any file is fixed.
  const directories = targets.map(target => dirname(target.path))
  for (const directory of directories) configs.of(directory)
  for (const failure of new Set(directories.map(configs.brokenManifestOf))) if (failure) outcome.failures.push(failure)

  const progress = createProgress(stderr)
  const native = createNativeParser()
  try {
    await lintFiles(targets, { cwd, options, configs, native, progress, outcome })
  } finally {
    native.close()
    progress.clear()
  }

  const verdict = verdictOf(outcome, options.maxWarnings)
  stdout.write(format(options.format, resultsOf(outcome), terminal))
  stderr.write(`${summarize(outcome, cwd)}${verdict.text}\n`)
  return verdict.code
}
