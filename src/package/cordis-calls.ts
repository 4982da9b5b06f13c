// What Cordis does with the functions, plugins and services that it is given.
import { DERIVE, LISTEN, MOUNT, TIMERS } from '../cordis/api.js'
import { DSH_EXACT_DISPOSERS } from '../cordis/services.js'
import { keyAmong } from './built-ins.js'
import { contextOf, cordisValueOf, createFiber, opaqueFiberOf, serviceOf } from './fibers.js'
import { ANY_KEY, resultOf } from './foreign.js'
import type { Link } from './link.js'
import { cellOf, memberOf, providedCell, viewOf } from './members.js'
import {
  isLocalFunction, isPrimitive, NONE, platformPathOf, union, type Call, type Disposer, type Fiber, type How, type Method, type Obj,
  type Site, type Value, type Values,
} from './values.js'

/** The key of `[Service.init]`. */
export const INIT = '@Service.init'

function performFor(
  link: Link,
  site: Site,
  how: How,
  fiber: Fiber,
  callee: Value,
  receiver: Value | undefined,
  args: Values[],
  via?: Call,
): Values {
  const call = link.callAt(site, how, callee, receiver, args, via)
  const isBody = (how === 'effect' || how === 'mount') && !call.fiber
  call.fiber = fiber
  if (isBody) link.bodies.push(call)
  return link.perform(call)
}

/** Takes the disposers out of a result: a function, or a list or a promise of those. */
export function collect(link: Link, site: Site, how: 'cleanup' | 'lost', fiber: Fiber, results: Values, via: Call | undefined): void {
  const values = new Set(results)
  for (const value of values) {
    const cell = value.kind === 'list' ? value.elements : value.kind === 'promise' ? value.resolution : undefined
    if (cell) for (const each of link.read(site.frame, cell)) values.add(each)
    else if (value.kind !== 'object' && (value.kind !== 'foreign' || value.key !== undefined))
      performFor(link, site, how, fiber, value, undefined, [], via)
    else if (how === 'cleanup') link.escape(site, [value])
  }
}

/** Cordis 4 calls a plugin with `new` if it can; Cordis 3 ignores the result of every plugin. */
export function dropsResult(link: Link, plugin: Value, site: Site): boolean {
  const isCalledWithNew = plugin.kind === 'closure' && plugin.fn.form === 'function' && !plugin.fn.isAsync && !plugin.fn.isGenerator
  return isCalledWithNew || link.runsOnly(site.op, 'cordis-3')
}

/** Runs a plugin, in any of its forms, on its Fiber. */
export function mount(link: Link, site: Site, fiber: Fiber, plugin: Value, config: Values, via?: Call): void {
  fiber.holders.add(plugin)
  const args = [[contextOf(fiber)], config]
  for (const body of plugin.kind === 'object' ? memberOf(link, site, plugin, 'apply') : [plugin]) {
    fiber.holders.add(body)
    if (body.kind === 'foreign') link.escape(site, config)
    if (body.kind === 'class') {
      for (const instance of performFor(link, site, 'mount', fiber, body, undefined, args, via)) runInit(link, site, fiber, instance, via)
    } else if (isLocalFunction(body)) {
      const results = performFor(link, site, 'mount', fiber, body, plugin === body ? undefined : plugin, args, via)
      collect(link, site, dropsResult(link, body, site) ? 'lost' : 'cleanup', fiber, results, via)
    }
  }
}

function runInit(link: Link, site: Site, fiber: Fiber, instance: Value, via: Call | undefined): void {
  for (const init of memberOf(link, site, instance, INIT).filter(isLocalFunction)) {
    collect(link, site, 'cleanup', fiber, performFor(link, site, 'mount', fiber, init, instance, [], via), via)
  }
}

