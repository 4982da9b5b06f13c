// Whether a generator's yield takes a disposer off its Fiber's list, and whether it matters if it does not.
import { question, type FileModel, type Question } from '../file-model.js'
import { ancestorsOf, argumentOf, enclosingFunction, isLoop, lastNameOf, receiverOf, rootOf, type Fn, type Node } from '../syntax/ast.js'
import type { Variable } from '../syntax/bindings.js'
import { areExclusive } from '../syntax/branches.js'
import { functionOf, resolve, returnsOf } from '../syntax/resolve.js'
import { pushTo } from '../syntax/syntax-index.js'
import { variableOf } from '../syntax/variables.js'
import type { Disposer } from '../values/cordis-values.js'
import { ancestorOwnersOf, areDistinct, type Owner } from '../values/owners.js'
import { commonShape, resultShapeOf } from '../values/shapes.js'
import { disposerOf } from '../values/value-of.js'
import { functionsIn, generatorBodiesOf, generatorsOf, handoversOf, type Body, type Handover } from './effects.js'
import { wrapperOf } from './wrappers.js'

export type Obstacle = 'async-generator' | 'plugin-body' | 'other-fiber'

const MAX_NESTED_EFFECTS = 3

/** What keeps this body from adopting the disposer, where that can be shown. */
export function obstacleTo(file: FileModel, body: Body, disposer: Disposer): Obstacle | undefined {
  if (body.kind !== 'effect') return 'plugin-body'
  if (body.fn.async) return 'async-generator'
  return areDistinct(file, body.owner, disposer.owner) ? 'other-fiber' : undefined
}

/** Whether calling the disposer takes time: `undefined` where that is unknown. */
function takesTime(file: FileModel, disposer: Disposer, depth: number): boolean | undefined {
  if (disposer.origin === 'fiber' || disposer.origin === 'provide') return true
  if (disposer.origin !== 'effect') return false
  const argument = disposer.call && argumentOf(disposer.call, 0)
  const fn = argument && depth < MAX_NESTED_EFFECTS ? functionOf(file, argument) : undefined
  if (!fn) return undefined
  const steps = handoversOf(file, fn).map(({ value }) => isAsyncCleanup(file, value, depth + 1))
  return steps.includes(true) || (steps.includes(undefined) ? undefined : false)
}

function isAsyncCleanup(file: FileModel, value: Node, depth = 0): boolean | undefined {
  const held = disposerOf(file, value)
    ?? wrapperOf(file, value)?.forwards.map(({ disposer }) => disposer).find(disposer => takesTime(file, disposer, depth))
  if (held) return takesTime(file, held, depth)
  const functions = functionsIn(file, value)
  const shapes = functions.map(fn => fn.async ? 'promise' : commonShape(file, returnsOf(file, fn), false))
  if (functions.length === 0) shapes.push(resultShapeOf(file, value))
  return shapes.includes('promise') || (shapes.includes(undefined) ? undefined : false)
}

const asyncCleanupsOf: Question<Fn, Handover[]> = question([], (file, fn) =>
  handoversOf(file, fn).filter(({ value }) => isAsyncCleanup(file, value)))

/** Whether one run of a body never makes both handovers. Those that come through `yield*` are not compared. */
function areAlternatives(one: Handover, other: Handover): boolean {
  return one.position === one.site && other.position === other.site && areExclusive(one.value, other.value)
}

/** Whether leaving the disposer on its Fiber's list changes what happens before what. */
export function isOrderAtStake(file: FileModel, { fn }: Body, handover: Handover, disposer: Disposer): boolean {
  const { site, order } = handover
  const isRepeated = [...ancestorsOf(site, enclosingFunction(site))].some(isLoop)
  const isBeside = (other: Handover): boolean => other !== handover && !areAlternatives(other, handover)
  if (asyncCleanupsOf(file, fn).findLast(slow => isRepeated || (slow.order > order && isBeside(slow)))) return true
  return takesTime(file, disposer, 0) === true && (isRepeated || handoversOf(file, fn).some(isBeside))
}

/** The Fibers whose `dispose` a body adopts, each with its place in the order. */
const adoptedFibersOf: Question<Body, Map<Owner | undefined, number>> = question(new Map(), (file, body) => {
  const orders = new Map<Owner | undefined, number>()
  for (const { value, order } of handoversOf(file, body.fn)) {
    const disposer = disposerOf(file, value)
    if (disposer?.unloads && disposer.isExact && !obstacleTo(file, body, disposer)) orders.set(disposer.unloads, order)
  }
  return orders
})

/** Whether the Fiber that holds the disposer is itself unloaded only by an earlier yield of this effect. */
export function isHeldUntilLater(file: FileModel, body: Body, { order }: Handover, { owner }: Disposer): boolean {
  return [owner, ...ancestorOwnersOf(file, owner)].some(fiber => (adoptedFibersOf(file, body).get(fiber) ?? order) < order)
}

/** The `new Promise(…)`, `fiber.await()` and `fiber.inertia` that a cleanup waits for. */
function signalsAwaitedBy(file: FileModel, cleanup: Fn): Node[] {
  return [...returnsOf(file, cleanup), ...file.syntax.own(cleanup, 'AwaitExpression').map(({ argument }) => argument)]
    .map(awaited => resolve(file, awaited))
    .filter(awaited => awaited.type === 'NewExpression' || !!receiverOf(awaited, 'await') || lastNameOf(awaited) === 'inertia')
}

/** For each variable, the last of a body's disposers that waits for something made from it. */
const lastWaitersOf: Question<Fn, Map<Variable | undefined, number>> = question(new Map(), (file, fn) => {
  const orders = new Map<Variable | undefined, number>()
  for (const { value, order } of handoversOf(file, fn)) {
    const signals = functionsIn(file, value).flatMap(cleanup => signalsAwaitedBy(file, cleanup))
    for (const name of signals.flatMap(signal => file.syntax.within(signal, 'Identifier'))) orders.set(variableOf(file, name), order)
  }
  return orders
})

/** Once adopted, a disposer runs after every later yield, so one of those that waits for it would wait for ever. */
export function isAwaitedLater(file: FileModel, { fn }: Body, { order }: Handover, target: Node): boolean {
  const subject = variableOf(file, rootOf(target))
  return !!subject && (lastWaitersOf(file, fn).get(subject) ?? order) > order
}

/** The bodies that run each generator, directly or through `yield*`. */
const driversOf: Question<void, Map<Fn | undefined, Body[]>> = question(new Map(), file => {
  const drivers = new Map<Fn | undefined, Body[]>()
  for (const body of generatorBodiesOf(file)) for (const generator of generatorsOf(file, body.fn)) pushTo(drivers, generator, body)
  return drivers
})

/** A generator that two bodies share may have its yields adopted by one and not by the other. */
export function isAdoptedByAll(file: FileModel, { site }: Handover, disposer: Disposer): boolean {
  return driversOf(file).get(enclosingFunction(site))?.every(body => !obstacleTo(file, body, disposer)) ?? true
}
