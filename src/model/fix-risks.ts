// Once adopted, a disposer shares the fate of its chain: it waits for every later yield, and is skipped if one of them throws.
import { PROMISE_COMBINATORS, SCHEDULERS } from '../cordis/platform.js'
import type { Link } from '../package/link.js'
import { THEN } from '../package/promises.js'
import { platformPathOf, type Call, type Frame, type Site, type Value } from '../package/values.js'
import { partsOf, receiverOf, regionsOf } from '../summary/ops.js'
import { areBeside, chainedHandoversOf, isRepeated, obstacleTo, placesOf, takesTime, type Placed } from './adoption.js'
import { cleanupFramesAt, handoversOf } from './bodies.js'
import { groupBy, question, siteQuestion, type Question } from './question.js'
import { framesFrom } from './search.js'
import { beside, callsAt, platformCalleeAt, presentAt, sitesIn, sourceOf } from './sites.js'
import { throwsOf } from './throws.js'
import { isDropped } from './uses.js'
import { mayNeedThis, type Forward, type Instability } from './wrappers.js'

export type Risk = 'method' | 'replaced' | 'dropsPromise' | 'awaited' | 'laterThrows' | 'laterLoops' | 'laterWaits'

function loopsOnOutsideState(frame: Frame): boolean {
  const loops = new Set(frame.fn.ops.flatMap(op => regionsOf(op).filter(({ kind, when }) => kind === 'loop' && when)))
  const isCounter = ({ test }: { test: Site['op'] | undefined }): boolean => test?.kind === 'compute' && /^[<>]=?$/.test(test.key)
    && partsOf(test).every(op => op.kind === 'literal' || op.kind === 'compute' || (op.kind === 'read' && op.detail.fn === frame.fn))
  return [...loops].some(loop => !isCounter(loop))
}

/** Whether what is waited for was begun by the frames themselves, and ends without anyone else. */
function isOwnWork(link: Link, frames: Set<Frame>, site: Site, value: Value): boolean {
  if (value.kind === 'fiber') return false
  if (value.kind === 'foreign') {
    const { call, original, key } = value
    if (original) return true
    if (!call || key !== undefined) return site.op.user?.kind === 'return' && key !== 'inertia' && value !== link.unknown && !!call
    const isSignal = call.callee.kind === 'method' ? call.callee.of === 'fiber' : platformPathOf(call.callee) === 'events.once'
    return frames.has(call.frame) && !isSignal
  }
  if (value.kind !== 'promise') return true
  const made = value.site
  if (!frames.has(made.frame)) return false
  if (value.frame) return true
  if (made.op.kind === 'new') return isResolvedByTimer(made)
  const earlier = receiverOf(made.op, ...THEN)
  const parts = earlier ? [earlier] : PROMISE_COMBINATORS.test(platformCalleeAt(made)) ? made.op.operands : []
  return parts
    .map(op => beside(made, op))
    .every(part =>
      presentAt(part)
        .flatMap(each => (each.kind === 'list' ? each.elements.values : [each]))
        .every(
          each =>
            each === value
            || (each.kind === 'promise' && each.site.op.index > made.op.index && each.site.frame === made.frame
              ? false
              : isOwnWork(link, frames, part, each)),
        ),
    )
}

/** `new Promise(resolve => setTimeout(resolve, 10))`, or a callback of a release such as `server.close(resolve)`. */
function isResolvedByTimer(made: Site): boolean {
  const calls = callsAt(made).flatMap(({ target }) => target?.calls ?? []).filter(({ how }) => how === 'call')
  const endsByItself = ({ callee }: Call): boolean =>
    callee.kind === 'foreign' && (SCHEDULERS.test(callee.path ?? '') || /^(?:close|end)$/.test(callee.key ?? ''))
  return calls.length > 0 && calls.every(endsByItself)
}

const riskOfCleanup: Question<Frame, Risk | undefined> = question(undefined, (link, start) => {
  const frames = framesFrom([start], ['call', 'iterate', 'then'])
  if (throwsOf(link, start).length > 0) return 'laterThrows'
  if ([...frames].some(loopsOnOutsideState)) return 'laterLoops'
  const waits = [...frames].flatMap(frame => sitesIn(frame, 'await', 'return')).map(site => beside(site, site.op.subject))
  const isOutside = (site: Site): boolean =>
    (presentAt(site).length === 0 && site.op.user?.kind === 'await' && sourceOf(site).op.kind !== 'call')
    || presentAt(site).some(value => !isOwnWork(link, frames, site, value))
  return waits.some(isOutside) ? 'laterWaits' : undefined
})

/** A disposer of an effect runs that effect's cleanups. */
const riskOfHandover: Question<Site, Risk | undefined> = siteQuestion(undefined, (link, site) => {
  const nested = presentAt(site).flatMap(value =>
    value.kind === 'disposer' && value.origin === 'effect' && value.call ? callsAt(value.call) : [],
  )
  const frames = [...cleanupFramesAt(site), ...nested.flatMap(({ how, target }) => how === 'cleanup' && target ? [target] : [])]
  return frames.map(frame => riskOfCleanup(link, frame)).find(Boolean)
})

const riskyHandoversOf: Question<Frame, Placed['handover'][]> = question([], (link, frame) =>
  handoversOf(link, frame).filter(each => riskOfHandover(link, each)),
)

const placesByEffect: Question<void, Map<Call | undefined, Placed[]>> = question(new Map(), link =>
  groupBy(
    chainedHandoversOf(link),
    ({ handover }) => presentAt(handover).map(value => (value.kind === 'disposer' ? value.call : undefined))[0],
  ),
)

/** In this chain, or in one that the whole effect is yielded into. */
const riskAfter: Question<Placed, Risk | undefined> = question(undefined, (link, { body, handover }) => {
  const later = riskyHandoversOf(link, body.frame).findLast(
    other => isRepeated(handover) || (other.order > handover.order && areBeside(other, handover)),
  )
  const outer = body.call.via ? placesByEffect(link).get(body.call.via) ?? [] : []
  return (later && riskOfHandover(link, later)) ?? outer.map(each => riskAfter(link, each)).find(Boolean)
})

/** What may go wrong if the exact disposer is yielded in the place of its wrapper. */
export function riskOfAdopting(link: Link, { handover }: Placed, forward: Forward, instability: Instability | undefined): Risk | undefined {
  const { call, disposer } = forward
  const places = placesOf(link).get(handover.op)!
  if (mayNeedThis(link, forward)) return 'method'
  if (instability) return 'replaced'
  if (places.some(place => obstacleTo(place, disposer) === 'async-generator' || place.body.kind !== 'effect')) return 'awaited'
  if (call && dropsPromise(call) && takesTime(link, disposer) !== false) return 'dropsPromise'
  return places.map(place => riskAfter(link, place)).find(Boolean)
}

/** Whether the wrapper, or a function between it and the disposer, does not pass the promise on. */
function dropsPromise(call: Call): boolean {
  const [caller] = call.frame.callers
  return isDropped(call.op) || (caller?.how === 'call' && caller.frame !== call.frame && dropsPromise(caller))
}
