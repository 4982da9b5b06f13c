// Whether a generator's yield takes a disposer off its Fiber's list, and whether it matters if it does not.
import { ancestorsOf, argumentOf, contains, isLoop, type Node } from './ast.js'
import type { Disposer } from './cordis-values.js'
import { functionsIn, handoversOf, type Body, type Handover } from './effects.js'
import type { FileModel } from './file-model.js'
import { areDistinct, isWithin } from './owners.js'
import { functionOf, returnsOf } from './resolve.js'
import { commonShape, resultShapeOf } from './shapes.js'
import { disposerOf } from './values.js'
import { wrapperOf } from './wrappers.js'

export type Obstacle = 'async-generator' | 'plugin-body' | 'other-fiber'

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
  const fn = argument && depth < 3 ? functionOf(file, argument) : undefined
  const steps = fn ? handoversOf(file, fn).map(({ value }) => isAsyncCleanup(file, value, depth + 1)) : [undefined]
  return steps.includes(true) || (steps.includes(undefined) ? undefined : false)
}

function isAsyncCleanup(file: FileModel, value: Node, depth = 0): boolean | undefined {
  const held = disposerOf(file, value) ?? wrapperOf(file, value)?.forwards.map(({ disposer }) => disposer).find(disposer => takesTime(file, disposer, depth))
  if (held) return takesTime(file, held, depth)
  const functions = functionsIn(file, value)
  const shapes = functions.length > 0 ? functions.map(fn => fn.async ? 'promise' : commonShape(file, returnsOf(file, fn), false)) : [resultShapeOf(file, value)]
  return shapes.includes('promise') || (shapes.includes(undefined) ? undefined : false)
}

/** Whether leaving the disposer on its Fiber's list changes what happens before what. */
export function isOrderAtStake(file: FileModel, body: Body, handover: Handover, disposer: Disposer): boolean {
  const all = handoversOf(file, body.fn)
  const isRepeated = [...ancestorsOf(handover.site, body.fn)].some(node => isLoop(node) && contains(body.fn, node))
  const others = all.filter(other => other.site !== handover.site || (other !== handover && handover.site.type === 'YieldExpression' && handover.site.delegate))
  const later = isRepeated ? all : others.filter(other => all.indexOf(other) > all.indexOf(handover))
  if (later.some(({ value }) => isAsyncCleanup(file, value))) return true
  // In a plugin body, one slow cleanup is enough: nothing there waits for anything.
  return takesTime(file, disposer, 0) === true && (others.length > 0 || isRepeated)
}

/** Whether the Fiber that holds the disposer is itself unloaded only by an earlier yield of this effect. */
export function isHeldUntilLater(file: FileModel, body: Body, handover: Handover, disposer: Disposer): boolean {
  const all = handoversOf(file, body.fn)
  return all.slice(0, all.indexOf(handover)).some(({ value }) => {
    const earlier = disposerOf(file, value)
    return !!earlier?.unloads && earlier.isExact && !obstacleTo(file, body, earlier) && isWithin(file, disposer.owner, earlier.unloads)
  })
}
