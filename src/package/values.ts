// What the linked package is made of. A frame is one function as it runs for one caller; a cell holds all that a place may hold.
import type { CoreService } from '../cordis/api.js'
import type { Binding } from '../cordis/services.js'
import type { ClassOp, Constant, Fn, Op, Type } from '../summary/vocabulary.js'

export type Values = readonly Value[]

/** An operation as one frame runs it. */
export interface Site<O extends Op = Op> {
  frame: Frame
  op: O
}

/** Where a value comes within reach of code outside the package. */
export interface Escape extends Site {
  /** Only as a field of an instance of one of the package's classes. */
  isInField?: boolean
}

export interface Cell {
  values: Values
  /** The operations to run again when it grows. */
  readers: Site[] | undefined
  /** Whatever it is given is within reach of code outside the package. */
  escapedAt: Site | undefined
  /** Its holder is made with it, so it hides what the holder inherits. */
  isDeclared: boolean
  /** Where it is assigned. Kept only for the keys of a plugin. */
  writers: Site[] | undefined
}

export interface Frame {
  fn: Fn
  /** None for a module. */
  closure: Closure | undefined
  /** The frame whose variables it closes over. */
  outer: Frame | undefined
  /** The result of each operation. */
  values: Values[]
  variables: (Cell | undefined)[]
  args: Cell[]
  self: Cell
  /** What it returns, or for a generator, what it yields too. */
  result: Cell
  /** The promise or generator that a call of it gives. */
  output: Values | undefined
  callers: Call[]
  calls: Call[]
  /** The calls of each operation. */
  callsAt: (Call[] | undefined)[]
  /** What each operation has made, so that running it again makes nothing new. */
  made: (Value[] | undefined)[]
  /** How many more values its function may work out, in all of its frames together. */
  budget: { left: number }
  hasRun: boolean
  /** The operation that is being worked out. */
  running: Site | undefined
  /** The operations that are due to run again. Undefined where the frame is not on the worklist. */
  stale: Op[] | undefined
  /** Its first caller is a plugin, or was called by one. */
  isInPlugin: boolean
}

export type How =
  | 'call'
  /** By `forEach`, `map` or the executor of a promise, at once. */
  | 'iterate'
  | 'then'
  /** As the body of an effect. */
  | 'effect'
  /** As a plugin, its constructor or its init. */
  | 'mount'
  /** By Cordis, on unload. */
  | 'cleanup'
  /** Written as a cleanup, in a form that this Cordis never runs. */
  | 'lost'
  /** At some time, by the call `via` that it was given to. */
  | 'callback'
  /** By whatever code outside the package can reach it. */
  | 'escape'
  /** Nothing is known to call it. It is run all the same, so that its code is judged. */
  | 'outside'

/** One thing that a site calls, or has Cordis or the platform call. */
export interface Call extends Site {
  how: How
  callee: Value
  receiver: Value | undefined
  args: Values[]
  /** The call that was given the function. */
  via: Call | undefined
  /** The Fiber of an effect, a mount or a cleanup. */
  fiber: Fiber | undefined
  /** The member of an argument that held the function. */
  key: string | undefined
  /** The frame that it runs, for a function of the package. */
  target: Frame | undefined
  /** What it gives, where that is made outside the package. */
  result: Value | undefined
}

/** The Fiber that a context stands for. */
export interface Fiber {
  /** A `caller` is whoever calls a method of a Service. An `opaque` one is known only by the type or the use of its context. */
  kind: 'plugin' | 'scope' | 'root' | 'caller' | 'opaque'
  /** None for a root, and for a plugin that the loader mounts. For a caller, the Fiber that provides the Service. */
  parent: Fiber | undefined
  /** The call of `plugin`, `inject`, `createScope` or `new Context`. */
  call: Call | undefined
  /** The modules, objects, functions and classes whose `inject` is this plugin's. */
  holders: Set<Value>
  values: Map<string, Value>
}

interface Holder {
  members?: Map<string, Cell>
  /** Prototypes, base classes and spread objects. */
  inherits?: Cell
  /** Every member at once, from the first time that this is asked for. */
  all?: Cell
  hasAccessors?: boolean
  /** It has a method or holds a function, and so is more than data. */
  hasFunctions?: boolean
  escapedAt?: Site
}

export interface Closure extends Holder {
  kind: 'closure'
  fn: Fn
  site: Site
  frames: Frame[]
  /** The frame that further callers share, once the function has as many as it may. */
  shared?: Frame
  /** The class of a method. */
  home?: Class
  prototype?: Obj
}

export interface Class extends Holder {
  kind: 'class'
  site: Site<ClassOp>
  prototype: Obj
  /** Those of its subclasses too. */
  instances: Obj[]
  subclasses: Set<Class>
}

export interface Obj extends Holder {
  kind: 'object'
  form: 'literal' | 'instance' | 'prototype' | 'namespace'
  site: Site
  /** The class of an instance or a prototype. */
  class?: Class
  /** The `super` call that made it a Service. */
  service?: Call
  /** A Service as its callers see it, and the other way round. */
  view?: Obj
  viewOf?: Obj
}

export interface List extends Holder {
  kind: 'list'
  form: 'array' | 'set' | 'map' | 'generator'
  site: Site
  elements: Cell
  /** The keys of a Map. */
  keys?: Cell
  /** The elements of a short literal, and what is added to it later. */
  positions?: Cell[]
  added?: Cell
  /** The calls of `push`, `add` and `set` on it. */
  fills?: Site[]
  /** The generator's frame. */
  frame?: Frame
}

