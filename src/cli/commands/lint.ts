import { dirname } from 'node:path'
import type { ESLint } from 'eslint'
import { holdPackages } from '../../package/packages.js'
import { packageRootOf } from '../../project/package-files.js'
import { openBaselines } from '../files/baseline.js'
import { createConfigs } from '../files/config.js'
import { discover, type Target } from '../files/discover.js'
import { readStdin } from '../files/read.js'
import { withoutInterruption } from '../files/replace-file.js'
import type { LintOptions } from '../options.js'
import { emptyOutcome, resultsOf, withMessages, type Outcome } from '../outcome.js'
import { format } from '../output/format.js'
import { createProgress } from '../output/progress.js'
import { summarize } from '../output/summary.js'
import { verdictOf } from '../output/verdict.js'
import { lintFiles } from '../run/lint-files.js'
import type { Run } from '../run/run.js'
import type { Terminal } from '../terminal.js'

const MAX_ROUNDS = 10

/** The default command: the report goes to stdout, the summary to stderr. */
export async function lint(options: LintOptions, terminal: Terminal): Promise<0 | 1 | 2> {
  const { cwd, stdout, stderr } = terminal
  const outcome = emptyOutcome()
  const piped = options.stdinFilename === undefined ? undefined : await readStdin(terminal.stdin ?? [])
  const targets = discover(options, cwd, outcome).map(target => ({ ...target, piped }))

  // A wrong field or baseline stops the run here, before any file is fixed.
  const configs = createConfigs(cwd)
  const directories = [...new Set(targets.map(target => dirname(target.path)))]
  for (const directory of directories) configs.of(directory)
  outcome.failures.push(...new Set(directories.flatMap(configs.brokenManifestsAbove)))
  const baselines = openBaselines(targets.map(target => target.path), cwd)

  const run = { cwd, options, configs, baselines, progress: createProgress(stderr), outcome }
  const release = holdPackages()
  try {
    await lintUntilSettled(targets, run)
  } finally {
    release()
    run.progress.clear()
  }
  outcome.skipped.sort((a, b) => a.path < b.path ? -1 : 1)
  await settleBaselines(run)

  // With a text on stdin, --fix is a filter, and stdout is the text.
  const isFilter = piped !== undefined && options.fix !== 'none' && !options.diff
  if (isFilter && !outcome.failures.some(failure => failure.isTooLarge)) stdout.write([...outcome.fixed.values()][0]?.after ?? piped)
  if (options.diff) stdout.write((await import('../output/patch.js')).formatPatch([...outcome.fixed.values()], terminal))
  else (isFilter ? stderr : stdout).write(format(options.format, shownResults(outcome, options), terminal))
  const verdict = verdictOf(outcome, options, cwd)
  stderr.write(summarize(outcome, verdict.text, options, terminal))
  return verdict.code
}

/** A fix in one file can add or remove a report in another, so each package that was changed is linted again. */
async function lintUntilSettled(targets: Target[], run: Run): Promise<void> {
  const { options, outcome } = run
  let pending = targets
  for (let round = 1; pending.length > 0; round++) {
    const before = new Map(outcome.fixed)
    await lintFiles(pending, round < MAX_ROUNDS ? run : { ...run, options: { ...options, fix: 'none' } })
    const changed = [...outcome.fixed.values()].filter(file => before.get(file.path) !== file)
    const roots = new Set(changed.map(file => packageRootOf(file.path)))
    const failed = new Set(outcome.failures.map(failure => failure.path))
    if (roots.size === 0) return
    pending = targets.filter(({ path }) => outcome.linted.has(path) && !failed.has(path) && roots.has(packageRootOf(path)))
  }
}

async function settleBaselines({ options: { baseline: action }, baselines, outcome }: Run): Promise<void> {
  const linted = [...outcome.linted.values()]
  const results = linted.map(file => file.result)
  if (action !== 'apply') outcome.baseline.written = await withoutInterruption(() => baselines.update(action, results))
  for (const file of linted) {
    const result = baselines.apply(file.result)
    outcome.baseline.stale += baselines.staleIn(file.result)
    outcome.baseline.accepted += file.result.messages.length - result.messages.length
    file.result = result
  }
}

function shownResults(outcome: Outcome, { quiet }: LintOptions): ESLint.LintResult[] {
  const results = resultsOf(outcome)
  return quiet ? results.map(result => withMessages(result, result.messages.filter(({ severity }) => severity === 2))) : results
}
