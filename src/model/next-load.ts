// What one load of a plugin leaves for the next, and so what a new cleanup can spoil.
import { CANCELLERS, REMOVES_LISTENER, soundsLikeRelease } from '../cordis/platform.js'
import { frameOf } from '../package/evaluate.js'
import type { Link } from '../package/link.js'
import { identityOf, isNullish, platformPathOf, type Call, type Fiber, type Frame, type Site, type Value } from '../package/values.js'
import { calleeNameOf, partsOf, regionsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { outwardCallsOf } from './held-cleanups.js'
import { isFirstValue } from './loop-stops.js'
import { partsTestedFor } from './once-guards.js'
import { assignedAt, assignmentsTo } from './places.js'
import { isDoneOnce, isDoneOnceFor, isLastingFrame, outlasts, wayTo } from './reach.js'
import { AT_ONCE, framesFrom } from './search.js'
import { beside, birthFrameOf, platformCalleeAt, sitesIn, sitesOf, valuesAt } from './sites.js'

/** These ask what an earlier load may have left outside the package. */
const ASKS_THE_PROCESS = /^(?:fs\.existsSync|Reflect\.(?:get|has)|(?:local|session)Storage\.getItem)$/

/** Whether a guard may keep the next load from acquiring again what unload would now release. `owner` is the Fiber that unloads. */
export function mayNotRepeat(link: Link, op: Op, owner?: Fiber): boolean {
  return sitesOf(link, op).some(site => {
    const way = wayTo(link, site)
    const fiber = owner ?? way?.calls.at(-1)!.fiber
    return [site, ...way?.calls ?? []].some(each => isDoneOnce(link, each)) || (!!fiber && isDoneOnceFor(link, site, fiber))
  })
}

function isChangedByLoads(link: Link, part: Site, step: Site): boolean {
  const { frame, op } = part
  if (ASKS_THE_PROCESS.test(platformCalleeAt(part))) return step.frame.calls.some(call => /^(?:set|write)/.test(calleeNameOf(call.op)))
  const isFilledList = (value: Value): boolean => value.kind === 'list' && !!value.fills && isLastingFrame(link, value.site.frame)
  if (op.kind !== 'read') return false
  const writes = op.detail.writes.length > 1 && isLastingFrame(link, frameOf(frame, op.detail)) ? assignmentsTo(link, part) : []
  const changes = writes.filter(write => write.op.fn !== op.detail.fn)
  return valuesAt(part).some(isFilledList) || (changes.length > 0 && changes.every(write => write.op.fn === step.op.fn))
}

/** Whether a count, a list or a file that outlasts the load has a say in whether the operation runs. Wider than a known guard. */
export function mayDependOnEarlierLoads(link: Link, op: Op): boolean {
  return sitesOf(link, op).flatMap(site => [site, ...wayTo(link, site)?.calls ?? []]).some(step => {
    const tests = regionsOf(step.op).flatMap(({ test }) => test ? partsOf(test) : []).map(part => beside(step, part))
    const filters = tests.flatMap(part => part.op.kind === 'function' ? valuesAt(part) : [])
      .flatMap(value => value.kind === 'closure' ? value.frames : []).flatMap(frame => sitesIn(frame, 'read'))
    return [...partsTestedFor(step), ...filters].some(part => isChangedByLoads(link, part, step))
  })
}

/** `controller.abort()`, on one that the module or an outer plugin has made. */
function endsLastingThing(link: Link, { op, callee, receiver, args }: Call, fiber: Fiber | undefined, cleanup: Set<Frame>): boolean {
  const name = calleeNameOf(op)
  const isCanceller = CANCELLERS.test(platformPathOf(callee) ?? '')
  if (!isCanceller && (!soundsLikeRelease(name) || (REMOVES_LISTENER.test(name) && args.length > 1))) return false
  return (isCanceller ? args[0] ?? [] : receiver ? [receiver] : []).map(identityOf).some(subject => {
    if (subject.kind === 'object') return outlasts(link, birthFrameOf(subject), fiber)
    const made = subject.kind === 'foreign' && subject.key === undefined ? subject.call : undefined
    if (!made) return false
    const resetsGuard = partsTestedFor(made).some(part => assignmentsTo(link, part).some(({ frame }) => cleanup.has(frame)))
    return outlasts(link, made.frame, fiber) || (!resetsGuard && mayNotRepeat(link, made.op, fiber))
  })
}

/** `this.stopped = true` on a module's object is still so at the next load, unless starting sets it back. */
function staysChanged(link: Link, store: Site, fiber: Fiber | undefined, cleanup: Set<Frame>): boolean {
  const { frame, op } = store
  const homes = op.kind === 'write'
    ? [frameOf(frame, op.detail)]
    : valuesAt(beside(store, op.subject!)).flatMap(holder => 'site' in holder ? birthFrameOf(holder) : [])
  const values = valuesAt(assignedAt(store))
  if (!values.every(({ kind }) => kind === 'constant') || !homes.some(home => outlasts(link, home, fiber))) return false
  return !assignmentsTo(link, store)
    .some(other => !cleanup.has(other.frame) && !isFirstValue(other) && (values.every(isNullish) || wayTo(link, other)?.isSetUp))
}

/** Whether the cleanup, run each time that `fiber` unloads, may end or turn off something which the next load does not make anew. */
export function maySpoilNextLoad(link: Link, cleanup: Frame, fiber: Fiber | undefined): boolean {
  const frames = framesFrom([cleanup], AT_ONCE)
  return outwardCallsOf(cleanup).some(call => endsLastingThing(link, call, fiber, frames))
    || [...frames].flatMap(frame => sitesIn(frame, 'write', 'set')).some(store => staysChanged(link, store, fiber, frames))
}
