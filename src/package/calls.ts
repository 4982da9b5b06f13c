// Sends a call to whatever its callee is.
import { ADDS_LISTENER, SCHEDULERS } from '../cordis/platform.js'
import type { Invocation, Op } from '../summary/vocabulary.js'
import { keyAmong } from './built-ins.js'
import { callListMethod, elementsOf, iterate, ITERATING } from './collections.js'
import { callCordis } from './cordis-calls.js'
import { callForeign } from './foreign-calls.js'
import { resultOf } from './foreign.js'
import { construct, constructBases, enter } from './frames.js'
import type { Link } from './link.js'
import { memberOf } from './members.js'
import { chain, THEN } from './promises.js'
import {
  createCell, isLocalFunction, isNullish, isPrimitive, NONE, platformPathOf, union, type Bound, type Call, type Class, type Frame,
  type List, type Site, type Value, type Values,
} from './values.js'

/** A spread of unknown length stands for this many arguments. */
const SPREAD_LENGTH = 3
/** A function that passes itself one more argument each time would otherwise never be done. */
const MAX_ARGUMENTS = 16
/** How many of the package's methods one site calls. The rest escape. */
const MAX_METHODS = 32
const FUNCTION_KINDS: ReadonlySet<Value['kind']> = new Set([
  'closure',
  'bound',
  'method',
  'disposer',
  'scope-dispose',
  'foreign',
  'resolver',
])

/** Nothing takes what a timer's callback or a listener returns. */
function ignoresResult({ how, via }: Call): boolean {
  if (how !== 'callback') return how !== 'escape' && how !== 'outside'
  const taker = via?.callee
  return taker?.kind !== 'foreign' || SCHEDULERS.test(platformPathOf(taker) ?? '') || ADDS_LISTENER.test(taker.key ?? '')
}

export function perform(link: Link, call: Call): Values {
  const { callee } = call
  if (call.args.length > MAX_ARGUMENTS)
    call.args = [...call.args.slice(0, MAX_ARGUMENTS - 1), call.args.slice(MAX_ARGUMENTS - 1).reduce(union)]
  switch (callee.kind) {
    case 'closure': {
      if (call.op.kind === 'new' && call.how === 'call' && !call.receiver) return construct(link, call, callee)
      const results = enter(link, call, callee)
      if (!ignoresResult(call)) link.escapeCell(call, call.target!.result)
      return results
    }
    case 'class':
      return construct(link, call, callee)
    case 'bound':
      return callBound(link, call, callee)
    case 'method':
      return callCordis(link, call, callee)
    case 'foreign':
      return callForeign(link, call, callee)
    case 'resolver':
      link.add(call, callee.promise.resolution, call.args[0] ?? link.undefined)
      return link.undefined
    case 'disposer':
    case 'scope-dispose':
      return [resultOf(link, call)]
    default:
      return NONE
  }
}

/** In `each.run.bind(each)`, where `each` may be several objects, a method goes with the objects that have it. */
function selvesFor(link: Link, target: Value, selves: Values): readonly (Value | undefined)[] {
  const name = selves.length > 1 && target.kind === 'closure' ? target.fn.name : undefined
  const owners = name ? selves.filter(self => self.kind === 'object' && memberOf(link, undefined, self, name).includes(target)) : NONE
  return owners.length > 0 ? owners : selves.length > 0 ? selves : [undefined]
}

function callBound(link: Link, call: Call, { targets, self, args }: Bound): Values {
  const all = [...args.map(cell => link.read(call.frame, cell)), ...call.args]
  const receivers = link.read(call.frame, self).filter(value => !isPrimitive(value))
  let results = NONE
  for (const target of link.read(call.frame, targets)) {
    for (const receiver of selvesFor(link, target, receivers)) {
      const inner = link.callAt(call, call.how, target, receiver, all, call.via)
      inner.fiber ??= target.kind === 'method' ? undefined : call.fiber
      inner.key = call.key
      results = union(results, perform(link, inner))
      call.target ??= inner.target
    }
  }
  return results
}

function bind(link: Link, site: Site, target: Value, [self = NONE, ...args]: Values[]): Values {
  // Binding again changes no `this`, and `this.run = this.run.bind(this)` would otherwise bind itself.
  if (target.kind === 'bound') return [target]
  const bound = link.once(site, 'bound', (): Bound => ({
    kind: 'bound', site: { frame: site.frame, op: site.op }, targets: createCell(), self: createCell(), args: args.map(() => createCell()),
  }))
  link.add(site, bound.targets, [target])
  link.add(site, bound.self, self)
  for (const [index, cell] of bound.args.entries()) link.add(site, cell, args[index] ?? NONE)
  return [bound]
}

function spreadOf(link: Link, site: Site, values: Values): Values[] {
  const [list] = values
  const elements = elementsOf(link, site, values)
  const isFixed =
    values.length === 1 && list!.kind === 'list' && list.positions && link.read(site.frame, (list.added ??= createCell())).length === 0
  return isFixed ? list.positions!.map(cell => link.read(site.frame, cell)) : new Array<Values>(SPREAD_LENGTH).fill(elements)
}

