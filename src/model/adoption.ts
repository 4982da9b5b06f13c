// Whether handing over a disposer takes it off its Fiber's list, and whether it matters if it does not.
import type { Link } from '../package/link.js'
import { identityOf, type Disposer, type Fiber, type Frame, type Site, type Value } from '../package/values.js'
import { areExclusive, regionsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { bodiesOf, cleanupFramesAt, handoversOf, type Body, type Handover } from './bodies.js'
import { ancestorsOf, areDistinct, isInPrivateRoot } from './fibers.js'
import { groupBy, question, siteQuestion, type Question } from './question.js'
import { callsAt, disposerAmong, presentAt, valuesAt } from './sites.js'
import { resultShapeOf, shapeOfValues } from './shapes.js'
import { exactDisposerAt, wrapperAt, type Forward, type Wrapper } from './wrappers.js'

export type Obstacle = 'async-generator' | 'plugin-body' | 'other-fiber'

export interface Placed {
  body: Body
  handover: Handover
}

/** Every disposer that is yielded, or stands in a returned array. */
export const chainedHandoversOf: Question<void, Placed[]> = question([], link => bodiesOf(link)
  .flatMap(body => handoversOf(link, body.frame).filter(({ isChained }) => isChained).map(handover => ({ body, handover }))))

export const chainedValuesOf: Question<void, Set<Value | undefined>> = question(new Set(), link =>
  new Set(chainedHandoversOf(link).flatMap(({ handover }) => valuesAt(handover))))

/** A generator that two bodies share stands in both. */
export const placesOf: Question<void, Map<Op, Placed[]>> = question(new Map(), link =>
  groupBy(chainedHandoversOf(link), ({ handover }) => handover.op),
)

/** What keeps this body from adopting the disposer, where that can be shown. */
export function obstacleTo({ body, handover }: Placed, disposer: Disposer): Obstacle | undefined {
  if (body.kind !== 'effect') return 'plugin-body'
  if (handover.isAwaited) return 'async-generator'
  return areDistinct(body.fiber, disposer.fiber) ? 'other-fiber' : undefined
}

/** Whether calling the disposer takes time: `undefined` where that is unknown. */
export const takesTime: Question<Disposer, boolean | undefined> = question(undefined, (link, { origin, call }) => {
  if (origin === 'fiber' || origin === 'provide') return true
  if (origin !== 'effect') return false
  const bodies = call ? callsAt(call).flatMap(({ how, via, target }) => how === 'effect' && via === call && target ? [target] : []) : []
  const steps = bodies.flatMap(frame => handoversOf(link, frame)).map(handover => isAsyncCleanup(link, handover))
  return steps.includes(true) || (bodies.length === 0 || steps.includes(undefined) ? undefined : false)
})

export const isAsyncCleanup: Question<Site, boolean | undefined> = siteQuestion(undefined, (link, site) => {
  const held =
    disposerAmong(valuesAt(site))
    ?? wrapperAt(link, site)
      ?.forwards.map(({ disposer }) => disposer)
      .find(each => takesTime(link, each))
  if (held) return takesTime(link, held)
  const frames = cleanupFramesAt(site)
  const shapes = frames.map(({ fn, result }) => fn.isAsync ? 'promise' : shapeOfValues(link, result.values))
  if (frames.length === 0) shapes.push(...presentAt(site).map(value => resultShapeOf(link, value)))
  return shapes.includes('promise') || (shapes.length === 0 || shapes.includes(undefined) ? undefined : false)
})

const asyncCleanupsOf: Question<Frame, Handover[]> = question([], (link, frame) =>
  handoversOf(link, frame).filter(each => isAsyncCleanup(link, each)),
)

/** Whether one run of a body may make both handovers. */
export function areBeside(one: Handover, other: Handover): boolean {
  if (one.order === other.order) return false
  if (one.position === other.position && one.choice !== other.choice) return isRepeated(one)
  return one.frame === other.frame && one.position === other.position
    ? !areExclusive(one.op, other.op)
    : !areExclusive(one.position, other.position)
}

export function isRepeated({ step, position, isUnordered }: Handover): boolean {
  return isUnordered || [step, position].some(op => regionsOf(op).some(({ kind }) => kind === 'loop'))
}

/** Whether leaving the disposer on its Fiber's list changes what happens before what. */
export function isOrderAtStake(link: Link, { body, handover }: Placed, disposer: Disposer): boolean {
  const repeats = isRepeated(handover)
  if (asyncCleanupsOf(link, body.frame).findLast(slow => repeats || (slow.order > handover.order && areBeside(slow, handover)))) return true
  return takesTime(link, disposer) === true && (repeats || handoversOf(link, body.frame).some(other => areBeside(other, handover)))
}

/** The Fibers whose `dispose` a body adopts, each with its place in the order. */
const adoptedFibersOf: Question<Body, Map<Fiber | undefined, number>> = question(new Map(), (link, body) => {
  const orders = new Map<Fiber | undefined, number>()
  for (const handover of handoversOf(link, body.frame)) {
    const disposer = exactDisposerAt(handover)
    if (disposer?.unloads && !obstacleTo({ body, handover }, disposer)) orders.set(disposer.unloads, handover.order)
  }
  return orders
})

/** Whether nothing but this effect will run the disposer, or only after its turn: its Fiber is a root, or an earlier yield unloads it. */
export function cannotRace(link: Link, { body, handover: { order } }: Placed, { fiber, unloads }: Disposer): boolean {
  const outlivesPlugin = fiber.kind === 'root' && body.fiber.kind !== 'root'
  if (unloads === body.fiber || outlivesPlugin || isInPrivateRoot(fiber, body.fiber)) return true
  return [fiber, ...ancestorsOf(fiber)].some(each => (adoptedFibersOf(link, body).get(each) ?? order) < order)
}

const adoptedAnywhere: Question<void, Set<Value>> = question(new Set(), link => new Set(bodiesOf(link)
  .flatMap(({ kind, frame }) => kind === 'effect' ? handoversOf(link, frame) : [])
  .flatMap(handover => handover.isAwaited || handover.frame.fn.isAsync ? [] : presentAt(handover))
  .filter(value => value.kind === 'disposer' && value.isExact).map(identityOf)))

/** Whether the wrapper leaves the disposer to run concurrently with cleanups that it was meant to follow. */
export function races(link: Link, placed: Placed, wrapper: Wrapper, { disposer, call }: Forward): boolean {
  // An effect cannot adopt itself. Where some effect adopts the disposer anyway, the wrapper only calls it once more.
  if (disposer.call === placed.body.call.via || adoptedAnywhere(link).has(disposer) || cannotRace(link, placed, disposer)) return false
  const isPlainStep = !call || wrapper.onlyForwards || (call.op.fn === wrapper.fn && !call.op.region && call.op.user?.kind !== 'array')
  const obstacle = obstacleTo(placed, disposer)
  const isYielded = placed.handover.step.kind === 'yield'
  return (isPlainStep && isYielded && (!obstacle || obstacle === 'async-generator')) || isOrderAtStake(link, placed, disposer)
}
