// Tells calls that end something from calls that start something.
import { CANCELLERS, LOGS, RELEASES, REMOVES_LISTENER, soundsLikeRelease } from '../cordis/platform.js'
import { ELEMENT } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { isNullish, platformPathOf, type Frame, type Site } from '../package/values.js'
import { aliasedBy, calleeNameOf, isInvocation, nameOf, opsOf, receiverOf, regionsOf, rootOf, textOf } from '../summary/ops.js'
import type { Invocation, Op } from '../summary/vocabulary.js'
import { question, type Question } from './question.js'
import { resultShapeOf, shapeAt } from './shapes.js'
import { beside, callsAt, directCallsAt, platformCalleeAt, presentAt, targetsAt, valuesAt } from './sites.js'
import { useOf } from './uses.js'

export const SET_UP = /^(?:start|init|initialize|set|setup|register|open|connect|add|install|listen|emit|load|mount|create|push)(?![a-z])/
const EMPTIES_COLLECTION = /^(?:clear|delete|remove)/

export function isLogging(op: Op): boolean {
  return LOGS.test(calleeNameOf(op)) || (isInvocation(op) && nameOf(rootOf(op.subject)) === 'console')
}

/** Whether a call is made for what it does, and not for what it gives to another call, a test or a variable. */
export function isAction(op: Op): boolean {
  const use = useOf(op)
  if (use.kind === 'member') return use.user.user?.kind === 'call' && /^(?:then|catch|finally)$/.test(use.user.key ?? '')
  return use.kind === 'dropped' || use.kind === 'returned' || (use.kind === 'awaited' && isAction(use.user))
}

/** Global state is not the plugin's own: it may be what an earlier load, or the page, left behind. */
function isGlobal(op: Op): boolean {
  const root = rootOf(op)
  return isInvocation(root) ? isGlobal(root.subject) : root.kind === 'global'
}

export function isRelease(link: Link, site: Site): boolean {
  const { op } = site
  if (op.kind !== 'call') return false
  const callees = directCallsAt(site).map(({ callee }) => callee)
  if (callees.some(({ kind }) => kind === 'disposer' || kind === 'scope-dispose')) return true
  if (callees.some(({ kind }) => kind === 'method')) return calleeNameOf(op) === 'delete'
  if (CANCELLERS.test(platformCalleeAt(site)) || /^fs\.close/.test(platformCalleeAt(site)))
    return !!op.operands[0] && !isGlobal(op.operands[0])
  if (receiverOf(op, 'forEach')) {
    return callsAt(site).some(({ target, callee }) => target ? soleReleaseOf(link, target) : CANCELLERS.test(platformPathOf(callee) ?? ''))
  }
  return targetsAt(site).some(frame => soleReleaseOf(link, frame)) || isReleaseByName(link, beside(site, op))
}

function isReleaseByName(link: Link, site: Site<Invocation>): boolean {
  const { op } = site
  const [name, receiver] = [calleeNameOf(op), receiverOf(op)]
  // A helper that is given the context is set-up, whatever it is called.
  if (!soundsLikeRelease(name) || op.operands.some(operand => valuesAt(beside(site, operand)).some(({ kind }) => kind === 'context')))
    return false
  if (receiver) {
    const holders = presentAt(beside(site, receiver))
    if (holders.some(each => each.kind === 'foreign' && !each.key && ELEMENT.makers.test(platformPathOf(each.call?.callee) ?? '')))
      return name === 'remove'
    if (REMOVES_LISTENER.test(name)) return true
    // Emptying a collection undoes something only if the code around it has filled it.
    if (EMPTIES_COLLECTION.test(name))
      return holders.some(
        each =>
          each.kind === 'list'
          && each.fills?.some(fill => fill.op.end <= op.start && fill.op.fn.end >= op.end && fill.op.fn.file === op.fn.file),
      )
    if (isGlobal(receiver)) return false
  }
  const shape = shapeAt(link, site, true)
  return shape === undefined ? RELEASES.test(name) && targetsAt(site).length === 0 : !['function', 'iterable', 'array'].includes(shape)
}

