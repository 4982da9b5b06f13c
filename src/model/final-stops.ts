// The method by which unload ends an instance for good, as far as the package shows.
import { methodFrameOf } from '../package/calls.js'
import type { Link } from '../package/link.js'
import { identityOf, type Frame, type Obj, type Site } from '../package/values.js'
import type { Fn } from '../summary/vocabulary.js'
import { waysToRelease, type Holding } from './holdings.js'
import { fiberStarting, isLastingFrame, wayTo } from './reach.js'
import { roleOf } from './roles.js'
import { framesAbove, INLINE } from './search.js'
import { birthFrameOf, callsAt, callsOfDisposer, onlyOf } from './sites.js'
import { useOf } from './uses.js'

function instanceAt({ frame }: Site): Obj | undefined {
  const self = onlyOf([...new Set(methodFrameOf(frame).self.values.map(identityOf))])
  return self?.kind === 'object' && self.form === 'instance' ? self : undefined
}

/** Whether the next load makes another, and no other package has it: it is a plugin, or a local variable that is only used. */
function isOfOneLoad({ site, service, escapedAt }: Obj, stop: Fn): boolean {
  if (callsAt(site).some(({ how }) => how === 'mount')) return !escapedAt && (!service || stop.name === 'stop')
  const use = useOf(site.op)
  return use.kind === 'variable' && use.variable.kind === 'const' && use.variable.reads.every(read => useOf(read).kind === 'member')
}

/** Whether nothing runs the frame but the unload of the plugin that made its instance. A cleanup called by hand may be a restart. */
function endsForGood(link: Link, frame: Frame): boolean {
  const instance = instanceAt({ frame, op: frame.fn.ops[0]! })
  const birth = instance && isOfOneLoad(instance, frame.fn) ? birthFrameOf(instance) : undefined
  const fiber = birth && !isLastingFrame(link, birth) ? fiberStarting(link, birth) : undefined
  return !!fiber && [...framesAbove([frame], INLINE)].flatMap(({ callers }) => callers).every(call => INLINE.includes(call.how)
    || (roleOf(link, call) === 'unload' && call.fiber === fiber && !!wayTo(link, call)?.isSetUp
      && callsAt(call).every(({ result }) => result?.kind !== 'disposer' || callsOfDisposer(link, result).length === 0)))
}

/** The method that releases the holding on unload, if the code at `site` has the same `this`. */
export function finalStopOf(link: Link, holding: Holding, site: Site): Fn | undefined {
  const instance = instanceAt(site)
  const stop = instance && waysToRelease(link, holding).find(step => {
    const { fn } = step.op
    return fn.form === 'method' && fn.class === site.op.fn.class && instanceAt(step) === instance
      && link.frames.get(fn)!.every(frame => endsForGood(link, frame))
  })
  return stop?.op.fn
}
