// Events that a body emits between making a change and handing over its undo.
import { ADDS_LISTENER, CANCELLERS, REMOVES_LISTENER } from '../cordis/platform.js'
import { frameOf } from '../package/evaluate.js'
import type { Link } from '../package/link.js'
import { identityOf, isPrimitive, platformPathOf, type Frame, type Site, type Value, type Values } from '../package/values.js'
import { areExclusive, calleeNameOf, isCaught, receiverOf, regionsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { cleanupFramesAt, handoversOf } from './bodies.js'
import { mayBeHeld } from './held-cleanups.js'
import { groupBy, question, type Question } from './question.js'
import { isRelease } from './releases.js'
import { framesFrom, INLINE } from './search.js'
import { beside, callsAt, directCallsAt, isCordisCall, presentAt, sitesIn } from './sites.js'

/** A change to state that was there before, or that outlasts the function. */
interface Mutation {
  /** The assignment or call, in the function's own code. */
  op: Op
  /** A value, or the cell of a variable. */
  target: object
  key?: string
  /** The operator or method. */
  how: string
}

const MUTATORS = ['set', 'add', 'push', 'unshift', 'splice', 'delete', 'pop', 'shift', 'clear']
/** Functions that each call the next twice would double the list of mutations at every level. */
const MAX_MUTATIONS_PER_CALL = 50

function changedByCall(link: Link, site: Site): Values {
  const { op } = site
  const [name, operandAt] = [
    calleeNameOf(op),
    (index: number): Values => (op.operands[index] ? presentAt(beside(site, op.operands[index])) : []),
  ]
  const calls = directCallsAt(site)
  if (calls.some(call => isCordisCall(call))) return []
  if (CANCELLERS.test(name)) return operandAt(0)
  if (ADDS_LISTENER.test(name) || REMOVES_LISTENER.test(name)) return calls.some(({ callee }) => platformPathOf(callee)) ? operandAt(1) : []
  const receiver = receiverOf(op, ...MUTATORS) ?? (isRelease(link, site) ? receiverOf(op) ?? op.subject : undefined)
  if (receiver) return presentAt(beside(site, receiver))
  // A handle or a disposer that comes from the platform, a library or an untied registration.
  return presentAt(site).filter(value =>
    value.kind === 'disposer'
      ? value.origin === 'untied'
      : value.kind === 'foreign'
        && op.user?.kind === 'write'
        && !mayBeHeld(value)
        && calls.some(({ callee }) => callee.kind === 'foreign' && (callee.origin === 'import' || callee.path === 'setInterval')),
  )
}

function mutationsAt(link: Link, site: Site): Mutation[] {
  const { frame, op } = site
  const inner = callsAt(site).flatMap(({ how, target }) => target && INLINE.includes(how) ? mutationsOf(link, target) : [])
  const isOutside = (value: Value): boolean =>
    !isPrimitive(value) && !((value.kind === 'list' || value.kind === 'object') && value.site.frame === frame)
  if (op.kind === 'write') {
    const cell = op.detail.fn !== op.fn && frameOf(frame, op.detail).variables[op.detail.slot]
    return cell ? [{ op, target: cell, how: op.key }] : []
  }
  const own =
    op.kind === 'set' || op.kind === 'delete'
      ? presentAt(beside(site, op.subject))
          .filter(isOutside)
          .map(value => ({ op, target: identityOf(value), key: op.key, how: op.kind === 'set' ? op.detail : op.kind }))
      : changedByCall(link, site)
          .filter(isOutside)
          .map(value => ({ op, target: identityOf(value), how: calleeNameOf(op) }))
  return [...own, ...inner.slice(0, MAX_MUTATIONS_PER_CALL).map(mutation => ({ ...mutation, op }))]
}

/** In order, with those made through `forEach` and through the package's functions. */
const mutationsOf: Question<Frame, Mutation[]> = question([], (link, frame) =>
  sitesIn(frame, 'write', 'set', 'delete', 'call', 'new').flatMap(site => mutationsAt(link, site)))

/** Doing the same again, as in `version++`, undoes nothing. An assignment may, and so may replacing the collection. */
function undoes(undo: Mutation, change: Mutation): boolean {
  return undo.key === change.key && (undo.how !== change.how || ['=', 'set', 'splice'].includes(undo.how))
}

export const isInTry = (op: Op): boolean => isCaught(op) || regionsOf(op).some(({ kind }) => kind === 'try')

/** An `emit`, or the call of a helper that lets a listener's error through. */
export const emitsAt = (link: Link, site: Site): boolean =>
  !isInTry(site.op)
  && callsAt(site).some(
    call =>
      isCordisCall(call, 'emit')
      || (!!call.target
        && INLINE.includes(call.how)
        && !call.target.fn.isAsync
        && !call.target.fn.isGenerator
        && emitsIn(link, call.target)),
  )

const emitsIn: Question<Frame, boolean> = question(false, (link, frame) => sitesIn(frame, 'call').some(site => emitsAt(link, site)))

/** What the disposers of a body change. A disposer that is handed over as it is changes itself. */
function undosOf(link: Link, frame: Frame): Map<object, (Mutation & { position: Op })[]> {
  const undos = handoversOf(link, frame).flatMap(handover => {
    const frames = cleanupFramesAt(handover)
    const itself = presentAt(handover).map(value => ({ op: handover.op, target: identityOf(value), how: 'call' }))
    // `this.list = this.list.filter(…)` changes the list as much as the member.
    const replaced = [...framesFrom(frames, INLINE)]
      .flatMap(each => sitesIn(each, 'set', 'write'))
      .filter(({ op }) => op.kind === 'set' || op.key === '=')
      .flatMap(site =>
        presentAt(site)
          .filter(({ kind }) => kind === 'list')
          .map(target => ({ op: site.op, target, how: '=' })),
      )
    return [...itself, ...frames.flatMap(each => mutationsOf(link, each)), ...replaced].map(undo => ({
      ...undo,
      position: handover.position,
    }))
  })
  return groupBy(undos, ({ target }) => target)
}

/** A change whose undo the body hands over only after something that may fail. */
export interface Interruption {
  site: Site
  change: Op
  target: object
  /** The `return` or `yield` of the undo. */
  handover: Op
}

/** The changes that stay for good if one of the sites, which are in order, fails. */
export function interruptionsOf(link: Link, frame: Frame, failing: Site[]): Interruption[] {
  if (failing.length === 0) return []
  const undos = undosOf(link, frame)
  return mutationsOf(link, frame).flatMap(change => {
    const site = failing.find(({ op }) => op.start >= change.op.end)
    if (!site || areExclusive(change.op, site.op)) return []
    // An earlier `return` is a way out that never gets to the failure.
    const first = undos
      .get(change.target)
      ?.find(undo => undoes(undo, change) && (undo.position.kind === 'yield' || site.op.index < undo.position.index))
    return first && site.op.index < first.position.index
      ? [{ site, change: change.op, target: change.target, handover: first.position }]
      : []
  })
}

/** Whether the frame's own code changes the target again between two of its operations. */
export function changesBetween(link: Link, frame: Frame, target: object, after: Op, before: Op): boolean {
  return mutationsOf(link, frame).some(({ op, target: other }) => other === target && op.index > after.index && op.index <= before.index)
}

/** The first change that stays for good if a listener throws, with the call that runs the listeners. */
export function earlyEmitOf(link: Link, frame: Frame): { emit: Site, change: Op } | undefined {
  const [first] = interruptionsOf(link, frame, sitesIn(frame, 'call').filter(site => emitsAt(link, site)))
  return first && { emit: first.site, change: first.change }
}
