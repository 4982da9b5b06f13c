// The files that only try a package out. Their stand-ins must not steer the verdict on its sources.
import { isTestPath } from '../project/package-files.js'
import { routeFrom } from '../project/paths.js'
import { opsOf } from '../summary/ops.js'
import type { FileSummary } from '../summary/vocabulary.js'

const TEST_NAME = /\.(?:test|spec|e2e)\.\w+$|(?:^|\/)(?:fixtures?|__fixtures__)\//
const TEST_CODE = /\bnew Context\(|\b(?:describe|it|test|expect|assert)[.(]/
const TRIAL = /^(?:scripts?|spikes?)\/|(?:^|[/._-])(?:tests?|smoke|verify|stress|repro|qa|bench(?:marks?)?)[/._-]/

/** A helper of the tests that is an ordinary plugin is judged like any other. A fixture may be wrong on purpose. */
export function isTest(root: string, { path, text }: FileSummary): boolean {
  return isTestPath(root, path) && (TEST_NAME.test(routeFrom(root, path)) || TEST_CODE.test(text))
}

function exportsAnything({ functions }: FileSummary): boolean {
  return functions.some(fn => opsOf(fn, 'exports').length > 0 || opsOf(fn, 'global').some(({ key }) => /^(?:module|exports)$/.test(key)))
}

/** A program such as `scripts/smoke.mjs`. It exports nothing, so no host can mount it. */
export function isTrialScript(root: string, file: FileSummary): boolean {
  return TRIAL.test(routeFrom(root, file.path)) && !exportsAnything(file)
}
