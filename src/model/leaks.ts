// A resource leaks when a plugin acquires it, it outlives that call, and nothing that unload reaches releases it.
import { CANCELLERS } from '../cordis/platform.js'
import { ELEMENT, OBSERVER, TIMEOUT } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { identityOf, platformPathOf, type Call, type Foreign, type Frame, type Site } from '../package/values.js'
import { aliasedBy, areExclusive, calleeNameOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Fn, Op } from '../summary/vocabulary.js'
import { acquisitionsOf, type Acquisition } from './acquisitions.js'
import { additionsOf } from './additions.js'
import { addsListener, emitterOf, isLastingEmitter } from './emitters.js'
import { endlessLoopsOf } from './endless-loops.js'
import { abortsOfSignal, callsTaking, methodCallsOn } from './foreign-calls.js'
import { isForgotten } from './forgotten-stops.js'
import { forgottenHandlesOf } from './library-handles.js'
import { isLive } from './liveness.js'
import { turnsAwaitedBy } from './loop-stops.js'
import { question, type Question } from './question.js'
import { FOLLOWS_ON, isReachedByUnload, mayBeReachedByUnload, wayThroughPage, wayTo, type Way } from './reach.js'
import { reconnects } from './reconnections.js'
import { roleOf } from './roles.js'
import { framesFrom, IN_SEQUENCE } from './search.js'
import { awaitsBefore } from './sequence.js'
import { beside, callsAt, cordisCalls, sitesIn, sitesOf, stringOf, valuesAt } from './sites.js'
import { isForgottenRound, isLongTimeout, stopsOfLoop, waitsForDate } from './timeouts.js'
import { carriersOf, useOf } from './uses.js'

export interface Leak extends Acquisition {
  /** None where no plugin in sight runs it. */
  way: Way | undefined
  /** It is a timeout that sets itself again. */
  isLoop: boolean
  /** It is a socket that opens itself again. */
  isEndless: boolean
}

/** The methods that unload calls on something that the analysis has lost sight of. */
const namesCalledBlindly: Question<void, Set<string>> = question(new Set(), link => {
  const cleanups = [...link.frames.values()].flat().filter(({ callers }) => callers.some(call => roleOf(link, call) === 'unload'))
  return new Set([...framesFrom(cleanups, IN_SEQUENCE)].flatMap(frame => sitesIn(frame, 'call')).flatMap(site => {
    const receiver = receiverOf(site.op)
    const values = receiver && valuesAt(beside(site, receiver))
    const isUnseen =
      values?.length === 0 || values?.some(value => value.kind === 'foreign' && (value.origin === 'given' || value.origin === 'service'))
    return isUnseen ? [calleeNameOf(site.op)] : []
  }))
})

const eventsEmittedOnUnload: Question<void, Set<string | undefined>> = question(
  new Set(),
  link =>
    new Set(
      cordisCalls(link, 'emit', 'parallel', 'serial')
        .filter(call => isReachedByUnload(link, call))
        .map(({ args }) => stringOf(args[0])),
    ),
)

/** Whether the handle is put where it outlasts the function that makes it: in a field, a collection or an outer variable. */
function isKept({ call }: Acquisition): boolean {
  const use = useOf(call!.op)
  return carriersOf(use.kind === 'awaited' ? use.user : call!.op)
    .map(useOf)
    .some(
      each =>
        each.kind === 'field'
        || (each.kind === 'variable' && each.variable.fn !== call!.op.fn)
        || (each.kind === 'passed' && !!receiverOf(each.user, 'set', 'add', 'push')),
    )
}

function isOnFailureOnly(op: Op, acquiring?: Op): boolean {
  const shared = acquiring ? regionsOf(acquiring) : []
  return regionsOf(op).some(
    region => !shared.includes(region) && (region.kind === 'catch' || (region.kind === 'branch' && region.exit === 'throw')),
  )
}

/** The calls up to the handler, or the plugin, whose one run acquires. */
function episodeOf(link: Link, { site }: Acquisition, way: Way | undefined): Site[] {
  const calls = way?.calls ?? []
  const end = calls.findIndex(call => !['now', 'later', 'timer'].includes(roleOf(link, call)))
  return [site, ...calls.slice(0, end < 0 ? undefined : end)]
}

/** These come only after the call that closes has returned. */
const LATE_EVENTS = ['close', 'end', 'exit']

function cancelsOf(link: Link, { result }: Call): Call[] {
  return result ? callsTaking(link, result).filter(({ callee }) => CANCELLERS.test(platformPathOf(callee) ?? '')) : []
}

/** Whether unload cancels this timeout, or takes all listeners off this emitter, so that the callback never gets to release. */
function isCutOffByUnload(link: Link, taker: Call): boolean {
  const emitter = addsListener(taker) && emitterOf(taker)
  const cuts = emitter
    ? methodCallsOn(link, emitter).filter(({ op }) => calleeNameOf(op) === 'removeAllListeners' && op.operands.length === 0
      && LATE_EVENTS.includes(stringOf(taker.args[0])!) && awaitsBefore(op).length === 0)
    : cancelsOf(link, taker)
  return cuts.some(cut => isReachedByUnload(link, cut))
}

