// Resources and registrations that can come after the unload that was to end them.
import { TIMERS } from '../cordis/api.js'
import { KOISHI_SOCKET } from '../cordis/members.js'
import { ELEMENT } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { makerPathOf, type Call, type Fiber, type Site } from '../package/values.js'
import { isCaught, regionsOf } from '../summary/ops.js'
import { joinsOfWait } from './awaited-things.js'
import { isFailureHandled } from './closings.js'
import { courseOf, sitesAlong, stretchesBetween } from './courses.js'
import { earlyThrowOf } from './early-throws.js'
import { isWithin } from './fibers.js'
import { methodCallsOn } from './foreign-calls.js'
import { expectsFailure, fiberRegisteredOn, gapsBefore, isOpenWait, type Gap } from './gaps.js'
import { holdingsOf, waysToRelease, type Holding, type Owner } from './holdings.js'
import { truthAt } from './liveness.js'
import { question, type Question } from './question.js'
import { isReachedByUnload, wayTo, type Way } from './reach.js'
import { listenerOutlastingUnload, revivalsOf } from './reconnections.js'
import { refusalBefore, type Refusal } from './refusals.js'
import { roleOf } from './roles.js'
import { awaitsBefore } from './sequence.js'
import { beside, isCordisCall } from './sites.js'
import { takesItBack } from './taking-back.js'
import { isGuardedSince } from './unload-guards.js'
import { endOfChain, useOf } from './uses.js'
import { waitersAt, type Waiter } from './waiters.js'

export type Lateness =
  /** The effect that would release it throws, or the generator is not resumed for its `yield`. */
  | { kind: 'handover' | 'yield', site: Site, holding: Holding, wait: Site, owner: Owner }
  /** The body that would hand over its disposer throws at another registration first. */
  | { kind: 'refusal', site: Site, holding: Holding } & Refusal
  /** Its cleanup may have run already. */
  | { kind: 'resource', site: Site, holding: Holding, wait: Site, isTimer: boolean }
  /** With `isByClose`, `wait` adds the `close` listener of a socket that unload closes. */
  | { kind: 'registration', site: Call, wait: Site, isTimer: boolean, isByClose?: true }
  | { kind: 'cleanup', site: Call }

/** The site, the call of its function and of that one's caller, and the mount. */
const MAX_NEAR_CALLS = 4

/** `socket = await connect()`: the handle comes only when the wait is over. */
function gapOfArrival(link: Link, { site, call, kind }: Holding): Gap[] {
  if (site !== call || kind?.isSingle) return []
  const isWaitedFor = useOf(site.op).kind === 'awaited' || endOfChain(site.op) !== site.op
  return isWaitedFor && isOpenWait(link, site)
    ? [{ site, isTimer: false, waiters: waitersAt(link, beside(site, site.op)), isBarred: false }]
    : []
}

const openGapsOf = (link: Link, holding: Holding): Gap[] =>
  [...gapOfArrival(link, holding), ...gapsBefore(link, beside(holding.site, holding.site.op)).filter(({ isBarred }) => !isBarred)]

/** The wait that keeps Cordis from getting a cleanup, although the resource is there. */
function waitCuttingOff(link: Link, holding: Holding, owner: Owner): Site | undefined {
  const stretches = stretchesBetween(link, holding.site, owner.site)
  if (!stretches || owner.cleanup.fiber?.kind === 'root') return undefined
  const between = stretches.flatMap(sitesAlong)
  if (owner.handover) {
    // An async generator that is unloaded during a wait is left at its next `yield`.
    const { op, frame } = owner.site
    const earlier =
      op.kind === 'yield' && frame.fn.isAsync ? between.find(each => each.frame === frame && each.op.kind === 'yield') : undefined
    const wait = earlier && gapsBefore(link, earlier)[0]?.site
    const isPassed = wait && frame.fn.ops.slice(wait.op.index, earlier.op.index).some(({ kind }) => kind === 'yield')
    return wait?.frame === frame && !isPassed ? wait : undefined
  }
  const isBetween = ({ site }: Gap): boolean => [holding.site, ...between].some(({ op }) => op === site.op)
  const gaps = gapsBefore(link, owner.site)
  return (gaps.find(isBetween) ?? (gaps.length > 0 ? openGapsOf(link, holding)[0] : undefined))?.site
}

function isOutOfReach({ owners }: Holding, waiter: Waiter): boolean {
  if (waiter.kind === 'effect') return !owners.some(({ cleanup }) => cleanup.via === waiter.call.via)
  return waiter.kind !== 'plugin'
}

/** A cleanup that waits for a lock, an event or a flag before it releases may be waiting for this very work. */
function mayWaitItsTurn(link: Link, holding: Holding): boolean {
  return waysToRelease(link, holding).filter(step => isReachedByUnload(link, step))
    .some(step => awaitsBefore(step.op).some(op => joinsOfWait(link, beside(step, op)).some(({ by }) => by === 'signal')))
}

/** The service behind a route or a tool may well wait for the calls that are under way. */
function isForRequest(link: Link, { calls }: Way): boolean {
  return calls.some(call => roleOf(link, call) === 'handler' && call.via?.callee.kind === 'foreign' && link.runsOnly(call.op, 'cordis-4'))
}

