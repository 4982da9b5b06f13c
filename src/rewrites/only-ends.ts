// Whether a `stop()` that has never run can be left to unload: it must do no more than end things, and let the next load start them again.
import { CANCELLERS, soundsLikeRelease } from '../cordis/platform.js'
import { outwardCallsOf } from '../model/held-cleanups.js'
import type { Leak } from '../model/leaks.js'
import { assignedAt, placesAt } from '../model/places.js'
import { isLastingFrame } from '../model/reach.js'
import { AT_ONCE, framesFrom } from '../model/search.js'
import { beside, birthFrameOf, constantAt, sitesIn, valuesAt } from '../model/sites.js'
import { frameOf } from '../package/evaluate.js'
import type { Link } from '../package/link.js'
import { platformPathOf, type Call, type Frame, type Site } from '../package/values.js'
import { calleeNameOf, opsOf, receiverOf, regionsOf } from '../summary/ops.js'

/** Removing a file, or ending the process, sounds like a release too. */
const OUTLASTS_UNLOAD = /^(?:process\.(?:exit|kill|abort)|fs(?:\/promises|-extra)?\.(?!close|unwatch).*|localStorage\..*)$/

const ONLY_ASKS = /^(?:get|has|is|query|contains)/

function isEnding({ callee, op }: Call): boolean {
  const path = platformPathOf(callee) ?? ''
  if (callee.kind === 'disposer' || callee.kind === 'resolver' || CANCELLERS.test(path)) return true
  const deletesData = callee.kind === 'foreign' && callee.origin === 'service' && /^(?:remove|delete|clear)(?!.*Listener)/.test(callee.key!)
  return !OUTLASTS_UNLOAD.test(path) && !deletesData && (soundsLikeRelease(calleeNameOf(op)) || ONLY_ASKS.test(calleeNameOf(op)))
}

/** `this.stopped = true` on a module's object is still so at the next load, unless starting sets it back. */
function staysOff(link: Link, store: Site, starts: Set<Frame>): boolean {
  const { frame, op } = store
  if (typeof constantAt(assignedAt(store))?.value !== 'boolean') return false
  const homes = op.kind === 'write'
    ? [frameOf(frame, op.detail)]
    : valuesAt(beside(store, op.subject!)).flatMap(holder => 'site' in holder ? birthFrameOf(holder) : [])
  const cells = placesAt(store)
  return homes.some(home => isLastingFrame(link, home))
    && ![...starts].some(start => sitesIn(start, 'write', 'set').some(other => placesAt(other).some(cell => cells.includes(cell))))
}

export function onlyEnds(link: Link, stop: Frame, { site, way }: Leak): boolean {
  const frames = [...framesFrom([stop], AT_ONCE)]
  const steps = [site, ...way?.calls ?? []]
  const starts = new Set(steps.map(({ frame }) => frame))
  // `this.client.close()` throws where starting has returned early.
  const mayBeUnset = stop.fn.form === 'method' && steps.some(({ op }) => op.region)
  const needsHandle = ({ op }: Call): boolean => receiverOf(op)?.kind === 'get' && !op.subject!.detail && regionsOf(op).length === 0
  return outwardCallsOf(stop).every(call => isEnding(call) && !(mayBeUnset && needsHandle(call)))
    && frames.every(frame => opsOf(frame.fn, 'throw').length === 0)
    && !frames.flatMap(frame => sitesIn(frame, 'write', 'set')).some(store => staysOff(link, store, starts))
}
