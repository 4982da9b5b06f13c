// Works out what an operation may give in a frame. Every branch is taken, and in no order.
import type { ClassOp, Constant, Entry, Fn, Op, OpKinds, Read, Variable, Write } from '../summary/vocabulary.js'
import { keyAmong } from './built-ins.js'
import { evaluateCall, homeOf, methodFrameOf } from './calls.js'
import { elementsOf, listAt, MAX_POSITIONS, membersOf } from './collections.js'
import { ANY_KEY, globalOf } from './foreign.js'
import { createForeign, type Link } from './link.js'
import { assign, cellOf, createObject, inherit, memberOf, prototypeOf, store } from './members.js'
import { evaluateImport, moduleOf } from './modules.js'
import { awaited } from './promises.js'
import {
  createCell, isNullish, NONE, union, type Cell, type Class, type Closure, type Frame, type Site, type Value, type Values,
} from './values.js'

const FOLDS: Record<string, ((a: never, b: never) => Constant) | undefined> = {
  '+': (a: string, b: string) => a + b,
  '*': (a: number, b: number) => a * b,
  '/': (a: number, b: number) => a / b,
}
const MAX_FOLDED_LENGTH = 120

/** The frame in which a variable lives, for code that runs in `frame`. */
export function frameOf(frame: Frame, variable: Variable): Frame {
  while (frame.fn !== variable.fn) frame = frame.outer!
  return frame
}

/** The only write of a variable, where it comes before this read in the same function. The frame itself tells the read of a change. */
export function freshWriteOf({ fn, index, detail }: Read): Write | undefined {
  const write = detail.writes.length === 1 ? detail.writes[0] : undefined
  return detail.fn === fn && write?.fn === fn && write.index < index ? write : undefined
}

function variableCell(frame: Frame, variable: Variable): Cell {
  return frameOf(frame, variable).variables[variable.slot] ??= createCell()
}

/** Undefined while the operand that computes it has no value. */
function keyAt({ values }: Frame, op: Op & { key: string | undefined }): string | undefined {
  if (op.key !== undefined) return op.key
  const keys = values[op.operands.at(-1)!.index]!
  return keys.length > 0 ? keyAmong(keys) : undefined
}

export function evaluate(link: Link, site: Site): Values {
  const { frame, op } = site
  const { values } = frame
  const subject = op.subject ? values[op.subject.index]! : NONE
  switch (op.kind) {
    case 'literal':
      return link.constant(op.detail)
    case 'read':
      return link.read(freshWriteOf(op) ? undefined : frame, variableCell(frame, op.detail))
    case 'write':
      link.add(site, variableCell(frame, op.detail), subject)
      // `using` releases its value in a way that is out of sight.
      if (op.key.endsWith('using')) link.escape(site, subject)
      return subject
    case 'get': {
      const key = keyAt(frame, op) ?? ANY_KEY
      return subject.length === 1 ? memberOf(link, site, subject[0]!, key) : membersOf(link, site, subject, key)
    }
    case 'set': {
      const [key, stored] = [keyAt(frame, op) ?? ANY_KEY, values[op.operands[0]!.index]!]
      for (const target of subject) assign(link, site, target, key, stored)
      // An export hides one of the same name that `export *` brings.
      if (op.subject.kind === 'exports') cellOf(subject[0]!, key).isDeclared = true
      return stored
    }
    case 'call':
    case 'new':
      return evaluateCall(link, site as Site<typeof op>)
    case 'parameter':
      return link.read(frame, frame.args[op.detail] ??= createCell())
    case 'this':
      return link.read(frame, methodFrameOf(frame).self)
    case 'either':
      return chosenBy(frame, op)
    case 'compute':
      return computed(link, frame, op)
    case 'entry':
    case 'test':
    case 'delete':
      return op.kind === 'delete' ? link.primitive : subject
    case 'return':
      link.add(site, frame.result, subject)
      return NONE
    default:
      return evaluateRarer(link, site, subject)
  }
}

function evaluateRarer(link: Link, site: Site, subject: Values): Values {
  const { frame, op } = site
  switch (op.kind) {
    case 'global':
      if (op.key !== 'module' && op.key !== 'exports') return memberOf(link, site, globalOf(link, 'globalThis'), op.key)
      return op.key === 'module' ? [moduleOf(link, op.fn.file).record] : [moduleOf(link, op.fn.file).namespace]
    case 'exports': {
      const { namespace } = moduleOf(link, op.fn.file)
      for (const star of op.operands) inherit(link, site, namespace, frame.values[star.index]!)
      return [namespace]
    }
    case 'import':
      return evaluateImport(link, { frame, op })
    case 'function':
      return [defineClosure(link, site, op.detail)]
    case 'class':
      return [defineClass(link, { frame, op }, subject)]
    case 'object':
      return [defineObject(link, site)]
    case 'array':
    case 'rest':
      return [createArray(link, site)]
    case 'spread':
      return subject
    case 'element':
      return elementsOf(link, site, subject)
    case 'await':
      return awaited(link, site, subject)
    case 'yield':
      link.add(site, frame.result, op.detail ? elementsOf(link, site, subject) : subject)
      return link.unknowns
    case 'super':
      return homeOf(frame) ? link.read(frame, homeOf(frame)!.prototype.inherits ??= createCell()) : link.unknowns
    case 'unknown':
      return [link.once(site, 'foreign', () => createForeign('given'))]
    default:
      return NONE
  }
}

