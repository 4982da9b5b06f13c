// Whether a cleanup happens on unload anyway, so that losing one way to it costs nothing.
import { PROMISE_COMBINATORS } from '../cordis/platform.js'
import { resourceKindOf } from '../cordis/resources.js'
import { isForeignType } from '../package/declared-types.js'
import { serviceBehind } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import { identityOf, makerPathOf, platformPathOf, type Call, type Foreign, type Frame, type Value } from '../package/values.js'
import { opsOf } from '../summary/ops.js'
import { cleanupsOf } from './bodies.js'
import { isLive } from './liveness.js'
import { question, type Question } from './question.js'
import { isLogging } from './releases.js'
import { framesFrom, IN_SEQUENCE, INLINE } from './search.js'
import { onlyOf } from './sites.js'

const PLUMBING = /^(?:Object\.(?:keys|values|entries)|Array\.\w+|Promise|String|Boolean)$/

/** A call that only walks a collection or joins promises. */
function isPlumbing({ callee }: Call): boolean {
  const path = platformPathOf(callee) ?? ''
  return PLUMBING.test(path) || PROMISE_COMBINATORS.test(path)
}

/** Whether it was returned by a service, by Cordis, or by code that was given a context, and so may end with the Fiber. */
export function mayBeHeld(value: Foreign): boolean {
  let root = value
  while (root.holder) root = root.holder
  const { call } = root
  if (resourceKindOf(makerPathOf(call?.callee))) return false
  return (
    !!call && (call.callee.kind === 'method' || !!serviceBehind(call.callee) || call.args.flat().some(({ kind }) => kind === 'context'))
  )
}

/** Whether the callee may be a disposer that a Fiber already holds. */
export function mayCallHeld(link: Link, { callee, receiver }: Call): boolean {
  if (callee.kind !== 'foreign') return callee.kind === 'scope-dispose' || (callee.kind === 'disposer' && callee.origin !== 'untied')
  if (callee.origin !== 'given') return mayBeHeld(callee)
  // A function of unknown origin may be one too, and so may the `dispose` of an object of no known class.
  return receiver?.kind !== 'foreign' || (callee.key === 'dispose' && !isForeignType(link, receiver.type))
}

/** The calls out of the package that a function makes, itself or through others. */
export function outwardCallsOf(frame: Frame): Call[] {
  return [...framesFrom([frame], IN_SEQUENCE)]
    .flatMap(({ calls }) => calls)
    .filter(
      call =>
        !call.target
        && call.how !== 'escape'
        && call.callee.kind !== 'class'
        && call.callee.kind !== 'bound'
        && !isLogging(call.op)
        && !isPlumbing(call),
    )
}

/** Whether something is lost if this cleanup never runs. */
export const doesOwnWork: Question<Frame, boolean> = question(false, (link, start) => {
  const setsFlag = ({ fn }: Frame): boolean => opsOf(fn, 'write', 'set').some(op => {
    const value = op.kind === 'set' ? op.operands[0]! : op.subject
    return (op.kind === 'set' || op.key === '=') && value.kind === 'literal' && typeof value.detail === 'boolean'
  })
  return [...framesFrom([start], INLINE)].some(setsFlag) || outwardCallsOf(start).some(call => !mayCallHeld(link, call))
})

/** `clearInterval(a)` and `clearInterval(b)` are told apart by what they are given. */
function subjectOf({ args }: Call): Value | undefined {
  const subject = onlyOf(args[0])
  return subject && identityOf(subject)
}

/** What Cordis does call on unload: each function, and for calls out of the package, what they are given. */
const workOnUnload: Question<void, Map<Value, Set<Value | undefined>>> = question(new Map(), link => {
  const work = new Map<Value, Set<Value | undefined>>()
  const cleanups = [...cleanupsOf(link), ...link.outwardCalls.filter(({ how }) => how === 'cleanup')].filter(call => isLive(link, call))
  const frames = framesFrom(cleanups.flatMap(({ target }) => target ?? []), IN_SEQUENCE)
  for (const call of [...cleanups, ...[...frames].flatMap(({ calls }) => calls)]) {
    work.set(identityOf(call.callee), (work.get(identityOf(call.callee)) ?? new Set()).add(subjectOf(call)))
  }
  return work
})

export function isAlsoCalledOnUnload(link: Link, call: Call): boolean {
  return !!workOnUnload(link).get(identityOf(call.callee))?.has(subjectOf(call))
}

/** Whether unload already calls this function, or makes every call that it makes. */
export function isAlsoRegistered(link: Link, value: Value): boolean {
  const frame = value.kind === 'closure' ? value.frames[0] : undefined
  const calls = frame ? outwardCallsOf(frame) : []
  return workOnUnload(link).has(identityOf(value)) || (calls.length > 0 && calls.every(call => isAlsoCalledOnUnload(link, call)))
}
