// The functions of JavaScript, and of a few libraries, that pass values on in a known way.
import { JSX_FACTORY } from '../summary/markup.js'
import { elementsOf, iterate, listAt, membersOf, pairOf } from './collections.js'
import { ANY_KEY } from './foreign.js'
import type { Link } from './link.js'
import { assign, createObject, inherit, store } from './members.js'
import { awaited, promiseAt } from './promises.js'
import { isLocalFunction, NONE, union, type Call, type List, type Resolver, type Values } from './values.js'

/** Undefined where the call is to be treated like any other. */
type BuiltIn = (link: Link, call: Call, first: Values, second: Values) => Values | undefined

/** The key that a computed member has, where the values tell. */
export function keyAmong(values: Values): string {
  const [value] = values
  if (values.length !== 1) return ANY_KEY
  if (value!.kind === 'constant') return String(value.value)
  if (value!.kind !== 'foreign') return ANY_KEY
  const { path, call } = value
  if (path !== undefined && /^(?:Symbol|cordis)\./.test(path)) return `@${path.replace(/^cordis\.\w+/, 'Service')}`
  const isSymbol = call?.callee.kind === 'foreign' && /^Symbol(?:\.for)?$/.test(call.callee.path ?? '') && !value.key
  return isSymbol ? `@${call.op.fn.file.path}:${call.op.start}` : ANY_KEY
}

function listOf(link: Link, call: Call, values: Values, form?: List['form']): Values {
  const list = listAt(link, call, form)
  link.add(call, list.elements, values)
  return [list]
}

function promiseOf(link: Link, call: Call, values: Values): Values {
  link.add(call, promiseAt(link, call).resolution, values)
  return [promiseAt(link, call)]
}

function resolverOf(link: Link, call: Call): Values {
  return [link.once(call, 'resolver', (): Resolver => ({ kind: 'resolver', promise: promiseAt(link, call) }))]
}

/** What a Map or a Set holds is no member of it. */
function ownValuesOf(link: Link, call: Call, holders: Values): Values {
  return membersOf(link, call, holders.filter(holder => holder.kind !== 'list' || holder.form === 'array'), ANY_KEY)
}

const identity: BuiltIn = (_link, _call, first) => first
const createSet: BuiltIn = (link, call, first) => listOf(link, call, elementsOf(link, call, first), 'set')
const anyOf: BuiltIn = (link, call, first) => promiseOf(link, call, awaited(link, call, elementsOf(link, call, first)))
const allOf: BuiltIn = (link, call, first) => promiseOf(link, call, listOf(link, call, awaited(link, call, elementsOf(link, call, first))))

const inheriting: BuiltIn = (link, call, heirs, bases) => {
  for (const heir of heirs) if (heir.kind === 'object' || heir.kind === 'closure') inherit(link, call, heir, bases)
  return heirs
}

const createMap: BuiltIn = (link, call, first) => {
  const pairs = elementsOf(link, call, first)
  link.add(call, listAt(link, call, 'map').keys!, membersOf(link, call, pairs, '0'))
  return listOf(link, call, membersOf(link, call, pairs, '1'), 'map')
}

/** React calls a component with its props, and the page calls the functions among an element's. */
const render: BuiltIn = (link, call, first, props) => {
  for (const component of first) {
    if (isLocalFunction(component)) link.perform(link.callAt(call, 'callback', component, undefined, [props], call))
    else if (component.kind !== 'constant') link.escape(call, props)
    else
      for (const handler of membersOf(link, call, props, ANY_KEY).filter(isLocalFunction))
        link.perform(link.callAt(call, 'callback', handler, undefined, [], call))
  }
  return link.unknowns
}

