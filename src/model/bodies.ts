// The functions whose results Cordis collects as disposers, and what they hand over.
import { dropsResult } from '../package/cordis-calls.js'
import type { Link } from '../package/link.js'
import { isNullish, type Call, type Fiber, type Frame, type List, type Site } from '../package/values.js'
import { branchesOf, opsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { isOnLivePath } from './liveness.js'
import { question, type Question } from './question.js'
import { beside, closuresIn, onlyOf, valuesAt } from './sites.js'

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

/** The list or generator that a result stands for, where Cordis or `yield*` goes through it. */
export function listHandedBy(handover: Handover): List | undefined {
  const { step, frame } = handover
  const value = onlyOf(valuesAt(handover))
  const isOpened = step.kind === 'yield' ? step.detail : !frame.fn.isGenerator && !frame.fn.isAsync
  return isOpened && value?.kind === 'list' ? value : undefined
}

const handoversIn: Question<List, Handover[]> = question([], (link, list) => {
  if (list.frame) return handoversOf(link, list.frame).slice(0, MAX_DELEGATED)
  const sources = [...list.site.op.kind === 'array' ? [list.site] : [], ...list.form === 'map' ? [] : list.fills ?? []]
  return sources.flatMap(source => source.op.operands.flatMap(branchesOf).flatMap((op): Handover[] => {
    const spread = op.kind === 'spread' ? onlyOf(valuesAt(beside(source, op))) : undefined
    if (op.kind === 'spread') return spread?.kind === 'list' ? handoversIn(link, spread).slice(0, MAX_DELEGATED) : []
    return [{ frame: source.frame, op, step: source.op, position: source.op, isAwaited: false, isChained: true, order: 0 }]
  }))
})

/** The disposers that a body hands over, in order, through `yield*`, returned generators and arrays. */
export const handoversOf: Question<Frame, Handover[]> = question([], (link, frame) => resultsOf(link, frame).flatMap(result => {
  const list = listHandedBy(result)
  if (!list) return result.step.kind === 'yield' && result.step.detail ? [] : [result]
  return handoversIn(link, list).map(inner => ({ ...inner, position: result.position, isAwaited: inner.isAwaited || result.isAwaited }))
}).map((handover, order) => ({ ...handover, order })))

/** The generators that Cordis drives for a body: itself, one that it returns, and those behind `yield*`. */
export function generatorsOf(link: Link, body: Body): Frame[] {
  const frames = new Set([body.frame])
  for (const frame of frames) for (const result of resultsOf(link, frame)) frames.add(listHandedBy(result)?.frame ?? frame)
  return [...frames].filter(({ fn }) => fn.isGenerator)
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
