// The ways in which a function ends with no result, itself or through what it returns.
import { LOGS } from '../cordis/platform.js'
import type { Link } from '../package/link.js'
import { isNullish, type Frame, type Site, type Value } from '../package/values.js'
import { calleeNameOf, contains, nameOf, onlyValueOf, opsOf, partsOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Fn, Op, Region } from '../summary/vocabulary.js'
import { isOnLivePath, truthAt } from './liveness.js'
import { shapeAt } from './shapes.js'
import { beside, callsAt, directCallsAt, sourceOf, stringOf, valuesAt } from './sites.js'

/** How many calls deep a result is followed. */
const MAX_DEPTH = 4
/** Functions out of sight that throw or exit. */
const NEVER_RETURNS = /never|unreachable|^(?:throw|raise|fail|panic|exit)/i

export interface EmptyEnding {
  frame: Frame
  /** What is returned. None where the function runs to its closing brace. */
  op: Op | undefined
}

export interface Inquiry {
  link: Link
  /** What is known to be there, so that a guard against its absence never fires. */
  isPresent: (value: Value) => boolean
  isFunction: (value: Value) => boolean
  /** Whether the result of this frame is its caller's too, and not an answer that the caller may have ruled out. */
  isDelegate: (frame: Frame) => boolean
}

function isAlways(site: Site, test: (value: Value) => boolean): boolean {
  return valuesAt(site).length > 0 && valuesAt(site).every(test)
}

function truthOfComparison(inquiry: Inquiry, site: Site): boolean | undefined {
  const sides = site.op.operands.map(operand => beside(site, operand))
  const isEqual = site.op.key!.startsWith('=')
  const probe = sides.find(({ op }) => op.kind === 'compute' && op.key === 'typeof')
  if (probe) {
    const probed = beside(site, probe.op.operands[0]!)
    const type = isAlways(probed, inquiry.isFunction) ? 'function' : isAlways(probed, inquiry.isPresent) ? 'object' : undefined
    return type && sides.some(side => stringOf(valuesAt(side)) === type) === isEqual
  }
  const isNullCheck = sides.some(side => isAlways(side, inquiry.isPresent)) && sides.some(side => isAlways(side, isNullish))
  return isNullCheck ? !isEqual : undefined
}

function truthOf(inquiry: Inquiry, written: Site): boolean | undefined {
  const site = sourceOf(written)
  const { op } = site
  if (isAlways(site, inquiry.isPresent)) return true
  // After an abort the caller throws before it looks at the result.
  if (op.kind === 'get' && op.key === 'aborted') return false
  if (op.kind === 'compute' && /^[!=]==?$/.test(op.key)) return truthOfComparison(inquiry, site) ?? truthAt(inquiry.link, site)
  const isLogical = (op.kind === 'compute' && op.key === '!') || (op.kind === 'either' && (op.key === '&&' || op.key === '||'))
  if (!isLogical) return truthAt(inquiry.link, site)
  const [left, right] = op.operands.map(operand => truthOf(inquiry, beside(site, operand)))
  if (op.key === '!') return left === undefined ? undefined : !left
  const decisive = op.key === '||'
  return left === decisive || right === decisive ? decisive : left === undefined ? undefined : right
}

/** Undefined where it may run or not. */
function runs(inquiry: Inquiry, frame: Frame, { kind, test, when, attempt }: Region): boolean | undefined {
  if (kind === 'finally' || (kind === 'try' && (!attempt!.handler || attempt!.handler.exit))) return true
  const truth = (kind === 'branch' || kind === 'guarded') && test ? truthOf(inquiry, { frame, op: test }) : undefined
  return truth === undefined ? undefined : truth === when
}

export function mayRun(inquiry: Inquiry, site: Site): boolean {
  return isOnLivePath(inquiry.link, site) && regionsOf(site.op).every(region => runs(inquiry, site.frame, region) !== false)
}

