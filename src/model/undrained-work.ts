// Async work that nothing waits for, and that uses what a cleanup closes.
import { TIMEOUT } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { THEN } from '../package/promises.js'
import type { Call, Frame, Site, Value } from '../package/values.js'
import { isInvocation, operatorOf, receiverOf } from '../summary/ops.js'
import type { Fn } from '../summary/vocabulary.js'
import { acquisitionsOf } from './acquisitions.js'
import { joinsAt, joinsIn, joinsOfWait, type Join } from './awaited-things.js'
import { cleanupsOf } from './bodies.js'
import { areConcurrent, cleanupsBefore, type Cleanup } from './cleanup-order.js'
import { closingsOf, framesOfCleanup, isFailureHandled, isKnownToFail, type Closing } from './closings.js'
import { leaksOf } from './leaks.js'
import { isOnLivePath } from './liveness.js'
import { partsTestedFor } from './once-guards.js'
import { PauseFinder, signsOf, type Pause, type Signs } from './pauses.js'
import { assignmentsTo } from './places.js'
import { question, type Question } from './question.js'
import { fiberSettingUp, mayBeReachedByUnload, wayTo } from './reach.js'
import { roleOf } from './roles.js'
import { IN_SEQUENCE } from './search.js'
import { awaitsBefore, contentsAt, isContinuation, isWaitedOnTheSpot, runOf } from './sequence.js'
import { beside, isCordisCall, sitesIn } from './sites.js'
import { carriersOf, endOfChain, isDropped, useOf } from './uses.js'

/** Where work is left to run on its own. */
interface Start {
  /** The call whose promise nothing awaits, or that is given an async listener. */
  site: Site
  /** The function that the site starts. */
  frame: Frame
  /** The promises of the work that are stored somewhere. */
  stored: Value[] | undefined
  /** Its failure is caught on the way. */
  isHandled: boolean
}

export interface UndrainedWork extends Start {
  closing: Closing
  use: Site
  /** Where a cleanup does wait for the work, but beside the one that closes. */
  drain: { cleanup: Cleanup, site: Site } | undefined
}

/** What the closing cleanup waits for before it closes. */
export const joinsBefore: Question<Closing, Join[]> = question([], (link, { cleanup, site }) => {
  const frames = framesOfCleanup(link, cleanup)
  const joins = cleanupsBefore(link, cleanup).flatMap(({ target }) => joinsIn(link, target))
  const sites = new Set([site])
  for (const each of sites) {
    joins.push(...awaitsBefore(each.op).flatMap(op => joinsOfWait(link, beside(each, op))))
    for (const call of each.frame.callers.filter(({ frame }) => frames.has(frame))) {
      const earlier = call.how === 'then' ? receiverOf(call.op) : undefined
      joins.push(...earlier ? joinsAt(link, beside(call, earlier)) : [])
      sites.add(call)
    }
  }
  return joins
})

const signsOfUnload: Question<void, Signs> = question(signsOf([]), link =>
  signsOf(new Set(cleanupsOf(link).flatMap(cleanup => [...framesOfCleanup(link, cleanup)]))))

/** The timeouts that unload leaves pending, and that are too short to count as a leak. */
const pendingTimeouts: Question<void, Set<Call | undefined>> = question(new Set(), link => {
  const leaked = new Set(leaksOf(link).map(({ call }) => call))
  return new Set(acquisitionsOf(link)
    .filter(({ kind, call, escapes, releases }) =>
      kind === TIMEOUT && !escapes && !leaked.has(call) && !releases.some(release => mayBeReachedByUnload(link, release)))
    .map(({ call }) => call))
})

const awaitedInSetUp: Question<void, Set<Value>> = question(new Set(), link => new Set([...link.frames]
  .flatMap(([fn, frames]) => frames.filter(frame => (fn.isAsync || frame.callers[0]?.how === 'mount') && isSetUp(link, frame)))
  .flatMap(frame => sitesIn(frame, 'await', 'return')).flatMap(site => contentsAt(beside(site, site.op.subject)))
  .filter(({ kind }) => kind === 'promise')))

function isSetUp(link: Link, frame: Frame): boolean {
  const [caller] = frame.callers
  return !!fiberSettingUp(link, frame) && (caller!.how !== 'call' || isWaitedOnTheSpot(caller!))
}

/** What the function does with the promise that one of its calls gives. Undefined where that cannot be told. */
function fateOf(site: Site): { isWaited: boolean, stored: Value[] | undefined } | undefined {
  const ends = new Set([endOfChain(site.op)])
  const promises: Value[] = []
  let [isWaited, isStored] = [false, false]
  for (const end of ends) {
    promises.push(...contentsAt(beside(site, end)).filter(({ kind }) => kind === 'promise'))
    for (const carrier of isDropped(end) ? [] : carriersOf(end)) {
      const use = useOf(carrier)
      if (carrier.fn !== end.fn || use.kind === 'field' || use.kind === 'passed' || use.kind === 'variable') isStored = true
      if (carrier.fn !== end.fn) continue
      if (use.kind === 'yielded' || (use.kind === 'other' && carrier === end)) return undefined
      if (isWaitedOnTheSpot(beside(site, carrier))) isWaited = true
      else if (use.kind === 'passed' || use.kind === 'listed') ends.add(endOfChain(use.user))
      else if (use.kind === 'member' && THEN.includes(use.user.key ?? '')) ends.add(endOfChain(carrier))
    }
  }
  isWaited ||= isStored && sitesIn(site.frame, 'await', 'return')
    .some(each => each.op.index > site.op.index && contentsAt(beside(each, each.op.subject)).some(value => promises.includes(value)))
  return { isWaited, stored: isStored ? promises : undefined }
}

