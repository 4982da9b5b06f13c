// What runs before and after a site, in the order of the code.
import { PROMISE_COMBINATORS } from '../cordis/platform.js'
import type { Link } from '../package/link.js'
import { THEN } from '../package/promises.js'
import type { Call, Frame, Site, Value } from '../package/values.js'
import { areExclusive, opsOf, receiverOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { isOnLivePath } from './liveness.js'
import { roleOf } from './roles.js'
import { AT_ONCE, INLINE } from './search.js'
import { beside, callsAt, platformCalleeAt, valuesAt } from './sites.js'

/** How many calls deep the code is followed. */
const MAX_DEPTH = 12

/** A call that runs its function when a promise settles, or when one of Node's functions is done. */
export function isContinuation(link: Link, call: Call): boolean {
  return call.how === 'then' ? !!receiverOf(call.op, ...THEN) : call.via?.callee.kind === 'foreign' && roleOf(link, call) === 'later'
}

/** A frame, with all that it calls and all that continues it. */
export function runOf(link: Link, start: Frame): Set<Frame> {
  const frames = new Set([start])
  for (const { calls } of frames) {
    for (const call of calls) {
      const follows = INLINE.includes(call.how) || isContinuation(link, call)
      if (call.target && follows && isOnLivePath(link, call)) frames.add(call.target)
    }
  }
  return frames
}

/** The `await`s of its own function that may come before an operation. */
export function awaitsBefore(op: Op): Op[] {
  return op.fn.isAsync ? opsOf(op.fn, 'await').filter(each => each.index < op.index && !areExclusive(each, op)) : []
}

/** Whether something takes the promise of an operation in order to wait for it, or to pass it up. */
export function isWaitedOnTheSpot(site: Site): boolean {
  const { user } = site.op
  if (user?.kind === 'await' || user?.kind === 'return') return true
  const passesOn = user?.kind === 'either' || user?.kind === 'array' || user?.kind === 'spread'
    || (user?.kind === 'get' && THEN.includes(user.key ?? ''))
    || (user?.kind === 'call' && (user.subject === site.op || PROMISE_COMBINATORS.test(platformCalleeAt(beside(site, user)))))
  return passesOn && isWaitedOnTheSpot(beside(site, user))
}

/** The values of a site, with those in its lists and those that its promises resolve to. */
export function contentsAt(site: Site): Value[] {
  const values = new Set(valuesAt(site))
  for (const value of values) {
    const cell = value.kind === 'list' ? value.elements : value.kind === 'promise' ? value.resolution : undefined
    for (const each of cell?.values ?? []) values.add(each)
  }
  return [...values]
}

/** The next site in turn, with the calls by which it is reached from the code that is being followed. */
export interface Turn {
  site: Site
  path: readonly Site[]
}

function* turnsIn(link: Link, frame: Frame, ops: readonly Op[], path: readonly Site[], seen: Set<Frame>): Generator<Turn> {
  for (const op of ops) {
    const site = { frame, op }
    if (!isOnLivePath(link, site)) continue
    yield { site, path }
    for (const { how, target, via } of callsAt(site)) {
      const isMounted = how === 'mount' && via?.callee.kind === 'method' && via.callee.name === 'plugin'
      if (!target || seen.has(target) || !(AT_ONCE.includes(how) || isMounted) || path.length >= MAX_DEPTH) continue
      seen.add(target)
      // Of a function that is not waited for, only the part before its first `await` comes in turn.
      const pause = target.fn.isAsync && !isWaitedOnTheSpot(site) ? target.fn.ops.findIndex(({ kind }) => kind === 'await') : -1
      yield* turnsIn(link, target, pause < 0 ? target.fn.ops : target.fn.ops.slice(0, pause), [...path, site], seen)
    }
  }
}

/** What runs after a site: the rest of its function and of those that called it, with what that calls. */
export function* turnsAfter(link: Link, start: Site): Generator<Turn> {
  const seen = new Set([start.frame, ...callsAt(start).flatMap(({ target }) => target ?? [])])
  for (let site: Site | undefined = start; site;) {
    const { frame, op }: Site = site
    yield* turnsIn(link, frame, frame.fn.ops.slice(op.index + 1).filter(later => !areExclusive(op, later)), [], seen)
    const [caller, ...others]: Call[] = frame.callers
    if (!caller || others.length > 0) return
    // The constructor follows the fields, and `[Service.init]` the constructor.
    const siblings = callsAt(caller).filter(({ how, receiver }) => receiver && receiver === caller.receiver && how === caller.how)
    for (const { target } of frame.fn.form === 'constructor' || frame.fn.form === 'fields' ? siblings : []) {
      if (!target || seen.has(target) || target.fn.form === 'fields') continue
      seen.add(target)
      yield* turnsIn(link, target, target.fn.ops, [], seen)
    }
    const goesOn: boolean = AT_ONCE.includes(caller.how) && (awaitsBefore(op).length === 0 || isWaitedOnTheSpot(caller))
    site = goesOn && !seen.has(caller.frame) ? caller : undefined
    seen.add(caller.frame)
  }
}
