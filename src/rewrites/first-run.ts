// Whether a cleanup that has never run can be left to unload unasked.
import { LISTEN } from '../cordis/api.js'
import { CANCELLERS, soundsLikeRelease } from '../cordis/platform.js'
import { resourceKindOf } from '../cordis/resources.js'
import { outwardCallsOf } from '../model/held-cleanups.js'
import { hasLastDuty } from '../model/last-duties.js'
import type { Leak } from '../model/leaks.js'
import { uncalledHooksOf } from '../model/legacy-hooks.js'
import { maySpoilNextLoad } from '../model/next-load.js'
import { question, type Question } from '../model/question.js'
import { AT_ONCE, framesFrom } from '../model/search.js'
import { cordisCalls, stringOf } from '../model/sites.js'
import { stallOf } from '../model/stalls.js'
import type { Link } from '../package/link.js'
import { makerPathOf, platformPathOf, type Call, type Fiber, type Frame } from '../package/values.js'
import { calleeNameOf, opsOf, receiverOf, regionsOf } from '../summary/ops.js'

/** Removing a file, or ending the process, sounds like a release too. */
const OUTLASTS_UNLOAD = /^(?:process\.(?:exit|kill|abort)|fs(?:\/promises|-extra)?\.(?!close|unwatch).*|localStorage\..*)$/

const ONLY_ASKS = /^(?:get|has|is|query|contains)/

/** Cordis 4 runs neither `ready` nor `start`, so a cleanup may save what was never loaded, or close what was never opened. */
const hasDeadStart: Question<void, boolean> = question(true, link => uncalledHooksOf(link).some(({ op }) => op.key === 'start')
  || cordisCalls(link, ...LISTEN).some(({ args }) => stringOf(args[0]) === 'ready'))

/** `server.close(done)` calls back only when its last client has gone. */
function waitsForClients({ op, receiver }: Call): boolean {
  const kind = receiver?.kind === 'foreign' ? resourceKindOf(makerPathOf(receiver.call?.callee)) : undefined
  return kind?.noun === 'server' && op.operands.length > 0
}

const throws = (cleanup: Frame): boolean => [...framesFrom([cleanup], AT_ONCE)].some(({ fn }) => opsOf(fn, 'throw').length > 0)

/** For one that the author meant for unload. It must not fail, hang, or spoil the next load. */
export function canBeRevived(link: Link, cleanup: Frame, fiber: Fiber | undefined): boolean {
  const isWaitedFor = link.runsOnly(cleanup.closure!.site.op, 'cordis-4')
  const mayFail = isWaitedFor && (hasDeadStart(link) || !!stallOf(link, cleanup) || outwardCallsOf(cleanup).some(waitsForClients))
  return !mayFail && !throws(cleanup) && !maySpoilNextLoad(link, cleanup, fiber)
}

function isEnding({ callee, op }: Call): boolean {
  const path = platformPathOf(callee) ?? ''
  if (callee.kind === 'disposer' || callee.kind === 'resolver' || CANCELLERS.test(path)) return true
  const deletesData = callee.kind === 'foreign' && callee.origin === 'service' && /^(?:remove|delete|clear)(?!.*Listener)/.test(callee.key!)
  return !OUTLASTS_UNLOAD.test(path) && !deletesData && (soundsLikeRelease(calleeNameOf(op)) || ONLY_ASKS.test(calleeNameOf(op)))
}

/** For a `stop()` that may be meant for something else. It must do no more than end things, and let the next load start them again. */
export function onlyEnds(link: Link, stop: Frame, leak: Leak): boolean {
  const { site, way } = leak
  // `this.client.close()` throws where starting has returned early.
  const mayBeUnset = stop.fn.form === 'method' && [site, ...way?.calls ?? []].some(({ op }) => op.region)
  const needsHandle = ({ op }: Call): boolean => receiverOf(op)?.kind === 'get' && !op.subject!.detail && regionsOf(op).length === 0
  return outwardCallsOf(stop).every(call => isEnding(call) && !(mayBeUnset && needsHandle(call)))
    && !throws(stop) && !hasLastDuty(link, leak) && !maySpoilNextLoad(link, stop, way?.calls.at(-1)!.fiber)
}
