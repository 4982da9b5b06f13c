// Calls that leave the package: what becomes of their arguments, and what they give.
import { KOISHI_CONSOLE_HANDLER, KOISHI_FILTERS } from '../cordis/members.js'
import { SCOPE_PACKAGE } from '../cordis/packages.js'
import {
  ADDS_LISTENER, CHAINED, KEEPS_NOTHING, LOGS, RELEASES, REMOVES_LISTENER, SCHEDULERS, soundsLikeRelease,
} from '../cordis/platform.js'
import { CONFIGURES_HANDLE, resourceKindOf } from '../cordis/resources.js'
import { callBuiltIn, keyAmong } from './built-ins.js'
import { becomeService, collect, createRoot, createScope, disposerOf } from './cordis-calls.js'
import { ANY_KEY, foreignModuleOf, meaningOf, resultOf, serviceBehind } from './foreign.js'
import { lineageOf } from './frames.js'
import type { Link } from './link.js'
import { memberOf } from './members.js'
import {
  identityOf, isAt, isLocalFunction, isPrimitive, makerPathOf, NONE, platformPathOf, withEntry, type Call, type Disposer, type Escape,
  type Foreign, type Obj, type Site, type Value, type Values,
} from './values.js'

const SCOPE_MAKERS = [`${SCOPE_PACKAGE}.createScope`, 'eslint-plugin-cordis/runtime-shim.createScope']
/** Base classes that call no method of their subclasses. */
const PASSIVE_BASE = /^(?:events(?:\.EventEmitter)?|eventemitter3(?:\.EventEmitter)?|EventTarget|Map|Set|Array|\w*Error|cordis\.Service)$/
/** What a base class may call when it ends: a stream's `_destroy`, or an `onStop`. */
const END_HOOK = /^_(?:final|flush)$|^(?:_|on|before|after|do|will|did)(?:dispos|clos|stop|destroy|clean|unload|tear|shut|disconnect|end)/i
/** How deep in an argument a handler is looked for. */
const MAX_HANDLER_DEPTH = 2
/** More places than this add nothing to "it escapes". */
const MAX_ESCAPES = 16

