// The waits before a site during which its plugin can unload unnoticed.
import { LISTEN, MOUNT, TIMERS } from '../cordis/api.js'
import { KOISHI_REGISTRATIONS, KOISHI_SOCKET } from '../cordis/members.js'
import type { Link } from '../package/link.js'
import { platformPathOf, type Call, type Fiber, type Frame, type Site } from '../package/values.js'
import { areExclusive, calleeNameOf, isCaught, nameOf, partsOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { acquisitionsOf } from './acquisitions.js'
import { leaksOf } from './leaks.js'
import { isOnLivePath } from './liveness.js'
import { question, siteQuestion, type Question } from './question.js'
import { mayBeReachedByUnload } from './reach.js'
import { roleOf } from './roles.js'
import { framesFrom } from './search.js'
import { suspends } from './shapes.js'
import { beside, callsAt, isCordisCall, platformCalleeAt, sitesIn, sourceOf, targetsAt } from './sites.js'
import { isGuardedSince } from './unload-guards.js'
import { waitersOf, waitersOfCall, type Waiter } from './waiters.js'

export interface Gap {
  /** The `await`, or the call that is given the callback. */
  site: Site
  isTimer: boolean
  /** Who waits for the code that follows. */
  waiters: Waiter[]
  /** A registration comes between, and throws first if the plugin is gone. */
  isBarred: boolean
}

const MAX_GAPS = 4
const REGISTERS = ['effect', 'provide', 'accessor', 'mixin', ...LISTEN, ...MOUNT, ...TIMERS]
/** No unload comes between these and their callbacks. */
const AT_END_OF_TURN = /^(?:queueMicrotask|process\.nextTick)$/

/** The Fiber on which a call registers something, and which must therefore still be there. */
export function fiberRegisteredOn(link: Link, call: Call): Fiber | undefined {
  const { callee, result, how, op } = call
  if (how !== 'call') return undefined
  if (callee.kind === 'method')
    return REGISTERS.includes(callee.name) || (callee.name === 'set' && link.runsOnly(op, 'cordis-3')) ? callee.fiber : undefined
  if (result?.kind === 'disposer') return result.origin === 'tied' ? result.fiber : undefined
  const isKoishis = callee.kind === 'foreign' && callee.context && link.runsOnly(op, 'cordis-3')
    && (KOISHI_REGISTRATIONS.has(callee.path!) || callee.path === KOISHI_SOCKET)
  return isKoishis ? callee.context!.fiber : undefined
}

/** The timers that unload clears or may clear. */
export const clearedTimersOf: Question<void, Set<Site | undefined>> = question(new Set(), link => new Set(acquisitionsOf(link)
  .filter(({ kind, escapes, releases }) => /^(?:timeout|interval)$/.test(kind?.noun ?? '')
    && (escapes || releases.some(release => mayBeReachedByUnload(link, release))))
  .map(({ call }) => call)))

const leakedCallsOf: Question<void, Set<Site | undefined>> = question(new Set(), link => new Set(leaksOf(link).map(({ call }) => call)))

/** A wait that unload ends for good: it is given a signal, or is a timer of the context, or one that a cleanup clears. */
function endsWithUnload(link: Link, site: Site): boolean {
  const parts = partsOf(site.op)
  const isSignal = (op: Op): boolean => /signal$/i.test(nameOf(op) ?? '') && op.kind !== 'global'
  if (parts.some(isSignal)) return true
  const isTiedTimer = (call: Call): boolean => isCordisCall(call, ...TIMERS) || clearedTimersOf(link).has(call)
    || (call.callee.kind === 'foreign' && !!call.callee.context && /^(?:timer\.)?(?:sleep|timeout)$/.test(call.callee.path ?? ''))
  const calls = callsAt(site)
  const sleepers = calls.flatMap(({ target, how }) => target && (how === 'iterate' || !target.fn.isAsync) ? [target] : [])
  return [...calls, ...[...framesFrom(sleepers, ['iterate'])].flatMap(frame => frame.calls)].some(isTiedTimer)
}

/** Whether an unload can come while the value of a site is waited for, and the code after it still run. */
export function isOpenWait(link: Link, awaited: Site): boolean {
  const site = sourceOf(awaited)
  const targets = targetsAt(site)
  if (site.op.kind === 'literal' || (platformCalleeAt(site) === 'Promise.resolve' && site.op.operands.length === 0)) return false
  // These give no promise.
  if (callsAt(site).some(call => isCordisCall(call, 'delete', 'emit'))) return false
  if (targets.length > 0 && targets.every(frame => frame.fn.isAsync && !suspends(link, frame))) return false
  const earlier = receiverOf(site.op, 'then')
  return !endsWithUnload(link, site) && !(earlier && endsWithUnload(link, beside(site, earlier)))
}

/** Whether every run that gets to `later` has passed `op`. */
function alwaysPrecedes(op: Op, later: Op): boolean {
  const around = regionsOf(later)
  return op.index < later.index && regionsOf(op).every(region => around.includes(region))
}

function surelyRegisters(link: Link, call: Call): boolean {
  const { how, target } = call
  return !!fiberRegisteredOn(link, call) || (how === 'call' && !!target && alwaysRegisters(link, target))
}

const alwaysRegisters: Question<Frame, boolean> = question(false, (link, { fn, calls }) =>
  !fn.isAsync && !fn.isGenerator && calls.some(call => !call.op.region && surelyRegisters(link, call)))

function isBarredSince(link: Link, site: Site, since: Op | undefined): boolean {
  return site.frame.calls
    .some(call => call.op.index > (since?.index ?? -1) && alwaysPrecedes(call.op, site.op) && surelyRegisters(link, call))
}

const gapsAbove: Question<Frame, Gap[]> = question([], (link, { callers }) => callers.flatMap((call): Gap[] => {
  const { how, via, op } = call
  const role = roleOf(link, call)
  // An effect's body does not run once the plugin is gone.
  if (how === 'effect' || !isOnLivePath(link, call)) return []
  if (role === 'now') return gapsBefore(link, beside(call, op))
  const gap = (): Gap[] => [{ site: call, isTimer: role === 'timer', waiters: waitersOfCall(link, call), isBarred: false }]
  if (how === 'then') return !via && calleeNameOf(op) === 'then' && isOpenWait(link, beside(call, receiverOf(op)!)) ? gap() : []
  if (role === 'later') return via?.callee.kind === 'foreign' ? gap() : []
  if (role !== 'timer' || AT_END_OF_TURN.test(platformPathOf(via!.callee) ?? '')) return []
  // A timer that leaks is reported as that.
  return clearedTimersOf(link).has(via) || leakedCallsOf(link).has(via) || platformPathOf(via!.callee) === 'setInterval' ? [] : gap()
}).slice(0, MAX_GAPS))

/** The last wait on each way to a site, unless the code has asked since then whether the plugin is still there. */
export const gapsBefore: Question<Site, Gap[]> = siteQuestion([], (link, site) => {
  const { frame, op } = site
  const wait = frame.fn.isAsync
    ? sitesIn(frame, 'await').findLast(each => each.op.index < op.index && !areExclusive(each.op, op) && isOnLivePath(link, each))
    : undefined
  const gaps = !wait
    ? gapsAbove(link, frame)
    : isOpenWait(link, beside(wait, wait.op.subject))
      ? [{ site: wait, isTimer: false, waiters: waitersOf(link, frame), isBarred: false }]
      : []
  if (gaps.length === 0 || isGuardedSince(link, site, wait?.op)) return []
  return isBarredSince(link, site, wait?.op) ? gaps.map(gap => ({ ...gap, isBarred: true })) : gaps
})

/** `try { ctx.on(…) } catch {}` expects the context to be gone. A `try` around the wait as well is there for the wait. */
export function expectsFailure({ op }: Site, { site }: Gap): boolean {
  const aroundWait = regionsOf(site.op)
  return isCaught(op) && regionsOf(op).some(region => region.kind === 'try' && !aroundWait.includes(region))
}
