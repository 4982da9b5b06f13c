// The functions whose results Cordis collects as disposers, and what they hand over.
import { dropsResult } from '../package/cordis-calls.js'
import type { Link } from '../package/link.js'
import { isNullish, type Call, type Fiber, type Frame, type List, type Site } from '../package/values.js'
import { branchesOf, opsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { isFiltered, isReordered, listsAt, partsOfList } from './list-parts.js'
import { isOnLivePath } from './liveness.js'
import { question, type Question } from './question.js'
import { beside, closuresIn, sourceOf, valuesAt } from './sites.js'

export interface Body {
  frame: Frame
  /** Only an `effect` runs its disposers in order. */
  kind: 'effect' | 'plugin' | 'init'
  fiber: Fiber
  /** Cordis's call of it. Its `via` is the `ctx.effect`, `ctx.plugin` or `ctx.inject`, if there is one. */
  call: Call
  /** Cordis never sees the result. */
  dropsResult: boolean
}

/** Something that a body returns or yields. Its own site is the value's. */
export interface Handover extends Site {
  /** The `yield` or the `return`, or for an element, the array or the `push`. */
  step: Op
  /** The `yield` or `return` of the body itself that leads here. */
  position: Op
  /** An async generator awaits it on the way. */
  isAwaited: boolean
  /** It is one of a chain: yielded, or an element of an array. */
  isChained: boolean
  order: number
  /** For an element: it is written in a list, and a `filter` may take it out again. */
  listed?: 'always' | 'maybe'
  /** It stands for many, or its place in the order is not known. */
  isUnordered?: boolean
  /** Which it comes from, where `position` hands over one of several lists or generators. */
  choice?: List
}

/** Generators that each delegate twice would double the list of yields at every level. */
const MAX_DELEGATED = 100

/** Every plugin, init and effect that is a function of the package. */
export const allBodiesOf: Question<void, Body[]> = question([], link => link.bodies.flatMap((call): Body[] => {
  const { target: frame, how, receiver, callee, fiber } = call
  // Cordis 3 never runs a generator.
  if (!frame || (frame.fn.isGenerator && link.runsOnly(call.op, 'cordis-3'))) return []
  const kind =
    how === 'effect' ? how : receiver?.kind === 'object' && receiver.form === 'instance' && frame.fn.name !== 'apply' ? 'init' : 'plugin'
  return [{ frame, kind, fiber: fiber!, call, dropsResult: kind === 'plugin' && dropsResult(link, callee, call) }]
}))

/** The bodies whose results Cordis collects. */
export const bodiesOf: Question<void, Body[]> = question([], link => allBodiesOf(link).filter(body => !body.dropsResult))

/** What a function itself returns and yields, one for each arm of a conditional. Generators and arrays are not opened. */
export const resultsOf: Question<Frame, Handover[]> = question([], (link, frame) => opsOf(frame.fn, 'return', 'yield')
  .flatMap(step => (step.subject ? branchesOf(step.subject) : []).map(op => ({
    frame, op, step, position: step, isAwaited: frame.fn.isAsync && frame.fn.isGenerator, isChained: frame.fn.isGenerator, order: 0,
  })))
  .filter(handover => !(handover.op.kind === 'literal' && valuesAt(handover).every(isNullish)) && isOnLivePath(link, handover)))

/** The lists and generators whose elements a result hands over: Cordis, `yield*` or a loop around the yield goes through them. */
function listsHandedBy(handover: Handover): List[] {
  const { step, frame: { fn } } = handover
  const isOpened = step.kind === 'yield' ? step.detail : !fn.isGenerator && !fn.isAsync
  const source = step.kind === 'yield' ? sourceOf(handover) : undefined
  const site = isOpened ? handover : source?.op.kind === 'element' ? beside(source, source.op.subject) : undefined
  // A Map gives pairs.
  return site ? listsAt(site).filter(({ form }) => form !== 'map') : []
}

const handoversIn: Question<List, Handover[]> = question([], (link, list) => {
  if (list.frame) return handoversOf(link, list.frame).slice(0, MAX_DELEGATED)
  const listed = isFiltered(link, list) ? 'maybe' : 'always'
  return partsOfList(list).flatMap(({ frame, op, step, isSpread, isUnordered }): Handover[] => {
    const handovers: Handover[] = isSpread
      ? listsAt({ frame, op }).flatMap(inner => handoversIn(link, inner)).slice(0, MAX_DELEGATED)
      : [{ frame, op, step, position: step, isAwaited: false, isChained: true, order: 0, listed }]
    return handovers.map(each => ({
      ...each,
      listed: each.listed === 'always' ? listed : each.listed,
      isUnordered: each.isUnordered || isUnordered || isReordered(link, list),
    }))
  })
})

/** The disposers that a body hands over, in order, through `yield*`, returned generators and lists. */
export const handoversOf: Question<Frame, Handover[]> = question([], (link, frame) => resultsOf(link, frame).flatMap(result => {
  const lists = listsHandedBy(result)
  const inner = lists.flatMap(list => handoversIn(link, list).map((each): Handover => ({
    ...each, position: result.position, isAwaited: each.isAwaited || result.isAwaited, choice: lists.length > 1 ? list : each.choice,
  })))
  const isWhole = result.step.kind === 'yield' ? !result.step.detail && inner.length === 0 : lists.length === 0
  return isWhole ? [result] : inner
}).map((handover, order) => ({ ...handover, order })))

/** The generators that are driven for a body: itself, and those whose yields it hands over. */
export function generatorsOf(link: Link, body: Body): Frame[] {
  const handedBy = (frame: Frame): List[] => resultsOf(link, frame).flatMap(listsHandedBy)
  const lists = new Set(handedBy(body.frame))
  for (const list of lists) {
    for (const inner of list.frame
      ? handedBy(list.frame)
      : partsOfList(list)
          .filter(({ isSpread }) => isSpread)
          .flatMap(listsAt))
      lists.add(inner)
  }
  return [...new Set([body.frame, ...[...lists].flatMap(({ frame }) => frame ?? [])])].filter(({ fn }) => fn.isGenerator)
}

/** The frames in which Cordis runs the functions that a site gives. */
export function cleanupFramesAt(site: Site): Frame[] {
  return closuresIn(valuesAt(site)).flatMap(({ frames }) =>
    frames.filter(({ callers }) => callers.some(({ how }) => how === 'cleanup' || how === 'lost')),
  )
}

/** Cordis's calls, on unload, of the package's own functions. */
export const cleanupsOf: Question<void, (Call & { target: Frame, fiber: Fiber })[]> = question([], link => [...link.frames.values()].flat()
  .flatMap(({ callers }) => callers.filter(({ how }) => how === 'cleanup') as (Call & { target: Frame, fiber: Fiber })[]))