function latenessOf(link: Link, holding: Holding): Lateness | undefined {
  const { site, owners } = holding
  const waits = owners.map(owner => waitCuttingOff(link, holding, owner))
  if (waits.every(Boolean)) {
    // Handing the disposer over at once then mends both.
    const isAlsoThrownPast = openGapsOf(link, holding).length === 0 && earlyThrowOf(link, holding)?.failure.sort === 'throw'
    return isAlsoThrownPast
      ? undefined
      : { kind: owners[0]!.handover ? 'yield' : 'handover', site, holding, wait: waits[0]!, owner: owners[0]! }
  }
  const refusals = owners.map(owner => refusalBefore(link, holding, owner))
  if (refusals.every(Boolean) && !earlyThrowOf(link, holding)) return { kind: 'refusal', site, holding, ...refusals[0]! }
  // A toast, or a field for the clipboard, takes itself off the page.
  if ((holding.kind === ELEMENT && !holding.way.isSetUp) || isForRequest(link, holding.way)) return undefined
  const gap = openGapsOf(link, holding).find(({ waiters }) => waiters.some(waiter => isOutOfReach(holding, waiter)))
  return !gap || mayWaitItsTurn(link, holding) ? undefined : { kind: 'resource', site, holding, wait: gap.site, isTimer: gap.isTimer }
}

/** A helper's own conditions may well rule out an unload, in ways that cannot be seen. */
function isAlwaysReached(link: Link, { frame, op }: Site): boolean {
  return regionsOf(op).every(({ kind, test, when }) =>
    kind === 'try' || kind === 'finally' || (kind === 'loop' && !when) || (!!test && truthAt(link, { frame, op: test }) === when))
}

function isMadeByCleanup(link: Link, call: Call): boolean {
  if (!isReachedByUnload(link, call)) return false
  const course = courseOf(link, call)
  const top = course.at(-1)!
  const fiber = fiberRegisteredOn(link, call)!
  // An effect's call is reported, and not what its body would have done.
  if (course.some(step => 'how' in step && step.how === 'effect') || course.some(({ op }) => isCaught(op))) return false
  return top.frame.callers.some(each => each.how === 'cleanup' && isWithin(fiber, each.fiber!))
    && !isGuardedSince(link, top, undefined)
    && course.slice(0, -1).every(step => isAlwaysReached(link, step))
}

const koishiSocketsOf: Question<void, Call[]> = question([], link => link.outwardCalls.filter(call =>
  makerPathOf(call.callee) === `ctx.${KOISHI_SOCKET}` && fiberRegisteredOn(link, call) && call.result?.kind === 'foreign'
  && !call.result.escapes && wayTo(link, call)))

/** Koishi closes the sockets of `ctx.http.ws` on unload, so their `close` listeners run when the context is gone. */
function closingBefore(link: Link, call: Call, fiber: Fiber): Lateness | undefined {
  for (const socket of koishiSocketsOf(link).filter(each => fiberRegisteredOn(link, each) === fiber)) {
    const closers = methodCallsOn(link, socket.result!).filter(each => isReachedByUnload(link, each)).map(({ frame }) => frame)
    const wait = isCaught(call.op) ? undefined : listenerOutlastingUnload(link, socket.result!, call.op, closers)
    if (wait) return { kind: 'registration', site: call, wait, isTimer: false, isByClose: true }
  }
  return undefined
}

function lateRegistrationOf(link: Link, call: Call): Lateness | undefined {
  const fiber = fiberRegisteredOn(link, call)
  if (!fiber || fiber.kind === 'root' || link.surroundings.isTest(call.op.fn.file)) return undefined
  if (isMadeByCleanup(link, call)) return { kind: 'cleanup', site: call }
  // That a wait on the context's timer throws is how a loop is meant to end.
  if (fiber.kind !== 'plugin' || (isCordisCall(call, ...TIMERS) && call.args.length < 2)) return undefined
  const closing = closingBefore(link, call, fiber)
  if (closing) return closing
  // In a listener or a command the error goes to whoever asked, and nothing is left behind.
  const gap = gapsBefore(link, beside(call, call.op))
    .find(each => !each.isBarred && each.waiters.some(({ kind }) => kind === 'nobody') && !expectsFailure(call, each))
  const way = gap && wayTo(link, call)
  if (!way || isForRequest(link, way) || way.calls.at(-1)!.how === 'outside') return undefined
  // Deep in helpers, one that fails for code which catches the error leaves nothing behind, and an event has callers out of sight.
  const course = courseOf(link, call)
  const isNear = gap.site.op.kind !== 'await' || (gap.site.op.fn === call.op.fn && course.length <= MAX_NEAR_CALLS)
  const isHarmless = !isNear && (!wayTo(link, gap.site)?.isSetUp || course.some(isFailureHandled))
  return isHarmless ? undefined : { kind: 'registration', site: call, wait: gap.site, isTimer: gap.isTimer }
}

export function latenessesOf(link: Link): Lateness[] {
  // Of those that one effect would release, a server or a database matters more than a listener.
  const resources = holdingsOf(link).toSorted((a, b) => Number(!a.kind) - Number(!b.kind)).flatMap(holding => {
    const lateness = latenessOf(link, holding)
    // A socket that opens itself again is reported as that.
    const isRevived = lateness?.kind === 'resource' && revivalsOf(link).some(({ site }) => site.op === holding.site.op)
    return lateness && !isRevived && !takesItBack(link, holding) ? [lateness] : []
  })
  // One test after a wait mends all that follows it, so only the first is reported.
  const waits = new Set<unknown>(resources.flatMap(each => 'owner' in each ? [each.wait.op, each.owner.site.op] : []))
  const effects = new Set<unknown>()
  return [...resources, ...link.outwardCalls.flatMap(call => lateRegistrationOf(link, call) ?? [])].filter(each => {
    if (each.kind === 'refusal') return !effects.has(each.refused.op) && effects.add(each.refused.op)
    if (each.kind === 'handover') return !effects.has(each.owner.site.op) && effects.add(each.owner.site.op)
    if (each.kind !== 'resource' && each.kind !== 'registration') return true
    const isFirst = !waits.has(each.wait.op) && !waits.has(each.site.op)
    waits.add(each.wait.op)
    return isFirst
  })
}
