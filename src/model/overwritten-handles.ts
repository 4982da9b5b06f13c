// A handler that puts a new handle in the one place where unload looks, without ending the last.
import { LISTEN } from '../cordis/api.js'
import { CHAINED } from '../cordis/platform.js'
import { TIMEOUT } from '../cordis/resources.js'
import { frameOf } from '../package/evaluate.js'
import { serviceBehind } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import { isPrimitive, type Call, type Frame, type Site, type Value } from '../package/values.js'
import { calleeNameOf } from '../summary/ops.js'
import { acquisitionsOf, type Acquisition } from './acquisitions.js'
import { courseOf } from './courses.js'
import { callsTaking, methodCallsOn } from './foreign-calls.js'
import { isLive } from './liveness.js'
import { partsTestedFor } from './once-guards.js'
import { placesAt, readsOf } from './places.js'
import { isReachedByUnload, wayTo } from './reach.js'
import { roleOf } from './roles.js'
import { framesAbove, framesFrom, IN_SEQUENCE } from './search.js'
import { beside, birthFrameOf, isCordisCall, sitesIn, stringOf, valuesAt } from './sites.js'
import { endOfChain, useOf } from './uses.js'

export interface Overwrite extends Acquisition {
  /** The assignment. */
  store: Site
  /** The call that is given the handler. */
  handler: Call
}

/** Such an event may well come once. */
const SINGLE_EVENT = /ready|start|init|boot|load|mount|setup|fork|dispose|exit|shutdown/i

/** A user runs a command, and a model a tool, as often as they like. */
const isOnDemand = ({ via, key }: Call): boolean =>
  via?.callee.kind === 'foreign' && (via.callee.key === 'action' || key === 'execute' || key === 'handler')

function isForEvent({ via }: Call): boolean {
  // dsh calls it for each change of the settings.
  if (via?.callee.kind === 'foreign') return via.callee.key === 'watch' && !!serviceBehind(via.callee)?.path?.startsWith('settings')
  return isCordisCall(via, ...LISTEN) && via.callee.name !== 'once' && useOf(via.op).kind === 'dropped'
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

function overwriteOf(link: Link, acquisition: Acquisition): Overwrite[] {
  const { kind, site, call, handle, releases, escapes } = acquisition
  if (!kind?.isActive || kind.ends !== 'never' || kind === TIMEOUT || escapes || site !== call) return []
  // `watch(path).on(…)` gives the watcher too.
  const { user } = endOfChain(site.op, key => CHAINED.test(key))
  const store = user && beside(site, user)
  if (!store || !isOnlyAssignment(store) || !releases.some(release => isReachedByUnload(link, release))) return []
  // A signal, or a library's own list, ends those that the package has lost too.
  const byHandle: Site[] = [...methodCallsOn(link, handle!), ...callsTaking(link, handle!)]
  if (!releases.every(release => byHandle.includes(release)) || !isLive(link, site)) return []
  const course = courseOf(link, site)
  const top = course.at(-1)!.frame
  // Where another event releases, the two may come in pairs. A test of what an event carries may let only one through.
  const isRepeatedEvent = (handler: Call): boolean => isForEvent(handler) && releases.every(release => isReachedByUnload(link, release))
    && course.every(step => partsTestedFor(step).length === 0)
  const handler = top.callers.find(each => roleOf(link, each) === 'handler'
    && (isOnDemand(each) ? course.every(asksOnlyTheCaller) : isRepeatedEvent(each)))
  if (!handler || !wayTo(link, site) || placesAt(store).length !== 1) return []
  const run = framesFrom([top], IN_SEQUENCE)
  const home = homeOf(store)
  const isLost = home && !run.has(home) && !mayPrevent(link, acquisition, store, run)
  return isLost ? [{ ...acquisition, store, handler: handler.via! }] : []
}

export function overwritesOf(link: Link): Overwrite[] {
  return acquisitionsOf(link).flatMap(acquisition => overwriteOf(link, acquisition))
}