/** Whether nothing waits for a listener or a timer. Whoever calls a tool or a route does wait, and is given its error. */
function isLeftToRun(link: Link, call: Call): boolean {
  const role = roleOf(link, call)
  return role === 'timer' || role === 'listener' || role === 'later' || (role === 'handler' && isCordisCall(call.via))
}

/** Follows the promise of a pause up through all that wait for it. */
function startsOf(link: Link, { site }: Pause): Start[] {
  const starts: Start[] = []
  const seen = new Set<Call>()
  const pending: ({ call: Call } & Omit<Start, 'site' | 'frame'>)[] = []
  const rise = ({ callers }: Frame, stored: Value[] | undefined, isHandled: boolean): void => {
    for (const call of callers) if (!seen.has(call) && seen.add(call) && isOnLivePath(link, call)) pending.push({ call, stored, isHandled })
  }
  if (site.op.kind === 'await') rise(site.frame, undefined, isFailureHandled(site))
  else pending.push({ call: site as Call, stored: undefined, isHandled: false })
  for (const { call, stored, isHandled: wasHandled } of pending) {
    const frame = call.target!
    const isHandled = wasHandled || isFailureHandled(call)
    if (call.how === 'callback' || (call.how === 'then' && !isContinuation(link, call))) {
      // A callback that settles a promise is a part of the function that waits for that.
      if (call.frame.callers.some(({ how, op }) => how === 'iterate' && op.kind === 'new'))
        pending.push({ call: call.frame.callers[0]!, stored, isHandled })
      else if (isLeftToRun(link, call)) starts.push({ site: call, frame, stored, isHandled })
    } else if (isInvocation(call.op) && IN_SEQUENCE.includes(call.how)) {
      const isForEach = receiverOf(call.op, 'forEach') && call.how === 'iterate'
      const fate = frame.fn.isGenerator ? { isWaited: true, stored } : isForEach ? { isWaited: false, stored } : fateOf(call)
      const all = fate?.stored || stored ? [...stored ?? [], ...fate?.stored ?? []] : undefined
      if (fate?.isWaited) rise(call.frame, all, isHandled)
      else if (fate && !all?.some(each => awaitedInSetUp(link).has(each))) starts.push({ site: call, frame, stored: all, isHandled })
    }
  }
  return starts
}

function drainBeside(link: Link, { cleanup: closer }: Closing, stored: Value[]): UndrainedWork['drain'] {
  return cleanupsOf(link).flatMap(cleanup => joinsIn(link, cleanup.target).map(({ site }) => ({ cleanup, site })))
    .find(({ cleanup, site }) => contentsAt(site).some(value => stored.includes(value)) && areConcurrent(link, cleanup, closer))
}

const framesOfWork: Question<Frame, Set<Frame>> = question(new Set(), runOf)

/** `if (--holders === 0) db.close()` */
function isByLastHolder(link: Link, { site }: Closing): boolean {
  return partsTestedFor(site).flatMap(part => assignmentsTo(link, part))
    .some(({ op }) => /^(?:--|-=)$/.test(operatorOf(op)))
}

function workUsing(link: Link, closing: Closing): UndrainedWork[] {
  const joins = joinsBefore(link, closing)
  if (joins.some(({ by }) => by === 'signal') || isByLastHolder(link, closing)) return []
  const finder = new PauseFinder(
    link,
    closing,
    signsOfUnload(link),
    call => roleOf(link, call) === 'timer' && pendingTimeouts(link).has(call.via),
  )
  const made = closing.handle?.call
  return closing.uses
    .filter(use => isOnLivePath(link, use))
    .flatMap(use => finder.search(use, call => isOnLivePath(link, call)).pauses)
    .flatMap(pause => startsOf(link, pause).map(start => ({ ...start, closing, use: pause.use })))
    .filter(({ use, isHandled }) => isKnownToFail(closing) || !(isHandled || isFailureHandled(use)))
    .filter(
      ({ site, frame, stored }) =>
        !(stored && joins.length > 0) && wayTo(link, site) && !(made && framesOfWork(link, frame).has(made.frame)),
    )
    .map(work => ({ ...work, drain: work.stored && drainBeside(link, closing, work.stored) }))
}

/** A function that is started in several places, or uses several things, is one piece of work. */
export const undrainedWorkOf: Question<void, UndrainedWork[]> = question([], link => {
  const seen = new Set<Fn | Site['op']>()
  const inOrder = (one: UndrainedWork, other: UndrainedWork): number => one.site.op.start - other.site.op.start
  return closingsOf(link).flatMap(closing => workUsing(link, closing).sort(inOrder)).filter(({ site, frame }) => {
    const keys = [frame.fn, endOfChain(site.op)]
    const isNew = !keys.some(key => seen.has(key))
    for (const key of keys) seen.add(key)
    return isNew
  })
})
