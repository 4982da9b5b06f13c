// Fibers, and the members of Cordis's own objects.
import { CONTEXT_METHODS, CORE_METHODS, FIBER_METHODS, type TypeKind } from '../cordis/api.js'
import { createForeign, type Link } from './link.js'
import type { Call, Context, CordisObject, Disposer, Fiber, Foreign, Method, Value } from './values.js'

export function createFiber(kind: Fiber['kind'], parent?: Fiber, call?: Call): Fiber {
  return { kind, parent, call, holders: new Set(), values: new Map() }
}

function remembered<V extends Value>(values: Map<string, Value>, key: string, create: () => V): V {
  if (!values.has(key)) values.set(key, create())
  return values.get(key) as V
}

export function contextOf(fiber: Fiber, isExtended = false): Context {
  return remembered(fiber.values, isExtended ? 'extended' : 'context', () => ({ kind: 'context', fiber, isExtended, parts: new Map() }))
}

export function cordisValueOf(fiber: Fiber, kind: TypeKind | 'scope-dispose'): Context | CordisObject {
  return kind === 'context' ? contextOf(fiber) : remembered(fiber.values, kind, () => ({ kind, fiber }))
}

/** The Fiber behind a value of which only a type or a use says that it is Cordis's. */
export function opaqueFiberOf(value: Foreign): Fiber {
  return value.fiber ??= createFiber('opaque')
}

/** The `dispose` of a Fiber stands on the list of its parent. */
export function disposerOfFiber(fiber: Fiber): Disposer {
  return remembered(fiber.values, 'disposer', (): Disposer => ({
    kind: 'disposer', origin: 'fiber', fiber: fiber.parent ?? createFiber('opaque'), isExact: true, unloads: fiber, call: fiber.call,
  }))
}

function methodOf(fiber: Fiber, of: Method['of'], name: string): Method {
  return remembered(fiber.values, `${of}.${name}`, () => ({ kind: 'method', fiber, of, name }))
}

export function serviceOf(context: Context, name: string): Foreign {
  return remembered(context.parts, name, () => ({ ...createForeign('service', name), context, key: name }))
}

function rootOf(link: Link, fiber: Fiber): Fiber {
  let top = fiber
  while (top.parent) top = top.parent
  if (top.kind === 'root') return top
  return link.root ??= createFiber('root')
}

/** Undefined where Cordis has no such member, or the analysis does not know it. */
export function cordisMemberOf(link: Link, value: Context | CordisObject, name: string): Value | undefined {
  const { fiber } = value
  switch (value.kind) {
    case 'context':
      if (name === 'root') return remembered(value.parts, name, () => contextOf(rootOf(link, fiber)))
      if (name === 'fiber' || name === 'registry' || name === 'events' || name === 'reflect') return cordisValueOf(fiber, name)
      return CONTEXT_METHODS.has(name) ? methodOf(fiber, 'context', name) : serviceOf(value, name)
    case 'fiber':
      if (name === 'dispose') return disposerOfFiber(fiber)
      if (name === 'ctx') return contextOf(fiber)
      return FIBER_METHODS.has(name) ? methodOf(fiber, 'fiber', name) : undefined
    case 'scope':
      if (name === 'rawDispose') return disposerOfFiber(fiber)
      if (name === 'ctx') return contextOf(fiber)
      return name === 'dispose' ? cordisValueOf(fiber, 'scope-dispose') : undefined
    case 'scope-dispose':
      return undefined
    default:
      return CORE_METHODS[value.kind].includes(name) ? methodOf(fiber, value.kind, name) : undefined
  }
}
