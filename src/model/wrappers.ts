// Functions that call a disposer which a Fiber holds. To Cordis they are other functions.
import { partsOf as partsOfType } from '../package/declared-types.js'
import { frameOf } from '../package/evaluate.js'
import { disposerOfFiber } from '../package/fibers.js'
import { ANY_KEY } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import { isNullish, type Call, type Disposer, type Frame, type Site, type Value } from '../package/values.js'
import { opsOf, receiverOf, rootOf, textOf } from '../summary/ops.js'
import type { Fn, Op, Read } from '../summary/vocabulary.js'
import { isOnLivePath } from './liveness.js'
import { framesFrom, IN_SEQUENCE } from './search.js'
import { beside, callsAt, disposerAmong, onlyOf, platformCalleeAt, presentAt, sourceOf, storesNamed, storesTo, valuesAt } from './sites.js'

export interface Forward {
  /** The expression for what is called: the disposer, or a Scope's `dispose`. */
  target: Site
  disposer: Disposer
  /** How to write the exact disposer. Undefined for a Scope's `dispose` that was taken off its scope. */
  exactText: string | undefined
  /** None for `.bind` and for a Scope's bare `dispose`. */
  call?: Call
}

export interface Wrapper {
  /** Where the function is written, if it is one. */
  fn: Fn | undefined
  forwards: Forward[]
  /** It calls one disposer, and does nothing else. */
  onlyForwards: boolean
}

/** A cleanup that runs more functions than this is a whole shutdown, and no wrapper. */
const MAX_FRAMES = 40

function exactDisposerOf(value: Value): Disposer | undefined {
  if (value.kind === 'scope-dispose') return disposerOfFiber(value.fiber)
  return value.kind === 'disposer' && value.isExact && value.origin !== 'untied' ? value : undefined
}

export function forwardTo(target: Site, value: Value, call?: Call): Forward | undefined {
  const disposer = exactDisposerOf(value)
  const { op } = target
  if (!disposer || value.kind === 'disposer') return disposer && { target, disposer, exactText: textOf(op), call }
  const exactText = op.key === 'dispose' && textOf(op).endsWith(op.key) ? textOf(op).replace(/dispose$/, 'rawDispose') : undefined
  return { target, disposer, exactText, call }
}

/** The one call of a function that does nothing else. */
function onlyCallOf({ fn, calls }: Frame): Call | undefined {
  const [op, ...others] = opsOf(fn, 'call', 'new', 'set', 'delete', 'throw', 'test', 'either')
  const passesNothing = op?.operands.length === (op && receiverOf(op, 'call') ? 1 : 0)
  const isPlain = fn.length === 1 && !fn.isGenerator && fn.parameters.every(({ variable }) => variable) && !op?.region
  const isAssigned = opsOf(fn, 'write').some(({ key }) => key !== 'parameter')
  return others.length === 0 && passesNothing && isPlain && !isAssigned
    ? calls.find(call => call.op === op && call.callee.kind !== 'bound')
    : undefined
}

function forwardsOnly(frame: Frame, depth = 0): boolean {
  const call = onlyCallOf(frame)
  return !!call && depth < MAX_FRAMES && (!call.target || forwardsOnly(call.target, depth + 1))
}

/** Functions of libraries that give a wrapper of their first argument. */
const WRAPS = /^(?!events\.)(?:.*\.)?(?:(?:lodash[./])?once|onetime|(?:p-|lodash[./])?memoize)$/

/** The function that `bind` or a library's `once` was given. */
function wrappedBy(value: Value): Site | undefined {
  const site = value.kind === 'bound' ? value.site : value.kind === 'foreign' && !value.key ? value.call : undefined
  const op = site && (value.kind === 'bound' ? receiverOf(site.op) : WRAPS.test(platformCalleeAt(site)) ? site.op.operands[0] : undefined)
  return op && beside(site, op)
}

/** Where a site gives one of several functions, the first that is a wrapper. */
export function wrapperAt(link: Link, site: Site): Wrapper | undefined {
  const values = presentAt(site)
  const wrapper = values.map(value => wrapperOf(link, site, value)).find(Boolean)
  return wrapper && values.length > 1 ? { ...wrapper, onlyForwards: false } : wrapper
}

