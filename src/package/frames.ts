// Runs the package's own functions and classes. Each call gets a frame of its own, so that callers are not mixed up.
import { FIELDS } from '../summary/functions.js'
import { opsOf } from '../summary/ops.js'
import type { Fn } from '../summary/vocabulary.js'
import { createForeign, type Link } from './link.js'
import { createObject, prototypeOf } from './members.js'
import {
  areSame, createCell, isPrimitive, NONE, platformPathOf, union, withEntry, type Call, type Cell, type Class, type Closure, type Frame,
  type How, type Obj, type Value, type Values,
} from './values.js'

/** A function has as many frames as this many operations allow, within these bounds. Later callers share one. */
const OPS_PER_FUNCTION = 1200
const MIN_FRAMES = 4
const MAX_FRAMES = 40
/** How far up the callers to look for recursion. The bound on frames ends the rest. */
const MAX_RECURSION_SEARCH = 24
const CALLED_BY_OTHERS: ReadonlySet<How> = new Set(['callback', 'escape', 'outside'])

/** The package's scripts run first, and must not use up the frames that its plugins need. */
function mayHaveAnotherFrame(link: Link, fn: Fn, isInPlugin: boolean): boolean {
  const frames = link.frames.get(fn) ?? []
  const limit = Math.min(MAX_FRAMES, Math.max(MIN_FRAMES, OPS_PER_FUNCTION / fn.ops.length))
  return frames.length < limit || (isInPlugin && !frames.some(frame => frame.isInPlugin))
}

function runningFrameOf(closure: Closure, caller: Frame): Frame | undefined {
  let frame: Frame | undefined = caller
  for (let steps = 0; frame && steps < MAX_RECURSION_SEARCH; steps++, frame = frame.callers[0]?.frame) {
    if (frame.closure === closure) return frame
  }
  return undefined
}

function outputOf(frame: Frame, call: Call): Values | undefined {
  const site = { frame: call.frame, op: call.op }
  if (frame.fn.isGenerator) return [{ kind: 'list', form: 'generator', site, elements: frame.result, frame }]
  return frame.fn.isAsync ? [{ kind: 'promise', site, resolution: frame.result, frame }] : undefined
}

function givesNothingNew({ result: { values } }: Frame): boolean {
  return values.length > 0 && values.every(isPrimitive)
}

function holdsJust(cells: Cell[], args: Values[]): boolean {
  return args.every((values, index) => areSame(values, cells[index]!.values))
}

/** `this.connect()` from the tenth place does what it did from the first. Each new frame would only add handles to the same fields. */
function twinFrameOf(call: Call, { fn, frames }: Closure, isInPlugin: boolean): Frame | undefined {
  const { op, how, args, receiver } = call
  if (frames.length < MIN_FRAMES || how !== 'call' || op.kind !== 'call' || fn.isGenerator || args.some(({ length }) => length === 0))
    return undefined
  for (const frame of frames) {
    const first = frame.callers[0]!
    const isAlike = frame.isInPlugin === isInPlugin && first.how === how && first.receiver === receiver && givesNothingNew(frame)
    if (isAlike && first.args.length === args.length && holdsJust(frame.args, args)) return frame
  }
  return undefined
}

function targetFor(link: Link, call: Call, closure: Closure): Frame {
  const { fn, frames } = closure
  const running = frames.length > 0 ? runningFrameOf(closure, call.frame) : undefined
  if (running) return running
  const isInPlugin = call.how === 'mount' || (call.frame.isInPlugin && call.how !== 'outside')
  const twin = twinFrameOf(call, closure, isInPlugin)
  if (twin) return twin
  const mayClone = mayHaveAnotherFrame(link, fn, isInPlugin)
  if (!mayClone && closure.shared) return closure.shared
  const frame = link.createFrame(fn, closure, isInPlugin)
  frame.output = outputOf(frame, call)
  closure.frames = withEntry(frames, frame)
  if (!mayClone) closure.shared = frame
  return frame
}

export function enter(link: Link, call: Call, closure: Closure): Values {
  const { fn } = closure
  const isFirstRun = !call.target
  if (!call.target) {
    call.target = targetFor(link, call, closure)
    call.target.callers = withEntry(call.target.callers, call)
  }
  const isNew = isFirstRun && call.target.callers.length === 1
  const frame = call.target
  const { args, receiver } = call
  for (let index = 0; index < Math.max(args.length, isFirstRun ? fn.parameters.length : 0); index++) {
    if (index >= frame.args.length && !isNew) link.enqueue(frame).push(...opsOf(fn, 'rest'))
    const missing = index >= args.length && CALLED_BY_OTHERS.has(call.how) ? [createForeign('given')] : link.undefined
    if (args[index] || missing !== link.undefined || fn.parameters[index]!.op.kind !== 'rest') {
      link.add(call, frame.args[index] ??= createCell(), args[index] ?? missing)
    }
  }
  if (receiver) link.add(call, frame.self, [receiver])
  else if (isNew && fn.form !== 'arrow' && CALLED_BY_OTHERS.has(call.how)) link.add(call, frame.self, [createForeign('given')])
  if (isNew) link.start(frame)
  return frame.output ?? (CALLED_BY_OTHERS.has(call.how) ? NONE : link.read(call.frame, frame.result))
}

