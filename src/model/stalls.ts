// Whether a cleanup may go on until something else happens.
import { ADDS_LISTENER, PROMISE_COMBINATORS, SCHEDULERS } from '../cordis/platform.js'
import type { Link } from '../package/link.js'
import { THEN } from '../package/promises.js'
import { platformPathOf, type Call, type Frame, type Site, type Value } from '../package/values.js'
import { contains, opsOf, partsOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Op, Region } from '../summary/vocabulary.js'
import { listsAt } from './list-parts.js'
import { optionOf } from './options.js'
import { question, type Question } from './question.js'
import { fiberSettingUp } from './reach.js'
import { framesFrom, IN_SEQUENCE } from './search.js'
import { beside, callsAt, platformCalleeAt, presentAt, sitesIn, sourceOf, stringOf } from './sites.js'

export type Stall = 'laterLoops' | 'laterWaits'

/** Functions and methods whose promise only tells that something else has happened. */
const SIGNALS = /^(?:events\.once|stream\/promises\.finished)$/
export const SIGNAL_METHODS = /^(?:(?:on|when)?(?:idle|empty)|drain(?:ed)?|settled|finished|wait\w*|until\w*|acquire|runExclusive)$/i

/** Whether the site gives a list that nothing adds to once set-up is over. */
function isComplete(link: Link, site: Site): boolean {
  return listsAt(site).every(({ fills = [] }) => fills.every(({ frame }) => !frame.closure || fiberSettingUp(link, frame)))
}

export function loopsOnOutsideState(link: Link, frame: Frame): boolean {
  const isBounded = (op: Op): boolean => {
    if (op.kind === 'get')
      return op.key === 'length' && listsAt({ frame, op: op.subject }).length > 0 && isComplete(link, { frame, op: op.subject })
    return (
      op.kind === 'literal' || op.kind === 'compute' || (op.kind === 'read' && (op.detail.fn === frame.fn || op.user?.key === 'length'))
    )
  }
  const ends = (loop: Region): boolean => {
    const { test, when } = loop
    if (when === undefined && test) return isComplete(link, { frame, op: test }) || !opsOf(frame.fn, 'await').some(op => contains(loop, op))
    const counts =
      test?.kind === 'compute' && /^[<>]=?$/.test(test.key) && test.operands.some(op => op.kind === 'read' && op.detail.fn === frame.fn)
    return counts && partsOf(test).every(isBounded)
  }
  return [...new Set(frame.fn.ops.flatMap(regionsOf))].some(region => region.kind === 'loop' && !ends(region))
}

function isSignal({ callee, args }: Call): boolean {
  if (callee.kind === 'method') return callee.of === 'fiber'
  return SIGNALS.test(platformPathOf(callee) ?? '') || (callee.kind === 'foreign' && SIGNAL_METHODS.test(callee.key ?? ''))
    || args.flat().some(options => optionOf(options, 'signal')?.length)
}

/** Whether what is waited for was begun by the frames themselves, and ends without anyone else. */
function isOwnWork(link: Link, frames: Set<Frame>, site: Site, value: Value): boolean {
  if (value.kind === 'fiber') return false
  if (value.kind === 'foreign') {
    const { call, original, key } = value
    if (original) return true
    if (!call || key !== undefined) return site.op.user?.kind === 'return' && key !== 'inertia' && !!call
    return frames.has(call.frame) && !isSignal(call)
  }
  if (value.kind !== 'promise') return true
  const made = value.site
  if (!frames.has(made.frame)) return false
  if (value.frame) return true
  if (made.op.kind === 'new') return resolvesByItself(link, made)
  const earlier = receiverOf(made.op, ...THEN)
  if (!earlier && !PROMISE_COMBINATORS.test(platformCalleeAt(made))) return false
  // A promise that is made from itself, or from one that is made later, stands in a loop.
  const isLater = (each: Value): boolean => each.kind === 'promise' && !each.frame
    && (each.site.frame === made.frame ? each.site.op.index >= made.op.index : framesFrom([each.site.frame], ['call']).has(made.frame))
  return (earlier ? [earlier] : made.op.operands).map(op => beside(made, op)).every(part => presentAt(part)
    .flatMap(each => each.kind === 'list' ? each.elements.values : [each])
    .every(each => !isLater(each) && isOwnWork(link, frames, part, each)))
}

/** A server's `close` waits for its connections, so a package that keeps those means to end them first. */
const keepsConnections: Question<void, boolean> = question(true, link => link.outwardCalls.some(({ callee, args }) =>
  callee.kind === 'foreign' && ADDS_LISTENER.test(callee.key ?? '') && /^(?:connection|upgrade)$/.test(stringOf(args[0]) ?? '')))

/** `new Promise(resolve => setTimeout(resolve, 10))`, or a callback of a release such as `server.close(resolve)`. */
function resolvesByItself(link: Link, made: Site): boolean {
  const executors = callsAt(made).flatMap(({ target }) => target ?? [])
  const calls = executors.flatMap(frame => frame.calls).filter(({ how }) => how === 'call')
  const isTimer = (path = ''): boolean =>
    SCHEDULERS.test(path) && [...framesFrom(executors)].every(({ fn }) => opsOf(fn, 'test').length === 0)
  return calls.length > 0 && calls.every(({ callee }) =>
    callee.kind === 'foreign' && (isTimer(callee.path) || (/^(?:close|end)$/.test(callee.key ?? '') && !keepsConnections(link))))
}

export const stallOf: Question<Frame, Stall | undefined> = question(undefined, (link, start) => {
  const frames = framesFrom([start], IN_SEQUENCE)
  if ([...frames].some(frame => loopsOnOutsideState(link, frame))) return 'laterLoops'
  const waits = [...frames].flatMap(frame => sitesIn(frame, 'await', 'return')).map(site => beside(site, site.op.subject))
  const isOutside = (site: Site): boolean =>
    (presentAt(site).length === 0 && site.op.user?.kind === 'await' && sourceOf(site).op.kind !== 'call')
    || presentAt(site).some(value => !isOwnWork(link, frames, site, value))
  return waits.some(isOutside) ? 'laterWaits' : undefined
})