function define<V extends Closure | Class>(link: Link, value: V): V {
  link.definitions.push(value)
  return value
}

function defineClosure(link: Link, site: Site, fn: Fn): Closure {
  return link.once(site, 'closure', () => define(link, { kind: 'closure', fn, site, frames: [], escapedAt: undefined, home: undefined }))
}

function defineObject(link: Link, site: Site): Value {
  const { frame, op: { operands } } = site
  const object = link.once(site, 'object', () => createObject('literal', site))
  const lastSpread = operands.findLastIndex(({ kind }) => kind === 'spread')
  for (let index = 0; index < operands.length; index++) {
    const operand = operands[index]!
    if (operand.kind === 'entry') defineMember(link, { frame, op: operand }, object, index > lastSpread)
    else inherit(link, site, object, frame.values[operand.index]!)
  }
  return object
}

function defineMember(link: Link, site: Site<Entry>, holder: Value, isDeclared: boolean): void {
  const { accessor } = site.op.detail
  const name = keyAt(site.frame, site.op) ?? ANY_KEY
  const key = accessor ? `${accessor} ${name}` : name
  if (accessor) holder.hasAccessors = true
  cellOf(holder, key).isDeclared ||= isDeclared && key !== ANY_KEY
  store(link, site, holder, key, site.frame.values[site.op.index]!)
}

function defineClass(link: Link, site: Site<ClassOp>, bases: Values): Class {
  const cls = link.once(site, 'class', () =>
    define(link, { kind: 'class', site, prototype: createObject('prototype', site), instances: [], subclasses: new Set() }),
  )
  for (const base of bases) if (base.kind === 'class') base.subclasses.add(cls)
  cls.prototype.class = cls
  inherit(link, site, cls, bases)
  inherit(
    link,
    site,
    cls.prototype,
    bases.map(base => (base.kind === 'class' ? base.prototype : base.kind === 'closure' ? prototypeOf(base) : base)),
  )
  for (const op of site.op.operands as Entry[]) {
    const [member] = site.frame.values[op.index]!
    if (member?.kind === 'closure' && op.subject.kind === 'function') member.home = cls
    defineMember(link, { frame: site.frame, op }, op.detail.isStatic ? cls : cls.prototype, true)
  }
  return cls
}

function createArray(link: Link, site: Site): Value {
  const { frame, op } = site
  const list = listAt(link, site)
  const parts = op.kind === 'rest'
    ? frame.args.slice(op.detail).map(cell => link.read(frame, cell))
    : op.operands.map(({ kind, index }) => kind === 'spread' ? elementsOf(link, site, frame.values[index]!) : frame.values[index]!)
  const isFixed = parts.length <= MAX_POSITIONS && op.operands.every(({ kind }) => kind !== 'spread')
  if (isFixed) list.positions ??= []
  for (const [index, values] of parts.entries()) {
    link.add(site, list.elements, values)
    if (list.positions) link.add(site, list.positions[index] ??= createCell(), values)
  }
  return list
}

const mayBeTruthy = (value: Value): boolean => value.kind !== 'constant' || !!value.value
const mayBeFalsy = (value: Value): boolean => !mayBeTruthy(value) || value.kind === 'primitive'
const isPresent = (value: Value): boolean => !isNullish(value)

function chosenBy({ values }: Frame, { key, operands }: OpKinds['either']): Values {
  const [left, right] = [values[operands[0]!.index]!, values[operands[1]!.index]!]
  if (key === '?:') return union(left, right)
  const isKept = key === '&&' ? mayBeFalsy : key === '||' ? mayBeTruthy : isPresent
  // A default that no caller needs is not taken.
  const isUnneeded = key === 'default' && left.every(value => !isNullish(value) && value.kind !== 'foreign') && left.length > 0
  return isUnneeded ? left : union(left.every(isKept) ? left : left.filter(isKept), right)
}

function computed(link: Link, { values }: Frame, { key, operands }: OpKinds['compute']): Values {
  const fold = operands.length > 1 ? FOLDS[key] : undefined
  if (!fold && key !== '!') return link.primitive
  const constants: Constant[] = []
  for (const operand of operands) {
    const given = values[operand.index]!
    if (given.length === 0) return NONE
    if (given.length > 1 || given[0]!.kind !== 'constant') return link.primitive
    constants.push(given[0].value)
  }
  const result = fold ? constants.reduce((a, b) => fold(a as never, b as never)) : !constants[0]
  return typeof result === 'string' && result.length > MAX_FOLDED_LENGTH ? link.primitive : link.constant(result)
}
