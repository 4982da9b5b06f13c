// A handler that puts a new handle in the one place where unload looks, without ending the last.
import { LISTEN } from '../cordis/api.js'
import { TIMEOUT } from '../cordis/resources.js'
import { frameOf } from '../package/evaluate.js'
import type { Link } from '../package/link.js'
import type { Call, Frame, Site } from '../package/values.js'
import { regionsOf } from '../summary/ops.js'
import { acquisitionsOf, type Acquisition } from './acquisitions.js'
import { courseOf } from './courses.js'
import { callsTaking, methodCallsOn } from './foreign-calls.js'
import { isLive } from './liveness.js'
import { placesAt, readsOf } from './places.js'
import { isReachedByUnload, wayTo } from './reach.js'
import { roleOf } from './roles.js'
import { framesFrom, IN_SEQUENCE } from './search.js'
import { beside, birthFrameOf, isCordisCall, sitesIn, stringOf, valuesAt } from './sites.js'
import { useOf } from './uses.js'

export interface Overwrite extends Acquisition {
  /** The call that is given the handler. */
  handler: Call
}

/** Such an event may well come once. */
const SINGLE_EVENT = /ready|start|init|boot|load|mount|setup|fork|dispose|exit|shutdown/i

/** A user runs a command, and a model a tool, as often as they like. */
const isOnDemand = ({ via, key }: Call): boolean =>
  via?.callee.kind === 'foreign' && (via.callee.key === 'action' || key === 'execute' || key === 'handler')

const isForEvent = ({ via }: Call): boolean =>
  !!via && isCordisCall(via, ...LISTEN) && via.callee.name !== 'once' && useOf(via.op).kind === 'dropped'
  && !SINGLE_EVENT.test(stringOf(via.args[0]) ?? 'ready')

/** The frames that hold the variable, or have made the object, which an assignment fills. */
function homesOf(store: Site): Frame[] {
  const { frame, op } = store
  if (op.kind === 'write') return [frameOf(frame, op.detail)]
  const holders = op.kind === 'set' && op.key !== undefined ? valuesAt(beside(store, op.subject)) : []
  return holders.length === 1 && holders[0]!.kind === 'object' ? [birthFrameOf(holders[0])] : []
}

/** The value of an assignment may go on to a second place. A handler's own result goes nowhere. */
function isOnlyAssignment({ frame, op }: Site): boolean {
  return (op.kind === 'write' || op.kind === 'set')
    && (!op.user || (op.user.kind === 'return' && frame.callers.every(({ how }) => how === 'callback')))
}

function overwriteOf(link: Link, acquisition: Acquisition): Overwrite[] {
  const { kind, site, call, handle, releases, escapes } = acquisition
  if (!kind?.isActive || kind.ends !== 'never' || kind === TIMEOUT || escapes || site !== call) return []
  const store = site.op.user && beside(site, site.op.user)
  if (!store || !isOnlyAssignment(store) || !releases.some(release => isReachedByUnload(link, release))) return []
  // A signal, or a library's own list, ends those that the package has lost too.
  const byHandle: Site[] = [...methodCallsOn(link, handle!), ...callsTaking(link, handle!)]
  if (!releases.every(release => byHandle.includes(release)) || !isLive(link, site)) return []
  const course = courseOf(link, site)
  const top = course.at(-1)!.frame
  // Where another event releases, the two may come in pairs.
  const handler = top.callers.find(each => roleOf(link, each) === 'handler'
    && (isOnDemand(each) || (isForEvent(each) && releases.every(release => isReachedByUnload(link, release)))))
  if (!handler || !wayTo(link, site) || placesAt(store).length !== 1) return []
  const run = framesFrom([top], IN_SEQUENCE)
  const homes = homesOf(store)
  // Whatever reads the place may end the last handle, or refuse a second.
  const mayBeLookedAt = readsOf(link, store).some(({ frame, op }) => run.has(frame) || useOf(op).kind === 'returned')
    || [...run].some(frame => sitesIn(frame, 'throw').length > 0)
  const isConditional = course.some(({ op }) => regionsOf(op).some(region => region.kind !== 'try'))
  return homes.length > 0 && !homes.some(home => run.has(home)) && !mayBeLookedAt && !isConditional
    ? [{ ...acquisition, handler: handler.via! }]
    : []
}

export function overwritesOf(link: Link): Overwrite[] {
  return acquisitionsOf(link).flatMap(acquisition => overwriteOf(link, acquisition))
}
