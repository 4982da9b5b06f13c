// When adding an effect changes nothing but unload, so that `--fix` may do it unasked.
import { ELEMENT } from '../cordis/resources.js'
import type { Acquisition } from '../model/acquisitions.js'
import { courseOf } from '../model/courses.js'
import { clearedTimersOf } from '../model/gaps.js'
import { liveSitesOf } from '../model/liveness.js'
import { mayNotRepeat } from '../model/next-load.js'
import { flagsGuarding } from '../model/once-guards.js'
import { wayTo } from '../model/reach.js'
import { roleOf } from '../model/roles.js'
import { searchUp } from '../model/search.js'
import { isCordisCall, sitesOf } from '../model/sites.js'
import { methodFrameOf } from '../package/calls.js'
import type { Link } from '../package/link.js'
import type { Site } from '../package/values.js'
import { contains, opsOf, partsOf, regionsOf, textOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import type { Node } from '../syntax/ast.js'
import { needsItsFunction } from './edits.js'
import type { OpenFile } from './open-file.js'

const ASSERTS = /assert|invariant|ensure|check/i

/** Something may still use a connection or a database while the plugin unloads, and another plugin may have wrapped the same method. */
export function endsHarmlessly({ sort, kind }: Acquisition): boolean {
  return sort === 'listener' || kind === ELEMENT || (!!kind?.isActive && kind.ends === 'never')
}

function followsAwait({ op }: Site): boolean {
  const loops = regionsOf(op).filter(({ kind }) => kind === 'loop')
  return opsOf(op.fn, 'await').some(wait => wait.index < op.index || loops.some(loop => contains(loop, wait)))
}

/**
 * Whether the operation runs only while its plugin loads, and on every load. After an await the plugin may be gone: an effect then throws,
 * which `isAtomic` code survives, as it acquires inside the effect, and Cordis takes the error.
 */
export function runsOnEachLoad(link: Link, op: Op, isAtomic: boolean): boolean {
  return !mayNotRepeat(link, op) && liveSitesOf(link, op).every(site => {
    const way = wayTo(link, site)
    if (!way?.isSetUp) return false
    const steps = way.calls.slice(0, -1)
    const isDirect = steps.every(call =>
      roleOf(link, call) === 'now' || (roleOf(link, call) === 'later' && call.via?.callee.kind === 'method'))
    const hasOneWay = way.calls.every(call => call.target!.callers.every(({ how }) => how === call.how))
    const isRunByCordis = ({ frame }: Site): boolean => frame.callers.every(({ how }) => how === 'mount' || how === 'callback')
    return isDirect && hasOneWay && [site, ...steps].every((each, index, all) =>
      !followsAwait(each) || (isAtomic && isRunByCordis(each) && all.slice(0, index).every(({ op: { fn } }) => !fn.isAsync)))
  })
}

/** A call by which a frame may run once its plugin has unloaded. Cordis's own listeners and timers, and cleared ones, end with it. */
const lateCallerOf = searchUp((link, call) => {
  const role = roleOf(link, call)
  if (role === 'mount') return 'blocked'
  if (role === 'now') return followsAwait(call) ? 'found' : 'onward'
  const isTied = role === 'timer' ? clearedTimersOf(link).has(call.via) : role === 'handler' && isCordisCall(call.via)
  return isTied ? 'onward' : 'found'
})

/** Whether the operation runs only while its plugin is active, in set-up or for an event, and would again after a reload. */
export function runsWhileActive(link: Link, op: Op): boolean {
  return !mayNotRepeat(link, op)
    && liveSitesOf(link, op).every(site => wayTo(link, site) && !followsAwait(site) && !lateCallerOf(link, site.frame))
}

/** In a method of a Service, `this.ctx` is the caller's. Its unload would end for good what a guard lets happen once for all callers. */
export function isSharedByCallers(link: Link, op: Op): boolean {
  return sitesOf(link, op).flatMap(site => courseOf(link, site)).some(step => {
    const { fn, self } = methodFrameOf(step.frame)
    return fn.form === 'method' && /^[a-z]/i.test(fn.name ?? '') && self.values.some(value => value.kind === 'object' && value.service)
      && (flagsGuarding(link, step, () => true).length > 0 || regionsOf(step.op).some(({ test }) => test?.subject?.kind === 'this'))
  })
}

/** Whether an effect may be added at the operation. */
export function canTakeEffect(link: Link, op: Op, isAtomic: boolean): boolean {
  return (runsOnEachLoad(link, op, isAtomic) || runsWhileActive(link, op)) && !isSharedByCallers(link, op)
}

/** Whether the code uses a member or a variable that a test, an assertion or an assignment has narrowed. A new function forgets that. */
export function mayBeNarrowed(op: Op, span: { start: number, end: number } = op): boolean {
  const isMutable = (part: Op): boolean => part.kind === 'get' || (part.kind === 'read' && part.detail.writes.length > 1)
  const earlier = op.fn.ops.filter(({ end }) => end <= span.start)
  const tests = [
    ...regionsOf(op).flatMap(({ test }) => test && !contains(span, test) ? [test] : []),
    ...earlier.filter(each => each.kind === 'call' && ASSERTS.test(textOf(each.subject))).flatMap(({ operands }) => operands),
  ]
  const assigned = earlier.flatMap(each => each.kind === 'set' ? `${textOf(each.subject)}.${each.key}` : [])
  const narrowed = new Set([...tests.flatMap(partsOf).filter(isMutable).map(textOf), ...assigned])
  const isNarrowed = (part: Op): boolean => part.kind === 'read' || narrowed.has(textOf(part))
  return op.fn.ops.some(part => contains(span, part) && isMutable(part) && isNarrowed(part))
}

/** Whether the expression means the same, and still compiles, as the body of a new arrow function. */
export function canWrapInArrow(file: OpenFile, node: Node, op: Op): boolean {
  return !needsItsFunction(file, node) && !(file.isTypeScript && mayBeNarrowed(op))
}
