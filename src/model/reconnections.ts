// Sockets whose `close` listener opens the next one.
import { ADDS_LISTENER, REMOVES_LISTENER } from '../cordis/platform.js'
import { resourceKindOf, TIMEOUT } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { memberOf } from '../package/members.js'
import { isPrimitive, makerPathOf, type Call, type Frame, type Site, type Value } from '../package/values.js'
import { calleeNameOf, nameOf, opsOf, partsOf, regionsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { acquisitionsOf, type Acquisition } from './acquisitions.js'
import { callsTaking, methodCallsOn } from './foreign-calls.js'
import { isLive } from './liveness.js'
import { question, type Question } from './question.js'
import { isReachedByUnload, mayBeReachedByUnload, wayTo, writesOf } from './reach.js'
import { roleOf } from './roles.js'
import { AT_ONCE, framesAbove, framesFrom, waysDown } from './search.js'
import { beside, callsAt, readsService, sitesIn, stringOf, valuesAt } from './sites.js'

interface Reconnection {
  /** Where the listener is added. */
  listening: Site
  /** From the listener to the making of the next socket. */
  steps: Site[]
}

function closeListeningsOn(link: Link, handle: Value): Site[] {
  return [...methodCallsOn(link, handle), ...link.patches.get(handle) ?? []]
    .filter(site => /^(?:on)?close$/.test('args' in site ? stringOf((site as Call).args[0]) ?? '' : site.op.key ?? ''))
}

/** The ways from a socket's `close` listeners to an operation. */
function waysFromClose(link: Link, handle: Value, goal: Op): Reconnection[] {
  return closeListeningsOn(link, handle).flatMap(listening => {
    const listeners = callsAt(listening).flatMap(({ target }) => target ?? [])
    const [steps] = waysDown(listeners, goal, next => ['now', 'later', 'timer'].includes(roleOf(link, next)))
    return steps ? [{ listening, steps }] : []
  })
}

/** Whether closing it runs a listener that leads to its start again. */
export function restartsOnClose(link: Link, { handle, site }: Acquisition): boolean {
  const listeners = handle ? closeListeningsOn(link, handle).flatMap(callsAt).flatMap(({ target }) => target ?? []) : []
  return [...framesFrom(listeners)].some(({ calls }) => calls.some(({ op }) => calleeNameOf(op) === calleeNameOf(site.op)))
}

export function reconnects(link: Link, { kind, handle, call }: Acquisition): boolean {
  return kind?.noun === 'socket' && waysFromClose(link, handle!, call!.op).length > 0
}

const isTimer = (value: Value): boolean => value.kind === 'foreign' && resourceKindOf(makerPathOf(value.call?.callee)) === TIMEOUT

/** Whether a part of a test is a count, a flag or a timer of the package's own, which unload leaves as it is. */
function isUnmovedByUnload(link: Link, part: Site): boolean {
  const { op } = part
  if (op.kind !== 'read' && op.kind !== 'get') return ['literal', 'compute', 'either', 'this', 'test', 'set', 'write'].includes(op.kind)
  const isOwn = (value: Value): boolean => isPrimitive(value) || isTimer(value)
    || (value.kind === 'object' && memberOf(link, undefined, value, `get ${op.key}`).length === 0)
  const isHolderOwn = op.kind === 'read' || valuesAt(beside(part, op.subject)).every(isOwn)
  // Forgetting a timer only makes way for the next.
  const mayBeTurned = !valuesAt(part).some(isTimer) && writesOf(link, part).some(write => mayBeReachedByUnload(link, write))
  return op.key !== 'aborted' && isHolderOwn && valuesAt(part).every(isOwn) && !mayBeTurned
}

function happensAfterUnload(link: Link, step: Site): boolean {
  const { frame, op } = step
  const before = sitesIn(frame, 'test', 'get', 'call').filter(each => each.op.index < op.index)
  const mayRefuse = (site: Site): boolean => /^(?:throwIf|assert|ensure|check)/.test(calleeNameOf(site.op))
    || partsOf(site.op).some(part => /signal$/i.test(nameOf(part) ?? part.key ?? ''))
  const tests = before.map(each => each.op).filter(({ kind }) => kind === 'test')
  const tested = [...tests, ...regionsOf(op).flatMap(({ test }) => test ?? [])]
  // An effect is refused once the plugin is gone.
  return (!('how' in step) || (step.how !== 'effect' && (step.how !== 'iterate' || op.kind === 'new')))
    && regionsOf(op).every(({ kind }) => kind !== 'loop' && kind !== 'catch')
    && !before.some(site => (readsService(site) && !link.runsOnly(op, 'cordis-3')) || mayRefuse(site))
    && tested.flatMap(partsOf).every(part => isUnmovedByUnload(link, beside(step, part)))
    && !writesOf(link, beside(step, op.subject!)).some(write => mayBeReachedByUnload(link, write))
}

export interface Revival {
  /** The making of the socket. */
  site: Site
  listening: Site
  /** The call by which unload closes it. */
  release: Site
}

/** The `close` listener that leads to `goal` once unload has closed the socket. `closers` are the frames that do that. */
export function listenerOutlastingUnload(link: Link, handle: Value, goal: Op, closers: Frame[]): Site | undefined {
  const mayConcernClose = (call: Call): boolean => [ADDS_LISTENER, REMOVES_LISTENER].some(names => names.test(calleeNameOf(call.op)))
    && (stringOf(call.args[0]) ?? 'close') === 'close'
  const deafenings = [
    ...methodCallsOn(link, handle).filter(mayConcernClose),
    ...link.patches.get(handle)?.filter(({ op }) => (op.key ?? 'onclose') === 'onclose') ?? [],
    ...callsTaking(link, handle),
  ]
  if (deafenings.some(each => mayBeReachedByUnload(link, each))) return undefined
  // A cleanup that waits may see the socket close, and then clear the timer.
  const waits = [...framesAbove(closers, AT_ONCE)].some(({ fn }) => fn.isAsync || opsOf(fn, 'call', 'new').some(op =>
    /^(?:Promise|then|finally|setTimeout)$/.test(calleeNameOf(op))))
  return waysFromClose(link, handle, goal).find(({ listening, steps }) => listening.op.operands.length <= 2
    && !(waits && steps.some(step => 'how' in step && step.how !== 'call'))
    && steps.every(step => happensAfterUnload(link, step)))?.listening
}

/** The sockets that unload closes, only for their `close` listener to open the next. */
export const revivalsOf: Question<void, Revival[]> = question([], link =>
  acquisitionsOf(link).flatMap(({ kind, handle, site, call, releases, escapes }) => {
    const release = kind?.noun === 'socket' && !escapes ? releases.find(each => isReachedByUnload(link, each)) : undefined
    if (!release || !wayTo(link, site) || !isLive(link, site)) return []
    const listening = listenerOutlastingUnload(link, handle!, call!.op, [release.frame])
    return listening ? [{ site, listening, release }] : []
  }))
