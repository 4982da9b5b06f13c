// How Fibers stand to each other.
import type { Fiber } from '../package/values.js'

/** The Fibers above this one, as far as they are known, nearest first. */
export function ancestorsOf(fiber: Fiber): Fiber[] {
  const ancestors: Fiber[] = []
  for (let current = fiber; current.parent && current.kind !== 'caller'; current = current.parent) ancestors.push(current.parent)
  return ancestors
}

export function isWithin(fiber: Fiber, ancestor: Fiber): boolean {
  return fiber === ancestor || ancestorsOf(fiber).includes(ancestor)
}

export function isKnown({ kind }: Fiber): boolean {
  return kind !== 'opaque' && kind !== 'caller'
}

/** True only where the two are provably different Fibers. */
export function areDistinct(first: Fiber, second: Fiber): boolean {
  if (first === second) return false
  return (
    isWithin(first, second)
    || isWithin(second, first)
    || (isKnown(first) && isKnown(second) && (first.kind !== 'root' || second.kind !== 'root'))
  )
}

/** Whether a Fiber lives under a `new Context()` that `other` is not part of, so that nothing but its maker unloads it. */
export function isInPrivateRoot(fiber: Fiber, other: Fiber): boolean {
  const top = ancestorsOf(fiber).at(-1) ?? fiber
  return top.kind === 'root' && top.call !== undefined && !isWithin(other, top)
}