/** Whether a loop or a `switch` may leave no way past it. A `switch` with no `default` may cover a union, but not all names. */
function mayBeDeadEnd(fn: Fn, region: Region): boolean {
  const { kind, test, parent, end } = region
  if (fn.ops.some(op => op.start >= end && op.region === parent && op.kind !== 'test')) return false
  // A retry throws on its last round.
  if (kind === 'loop') return test?.kind === 'literal' || opsOf(fn, 'throw').some(op => contains(region, op))
  if (kind !== 'case') return false
  const cases = [...new Set(fn.ops.flatMap(regionsOf))].filter(each => each.kind === 'case' && each.test === test)
  const hasDefault = cases.some(({ start }) => fn.file.text.startsWith('default', start))
  return cases.every(({ exit }) => exit !== 'break') && !!cases.at(-1)!.exit && (hasDefault || nameOf(test) !== 'name')
}

function neverReturns(site: Site): boolean {
  const calls = directCallsAt(site)
  if (site.op.user && site.op.user.kind !== 'await') return false
  return calls.length > 0 && calls.every(({ target }) => target
    ? !target.fn.fallsOff && opsOf(target.fn, 'return').length === 0
    : NEVER_RETURNS.test(calleeNameOf(site.op)))
}

function mayFallOff(inquiry: Inquiry, frame: Frame): boolean {
  const { fn } = frame
  if (!fn.fallsOff || opsOf(fn, 'call').some(op => neverReturns({ frame, op }))) return false
  return !opsOf(fn, 'return', 'throw').some(op => regionsOf(op).every(region => runs(inquiry, frame, region))
    || regionsOf(op).some(region => mayBeDeadEnd(fn, region)))
}

/** The expressions that may give `op` its value. What a test has looked at is not among them. */
function sourcesOf(op: Op): Op[] {
  if (op.kind === 'await') return sourcesOf(op.subject)
  if (op.kind === 'either') return op.operands.slice(op.key === '?:' ? 0 : 1).flatMap(sourcesOf)
  const written = op.kind === 'read' && op.detail.reads.length === 1 ? onlyValueOf(op.detail) : undefined
  return written?.fn === op.fn && written.index < op.index ? sourcesOf(written) : [op]
}

function endingsAt(inquiry: Inquiry, site: Site, depth: number): EmptyEnding[] {
  const { frame, op } = site
  if (!mayRun(inquiry, site)) return []
  if (op.kind === 'literal') return op.detail == null ? [{ frame, op }] : []
  if (op.kind !== 'call') return []
  const within = (target: Frame): EmptyEnding[] => emptyEndingsOf(inquiry, target, depth + 1)
  const chained = receiverOf(op, 'then', 'catch', 'finally')
  if (chained) {
    const handlers = receiverOf(op, 'finally') ? [] : callsAt(site).filter(({ how }) => how === 'then')
    const passed = receiverOf(op, 'then') ? [] : endingsAt(inquiry, beside(site, chained), depth)
    return [...passed, ...handlers.flatMap(({ target }) => target ? within(target) : [])]
  }
  const calls = directCallsAt(site)
  if (calls.length === 0 || calls.some(({ callee }) => inquiry.isFunction(callee))) return []
  if (calls.every(({ target }) => target && inquiry.isDelegate(target))) return calls.flatMap(({ target }) => within(target!))
  const isLog = LOGS.test(calleeNameOf(op)) && partsOf(op.subject).some(part => nameOf(part) === 'logger')
  const mayBeEmpty = !op.region && calls.every(({ target }) => target && within(target).length > 0)
  return isLog || mayBeEmpty || shapeAt(inquiry.link, site, true) === 'nothing' ? [{ frame, op }] : []
}

export function emptyEndingsOf(inquiry: Inquiry, frame: Frame, depth = 0): EmptyEnding[] {
  const { fn } = frame
  if (fn.isGenerator || depth > MAX_DEPTH) return []
  const returns = opsOf(fn, 'return').filter(op => mayRun(inquiry, { frame, op }))
  // A `return` in a `finally` replaces the others.
  const isReplaced = (op: Op): boolean => fn.attempts.some(attempt => attempt.finalizer?.exit && contains(attempt, op)
    && !contains(attempt.finalizer, op))
  return [
    ...returns.filter(op => !isReplaced(op)).flatMap(({ subject }) => sourcesOf(subject))
      .flatMap(op => endingsAt(inquiry, { frame, op }, depth)),
    ...mayFallOff(inquiry, frame) ? [{ frame, op: undefined }] : [],
  ]
}
