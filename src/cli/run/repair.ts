import { dirname } from 'node:path'
import type { ESLint } from 'eslint'
import type { Source } from '../../project/source.js'
import { ParseError } from '../../syntax/parse.js'
import type { Target } from '../files/discover.js'
import { withoutInterruption, writeFixed } from '../files/replace-file.js'
import { causeOf } from '../terminal.js'
import { fixText } from './fix.js'
import type { Run } from './run.js'

/** Applies what `--fix` or `--diff` asks for, and gives the result for the text that the user has afterwards. */
export async function repair(
  { path, piped }: Target,
  source: Source,
  result: ESLint.LintResult,
  lint: (text: string) => Promise<ESLint.LintResult>,
  { options, configs, baselines, outcome }: Run,
): Promise<ESLint.LintResult> {
  // A package.json that cannot be read may well ignore this file. It is reported by itself.
  if (options.fix === 'none' || configs.brokenManifestsAbove(dirname(path)).length > 0) return result
  try {
    const fixed = await fixText({ text: source.text, result }, {
      lint,
      // Accepted errors stay, or ESLint would fail on their entries.
      select: each => (options.baseline === 'apply' ? baselines.apply(each) : each).messages
        .filter(({ severity }) => severity === 2 || !options.quiet),
      unsafe: options.fix === 'unsafe',
    })
    if (fixed.text === source.text) return result
    if (!source.isExact) throw new Error('it has bytes that are not UTF-8, which writing it would change')
    if (!options.diff && !piped) await withoutInterruption(() => writeFixed(path, source, fixed.text))
    const earlier = outcome.fixed.get(path)
    const problems = (earlier?.problems ?? 0) + result.messages.length - fixed.result.messages.length
    outcome.fixed.set(path, { path, before: earlier?.before ?? source.text, after: fixed.text, problems })
    return options.diff ? result : fixed.result
  } catch (error) {
    const cause = error instanceof ParseError ? 'the fixed code would not parse' : causeOf(error)
    outcome.failures.push({ path, cause: `not fixed: ${cause}` })
    return result
  }
}
