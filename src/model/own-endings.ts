// Whether a resource that unload does not release ends all the same, in the course of its own work.
import { CANCELLERS } from '../cordis/platform.js'
import { ELEMENT } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { identityOf, platformPathOf, type Call, type Frame, type Site } from '../package/values.js'
import { aliasedBy, areExclusive, calleeNameOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Fn, Op } from '../summary/vocabulary.js'
import type { Acquisition } from './acquisitions.js'
import { addsListener, emitterOf, isLastingEmitter } from './emitters.js'
import { abortsOfSignal, callsTaking, methodCallsOn } from './foreign-calls.js'
import { turnsAwaitedBy } from './loop-stops.js'
import { question, type Question } from './question.js'
import { isReachedByUnload, mayBeReachedByUnload, type Way } from './reach.js'
import { roleOf } from './roles.js'
import { framesFrom, IN_SEQUENCE } from './search.js'
import { awaitsBefore } from './sequence.js'
import { beside, cordisCalls, sitesIn, stringOf, valuesAt } from './sites.js'
import { carriersOf, useOf } from './uses.js'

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
export function isKept({ call }: Acquisition): boolean {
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
export function endsByItself(link: Link, acquisition: Acquisition, way: Way | undefined, release: Site): boolean {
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