/** A class and those of its bases that the package declares, nearest first. */
export function lineageOf(cls: Class): Class[] {
  const lineage = new Set([cls])
  for (const each of lineage) for (const base of each.inherits?.values ?? NONE) if (base.kind === 'class') lineage.add(base)
  return [...lineage]
}

/** The base classes from outside the package. */
export function foreignBasesOf(cls: Class): Values {
  return lineageOf(cls).flatMap(each => each.inherits?.values ?? NONE).filter(base => base.kind !== 'class')
}

function runMember(link: Link, call: Call, cls: Class, key: string, instance: Value, args: Values[]): boolean {
  const members = cls.prototype.members!.get(key)?.values ?? NONE
  for (const member of members) {
    const inner = link.callAt(call, call.how, member, instance, args, call.via)
    inner.fiber = call.fiber
    link.perform(inner)
  }
  return members.length > 0
}

/** What `super(…)` does in a constructor of `cls`. */
export function constructBases(link: Link, call: Call, cls: Class, instance: Value, seen: Class[] = []): void {
  for (const base of link.read(call.frame, cls.inherits ??= createCell())) {
    if (base.kind === 'class') initialise(link, call, base, instance, [...seen, cls])
    else link.perform(link.callAt(call, 'call', base, instance, call.args, call))
  }
  runMember(link, call, cls, FIELDS, instance, [])
}

/** Whether the class has a decorator that is not of Cordis or dsh, and so may do anything. */
export function hasUnknownDecorator({ site: { frame, op } }: Class): boolean {
  const isOfHost = (value: Value): boolean => /^(?:cordis\.|@deepseek-ai\/)/.test(platformPathOf(value) ?? '')
  return !op.detail.decorators.every(each => frame.values[(each.kind === 'call' ? each.subject : each).index]!.every(isOfHost))
}

/** A decorator is given its method, and may have it called at any time. */
function lendDecorated(link: Link, call: Call, cls: Class, instance: Value): void {
  if (!hasUnknownDecorator(cls)) return
  const { site: { op: { detail: { decoratedKeys } } }, prototype } = cls
  for (const method of [...decoratedKeys].flatMap(key => prototype.members!.get(key)?.values ?? NONE)) {
    link.perform(link.callAt(call, 'escape', method, instance, []))
  }
}

function initialise(link: Link, call: Call, cls: Class, instance: Value, seen: Class[]): void {
  if (seen.includes(cls)) return
  if (instance.kind === 'object' && !cls.instances.includes(instance)) cls.instances.push(instance)
  lendDecorated(link, call, cls, instance)
  const hasBase = cls.site.op.subject !== undefined
  if (!hasBase) runMember(link, call, cls, FIELDS, instance, [])
  if (!runMember(link, call, cls, 'constructor', instance, call.args) && hasBase) constructBases(link, call, cls, instance, seen)
}

function createInstance(call: Call, maker: Class | Closure): Obj {
  const instance = createObject('instance', call)
  instance.class = maker.kind === 'class' ? maker : undefined
  instance.inherits = createCell([maker.kind === 'class' ? maker.prototype : prototypeOf(maker)])
  return instance
}

export function construct(link: Link, call: Call, maker: Class | Closure): Values {
  const instance = (call.result ??= createInstance(call, maker)) as Obj
  if (maker.kind === 'class') {
    initialise(link, call, maker, instance, [])
    // A constructor may return another object, such as the one instance that there is to be.
    const built = call.frame.callsAt[call.op.index]!.flatMap(({ target, receiver }) =>
      target?.fn.form === 'constructor' && receiver === instance && opsOf(target.fn, 'return').length > 0 ? [target.result] : [])
    return built.reduce<Values>((all, cell) => union(all, link.read(call.frame, cell).filter(({ kind }) => kind === 'object')), [instance])
  }
  const results = enter(link, link.callAt(call, call.how, maker, instance, call.args, call), maker)
  return union([instance], results.filter(({ kind }) => kind === 'object'))
}
