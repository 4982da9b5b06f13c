// In which order Cordis runs two cleanups. Those of one effect run in turn; all others are started in one pass.
import type { Link } from '../package/link.js'
import { identityOf, type Call, type Fiber, type Frame, type Site } from '../package/values.js'
import { areExclusive } from '../summary/ops.js'
import { cleanupFramesAt, cleanupsOf, handoversOf, type Handover } from './bodies.js'
import { isWithin } from './fibers.js'
import { groupBy, question, type Question } from './question.js'
import { isReachedByUnload } from './reach.js'
import { AT_ONCE } from './search.js'
import { shapeOfValues } from './shapes.js'
import { beside, callsAt, callsOfDisposer, isCordisCall, valuesAt } from './sites.js'

export type Cleanup = Call & { target: Frame, fiber: Fiber }

/** A place in the chain of an effect. The highest `order` runs first. */
interface Position {
  effect: Call
  order: number | undefined
}

/** The effect, plugin or init that has handed a cleanup over. */
function bodiesBehind(cleanup: Call): Frame[] {
  return callsAt(cleanup).flatMap(({ how, via, target }) =>
    target && via === cleanup.via && (how === 'effect' || how === 'mount') ? [target] : [])
}

function handoverOf(link: Link, cleanup: Call): Handover | undefined {
  const isIt = (handover: Handover): boolean => cleanup.target
    ? cleanupFramesAt(handover).includes(cleanup.target)
    : valuesAt(handover).some(value => identityOf(value) === identityOf(cleanup.callee))
  return bodiesBehind(cleanup).flatMap(body => handoversOf(link, body)).find(isIt)
}

/** Its effect, and those that this is yielded into. Undefined where code of the package runs one of them, at a time of its own choice. */
const positionsOf: Question<Call, Position[] | undefined> = question(undefined, (link, cleanup) => {
  const effect = cleanup.via
  if (!isCordisCall(effect, 'effect')) return []
  const disposals = effect.result ? callsOfDisposer(link, effect.result) : []
  if (disposals.some(call => call.how !== 'cleanup' && isReachedByUnload(link, call))) return undefined
  const adoption = disposals.find(({ how, via }) => how === 'cleanup' && isCordisCall(via, 'effect'))
  const outer = adoption ? positionsOf(link, adoption) : []
  return outer && [{ effect, order: handoverOf(link, cleanup)?.order }, ...outer]
})

export function hasKnownTurn(link: Link, cleanup: Cleanup): boolean {
  return positionsOf(link, cleanup) !== undefined
}

/** The effect that stands on the Fiber's own list for a cleanup. */
export function outermostEffectOf(link: Link, cleanup: Cleanup): Call | undefined {
  return positionsOf(link, cleanup)?.at(-1)?.effect
}

const chains: Question<void, Map<Call | undefined, Cleanup[]>> = question(new Map(), link =>
  groupBy(cleanupsOf(link), cleanup => outermostEffectOf(link, cleanup)))

/** The cleanups that have ended, or may have, when this one starts. */
export const cleanupsBefore: Question<Cleanup, Cleanup[]> = question([], (link, cleanup) => {
  const [own, effect] = [positionsOf(link, cleanup) ?? [], outermostEffectOf(link, cleanup)]
  return (effect ? chains(link).get(effect) ?? [] : []).filter(other => {
    const theirs = positionsOf(link, other)!.find(position => own.some(each => each.effect === position.effect))!
    const { order } = own.find(each => each.effect === theirs.effect)!
    return other.target !== cleanup.target && (order === undefined || theirs.order === undefined || theirs.order > order)
  })
})

/** Where a cleanup comes onto its Fiber's list. */
function registrationOf(link: Link, cleanup: Cleanup): Site | undefined {
  const call = outermostEffectOf(link, cleanup) ?? (isCordisCall(cleanup.via, 'on', 'once') ? cleanup.via : undefined)
  const handover = call ? undefined : handoverOf(link, cleanup)
  return call ?? (handover && beside(handover, handover.step.kind === 'array' ? handover.op : handover.position))
}

