// Values from outside the package: globals, imports, services, and what those hold or return.
import { isCorePackage, packageNameOf } from '../cordis/packages.js'
import type { Op } from '../summary/vocabulary.js'
import { cordisKindOf, innerTypeOf, isForeignType, memberTypeOf } from './declared-types.js'
import { cordisValueOf, opaqueFiberOf } from './fibers.js'
import { createForeign, type Link } from './link.js'
import type { Call, Foreign, Value } from './values.js'

/** The key of a member whose name is computed, and of the elements of a collection. */
export const ANY_KEY = '[]'
export const AWAITED_KEY = '@awaited'
const GLOBAL_NAMES: ReadonlySet<string> = new Set(['globalThis', 'window', 'self', 'global'])
/** How long an access path may grow. */
const MAX_DEPTH = 6

function rootNamed(link: Link, name: string, origin: Foreign['origin'], path?: string): Foreign {
  let root = link.foreignRoots.get(name)
  if (!root) link.foreignRoots.set(name, root = createForeign(origin, path))
  return root
}

export function globalOf(link: Link, name: string): Foreign {
  return childOf(link, rootNamed(link, '', 'global', ''), name)
}

/** A module that is not one of the package's. One that a relative path names is a file that could not be read. */
export function foreignModuleOf(link: Link, specifier: string): Foreign {
  const name = specifier.replace(/^node:/, '')
  if (name === 'timers') return globalOf(link, 'globalThis')
  if (name === 'process') return globalOf(link, name)
  const path = isCorePackage(packageNameOf(name)) ? 'cordis' : name
  return rootNamed(link, path, 'import', /^[.#]/.test(name) ? undefined : path)
}

export function childOf(link: Link, holder: Foreign, key: string): Foreign {
  let child = holder.children?.get(key)
  if (child) return child
  const { origin, path, depth } = holder
  if (holder === link.unknown || depth >= MAX_DEPTH) return link.unknown
  if (depth === 0 && (origin === 'global' ? GLOBAL_NAMES.has(key) : origin === 'import' && key === 'default')) return holder
  if (path === 'document' && key === 'defaultView') return globalOf(link, 'globalThis')
  if (path === 'fs' && key === 'promises') return foreignModuleOf(link, 'fs/promises')
  // A context that a service hands out, such as `ctx.agent.ctx`, is not a part of it.
  const isApart = origin === 'service' && key === 'ctx'
  child = isApart ? createForeign('given') : createForeign(origin, path === undefined ? path : path ? `${path}.${key}` : key)
  child.context = isApart ? undefined : holder.context
  child.holder = holder
  child.key = key
  child.depth = depth + 1
  if (holder.type) child.type = key === ANY_KEY ? innerTypeOf(link, holder.type, 'list') : memberTypeOf(link, holder.type, key)
  ;(holder.children ??= new Map()).set(key, child)
  return child
}

/** What a foreign value resolves to, in case it is a promise. */
export function settledOf(link: Link, value: Foreign): Foreign {
  if (value.original || value === link.unknown || value.origin === 'service' || value.depth === 0 && value.origin === 'import') return value
  let settled = value.children?.get(AWAITED_KEY)
  if (!settled) {
    settled = { ...value, original: value, children: undefined, members: undefined, type: innerTypeOf(link, value.type, 'promise') }
    ;(value.children ??= new Map()).set(AWAITED_KEY, settled)
  }
  return settled
}

export function resultOf(link: Link, call: Call): Foreign {
  const { callee, result: known } = call
  if (known) return known as Foreign
  const create = (): Foreign => {
    const result = createForeign('result')
    result.call = call
    if (callee.kind === 'foreign' && callee.type) result.type = innerTypeOf(link, callee.type, 'function')
    return result
  }
  // Nameless callees share a result, or a chain of calls would multiply them.
  return call.result = callee.kind === 'foreign' && callee.path === undefined ? link.once(call, 'foreign', create) : create()
}

/** The value itself, or the one of Cordis's that its type says it is. */
export function meaningOf(link: Link, value: Foreign): Value {
  const kind = value.type && cordisKindOf(link, value.type)
  return kind ? cordisValueOf(opaqueFiberOf(value), kind) : value
}

/** Applies what the file says of an operation's result. */
export function refined(link: Link, { type, usedAsContext }: Op, value: Foreign): Value {
  const kind = cordisKindOf(link, type)
  if (kind) return cordisValueOf(opaqueFiberOf(value), kind)
  if (value !== link.unknown) value.type ??= type
  // A context is handed in. What is imported or made by a call, such as a store with an `effect` of its own, is none.
  const isHandedIn = value.origin === 'given' || (value.origin === 'result' && value.key === 'ctx')
  const isContext = usedAsContext === 'certainly' || (usedAsContext === 'likely' && isHandedIn && link.surroundings.usesCordis)
  return isContext && !isForeignType(link, value.type) ? cordisValueOf(opaqueFiberOf(value), 'context') : value
}

/** The service that a foreign value is a part of, or came from by calls. */
export function serviceBehind(value: Value | undefined): Foreign | undefined {
  // Each step leads to a value that was made earlier, so there is no circle.
  for (; value?.kind === 'foreign'; value = value.holder ?? value.call?.callee) if (value.origin === 'service') return value
  return undefined
}