/** A call that is known to give nothing is yielded only in the belief that it runs later. */
export function isYieldedInVain(link: Link, site: Site): boolean {
  if (site.op.kind !== 'call' || shapeAt(link, site) !== 'nothing') return false
  return !isLogging(site.op) && !SET_UP.test(calleeNameOf(site.op)) && directCallsAt(site).every(({ callee }) => callee.kind !== 'method')
}

/** What a release is about: the function that it calls, that function's object, and its arguments. */
export function subjectsOf(release: Op): Op[] {
  return isInvocation(release) ? [release.subject, ...receiverOf(release) ? [receiverOf(release)!] : [], ...release.operands] : []
}

export function isSameReference(first: Op, second: Op): boolean {
  const [one, other] = [aliasedBy(first), aliasedBy(second)]
  if (one.kind === 'get' && other.kind === 'get') return one.key === other.key && isSameReference(one.subject, other.subject)
  return (
    one === other
    || (one.kind === other.kind
      && (one.kind === 'this'
        || (one.kind === 'read' ? one.detail === other.detail : one.kind === 'global' && textOf(one) === textOf(other))))
  )
}

/** `if (timer) clearInterval(timer)` only asks whether there is something to release. */
export function onlyAsksFor(site: Site, test: Op, release: Op): boolean {
  const isInequality = test.kind === 'compute' && test.key.startsWith('!=')
  const sides = isInequality
    ? test.operands.filter(side => !valuesAt(beside(site, side)).every(isNullish) || side.kind !== 'literal')
    : [test]
  return sides.length === 1 && subjectsOf(release).some(subject => isSameReference(subject, sides[0]!))
}

/** A release that depends on anything but its own subject is a decision that set-up makes. */
export function isCertain(release: Site): boolean {
  return regionsOf(release.op).every(({ kind, test, when }) =>
    when === undefined ? kind !== 'case' && kind !== 'catch' : when && onlyAsksFor(release, test!, release.op))
}

/** The first release of a function that does nothing but release, bookkeeping and logging aside. */
export const soleReleaseOf: Question<Frame, Site | undefined> = question(undefined, (link, frame) => {
  const { fn } = frame
  const isBookkeeping = (op: Op): boolean => {
    const value = op.kind === 'set' ? op.operands[0]! : op.subject!
    return (
      op.key === 'parameter'
      || value.kind === 'element'
      || ((op.kind === 'set' || op.key === '=') && (value.kind === 'literal' || value.kind === 'read'))
    )
  }
  const isInCatch = (op: Op): boolean => regionsOf(op).some(({ kind }) => kind === 'catch')
  if (fn.isGenerator || !opsOf(fn, 'write', 'set').every(op => isBookkeeping(op) || isInCatch(op))) return undefined
  if (
    opsOf(fn, 'return').some(
      ({ subject }) => subject.kind !== 'literal' && subject.kind !== 'call' && subject.kind !== 'await' && subject.kind !== 'either',
    )
  )
    return undefined
  const actions = opsOf(fn, 'call', 'new').filter(op => (isAction(op) || op.user?.kind === 'await')
    && !isLogging(op) && !isInCatch(op) && !receiverOf(op, 'catch'))
  const steps = actions.map(op => ({ frame, op }))
  return steps.every(step => isRelease(link, step) && isCertain(step)) ? steps[0] : undefined
})

/** A function that is declared elsewhere, and by its name and its result is a cleanup. */
export function isReleaseFunction(link: Link, site: Site): boolean {
  const reference = beside(site, receiverOf(site.op, 'bind') ?? site.op)
  const [name, [value, ...others]] = [nameOf(reference.op) ?? '', presentAt(reference)]
  if (value?.kind !== 'foreign' || others.length > 0 || !soundsLikeRelease(name)) return false
  const result = resultShapeOf(link, value)
  return result === 'nothing' || (RELEASES.test(name) && (result === undefined || result === 'promise'))
}