/** The names of an instance's methods. */
export function methodKeysOf(instance: Obj): string[] {
  const prototypes = new Set<Value>(instance.class ? lineageOf(instance.class).map(each => each.prototype) : instance.inherits?.values)
  for (const each of instance.class ? [] : prototypes) for (const base of each.inherits?.values ?? NONE) prototypes.add(base)
  const keys = [...prototypes].flatMap(({ kind, members }) => kind === 'object' ? [...members!.keys()] : [])
  return [...new Set(keys)].filter(key => key !== 'constructor' && !/^@(?!Symbol\.(?:d|asyncD)ispose)|^#|^[gs]et /.test(key))
}

function callFromElsewhere(link: Link, site: Site, callee: Value, receiver?: Value): void {
  link.perform(link.callAt(site, 'escape', callee, receiver, []))
}

function noteEscape(value: Foreign | Disposer, site: Escape): void {
  const { escapes } = value
  const { frame, op, isInField } = site
  const alike = escapes?.filter(each => each.isInField === isInField)
  if (alike && (alike.length >= MAX_ESCAPES || alike.some(each => isAt(each, site)))) return
  value.escapes = withEntry(escapes, { frame, op, isInField })
}

/** Code outside the package may do anything with a value: call it, call its methods, or take what it holds. */
export function escape(link: Link, site: Escape, escaped: Value): void {
  const value = identityOf(escaped)
  if (value.kind === 'foreign' || value.kind === 'disposer') {
    if (value.call) noteEscape(value, site)
    return
  }
  if (value.escapedAt) return
  const isInField = site.isInField || (value.kind === 'object' && value.form === 'instance') || undefined
  const at: Escape = { frame: site.frame, op: site.op, isInField }
  value.escapedAt = at
  if (isLocalFunction(value)) callFromElsewhere(link, at, value)
  if (value.kind === 'promise') link.escapeCell(at, value.resolution)
  if (value.kind === 'list') {
    link.escapeCell(at, value.elements)
    link.add(at, value.elements, link.unknowns)
  }
  if (value.kind !== 'object' || value.form === 'prototype') return
  for (const cell of value.members!.values()) link.escapeCell(at, cell)
  if (value.form !== 'instance') return link.escape(at, value.inherits?.values ?? NONE)
  for (const key of methodKeysOf(value)) {
    for (const method of memberOf(link, undefined, value, key).filter(isLocalFunction)) callFromElsewhere(link, at, method, escaped)
  }
}

function callBack(link: Link, call: Call, callback: Value, receiver: Value | undefined, key?: string): void {
  const later = link.callAt(call, 'callback', callback, receiver, [], call)
  later.key = key
  link.perform(later)
}

/** A service calls the functions in what it is given, and has no reason to reach further. */
function handOver(link: Link, call: Call, value: Value, depth: number): void {
  if (value.kind === 'list' && depth < MAX_HANDLER_DEPTH) {
    for (const element of link.read(call.frame, value.elements)) handOver(link, call, element, depth + 1)
  } else if (value.kind === 'object' && depth < MAX_HANDLER_DEPTH) {
    const isInstance = value.form === 'instance'
    for (const key of isInstance ? methodKeysOf(value) : value.members!.keys()) {
      for (const member of isInstance ? memberOf(link, call, value, key) : link.read(call.frame, value.members!.get(key)!)) {
        if (isLocalFunction(member)) callBack(link, call, member, value, key)
        else if (!isInstance) handOver(link, call, member, depth + 1)
      }
    }
    for (const spread of isInstance ? NONE : (value.inherits?.values ?? NONE))
      if (spread.hasFunctions) handOver(link, call, spread, depth + 1)
  } else if (value.kind !== 'object') {
    link.escape(call, [value])
  }
}

function passArguments(link: Link, call: Call, callee: Foreign): void {
  // Koishi has a service named `console`.
  const [key, path] = [callee.key ?? '', platformPathOf(callee) ?? '']
  if (call.args.length === 0 || KEEPS_NOTHING.test(path) || LOGS.test(key) || REMOVES_LISTENER.test(key)) return
  const isForService = serviceBehind(callee) !== undefined
  // An emitter is the `this` of its listeners, and an interval of its callback. What a service gives its handlers is not known.
  const isOwnSelf = !isForService || (ADDS_LISTENER.test(key) && callee.path !== KOISHI_CONSOLE_HANDLER)
  const self = path === 'setInterval' ? resultOf(link, call) : isOwnSelf ? call.receiver : undefined
  const callbacks = SCHEDULERS.test(path) ? call.args[0] : ADDS_LISTENER.test(key) ? call.args[1] ?? call.args[0] : undefined
  for (const values of call.args) {
    for (const value of values) {
      if (isPrimitive(value)) continue
      if (isLocalFunction(value)) callBack(link, call, value, self)
      else if (value.kind === 'foreign' && value.key !== undefined && values === callbacks) callBack(link, call, value, undefined)
      else if (isForService) handOver(link, call, value, 0)
      else link.escape(call, [value])
    }
  }
}

/** `super(…)`, where the base class is foreign. */
function constructBase(link: Link, call: Call, base: Foreign, instance: Obj): void {
  becomeService(link, call, instance)
  if (PASSIVE_BASE.test(base.path ?? '')) return
  link.escape(call, call.args.flat())
  for (const key of methodKeysOf(instance).filter(each => soundsLikeRelease(each) || END_HOOK.test(each))) {
    for (const method of memberOf(link, call, instance, key).filter(isLocalFunction)) callFromElsewhere(link, call, method, instance)
  }
}

/** Some emitters return a remover from `on`. One whose result is chained with more of the same does not. */
function givesReceiver({ op: { user } }: Call, receiver: Foreign, key: string): boolean {
  const changesListeners = (name = ''): boolean => ADDS_LISTENER.test(name) || REMOVES_LISTENER.test(name)
  if (receiver.call && CHAINED.test(key)) return true
  if (user?.kind !== 'get') return false
  return CONFIGURES_HANDLE.test(key)
    ? !!resourceKindOf(makerPathOf(receiver.call?.callee))
    : changesListeners(key) && changesListeners(user.key)
}

export function callForeign(link: Link, call: Call, callee: Foreign): Values {
  const { path, key = '', origin, context } = callee
  const { receiver } = call
  if (call.via?.callee.kind === 'class' && receiver?.kind === 'object' && receiver.form === 'instance') {
    constructBase(link, call, callee, receiver)
    return NONE
  }
  if (path !== undefined && origin !== 'service') {
    if (SCOPE_MAKERS.includes(path)) return createScope(call)
    if (path === 'cordis.Context') return createRoot(call)
    const results = callBuiltIn(link, call, path)
    if (results) return results
  }
  // A `require` under another name.
  const isRequire = callee.key === undefined && platformPathOf(callee.call?.callee) === 'module.createRequire'
  if (isRequire && keyAmong(call.args[0] ?? NONE) !== ANY_KEY) return [foreignModuleOf(link, keyAmong(call.args[0]!))]
  if (context && link.runsOnly(call.op, 'cordis-3')) {
    if (KOISHI_FILTERS.has(path!)) return [context]
    if (path === 'collect') {
      collect(link, call, 'cleanup', context.fiber, call.args[1] ?? NONE, call)
      return disposerOf(call, context.fiber, 'effect')
    }
  }
  // An inherited `stop()` may know the fields.
  if (receiver?.kind === 'object' && receiver.form === 'instance' && callee.origin === 'import' && RELEASES.test(key)
    && !REMOVES_LISTENER.test(key) && !receiver.members!.get(key)?.values.length) {
    const fields = [...receiver.members!.values()].flatMap(cell => link.read(call.frame, cell))
    link.escape(call, fields.filter(({ kind }) => kind === 'foreign'))
  }
  passArguments(link, call, callee)
  const binding = context && link.bindingOf(call.op, path!)
  if (binding) return disposerOf(call, context.fiber, binding, path)
  if (receiver?.kind === 'foreign' && givesReceiver(call, receiver, key)) return [receiver]
  const isStacked = /^(?:use|adopt)$/.test(key) && /^(?:Async)?DisposableStack$/.test(platformPathOf(callee.holder?.call?.callee) ?? '')
  const givenBack = key === 'appendChild' || isStacked ? call.args[0]?.filter(value => value.kind === 'foreign' && value.call) : undefined
  return givenBack?.length ? givenBack : [meaningOf(link, resultOf(link, call))]
}
