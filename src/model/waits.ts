// Tells an `await` that waits for nothing from one that only looks so.
import type { Link } from '../package/link.js'
import type { Call, Fiber, Site, Value } from '../package/values.js'
import { receiverOf } from '../summary/ops.js'
import { cleanupsOf, handoversOf } from './bodies.js'
import { isLive } from './liveness.js'
import { question, type Question } from './question.js'
import { framesFrom, INLINE } from './search.js'
import { shapeAt } from './shapes.js'
import { beside, callsAt, callsOfDisposer, presentAt, sitesIn, valuesAt } from './sites.js'

/** These open an async effect, and awaiting its disposer waits for that. */
const ASYNC_REGISTRATIONS = ['agents.register', 'invariants.register']

/** The places that wait for the result of a call of Cordis. */
export function waitersOf(link: Link, { result }: Call): Site[] {
  return result?.kind === 'foreign' ? result.waiters?.filter(waiter => isLive(link, waiter)) ?? [] : []
}

/** The calls whose result a cleanup returns, for Cordis to wait for. */
export const callsReturnedOnUnload: Question<void, Set<Call | undefined>> = question(new Set(), link =>
  new Set(cleanupsOf(link).flatMap(({ target }) => target.result.values).map(value => value.kind === 'foreign' ? value.call : undefined)))

/** The operations that follow a site in its function, with all that they run. */
function sitesAfter({ frame, op }: Site): Site[] {
  const own = sitesIn(frame, 'call', 'await').filter(site => site.op.start >= op.end)
  const frames = framesFrom(
    own.flatMap(site => callsAt(site)).flatMap(({ how, target }) => (target && INLINE.includes(how) ? [target] : [])),
    INLINE,
  )
  return [...own, ...[...frames].flatMap(each => sitesIn(each, 'call', 'await'))]
}

/** Whether the code after a site waits for Fibers before it mounts anything. */
export function isFollowedByWait(site: Site, fiber?: Fiber): boolean {
  const isFiber = (each: Site): boolean => valuesAt(each).some(value => value.kind === 'fiber' && value.fiber === fiber)
  const later = sitesAfter(site)
  const wait = later.find(each => !!receiverOf(each.op, 'await')
    || (each.op.kind === 'await' && [each.op.subject, ...each.op.subject.operands].some(op => isFiber(beside(each, op)))))
  const mount = later.find(each => each.frame === site.frame && receiverOf(each.op, 'plugin'))
  const positionOf = (each: Site): number =>
    each.frame === site.frame || !each.frame.callers[0] ? each.op.start : each.frame.callers[0].op.start
  return !!wait && !(mount && mount.op.start < positionOf(wait))
}

/** Whether awaiting the value, without calling it, is a slip. */
export function isUncalledDisposer(link: Link, site: Site): boolean {
  const values = presentAt(site)
  return values.length > 0 && values.every(value => isSlipFor(link, site, value))
}

function isSlipFor(link: Link, site: Site, value: Value): boolean {
  if (value.kind !== 'disposer') return value.kind === 'scope-dispose'
  if (callsOfDisposer(link, value).some(({ how, op }) => how === 'call' && op.fn.file === site.op.fn.file && op.start >= site.op.end))
    return false
  if (value.origin !== 'effect') return !ASYNC_REGISTRATIONS.includes(value.path!) && (value.origin !== 'tied' || value.isExact)
  // Awaiting the disposer of an async effect waits for its set-up, which is a valid idiom.
  const body = value.call && callsAt(value.call).find(({ how }) => how === 'effect')?.target
  const isCleanup = (result: Site): boolean => ['function', 'array', 'nothing'].includes(shapeAt(link, result) ?? '')
    || presentAt(result).every(each => each.kind === 'foreign' && each.origin === 'import')
  return !!body && !body.fn.isAsync && handoversOf(link, body).every(result => !result.isAwaited && (result.isChained || isCleanup(result)))
}