/** The calls that lead to a site, outermost first. */
function routeTo(site: Site): Site[] {
  const route = [site]
  for (const { frame: { callers } } of route) {
    const [caller] = callers
    if (callers.length === 1 && AT_ONCE.includes(caller!.how) && !route.includes(caller!)) route.push(caller!)
  }
  return route.reverse()
}

/** The operations, in one frame, at which the ways to the registrations of two cleanups part. */
function forkOf(link: Link, one: Cleanup, other: Cleanup): [Site, Site] | undefined {
  const [first = [], second = []] = [one, other].map(each => registrationOf(link, each)).map(site => site && routeTo(site))
  const index = first.findIndex((site, depth) => site.op !== second[depth]?.op)
  return first[index] && second[index] ? [first[index], second[index]] : undefined
}

/** Whether one unload starts both, and neither waits for the other. */
export function areConcurrent(link: Link, one: Cleanup, other: Cleanup): boolean {
  if (one.target.fn === other.target.fn || !hasKnownTurn(link, one) || !hasKnownTurn(link, other)) return false
  const effect = outermostEffectOf(link, one)
  if (effect && effect === outermostEffectOf(link, other)) return false
  const [outer, inner] = isWithin(one.fiber, other.fiber) ? [other.fiber, one.fiber] : [one.fiber, other.fiber]
  if (!isWithin(inner, outer) || (inner !== outer && isUnloadedInTurn(link, inner, outer))) return false
  const fork = forkOf(link, one, other)
  return !fork || fork[0].frame !== fork[1].frame || !areExclusive(fork[0].op, fork[1].op)
}

/** Whether the `dispose` of a child, or of a Fiber between it and its ancestor, is handed to an effect or called by a cleanup. */
function isUnloadedInTurn(link: Link, child: Fiber, ancestor: Fiber): boolean {
  return unloadedByHand(link).some(fiber => fiber !== ancestor && isWithin(child, fiber) && isWithin(fiber, ancestor))
}

const unloadedByHand: Question<void, Fiber[]> = question([], link => link.outwardCalls.flatMap(call => {
  const fiber = call.callee.kind === 'scope-dispose' ? call.callee.fiber : call.callee.kind === 'disposer' && call.callee.unloads
  return fiber && isReachedByUnload(link, call) ? [fiber] : []
}))

/** On Cordis 4 the disposer of an effect with async set-up starts some microtasks after the others. */
function startsLate(link: Link, cleanup: Cleanup): boolean {
  return (positionsOf(link, cleanup) ?? []).some(({ effect }) => callsAt(effect).some(({ how, target }) =>
    how === 'effect' && target && (target.fn.isAsync || shapeOfValues(link, target.result.values) === 'promise')))
}

/** Of two concurrent cleanups, whether the first is certainly started before the second. */
export function startsBefore(link: Link, first: Cleanup, second: Cleanup): boolean {
  const [isOn3, isOn4] = [link.runsOnly(first.op, 'cordis-3'), link.runsOnly(first.op, 'cordis-4')]
  if (startsLate(link, first) || cleanupsBefore(link, first).length > 0) return false
  if (first.fiber !== second.fiber) return isOn4 && isWithin(second.fiber, first.fiber)
  if (isOn4 && startsLate(link, second)) return true
  const fork = forkOf(link, first, second)
  if (!fork) return false
  const [one, other] = fork
  const isBuilt = ({ frame }: Site): boolean => frame.fn.form === 'constructor'
  const isInit = ({ frame }: Site): boolean => frame.fn.form === 'method' && frame.callers.every(({ how }) => how === 'mount')
  if (one.frame !== other.frame) return isOn4 && isInit(one) && isBuilt(other)
  return one.op.index > other.op.index ? isOn4 : isOn3
}
