import { dirname } from 'node:path'
import { overrideText } from '../../package/packages.js'
import { packageRootOf } from '../../project/package-files.js'
import { TooLargeError, type Source } from '../../project/source.js'
import { MissingParserError, ParseError } from '../../syntax/parse.js'
import type { Target } from '../files/discover.js'
import { readTarget } from '../files/read.js'
import { causeOf } from '../terminal.js'
import { describeCordis } from './describe-cordis.js'
import { createTextLinter } from './lint-text.js'
import { repair } from './repair.js'
import type { Run } from './run.js'
import { openTyping } from './typing.js'

/** Enough to advise a look at a file that was skipped. It decides no report. */
const SIGN_OF_CORDIS = /(?<!\.)\bapply\b|exports\.apply\b|cordis|koishi/

/** Lints, and repairs if asked, one package after another: only one is kept summarised, and only one program is alive. */
export async function lintFiles(targets: Target[], run: Run): Promise<void> {
  const { options, configs, progress, outcome } = run
  const lintText = createTextLinter(options)
  const typing = await openTyping(targets, run)

  async function lintFile(target: Target, source: Source): Promise<void> {
    const { path } = target
    const types = typing.of(path)
    const lint = (text: string): ReturnType<typeof lintText> => lintText({ path, text, config: configs.of(dirname(path)), types })
    const { result, cordis } = await lint(source.text)
    const repaired = await repair(target, source, result, async text => (await lint(text)).result, run)
    const fixed = outcome.fixed.get(path)
    if (fixed) overrideText(path, fixed.after)
    types.settle(fixed?.after ?? source.text)
    // With --diff the user still has the text that the first round saw.
    if (options.diff && outcome.linted.has(path)) return
    outcome.linted.set(path, { result: repaired, whyNoTypes: types.whyNone(), cordis: cordis && describeCordis(path, cordis, run) })
  }

  const packages = new Map<string, Target[]>()
  for (const target of targets) {
    const root = packageRootOf(target.path)
    if (!packages.get(root)?.push(target)) packages.set(root, [target])
  }

  let done = 0
  progress.update(done, targets.length)
  for (const target of [...packages.values()].flatMap(typing.byProject)) {
    const { path } = target
    let source: Source | undefined
    try {
      const fixed = outcome.fixed.get(path)
      const read = fixed ? { text: fixed.after, isExact: true } : readTarget(target)
      if ('reason' in read) outcome.skipped.push({ path, reason: read.reason, mayHoldCordis: SIGN_OF_CORDIS.test(read.text) })
      else await lintFile(target, source = read)
    } catch (error) {
      if (error instanceof MissingParserError) throw error
      const place = error instanceof ParseError && error.line ? { line: error.line, column: error.column, source: source?.text } : undefined
      const cause = place && source?.isExact === false ? 'not UTF-8; save it as UTF-8' : causeOf(error)
      outcome.failures.push({ path, cause, ...place, isTooLarge: error instanceof TooLargeError })
    }
    progress.update(++done, targets.length)
  }
}