/** A timeout that a kept connection cancels once it is open ends only one that never opens. */
function isDeadlineOfOpening(link: Link, timeout: Call, acquisition: Acquisition): boolean {
  const isOpening = ({ how, via, op }: Call): boolean =>
    how === 'callback' && /^(?:on)?(?:open|connect|ready)$/.test((via ? stringOf(via.args[0]) : op.key) ?? '')
  return !!acquisition.call && isKept(acquisition) && cancelsOf(link, timeout).some(({ frame }) => frame.callers.some(isOpening))
}

/** Whether the site runs once, as soon as the promise of the handle has settled. */
function isAskedOnArrival({ call }: Acquisition, site: Site): boolean {
  const [caller, ...others] = site.frame.callers
  const waits = awaitsBefore(site.op).filter(({ index }) => site.frame !== call?.frame || index > call.op.index)
  const isOfHandle = (op: Op | undefined): boolean => !!op && aliasedBy(op) === call?.op
  if (regionsOf(site.op).some(({ kind }) => kind === 'loop')) return false
  return site.frame === call?.frame
    ? waits.every(({ subject }) => isOfHandle(subject))
    : others.length === 0 && caller?.how === 'then' && waits.length === 0 && isOfHandle(receiverOf(caller.op, 'then'))
}

/** Whether the work that acquires also releases, in its own course: later in the function, when it is done, or after a time. */
function endsByItself(link: Link, acquisition: Acquisition, way: Way | undefined, release: Site): boolean {
  const episode = episodeOf(link, acquisition, way)
  const acquiringIn = new Map<Frame | Fn, Op>(episode.toReversed().flatMap(({ frame, op }) => [[frame, op], [frame.fn, op]] as const))
  const { handle, kind, call: made } = acquisition
  // A connection that set-up keeps is meant to stay, whatever its own events and deadlines do to it.
  const isMeantToStay = !!way?.isSetUp && !!kind && kind.ends !== 'never' && kind !== ELEMENT && isKept(acquisition)
  const visited = new Set<Site>()
  const pending: [Site, boolean][] = [[release, false]]
  for (const [site, wasDeferred] of pending) {
    if (visited.has(site)) continue
    visited.add(site)
    let isDeferred = wasDeferred
    const role = 'how' in site ? roleOf(link, site as Call) : 'now'
    const { via, callee, receiver } = site as Call
    if (role === 'outside' && callee.kind === 'closure' && namesCalledBlindly(link).has(callee.fn.name ?? '')) return true
    if (role === 'outside' || role === 'render' || role === 'mount') continue
    if ((role === 'timer' || role === 'listener') && via && via !== made && isCutOffByUnload(link, via)) continue
    if (role === 'timer' && via && isDeadlineOfOpening(link, via, acquisition)) continue
    if (role === 'listener' || role === 'handler') {
      const emitter = via ? emitterOf(via) : receiver && identityOf(receiver)
      const aborts = role === 'listener' ? abortsOfSignal(link, emitter) : undefined
      if (aborts?.some(abort => mayBeReachedByUnload(link, abort))) return true
      pending.push(...aborts?.map((abort): [Site, boolean] => [abort, isDeferred]) ?? [])
      if (aborts) continue
      const isOwn = via === made || (emitter !== undefined && emitter === handle)
      if (role === 'handler' && via?.callee.kind === 'method' && eventsEmittedOnUnload(link).has(stringOf(via.args[0]) ?? '')) return true
      if (role === 'listener' && !isOwn && !isLastingEmitter(link, emitter) && !isMeantToStay) return true
      const event = via ? stringOf(via.args[0]) : site.op.key
      const isMishap = isOwn && way?.isSetUp && kind !== ELEMENT && /^(?:on)?(?:error|close)$/.test(event ?? '')
      if (isMishap || (way?.isSetUp && !isOwn && via?.callee.kind !== 'method') || (way?.isSetUp && role === 'handler' && !isOnce(via)))
        continue
    }
    if (role !== 'now') isDeferred = true
    if (isMeantToStay && (role === 'timer' || role === 'listener')) continue
    const acquiring = acquiringIn.get(site.frame.fn)
    if ((!isDeferred || acquiring) && isOnFailureOnly(site.op, acquiring)) continue
    // What comes before the acquisition releases what an earlier run has left.
    if (acquiring && !isDeferred && (site.op.index < acquiring.index || areExclusive(site.op, acquiring))) continue
    const turns = turnsAwaitedBy(link, site)
    // Asked only on arrival, the flag covers an early unload and no other.
    if (turns?.every(turn => isReachedByUnload(link, turn)) && isAskedOnArrival(acquisition, site)) continue
    if (turns?.some(turn => mayBeReachedByUnload(link, turn))) return true
    pending.push(...turns?.map((turn): [Site, boolean] => [turn, true]) ?? [])
    if (turns) continue
    if (acquiringIn.has(site.frame)) return true
    for (const caller of site.frame.callers) pending.push([caller, isDeferred])
  }
  return false
}