function wrapperOf(link: Link, site: Site, value: Value): Wrapper | undefined {
  if (value.kind === 'scope-dispose') {
    const source = sourceOf(site)
    return { fn: undefined, forwards: [forwardTo(source.op.kind === 'get' ? source : site, value)!], onlyForwards: true }
  }
  const wrapped = wrappedBy(value)
  const inner = value.kind === 'bound' ? onlyOf(value.targets.values) : wrapped ? onlyOf(valuesAt(wrapped)) : value
  const direct = wrapped && inner && forwardTo(wrapped, inner)
  if (direct) return { fn: undefined, forwards: [direct], onlyForwards: value.kind === 'bound' && value.args.length === 0 }
  const frame =
    inner?.kind === 'closure'
      ? (inner.frames.find(({ callers }) => callers.some(({ how }) => how === 'cleanup')) ?? inner.frames[0])
      : undefined
  const frames = frame && framesFrom([frame], IN_SEQUENCE)
  if (!frames || frames.size > MAX_FRAMES) return undefined
  const forwards = [...frames].flatMap(({ calls }) => calls).flatMap(call => {
    const { op, callee } = call
    const forward = op.kind === 'call' && forwardTo(beside(call, receiverOf(op, 'call', 'apply') ?? op.subject), callee, call)
    // A disposer that is made during the cleanup itself has no place in the order.
    return forward && !isMadeIn(frames, forward) && isOnLivePath(link, call) ? [forward] : []
  })
  return forwards.length > 0 ? { fn: frame.fn, forwards, onlyForwards: value.kind !== 'foreign' && forwardsOnly(frame) } : undefined
}

function isMadeIn(frames: Set<Frame>, { disposer, target }: Forward): boolean {
  if (disposer.call) return frames.has(disposer.call.frame)
  const source = sourceOf(beside(target, rootOf(target.op)))
  const made = source.op.kind === 'await' ? source.op.subject : source.op
  return made.kind === 'call' && !receiverOf(made, 'get', 'at') && frames.has(source.frame)
}

/** Whether a variable has its one and only value by the time that `moment` runs. */
export function isSettledAt({ frame, op: { detail: variable } }: Site<Read>, moment: Site): boolean {
  const [write, ...others] = variable.writes
  if (!write || others.length > 0 || variable.type?.kind === 'optional' || write.fn !== variable.fn) return false
  if (variable.kind === 'parameter') return true
  // A function declaration is hoisted, so it can be called above the place where it is written.
  const home = frameOf(frame, variable)
  let site: Site | undefined = moment
  for (let steps = 0; site && site.frame !== home && steps < MAX_FRAMES; steps++) site = site.frame.callers[0]
  return write.end <= moment.op.start && (site?.frame !== home || write.index < site.op.index)
}

function mayBeMissing(site: Site): boolean {
  const { op } = sourceOf(site)
  return valuesAt(site).some(isNullish) || site.op.type?.kind === 'optional' || op.kind === 'either' || (op.kind === 'get' && op.detail)
    || valuesAt(site).some(value => value.kind === 'foreign' && value.type?.kind === 'optional')
}

/** `missing`: it may not be there yet. `replaced`: it is there, but may be another by the time of the cleanup. */
export type Instability = 'missing' | 'replaced'

function instabilityOfMember(link: Link, member: Site, moment: Site): Instability | undefined {
  const { key, subject } = member.op
  const holders = presentAt(beside(member, subject!))
  if (holders.every(({ kind }) => kind !== 'object')) {
    const isScopes = holders.every(({ kind }) => kind === 'scope' || kind === 'fiber') || key === 'rawDispose' || key === 'dispose'
    if (!isScopes) return 'missing'
    const isStored = storesNamed(link, key).some(({ fn }) => fn.file === member.op.fn.file) || storesTo(link, holders, key).length > 0
    return isStored ? 'replaced' : undefined
  }
  const stores = storesTo(link, holders, key)
  const isConstruction = ({ op }: Site): boolean => (op.fn.form === 'fields' || op.fn.form === 'constructor') && !op.region
    && (op.fn !== moment.op.fn || op.index < moment.op.index) && !isRunBefore(moment, op)
  const [early, late] = [stores.filter(isConstruction), stores.filter(store => !isConstruction(store))]
  const isThere = early.length > 0 || holders.every(holder => holder.members?.get(key!)?.isDeclared)
  if (new Set(early.map(({ op }) => op)).size > 1) return 'replaced'
  // `Object.assign` and a computed key change a member without naming it.
  const isChanged = late.length > 0 || holders.some(({ members }) => members?.get(ANY_KEY)?.values.length)
    || presentAt(member).length > holders.length
  return !isChanged && isThere
    ? undefined
    : isThere || late.some(store => isRunBefore(store, moment.op, true))
      ? 'replaced'
      : 'missing'
}

