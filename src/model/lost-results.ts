// What is lost when Cordis drops the result of a plugin.
import type { Link } from '../package/link.js'
import type { Site, Value } from '../package/values.js'
import { receiverOf } from '../summary/ops.js'
import type { Body } from './bodies.js'
import { doesOwnWork, isAlsoRegistered, mayBeHeld } from './held-cleanups.js'
import { shapeAt, shapeOfValues } from './shapes.js'
import { presentAt } from './sites.js'
import { isDropped } from './uses.js'

export type Loss = 'cleanup' | 'promise'

function isLostCleanup(link: Link, value: Value, isElement = false): boolean {
  if (isAlsoRegistered(link, value)) return false
  switch (value.kind) {
    case 'disposer':
      return value.origin === 'untied'
    case 'closure':
      return value.frames.some(frame => doesOwnWork(link, frame))
    case 'bound':
      return value.targets.values.some(target => (target.kind === 'foreign' ? !mayBeHeld(target) : isLostCleanup(link, target)))
    case 'list':
      return !isElement && (value.form === 'generator' || value.elements.values.some(element => isLostCleanup(link, element, true)))
    case 'foreign':
      return value.origin !== 'given' && !mayBeHeld(value) && shapeOfValues(link, [value]) === 'function'
    default:
      return false
  }
}

/** Whether only a type can tell what the result is. What a service or Cordis gives is tied anyway. */
export function mayBeLost(link: Link, site: Site): boolean {
  return (
    shapeAt(link, site) === undefined
    && presentAt(site).some(value => value.kind === 'foreign' && value.origin !== 'given' && !mayBeHeld(value))
  )
}

export function lossAt(link: Link, site: Site): Loss | undefined {
  if (presentAt(site).some(value => isLostCleanup(link, value))) return 'cleanup'
  const isSettled = !!receiverOf(site.op, 'resolve') && site.op.operands.length === 0
  const isTied = presentAt(site).every(value => value.kind === 'foreign' && !!value.call && value.call.callee.kind !== 'foreign')
  return link.runsOnly(site.op, 'cordis-4') && shapeAt(link, site) === 'promise' && !isSettled && !isTied ? 'promise' : undefined
}

/** Whether the package also calls a plugin as an ordinary function, and takes its result. */
export function isResultReadElsewhere({ frame }: Body): boolean {
  return frame.closure!.frames.some(({ callers }) =>
    callers.some(call => call.how === 'call' && call.frame.isInPlugin && !isDropped(call.op)),
  )
}