export function argumentsOf(link: Link, site: Site, operands: readonly Op[]): Values[] {
  const { values } = site.frame
  const args = new Array<Values>(operands.length)
  let count = 0
  for (const operand of operands) {
    if (operand.kind !== 'spread') args[count++] = values[operand.index]!
    else for (const each of spreadOf(link, site, values[operand.subject.index]!)) args[count++] = each
  }
  if (count < args.length) args.length = count
  return args
}

function callWithSelf(link: Link, site: Site, callee: Value, selves: Values = NONE, args: Values[]): Values {
  // A wrapper that calls a method of Cordis on its own `this` only passes on the calls of others.
  if (callee.kind === 'method' && selves.length > 0 && selves.every(self => self.kind === 'foreign' || self.kind === 'object')) {
    link.escape(site, args.flat())
    return link.unknowns
  }
  return selvesFor(link, callee, selves.filter(value => !isPrimitive(value)))
    .reduce<Values>((all, self) => union(all, perform(link, link.callAt(site, 'call', callee, self, args))), NONE)
}

/** `Array.prototype.slice.call(list)` is `list.slice()`. */
function callBorrowed(link: Link, site: Site, method: Value, selves: Values = NONE, args: Values[]): Values {
  const key = /^Array\.prototype\.(\w+)$/.exec(platformPathOf(method) ?? '')?.[1]
  return key && selves.length > 0 && selves.every(({ kind }) => kind === 'list')
    ? selves.reduce((all, list) => union(all, callListMethod(link, site, list as List, key, args)), NONE)
    : callWithSelf(link, site, method, selves, args)
}

function callMethod(link: Link, site: Site, receiver: Value, key: string, args: Values[]): Values {
  if (isPrimitive(receiver)) {
    if (isNullish(receiver)) return NONE
    for (const values of args) {
      for (const value of values) if (isLocalFunction(value)) link.perform(link.callAt(site, 'iterate', value, undefined, [link.primitive]))
    }
    return link.unknowns
  }
  if (receiver.kind === 'list') return callListMethod(link, site, receiver, key, args)
  if (receiver.kind !== 'object' && receiver.kind !== 'context' && THEN.includes(key)) return chain(link, site, receiver, key, args)
  if (receiver.kind === 'foreign' && ITERATING.has(key) && args[0]?.some(each => FUNCTION_KINDS.has(each.kind)))
    return iterate(link, site, receiver, key, args)
  if (FUNCTION_KINDS.has(receiver.kind) && !receiver.members?.get(key)?.values.length) {
    if (key === 'bind') return bind(link, site, receiver, args)
    if (key === 'call') return callBorrowed(link, site, receiver, args[0], args.slice(1))
    if (key === 'apply') {
      const [callees = NONE, selves, list = NONE] = platformPathOf(receiver) === 'Reflect' ? args : [[receiver], ...args]
      return callees.reduce((all, callee) => union(all, callBorrowed(link, site, callee, selves, spreadOf(link, site, list))), NONE)
    }
  }
  let results = NONE
  for (const callee of memberOf(link, site, receiver, key)) {
    if (!isPrimitive(callee)) results = union(results, perform(link, link.callAt(site, 'call', callee, receiver, args)))
  }
  return results
}

/** The frame that has the `this` of `frame`. */
export function methodFrameOf(frame: Frame): Frame {
  while (frame.fn.form === 'arrow') frame = frame.outer!
  return frame
}

export function homeOf(frame: Frame): Class | undefined {
  return methodFrameOf(frame).closure?.home
}

/** In a bundled library such as a schema validator, each of dozens of objects may have each of dozens of functions as its method. */
function isCrowded({ frame, op }: Site): boolean {
  const calls = frame.callsAt[op.index]
  return !!calls && calls.length > MAX_METHODS && calls.filter(({ how, target }) => how === 'call' && target).length > MAX_METHODS
}

export function evaluateCall(link: Link, site: Site<Invocation>): Values {
  const { frame, op } = site
  const { subject } = op
  const args = argumentsOf(link, site, op.operands)
  const callees = frame.values[subject.index]!
  let results = NONE
  if (subject.kind === 'super' || (subject.kind === 'get' && subject.subject.kind === 'super')) {
    const home = homeOf(frame)
    for (const self of home ? link.read(frame, methodFrameOf(frame).self) : NONE) {
      if (subject.kind === 'super') constructBases(link, link.callAt(site, 'call', home!, self, args), home!, self)
      else for (const callee of callees) results = union(results, perform(link, link.callAt(site, 'call', callee, self, args)))
    }
    return results
  }
  if (subject.kind === 'get' && op.kind === 'call') {
    const key = subject.key ?? keyAmong(frame.values[subject.operands[0]!.index]!)
    for (const receiver of frame.values[subject.subject.index]!) {
      if (isCrowded(site)) {
        link.escape(site, [...callees, ...args.flat()])
        return union(frame.values[op.index]!, link.unknowns)
      }
      results = union(results, callMethod(link, site, receiver, key, args))
    }
  } else {
    for (const callee of callees)
      if (!isPrimitive(callee)) results = union(results, perform(link, link.callAt(site, 'call', callee, undefined, args)))
  }
  if (results.length === 0 && !frame.callsAt[op.index] && (args.length > 0 || subject.kind === 'get')) link.unresolved.push({ frame, op })
  return results
}