/** Whether the site is run by a call that comes before `op` in its function, or with `orAround`, in the one around it. */
function isRunBefore(site: Site, op: Op, orAround = false): boolean {
  let current: Site | undefined = site
  for (let steps = 0; current && steps < MAX_FRAMES; steps++, current = current.frame.callers[0]) {
    if (current.op.fn === op.fn) return current.op.index < op.index
    if (orAround && current.op.fn === op.fn.parent) return current.op.start < op.fn.start
  }
  return false
}

/** What keeps the exact disposer, read at `moment`, from being what the wrapper would call later. */
export function instabilityAt(link: Link, { target, call, exactText }: Forward, moment: Site): Instability | undefined {
  if (exactText === undefined || call?.op.detail || target.op.fn.file !== moment.op.fn.file) return 'missing'
  let found: Instability | undefined
  for (let op = target.op; ; op = op.subject) {
    const site = beside(target, op)
    if (mayBeMissing(site)) return 'missing'
    if (op.kind === 'this') {
      const selves = opsOf(moment.op.fn, 'this').map(each => valuesAt(beside(moment, each)))
      return (selves[0] ?? selfOf(moment.frame)).some(self => valuesAt(site).includes(self)) ? found : 'missing'
    }
    if (op.kind === 'read') {
      if (isSettledAt(beside(target, op), moment)) return found
      const [first] = op.detail.writes
      return op.detail.writes.length > 1 && first!.end <= moment.op.start && first!.fn === op.detail.fn ? 'replaced' : 'missing'
    }
    if (op.kind !== 'get' || op.detail || op.key === undefined) return 'missing'
    const own = instabilityOfMember(link, site, moment)
    if (own === 'missing') return own
    found ??= own
  }
}

function selfOf(frame: Frame): readonly Value[] {
  return frame.fn.form === 'arrow' ? selfOf(frame.outer!) : frame.self.values
}

/** A function that is declared as a method may need the `this` which a bare reference loses. */
export function mayNeedThis(link: Link, { target }: Forward): boolean {
  const { op } = target
  if (op.kind !== 'get') return false
  const isMethodOf = (holder: Value): boolean => holder.kind === 'foreign' && partsOfType(link, holder.type).some(part => {
    const member = part?.kind === 'members' || part?.kind === 'class' ? part.members.get(op.key ?? '') : undefined
    return member?.kind === 'function' && member.isMethod
  })
  return presentAt(beside(target, op.subject)).some(isMethodOf) || presentAt(target).some(value => !exactDisposerOf(value))
}

/** The exact disposer that a site gives. */
export function exactDisposerAt(site: Site): Disposer | undefined {
  const disposer = disposerAmong(valuesAt(site))
  return disposer?.isExact && disposer.origin !== 'untied' ? disposer : undefined
}

/** The exact disposer of which a site gives only what awaiting it resolved to, which is another function. */
export function awaitedDisposerAt(site: Site): Disposer | undefined {
  const original = disposerAmong(valuesAt(site))?.original
  return original?.isExact && original.origin === 'effect' ? original : undefined
}

/** Whether a Scope's `dispose` is called elsewhere too. It joins a teardown that has begun there, and `rawDispose` does not. */
export function isSharedTeardown(link: Link, { target }: Forward, effect: Call | undefined): boolean {
  const shared = valuesAt(target).filter(({ kind }) => kind === 'scope-dispose')
  if (shared.length === 0) return false
  const own = framesFrom((effect ? callsAt(effect) : []).flatMap(({ how, target: frame }) => how === 'cleanup' && frame ? [frame] : []))
  return link.outwardCalls.some(({ callee, how, frame }) => shared.includes(callee) && how !== 'cleanup' && !own.has(frame))
}