/** A Cordis timer, or a listener for one event, is part of the course of things. */
function isOnce(via: Call | undefined): boolean {
  return via?.callee.kind === 'method' && via.callee.name !== 'on' && via.callee.name !== 'once'
}

/** A child process whose exit settles a promise is a command that runs to its end. */
function isWaitedOut(link: Link, { handle }: Acquisition): boolean {
  const listeners = methodCallsOn(link, handle!).filter(({ args }) => /^(?:close|exit)$/.test(stringOf(args[0]) ?? ''))
    .flatMap(callsAt).flatMap(({ target }) => target ?? [])
  return [...framesFrom(listeners, ['call'])].some(({ calls }) => calls.some(({ callee }) => callee.kind === 'resolver'))
}

/** A worker or a child may end itself on the message that unload sends. */
function isToldToEnd(link: Link, { kind, handle }: Acquisition): boolean {
  return !!kind?.messages && [handle!, ...(handle as Foreign).children?.values() ?? []].flatMap(each => methodCallsOn(link, each))
    .some(call => kind.messages!.includes(calleeNameOf(call.op)) && mayBeReachedByUnload(link, call))
}

/** Whether an observer that set-up starts leads there, as soon as the host has drawn what it waits for. */
function followsThePage(link: Link, { calls }: Way): boolean {
  const isByObserver = ({ via }: Call): boolean => OBSERVER.makers.test(platformPathOf(via?.callee) ?? '')
  return calls.at(-1)!.how !== 'outside' && calls.slice(0, -1).every(call => isByObserver(call) || FOLLOWS_ON.has(roleOf(link, call)))
}

/** Whether it is the kind of thing, in the kind of place, that stays unless it is released. */
function isMeantToBeReleased(link: Link, acquisition: Acquisition, way: Way | undefined): boolean {
  const { kind, sort, releases, call } = acquisition
  if (sort === 'registration') return true
  // A test owns its process, and what its plugins leave goes with that.
  if (!way || link.surroundings.isTest(acquisition.site.op.fn.file) || isToldToEnd(link, acquisition)) return false
  // A client that each request closes in a `finally` connects for that request.
  if (kind?.isActive === false && releases.some(({ op }) => regionsOf(op).some(region => region.kind === 'finally'))) return false
  if (kind === ELEMENT) return way.isSetUp || followsThePage(link, way)
  if (sort === 'patch' || sort === 'subscription' || sort === 'addition') return way.isSetUp
  if (kind?.ends === 'by-itself') {
    const isStartedOnDemand = (): boolean => isKept(acquisition) && releases.every(release => isForgotten(link, release))
    return releases.length > 0 && (way.isSetUp || isStartedOnDemand()) && !isWaitedOut(link, acquisition)
  }
  // What set-up makes is not for one request, although the first request may start it.
  return kind?.ends !== 'after-use' || way.isSetUp || isKept(acquisition) || !!wayTo(link, call!)?.isSetUp
}

function leakOf(link: Link, acquisition: Acquisition): Leak | undefined {
  const { site, call, kind } = acquisition
  if (acquisition.escapes || acquisition.releases.some(release => mayBeReachedByUnload(link, release))) return undefined
  const stops = kind === TIMEOUT ? stopsOfLoop(link, call!) : undefined
  const isRound = kind === TIMEOUT && !stops && isForgottenRound(link, call!, acquisition.releases)
  if (kind === TIMEOUT && !stops && !isRound && !isLongTimeout(call!)) return undefined
  const isEndless = reconnects(link, acquisition)
  const way = wayTo(link, site) ?? (isEndless ? wayThroughPage(link, site) : undefined)
  if (!(isEndless ? way : isMeantToBeReleased(link, acquisition, way)) || !isLive(link, site)) return undefined
  if (isRound && !way?.isSetUp) return undefined
  // One that an event sets is left to run out, unless the author has kept it in order to cancel it.
  const isForEvents = (): boolean => !(way?.isSetUp && waitsForDate(call!))
    && sitesOf(link, site.op).some(each => wayTo(link, each)?.isSetUp === false)
  if (kind === TIMEOUT && !stops && !isRound && isForEvents() && !(acquisition.releases.length > 0 && isKept(acquisition))) return undefined
  const releases = [...acquisition.releases, ...stops ?? []]
  // With no release at all, a guard says that it is meant to stay. Where no plugin in sight acquires, one out of sight may release.
  if (releases.length === 0 ? way?.isOnce : !way || way.calls.at(-1)!.how === 'outside') return undefined
  const isOwned = releases.some(
    release => mayBeReachedByUnload(link, release) || (!isEndless && endsByItself(link, acquisition, way, release)),
  )
  return isOwned ? undefined : { ...acquisition, releases, way, isLoop: stops !== undefined, isEndless }
}

export const leaksOf: Question<void, Leak[]> = question([], link =>
  [acquisitionsOf, additionsOf, forgottenHandlesOf, endlessLoopsOf].flatMap(find => find(link)).flatMap(each => leakOf(link, each) ?? []))
