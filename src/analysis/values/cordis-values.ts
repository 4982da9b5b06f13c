// What Cordis's own members and calls give, once it is known what they are taken from.
import { CONTEXT_METHODS, CORE_METHODS, DERIVE, FIBER_METHODS, LISTEN, MOUNT, TIMERS, type CoreService } from '../../cordis/api.js'
import { DSH_EXACT_DISPOSERS, DSH_REGISTRATIONS, DSH_SERVICES, type Binding } from '../../cordis/services.js'
import type { FileModel } from '../file-model.js'
import { argumentOf, type Call } from '../syntax/ast.js'
import { constantString } from '../syntax/constants.js'
import { holderOf, internOwner, type Owner } from './owners.js'

export interface Disposer {
  kind: 'disposer'
  /** The Fiber that holds it. Nothing holds an `untied` one. */
  owner: Owner
  origin: 'effect' | 'listener' | 'provide' | 'timer' | 'fiber' | Binding
  /** Whether it is the very function on the Fiber's list, which an effect can adopt. */
  isExact: boolean
  /** The call that made it. */
  call?: Call
  /** The Fiber that it unloads. */
  unloads?: Owner
  /** The service method that made it. */
  path?: string
}

export type Value =
  /** `isExtended`: the context may have members of its own. */
  | { kind: 'context', owner: Owner, isExtended?: boolean }
  /** `instance` is the `this` of a Service. */
  | { kind: 'fiber' | 'scope' | 'instance' | CoreService, owner: Owner }
  /** A service or a member of one, such as `webServer.register`. */
  | { kind: 'service', owner: Owner, path: string }
  | { kind: 'method', owner: Owner, of: 'context' | 'fiber' | CoreService, name: string }
  /** A Scope's `dispose`, which wraps its `rawDispose`. */
  | { kind: 'scope-dispose', owner: Owner }
  | Disposer

export function isKnownService(file: FileModel, name: string): boolean {
  return DSH_SERVICES.has(name) || file.settings.services.has(name)
}

/** dsh runs on Cordis 4 only; on Cordis 3 a service of the same name is another one. */
export function bindingOf(file: FileModel, path: string): Binding | undefined {
  const configured = file.settings.registrations.get(path)
  if (configured) return configured
  const builtIn = DSH_REGISTRATIONS.get(path)
  return builtIn && file.runsOnly('cordis-4') ? builtIn : undefined
}

export function disposerOfFiber(file: FileModel, fiber: Owner): Disposer {
  const call = fiber.kind === 'child' ? fiber.node : undefined
  return { kind: 'disposer', origin: 'fiber', owner: holderOf(file, fiber), isExact: true, unloads: fiber, call }
}

export function memberValue(file: FileModel, value: Value, name: string): Value | undefined {
  const { owner } = value
  switch (value.kind) {
    case 'context':
      if (name === 'root') return { kind: 'context', owner: internOwner(file, { kind: 'root', node: file.sourceCode.ast }) }
      if (name === 'fiber' || name === 'registry' || name === 'events' || name === 'reflect') return { kind: name, owner }
      return CONTEXT_METHODS.has(name) ? { kind: 'method', of: 'context', name, owner } : { kind: 'service', path: name, owner }
    case 'instance':
      return name === 'ctx' ? { kind: 'context', owner } : undefined
    case 'fiber':
      if (name === 'dispose') return disposerOfFiber(file, owner)
      if (name === 'ctx') return { kind: 'context', owner }
      return FIBER_METHODS.has(name) ? { kind: 'method', of: 'fiber', name, owner } : undefined
    case 'scope':
      if (name === 'rawDispose') return disposerOfFiber(file, owner)
      if (name === 'ctx') return { kind: 'context', owner }
      return name === 'dispose' ? { kind: 'scope-dispose', owner } : undefined
    case 'registry':
    case 'events':
    case 'reflect':
      return CORE_METHODS[value.kind].includes(name) ? { kind: 'method', of: value.kind, name, owner } : undefined
    case 'service':
      // A context that a service hands out, such as `ctx.agent.ctx`, is not a part of it.
      return name === 'ctx' ? undefined : { kind: 'service', path: `${value.path}.${name}`, owner }
    default:
      return undefined
  }
}

export function callValue(file: FileModel, callee: Value, call: Call): Value | undefined {
  const { owner } = callee
  const disposer = (origin: Disposer['origin']): Disposer => ({ kind: 'disposer', origin, owner, isExact: true, call })
  if (callee.kind === 'service') {
    const { path } = callee
    const binding = bindingOf(file, path)
    return binding && { ...disposer(binding), isExact: binding === 'tied' && DSH_EXACT_DISPOSERS.has(path), path }
  }
  if (callee.kind !== 'method') return undefined
  const { name } = callee
  if (name === 'effect' || name === 'provide') return disposer(name)
  if (LISTEN.includes(name)) return disposer('listener')
  // Without a callback these give a promise or an iterator.
  if (TIMERS.includes(name)) return call.arguments.length > 1 ? disposer('timer') : undefined
  if (MOUNT.includes(name)) return { kind: 'fiber', owner: internOwner(file, { kind: 'child', node: call, parent: owner }) }
  if (DERIVE.includes(name)) return { kind: 'context', owner, isExtended: true }
  const path = name === 'get' ? constantString(file, argumentOf(call, 0)) : undefined
  return path === undefined ? undefined : { kind: 'service', path, owner }
}
