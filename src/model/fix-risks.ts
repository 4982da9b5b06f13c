// Once adopted, a disposer shares the fate of its chain: it waits for every later yield, and is skipped if one of them throws.
import type { Link } from '../package/link.js'
import type { Call, Frame, Site, Value } from '../package/values.js'
import { areBeside, chainedHandoversOf, isRepeated, obstacleTo, placesOf, takesTime, type Placed } from './adoption.js'
import { allBodiesOf, cleanupFramesAt, cleanupsOf, handoversOf } from './bodies.js'
import { isWithin } from './fibers.js'
import { groupBy, question, siteQuestion, type Question } from './question.js'
import { framesFrom, IN_SEQUENCE } from './search.js'
import { callsAt, presentAt } from './sites.js'
import { stallOf, type Stall } from './stalls.js'
import { cleanupsBehind, throwsOf } from './throws.js'
import { isDropped } from './uses.js'
import { mayNeedThis, type Forward, type Instability } from './wrappers.js'

export type Risk = 'method' | 'replaced' | 'dropsPromise' | 'awaited' | 'laterThrows' | Stall

/** What calling a disposer waits for: the cleanups behind it, and any set-up there that is still under way. */
const stallBehind: Question<Value, Stall | undefined> = question(undefined, (link, value) => {
  const unloaded = value.kind === 'scope-dispose' ? value.fiber : value.kind === 'disposer' ? value.unloads : undefined
  const frames = unloaded
    ? [
        ...cleanupsOf(link).filter(({ fiber }) => isWithin(fiber, unloaded)).map(({ target }) => target),
        ...allBodiesOf(link).filter(({ fiber, frame }) => frame.fn.isAsync && isWithin(fiber, unloaded)).map(({ frame }) => frame),
      ]
    : (value.kind === 'disposer' && value.origin === 'effect' ? callsAt(value.call!) : [])
        .flatMap(({ how, target }) => target && (how === 'cleanup' || (how === 'effect' && target.fn.isAsync)) ? [target] : [])
  return frames.map(frame => stallOf(link, frame)).find(Boolean)
})

const riskOfHandover: Question<Site, Risk | undefined> = siteQuestion(undefined, (link, site) => {
  const [values, own] = [presentAt(site), cleanupFramesAt(site)]
  if ([...own, ...values.flatMap(cleanupsBehind)].some(frame => throwsOf(link, frame).length > 0)) return 'laterThrows'
  const called = [...framesFrom(own, IN_SEQUENCE)].flatMap(({ calls }) => calls.map(({ callee }) => callee))
  return [...own.map(frame => stallOf(link, frame)), ...[...values, ...called].map(value => stallBehind(link, value))].find(Boolean)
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
