// A `throw` or an `emit` that is in sight, and that the code around it rules out.
import type { Link } from '../package/link.js'
import type { Site } from '../package/values.js'
import { calleeNameOf, regionsOf, textOf } from '../summary/ops.js'
import type { Region } from '../summary/vocabulary.js'
import { courseOf } from './courses.js'
import { partsTestedFor } from './once-guards.js'
import { truthOfConstants } from './options.js'
import { beside, valuesAt } from './sites.js'
import type { Failure } from './throws.js'
import { runsOnlyWhileLoaded } from './unload-guards.js'

const SAYS_IMPOSSIBLE = /\bnever\b|unreachable|assertNever|exhaustive/i

/** `default: assertNever(kind)` */
function isLastCase({ op }: Site): boolean {
  const { text } = op.fn.file
  return op.region?.kind === 'case' && text.startsWith('default', op.region.start) && SAYS_IMPOSSIBLE.test(textOf(op))
}

/** Whether the caller's arguments turn the branch off. */
function isSkippedByArguments(site: Site, { kind, test, when }: Region): boolean {
  const needed = test?.kind === 'either' && test.key === (when ? '&&' : '||') ? test.operands : test ? [test] : []
  return (kind === 'branch' || kind === 'guarded') && needed.some(op => op.kind === 'read' && op.detail.kind === 'parameter'
    && valuesAt(beside(site, op)).length > 0 && truthOfConstants(valuesAt(beside(site, op))) === !when)
}

/** `if (table.has(id)) table.remove(id)`, where `remove` throws for what it does not have. */
function isAskedFirst(origin: Site, callers: Site[]): boolean {
  const questionsOf = (site: Site): string[] => partsTestedFor(site).map(({ op }) => calleeNameOf(op)).filter(Boolean)
  const asked = questionsOf(origin)
  return callers.some(caller => questionsOf(caller).some(name => asked.includes(name) && /^(?:has|includes|get)$/.test(name)))
}

export function isRuledOut(link: Link, { origin, depth }: Pick<Failure, 'origin' | 'depth'>): boolean {
  const steps = courseOf(link, origin).slice(0, depth + 1)
  return steps.some(step => isLastCase(step) || regionsOf(step.op).some(region => isSkippedByArguments(step, region)))
    || isAskedFirst(origin, steps.slice(1))
}

/** The same in a cleanup, where a helper may also keep quiet once the plugin has unloaded. */
export function isRuledOutOnUnload(link: Link, failure: Failure): boolean {
  const { origin, sort } = failure
  return isRuledOut(link, failure) || (sort === 'emit' && regionsOf(origin.op).some(region => runsOnlyWhileLoaded(link, origin, region)))
}
