// The method by which unload ends an instance for good, so that a flag which it sets is never wrong.
import { methodFrameOf } from '../package/calls.js'
import type { Link } from '../package/link.js'
import { identityOf, type Frame, type Obj, type Site } from '../package/values.js'
import type { Fn } from '../summary/vocabulary.js'
import { waysToRelease, type Holding } from './holdings.js'
import { fiberStarting, isLastingFrame, wayTo } from './reach.js'
import { roleOf } from './roles.js'
import { framesAbove, INLINE } from './search.js'
import { birthFrameOf, callsAt, callsOfDisposer, onlyOf } from './sites.js'

export interface FinalStop {
  method: Fn
  instance: Obj
}

function instanceAt({ frame }: Site): Obj | undefined {
  const self = onlyOf([...new Set(methodFrameOf(frame).self.values.map(identityOf))])
  return self?.kind === 'object' && self.form === 'instance' ? self : undefined
}

/** Whether nothing runs the frame but the unload of the plugin that made its instance. A cleanup that is called by hand may be a restart. */
function endsForGood(link: Link, frame: Frame): boolean {
  const instance = instanceAt({ frame, op: frame.fn.ops[0]! })
  const birth = instance && birthFrameOf(instance)
  const fiber = birth && !isLastingFrame(link, birth) ? fiberStarting(link, birth) : undefined
  return !!fiber && [...framesAbove([frame], INLINE)].flatMap(({ callers }) => callers).every(call => INLINE.includes(call.how)
    || (roleOf(link, call) === 'unload' && call.fiber === fiber && !!wayTo(link, call)?.isSetUp
      && callsAt(call).every(({ result }) => result?.kind !== 'disposer' || callsOfDisposer(link, result).length === 0)))
}

/** The method that releases the holding on unload, if the code at `site` has the same `this`. */
export function finalStopOf(link: Link, holding: Holding, site: Site): FinalStop | undefined {
  const instance = instanceAt(site)
  const stop = instance && waysToRelease(link, holding).find(step => {
    const { fn } = step.op
    return fn.form === 'method' && fn.class === site.op.fn.class && instanceAt(step) === instance
      && link.frames.get(fn)!.every(frame => endsForGood(link, frame))
  })
  return stop && { method: stop.op.fn, instance }
}