const BUILT_INS: ReadonlyMap<string, BuiltIn> = new Map(Object.entries<BuiltIn>({
  'Set': createSet,
  'WeakSet': createSet,
  'Map': createMap,
  'WeakMap': createMap,
  'Array': (link, call) => listOf(link, call, NONE),
  'Array.from': (link, call, first, mapper) => mapper.length === 0
    ? listOf(link, call, elementsOf(link, call, first.filter(({ kind }) => kind !== 'object')))
    : first.reduce((all, each) => union(all, iterate(link, call, each.kind === 'object' ? link.unknown : each, 'map', [mapper])), NONE),
  'Object.freeze': identity,
  'Object.seal': identity,
  'structuredClone': (_link, _call, first) => first.some(({ kind }) => kind === 'foreign') ? undefined : first,
  'Object.values': (link, call, first) => listOf(link, call, ownValuesOf(link, call, first)),
  'Object.keys': (link, call) => listOf(link, call, link.primitive),
  'Object.entries': (link, call, first) =>
    listOf(link, call, [pairOf(link, call, listAt(link, call), link.primitive, ownValuesOf(link, call, first))]),
  'Object.create': (link, call, first) => {
    const object = link.once(call, 'object', () => createObject('literal', call))
    inherit(link, call, object, first)
    return [object]
  },
  'Object.setPrototypeOf': inheriting,
  'util.inherits': (link, call, heirs, bases) =>
    inheriting(link, call, membersOf(link, call, heirs, 'prototype'), membersOf(link, call, bases, 'prototype')),
  'Object.assign': (link, call, targets) => {
    const sources = call.args.slice(1).flat()
    for (const target of targets) {
      if (target.kind === 'foreign' || target.kind === 'context') link.escape(call, sources)
      else for (const source of sources) copyMembers(link, call, source, target)
    }
    return targets
  },
  'Object.defineProperty': (link, call, targets, key) => {
    const descriptor = call.args[2] ?? NONE
    const got = membersOf(link, call, descriptor, 'get').flatMap(getter => link.perform(link.callAt(call, 'call', getter, undefined, [])))
    for (const target of targets) store(link, call, target, keyAmong(key), union(membersOf(link, call, descriptor, 'value'), got))
    return targets
  },
  'Reflect.get': (link, call, first, key) => membersOf(link, call, first, keyAmong(key)),
  'Promise': (link, call, executors) => {
    for (const executor of executors)
      link.perform(link.callAt(call, 'iterate', executor, undefined, [resolverOf(link, call), link.unknowns]))
    return [promiseAt(link, call)]
  },
  'Promise.withResolvers': (link, call) => {
    const object = link.once(call, 'object', () => createObject('literal', call))
    store(link, call, object, 'promise', [promiseAt(link, call)])
    store(link, call, object, 'resolve', resolverOf(link, call))
    store(link, call, object, 'reject', link.unknowns)
    return [object]
  },
  'Promise.resolve': (link, call, first) => promiseOf(link, call, call.args.length === 0 ? link.undefined : first),
  'Promise.all': allOf,
  'Promise.allSettled': (link, call, first) => {
    const outcome = link.once(call, 'object', () => createObject('literal', call))
    store(link, call, outcome, 'value', awaited(link, call, elementsOf(link, call, first)))
    return promiseOf(link, call, listOf(link, call, [outcome]))
  },
  'Promise.race': anyOf,
  'Promise.any': anyOf,
  [JSX_FACTORY]: render,
  'react.createElement': render,
  'react/jsx-runtime.jsx': render,
  'react/jsx-runtime.jsxs': render,
  '__ModuleLoader__.load': (link, call, first) => {
    for (const factory of membersOf(link, call, first, 'factory')) {
      for (const half of link.perform(link.callAt(call, 'call', factory, undefined, [link.unknowns], call))) link.browserHalves.add(half)
    }
    return link.undefined
  },
}))

function copyMembers(link: Link, call: Call, source: Values[number], target: Values[number]): void {
  inherit(link, call, target, [source])
  for (const key of source.kind === 'object' && source !== target ? [...source.members!.keys()] : []) {
    const cell = source.members!.get(key)!
    if (cell.values.length > 0) assign(link, call, target, key, link.read(call.frame, cell))
  }
}

/** `defineTool(tool)` and its kin only give their argument a type. */
const DEFINER = /^(?:@deepseek-ai\/[^.]+|cordis)\.define(?!Property)[A-Z]\w+$/

export function callBuiltIn(link: Link, call: Call, path: string): Values | undefined {
  const builtIn = BUILT_INS.get(path) ?? (DEFINER.test(path) ? identity : undefined)
  return builtIn?.(link, call, call.args[0] ?? NONE, call.args[1] ?? NONE)
}