export interface Promised extends Holder {
  kind: 'promise'
  site: Site
  resolution: Cell
  /** The async function's frame. */
  frame?: Frame
}

export interface Bound extends Holder {
  kind: 'bound'
  site: Site
  targets: Cell
  self: Cell
  args: Cell[]
}

/** The `resolve` of a promise. */
export interface Resolver extends Holder {
  kind: 'resolver'
  promise: Promised
}

/** Something made outside the package, known by the way that leads to it. */
export interface Foreign extends Holder {
  kind: 'foreign'
  /** What its way starts from: `given` is a parameter that no known caller fills. */
  origin: 'global' | 'import' | 'service' | 'result' | 'given'
  /** `fs.watch` for an import, `setInterval` for a global, `webServer.register` for a service. Cordis's own packages are `cordis`. */
  path: string | undefined
  /** The context that a service is read from. */
  context: Context | undefined
  /** What it is a member of, and under which key. */
  holder: Foreign | undefined
  key: string | undefined
  /** The call whose result it is. */
  call: Call | undefined
  /** The promise that resolved to it. */
  original: Foreign | undefined
  depth: number
  children: Map<string, Foreign> | undefined
  type: Type | undefined
  /** Set once a type or a use has shown it to be one of Cordis's. */
  fiber: Fiber | undefined
  /** Where it is handed to code outside the package. */
  escapes: Escape[] | undefined
  /** Where the result of one of Cordis's methods is waited for. */
  waiters: Site[] | undefined
}

export interface Context extends Holder {
  kind: 'context'
  fiber: Fiber
  /** It may have members of its own. */
  isExtended: boolean
  parts: Map<string, Value>
}

export interface CordisObject extends Holder {
  /** `scope-dispose` is a Scope's `dispose`, which wraps its `rawDispose`. */
  kind: 'fiber' | 'scope' | 'scope-dispose' | CoreService
  fiber: Fiber
}

export interface Method extends Holder {
  kind: 'method'
  fiber: Fiber
  of: 'context' | 'fiber' | CoreService
  name: string
}

export interface Disposer extends Holder {
  kind: 'disposer'
  /** The Fiber that holds it, or for an `untied` one, that it was made on. */
  fiber: Fiber
  origin: 'effect' | 'listener' | 'provide' | 'timer' | 'fiber' | Binding
  /** Whether it is the very function on the Fiber's list, which an effect can adopt. */
  isExact: boolean
  call: Call | undefined
  unloads?: Fiber
  /** The service method that made it. */
  path?: string
  /** What awaiting it gives, and the other way round. */
  awaited?: Disposer
  original?: Disposer
  escapes?: Escape[]
}

export type Value =
  | Holder & { kind: 'constant', value: Constant }
  /** Some number, string or boolean. */
  | Holder & { kind: 'primitive' }
  | Closure | Class | Obj | List | Promised | Bound | Resolver | Foreign | Context | CordisObject | Method | Disposer

export const NONE: Values = []

export function createCell(values: Values = NONE): Cell {
  return { values, readers: undefined, escapedAt: undefined, isDeclared: false, writers: undefined }
}

/** A copy with no spare room. `concat` leaves compiled code, and takes several times as long. */
export function withValue(values: Values, value: Value): Values {
  return values.toSpliced(values.length, 0, value)
}

export function union(first: Values, second: Values): Values {
  if (first.length === 0 || first === second) return second
  let all = first
  for (const value of second) {
    if (first.includes(value)) continue
    if (all === first) all = withValue(first, value)
    else (all as Value[]).push(value)
  }
  return all
}

/** Adds to a list that may not be there yet. Most lists keep one entry, and the first `push` would reserve room for seventeen. */
export function withEntry<T>(list: T[] | undefined, entry: T): T[] {
  if (!list?.length) return [entry]
  list.push(entry)
  return list
}

export function areSame(first: Values, second: Values): boolean {
  return first === second || (first.length === second.length && first.every((value, index) => value === second[index]))
}

export function isNullish(value: Value): boolean {
  return value.kind === 'constant' && value.value == null
}

export function isPrimitive(value: Value): boolean {
  return value.kind === 'constant' || value.kind === 'primitive'
}

export function isLocalFunction(value: Value): value is Closure | Bound {
  return value.kind === 'closure' || value.kind === 'bound'
}

/** The same for a promise and what it resolves to, and for a Service and its view. */
export function identityOf(value: Value): Value {
  if (value.kind === 'object') return value.viewOf ?? value
  return ((value.kind === 'foreign' || value.kind === 'disposer') && value.original) || value
}

/** The name of a global or an import. */
export function platformPathOf(value: Value | undefined): string | undefined {
  return value?.kind === 'foreign' && value.origin !== 'service' ? value.path : undefined
}

/** The name under which the table of resources would list a function: `fs.watch`, `ctx.puppeteer.page`, `ioredis().duplicate`. */
export function makerPathOf(value: Value | undefined): string {
  if (value?.kind !== 'foreign') return ''
  if (value.origin === 'service') return `ctx.${value.path}`
  const maker = value.holder?.key === undefined ? value.holder?.call?.callee : undefined
  return value.path ?? (maker?.kind === 'foreign' && maker.origin === 'import' ? `${maker.path}().${value.key}` : '')
}

export function isAt(site: Site, { frame, op }: Site): boolean {
  return site.frame === frame && site.op === op
}
