// A handler, a loop or a second assignment that puts a new handle in the one place where unload looks, without ending the last.
import { LISTEN } from '../cordis/api.js'
import { CHAINED } from '../cordis/platform.js'
import { TIMEOUT } from '../cordis/resources.js'
import { frameOf } from '../package/evaluate.js'
import { serviceBehind } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import { isAt, isPrimitive, NONE, type Call, type Frame, type Site, type Value } from '../package/values.js'
import { calleeNameOf, contains, receiverOf, regionsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { isOption } from './absence.js'
import { acquisitionsOf, type Acquisition } from './acquisitions.js'
import { courseOf, sitesAlong, stretchesBetween, type Stretch } from './courses.js'
import { callsTaking, methodCallsOn } from './foreign-calls.js'
import { isLive } from './liveness.js'
import { partsTestedFor } from './once-guards.js'
import { assignmentsTo, placesAt, readsOf } from './places.js'
import { question, type Question } from './question.js'
import { isReachedByUnload, wayTo } from './reach.js'
import { roleOf } from './roles.js'
import { framesAbove, framesFrom, IN_SEQUENCE } from './search.js'
import { beside, birthFrameOf, callsAt, callsOfDisposer, isCordisCall, sitesIn, stringOf, valuesAt } from './sites.js'
import { endOfChain, useOf } from './uses.js'

export interface Overwrite extends Acquisition {
  /** The assignment. */
  store: Site
  repeater: 'handler' | 'loop' | 'assignment'
  /** The call that is given the handler, what the loop goes over, or the step that leads to the next assignment. */
  repeatedAt: Op
}

/** Such an event may well come once. */
const SINGLE_EVENT = /ready|start|init|boot|load|mount|setup|fork|dispose|exit|shutdown/i

/** A user runs a command, and a model a tool, as often as they like. */
const isOnDemand = ({ via, key }: Call): boolean =>
  via?.callee.kind === 'foreign' && (via.callee.key === 'action' || key === 'execute' || key === 'handler')

/** A listener that other code takes off may be there for one event. */
function staysUntilUnload(link: Link, { op, result }: Call): boolean {
  const removals = result?.kind === 'disposer' && !result.escapes ? callsOfDisposer(link, result) : undefined
  return useOf(op).kind === 'dropped' || !!removals?.every(removal => isReachedByUnload(link, removal))
}

function isForEvent(link: Link, { via }: Call): boolean {
  // dsh calls it for each change of the settings.
  if (via?.callee.kind === 'foreign') return via.callee.key === 'watch' && !!serviceBehind(via.callee)?.path?.startsWith('settings')
  return isCordisCall(via, ...LISTEN) && via.callee.name !== 'once' && staysUntilUnload(link, via)
    && !SINGLE_EVENT.test(stringOf(via.args[0]) ?? 'ready')
}

/** The frame that holds the variable, or has made the object, which an assignment fills. */
function homeOf(store: Site): Frame | undefined {
  const { frame, op } = store
  if (op.kind === 'write') return frameOf(frame, op.detail)
  const [holder, ...others] = op.kind === 'set' && op.key !== undefined ? valuesAt(beside(store, op.subject)) : []
  return holder?.kind === 'object' && others.length === 0 ? birthFrameOf(holder) : undefined
}

/** The value of an assignment may go on to a second place. A handler's own result goes nowhere. */
function isOnlyAssignment({ frame, op }: Site): boolean {
  return (op.kind === 'write' || op.kind === 'set')
    && (!op.user || (op.user.kind === 'return' && frame.callers.every(({ how }) => how === 'callback')))
}

/** A test of nothing but what the handler is given cannot know of the last handle. */
function asksOnlyTheCaller(site: Site): boolean {
  const isGiven = (value: Value): boolean => isPrimitive(value) || (value.kind === 'foreign' && value.origin === 'given')
  return partsTestedFor(site).every(part => part.op.kind !== 'call' && valuesAt(part).every(isGiven)
    && (part.op.kind !== 'read' || part.op.detail.fn === part.op.fn))
}

/** Whether the handler's run may end the last handle, refuse a second, or take the handler itself away. */
function mayPrevent(link: Link, { releases }: Acquisition, store: Site, run: Set<Frame>): boolean {
  const releasing = framesAbove(releases.map(({ frame }) => frame), IN_SEQUENCE)
  const mayRefuse = ({ frame, op }: Site): boolean => !releasing.has(frame) && ['tested', 'returned'].includes(useOf(op).kind)
  const unregisters = ({ callee, op }: Call): boolean => callee.kind === 'disposer' || calleeNameOf(op) === 'dispose'
  return readsOf(link, store).some(read => run.has(read.frame) || mayRefuse(read))
    || [...run].some(frame => sitesIn(frame, 'throw').length > 0 || frame.calls.some(unregisters))
}

/** The list of a `for…of` or a `forEach` in each round of which the assignment fills the same place, with no look at the last value. */
function listOverwriting(link: Link, store: Site): Op | undefined {
  const { frame, op } = store
  const [caller, ...others] = frame.callers
  const isCallback = !op.region && others.length === 0 && caller?.how === 'iterate'
  const loop = op.region?.kind === 'loop' && op.region.when === undefined ? op.region : undefined
  const [list, body] = isCallback ? [receiverOf(caller.op, 'forEach'), op.fn] : [loop?.test, loop]
  // Any other object may be the round's own.
  const isOnePlace = op.kind === 'write' ? op.key === '=' && op.detail.scopeEnd > (body?.end ?? 0) : op.subject!.kind === 'this' && !!op.key
  if (!list || !body || !isOnePlace) return undefined
  const own = sitesIn(frame, 'call', 'break', 'return').filter(each => contains(body, each.op))
  const run = framesFrom(own.flatMap(callsAt).flatMap(({ target }) => target ?? []))
  const mayBeUsed = readsOf(link, store).some(read => run.has(read.frame) || (read.frame === frame && contains(body, read.op)))
  return mayBeUsed || own.some(each => each.op.kind === 'break' || each.op.kind === 'return') ? undefined : list
}

/** A loop, or a frame that several callers share, makes many things that the link takes for one. */
function runsOnce(link: Link, site: Site): boolean {
  return courseOf(link, site).every(step => !regionsOf(step.op).some(({ kind }) => kind === 'loop')
    && (!('how' in step) || step.how !== 'iterate') && step.frame.callers.length <= 1)
}

/** Whether the end of the stretches always follows their start, or does with some option. Any other test may ask about the start. */
function canFollow(stretches: Stretch[], fork: Stretch): boolean {
  const shared = regionsOf(fork.after!).filter(region => regionsOf(fork.before!).includes(region))
  const conditionsAt = (end: 'after' | 'before'): (Site | undefined)[] => stretches.flatMap(stretch =>
    (stretch[end] ? regionsOf(stretch[end]) : []).filter(region => region.kind !== 'try' && !(stretch === fork && shared.includes(region)))
      .map(({ test }) => test && beside(stretch, test)))
  return conditionsAt('before').every(test => test && isOption(test) && conditionsAt('after').length === 0)
}

/** The step by which the same run goes on to fill the place again, where nothing reads it before that. */
function nextAssignmentOf(link: Link, store: Site): Op | undefined {
  const [place, ...others] = placesAt(store)
  const holders = store.op.kind === 'set' ? valuesAt(beside(store, store.op.subject)) : NONE
  const isSingle = (holder: Value): boolean => holder.kind === 'object' && runsOnce(link, holder.site)
  if (!place || others.length > 0 || !holders.every(isSingle) || !runsOnce(link, store)) return undefined
  for (const next of assignmentsTo(link, store).filter(each => placesAt(each).length === 1 && placesAt(each)[0] === place)) {
    const stretches = stretchesBetween(link, store, next)
    const fork = stretches?.find(({ after, before }) => after && before)
    if (!stretches || !fork || !isLive(link, next) || !canFollow(stretches, fork)) continue
    const between = stretches.flatMap(sitesAlong)
    const run = framesFrom(between.flatMap(callsAt).flatMap(({ how, target }) => target && how !== 'cleanup' ? [target] : []))
    const comesTooLate = (read: Site): boolean => !run.has(read.frame) && !between.some(each => isAt(each, read))
      && (isReachedByUnload(link, read) || !!stretchesBetween(link, next, read))
    if (readsOf(link, store).every(comesTooLate)) return fork.before
  }
  return undefined
}

function overwriteOf(link: Link, acquisition: Acquisition): Overwrite[] {
  const { sort, kind, site, call, handle, releases, escapes } = acquisition
  const lasts = sort === 'registration' || (kind?.isActive && kind.ends === 'never' && kind !== TIMEOUT)
  if (!lasts || escapes || site !== call) return []
  // `watch(path).on(…)` gives the watcher too.
  const { user } = endOfChain(site.op, key => CHAINED.test(key))
  const store = user && beside(site, user)
  if (!store || !isOnlyAssignment(store) || !releases.some(release => isReachedByUnload(link, release))) return []
  // A signal, or a library's own list, ends those that the package has lost too.
  const byHandle: Site[] = [...methodCallsOn(link, handle!), ...callsTaking(link, handle!), ...callsOfDisposer(link, handle!)]
  if (!releases.every(release => byHandle.includes(release)) || !isLive(link, site) || !wayTo(link, site)) return []
  const list = listOverwriting(link, store)
  if (list) return [{ ...acquisition, store, repeater: 'loop', repeatedAt: list }]
  const next = nextAssignmentOf(link, store)
  if (next) return [{ ...acquisition, store, repeater: 'assignment', repeatedAt: next }]
  const course = courseOf(link, site)
  const top = course.at(-1)!.frame
  // Where another event releases, the two may come in pairs. A test of what an event carries may let only one through.
  const isRepeatedEvent = (handler: Call): boolean => isForEvent(link, handler)
    && releases.every(release => isReachedByUnload(link, release)) && course.every(step => partsTestedFor(step).length === 0)
  const handler = top.callers.find(each => roleOf(link, each) === 'handler'
    && (isOnDemand(each) ? course.every(asksOnlyTheCaller) : isRepeatedEvent(each)))
  if (!handler || placesAt(store).length !== 1) return []
  const run = framesFrom([top], IN_SEQUENCE)
  const home = homeOf(store)
  const isLost = home && !run.has(home) && !mayPrevent(link, acquisition, store, run)
  return isLost ? [{ ...acquisition, store, repeater: 'handler', repeatedAt: handler.via!.op }] : []
}

export const overwritesOf: Question<void, Overwrite[]> = question([], link =>
  acquisitionsOf(link).flatMap(acquisition => overwriteOf(link, acquisition)))
