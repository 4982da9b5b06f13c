// Disposers whose errors keep the rest of their effect's disposers from running.
import type { Link } from '../package/link.js'
import type { Site } from '../package/values.js'
import { areBeside, chainedHandoversOf, isRepeated, obstacleTo, type Placed } from './adoption.js'
import { cleanupFramesAt, handoversOf, type Handover } from './bodies.js'
import { MAX_THROW_DEPTH } from './early-throws.js'
import { doesOwnWork, outwardCallsOf } from './held-cleanups.js'
import { isRuledOutOnUnload } from './impossible-throws.js'
import { isLogging } from './releases.js'
import { callsAt, presentAt, sitesIn, stringOf } from './sites.js'
import { cleanupsBehind, failuresIn, type Failure } from './throws.js'

export interface ThrowingCleanup {
  handover: Handover
  failure: Failure
  /** The first disposer that is then never run. */
  lost: Handover
}

function failureOf(link: Link, site: Site): Failure | undefined {
  const frames = [...cleanupFramesAt(site), ...presentAt(site).flatMap(cleanupsBehind)]
  return frames.flatMap(frame => failuresIn(link, frame))
    .find(failure => failure.sort !== 'input' && failure.depth <= MAX_THROW_DEPTH && !isRuledOutOnUnload(link, failure))
}

/** A disposer that stays on its Fiber's list is run from there, and one that only logs is no loss. */
function isMissed(link: Link, { body, handover }: Placed): boolean {
  const frames = cleanupFramesAt(handover)
  return frames.some(frame => doesOwnWork(link, frame) || (outwardCallsOf(frame).length === 0 && changesState(frame)))
    || presentAt(handover).some(value => value.kind === 'disposer'
      ? value.origin === 'untied' || (value.isExact && !obstacleTo({ body, handover }, value))
      : value.kind === 'foreign' || (value.kind === 'bound' && frames.length === 0))
}

function changesState(frame: Site['frame']): boolean {
  return sitesIn(frame, 'set', 'delete', 'write', 'call').some(({ op }) => op.kind === 'write' ? op.detail.fn !== op.fn : !isLogging(op))
}

/** A listener that is there to hear the disposer's event has to be removed after it. */
function listensFor({ sort, origin }: Failure, handover: Handover): boolean {
  const event = sort === 'emit' ? stringOf(callsAt(origin)[0]?.args[0]) : undefined
  return event !== undefined && presentAt(handover)
    .some(value => value.kind === 'disposer' && value.origin === 'listener' && stringOf(value.call?.args[0]) === event)
}

export function throwingCleanupsOf(link: Link): ThrowingCleanup[] {
  return chainedHandoversOf(link).flatMap(({ body, handover }) => {
    const failure = body.kind === 'effect' && !link.surroundings.isTest(handover.op.fn.file) ? failureOf(link, handover) : undefined
    const runsAfter = (other: Handover): boolean =>
      other.order === handover.order ? isRepeated(handover) : other.order < handover.order && areBeside(other, handover)
    const lost = failure && handoversOf(link, body.frame)
      .findLast(other => runsAfter(other) && !listensFor(failure, other) && isMissed(link, { body, handover: other }))
    return lost ? [{ handover, failure, lost }] : []
  })
}