/** `super(ctx, name)` in a subclass of Service, or of a foreign class that takes a context and so may be one. */
export function becomeService(link: Link, call: Call, instance: Obj): void {
  const contexts = (call.args[0] ?? NONE).filter(value => value.kind === 'context')
  const isService = platformPathOf(call.callee) === 'cordis.Service'
  const own = cellOf(instance, 'ctx')
  own.isDeclared ||= contexts.length > 0
  link.add(call, own, isService ? call.args[0] ?? NONE : contexts)
  if (contexts.length === 0) return
  instance.service = call
  const name = keyAmong(call.args[1] ?? NONE)
  if (name !== ANY_KEY) link.add(call, providedCell(link, name), [viewOf(instance)])
  const isOnCordis3 = link.runsOnly(call.op, 'cordis-3')
  const hooks: [string, How][] = isOnCordis3 ? [['start', 'then'], ['stop', 'cleanup']] : isService ? [['stop', 'lost']] : []
  for (const [key, how] of hooks) {
    for (const hook of memberOf(link, call, instance, key).filter(isLocalFunction))
      performFor(link, call, how, contexts[0]!.fiber, hook, instance, [], call)
  }
}

export function disposerOf(call: Call, fiber: Fiber, origin: Disposer['origin'], path?: string): Values {
  const isExact = path === undefined || (origin === 'tied' && DSH_EXACT_DISPOSERS.has(path))
  return [call.result ??= { kind: 'disposer', fiber, origin, isExact, call, path }]
}

export function createScope(call: Call): Values {
  const parent = call.args[0]?.map(value => value.kind === 'foreign' ? opaqueFiberOf(value) : 'fiber' in value && value.fiber).find(Boolean)
  if (!parent) return NONE
  return [call.result ??= cordisValueOf(createFiber('scope', parent, call), 'scope')]
}

export function createRoot(call: Call): Values {
  return [call.result ??= contextOf(createFiber('root', undefined, call))]
}

function runLater(link: Link, call: Call, callbacks: Values | undefined): void {
  for (const callback of callbacks?.filter(value => !isPrimitive(value)) ?? NONE)
    link.perform(link.callAt(call, 'callback', callback, undefined, [], call))
}

export function callCordis(link: Link, call: Call, { fiber, name, of }: Method): Values {
  const [first = NONE, second = NONE] = call.args
  const isOnCordis3 = link.runsOnly(call.op, 'cordis-3')
  if (name === 'effect') {
    for (const body of first)
      collect(link, call, 'cleanup', fiber, performFor(link, call, 'effect', fiber, body, undefined, [], call), call)
    return disposerOf(call, fiber, 'effect')
  }
  if (LISTEN.includes(name)) {
    const event = keyAmong(first)
    if (event === 'dispose') collect(link, call, isOnCordis3 ? 'cleanup' : 'lost', fiber, second, call)
    else runLater(link, call, second)
    // One of several names, or one that is worked out, may be `dispose`.
    const mayBeDispose = event === ANY_KEY && first.some(name => name.kind !== 'constant' || name.value === 'dispose')
    if (isOnCordis3 && mayBeDispose) link.escape(call, second)
    return disposerOf(call, fiber, 'listener')
  }
  if (TIMERS.includes(name)) {
    // Without a callback these give a promise or an iterator.
    if (call.args.length < 2) return [resultOf(link, call)]
    runLater(link, call, first)
    return disposerOf(call, fiber, 'timer')
  }
  if (MOUNT.includes(name)) {
    const child = call.fiber ??= createFiber('plugin', fiber, call)
    const mountsFirst = name === 'plugin' || call.args.length === 1
    for (const plugin of mountsFirst ? first : second)
      mount(link, call, child, plugin, (mountsFirst && call.args[1]) || link.unknowns, call)
    return [cordisValueOf(child, 'fiber')]
  }
  if (DERIVE.includes(name)) return [contextOf(fiber, true)]
  const service = keyAmong(first)
  if (name === 'get' && of !== 'registry') {
    if (first.length === 0) return NONE
    return service === ANY_KEY
      ? link.unknowns
      : union([serviceOf(contextOf(fiber), service)], link.read(call.frame, providedCell(link, service)))
  }
  if (name === 'provide' || name === 'set') link.add(call, providedCell(link, service), second)
  else if (name !== 'delete') link.escape(call, call.args.flat())
  return name === 'provide' ? disposerOf(call, fiber, 'provide') : [resultOf(link, call)]
}
