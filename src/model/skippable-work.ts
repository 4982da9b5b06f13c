// Whether the rest of a function can be left out after a wait, once its plugin has unloaded, with nothing else lost.
import { soundsLikeRelease } from '../cordis/platform.js'
import { TIMEOUT } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import type { Site } from '../package/values.js'
import { calleeNameOf, isInvocation, receiverOf, writesOwnVariable } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { acquisitionsOf } from './acquisitions.js'
import { sitesAlong } from './courses.js'
import { libraryAcquisitionsOf } from './library-handles.js'
import { assignedAt } from './places.js'
import { question, type Question } from './question.js'
import { isAction, isLogging } from './releases.js'
import { framesFrom, IN_SEQUENCE } from './search.js'
import { callsAt, targetsAt } from './sites.js'
import { useOf } from './uses.js'

/** How many calls deep a helper is read. */
const MAX_HELPERS = 2
/** What a period or a time of day is worked out with. */
const CALCULATES = /^(?:Number|String|Date|parse(?:Int|Float)|max|min|floor|ceil|round|now|split|trim|map)$/

const startingOpsOf: Question<void, Set<Op | undefined>> = question(new Set(), link =>
  new Set(acquisitionsOf(link).flatMap(({ site, call }) => [site.op, call?.op])))

/** Whether all that follows the wait starts resources, keeps their handles or logs, so that skipping it loses nothing else. */
export function onlyStartsAfter(link: Link, { frame, op: wait }: Site): boolean {
  const isStart = (op: Op): boolean => startingOpsOf(link).has(op)
  const onlyStarts = (site: Site, depth: number): boolean => {
    const { op } = site
    if (op.kind === 'write' || op.kind === 'set') return isStart(assignedAt(site).op)
    if (!isInvocation(op)) return !['await', 'throw', 'delete', 'yield'].includes(op.kind)
    const targets = depth < MAX_HELPERS ? targetsAt(site) : []
    const calculates = CALCULATES.test(calleeNameOf(op)) && !isAction(op) && callsAt(site).every(({ target }) => !target)
    return isStart(op) || calculates || isLogging(op) || (!!receiverOf(op, 'push', 'add') && op.operands.every(isInvocation))
      || (targets.length > 0 && targets.every(target => target.fn.ops.every(each => writesOwnVariable(each)
        || onlyStarts({ frame: target, op: each }, depth + 1))))
  }
  return wait.kind === 'await' && useOf(wait).kind === 'dropped'
    && frame.fn.ops.slice(wait.index + 1).every(op => onlyStarts({ frame, op }, 0))
}

/** Whether what the wait brings may itself need a release, which the rest of the function would have seen to. */
function bringsHandle(link: Link, { frame, op }: Site): boolean {
  const work = framesFrom(targetsAt({ frame, op: op.subject! }), IN_SEQUENCE)
  return [...acquisitionsOf(link), ...libraryAcquisitionsOf(link)].some(({ site, kind }) =>
    kind !== TIMEOUT && (site.op === op.subject || work.has(site.frame)))
}

/** Whether the wait only fetches something, and the rest neither finishes what that began nor settles a promise. */
export function owesNothingAfter(link: Link, wait: Site): boolean {
  const { frame, op } = wait
  const rest = sitesAlong({ frame, after: op, before: undefined })
  const calls = rest.flatMap(callsAt).filter(({ how }) => IN_SEQUENCE.includes(how))
  const deeper = [...framesFrom(calls.flatMap(({ target }) => target ?? []), IN_SEQUENCE)].flatMap(each => each.calls)
  return useOf(op).kind === 'variable' && !bringsHandle(link, wait)
    && rest.every(site => site.op.kind !== 'await' && site.op.region?.kind !== 'finally')
    && calls.every(call => !soundsLikeRelease(calleeNameOf(call.op)) || call.op.region?.kind === 'catch')
    && [...calls, ...deeper].every(({ callee }) => callee.kind !== 'resolver')
}
