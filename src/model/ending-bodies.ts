// An effect's body that does several things, starts nothing, hands nothing over, and ends what the plugin has just made.
import { FLAG_OF_END, FLAG_OF_LIFE } from '../cordis/platform.js'
import type { Link } from '../package/link.js'
import { isNullish, NONE, platformPathOf, type Call, type Frame, type Site } from '../package/values.js'
import { calleeNameOf, opsOf, writesOwnVariable } from '../summary/ops.js'
import { acquisitionsOf, type Acquisition } from './acquisitions.js'
import { methodCallsOn } from './foreign-calls.js'
import { isAlsoCalledOnUnload } from './held-cleanups.js'
import { libraryAcquisitionsOf } from './library-handles.js'
import { isFirstValue } from './loop-stops.js'
import { assignedAt } from './places.js'
import { isLastingFrame, wayTo } from './reach.js'
import { isCertain, SET_UP } from './releases.js'
import { framesFrom, IN_SEQUENCE } from './search.js'
import { beside, birthFrameOf, callsAt, constantAt, isCordisCall, sitesIn, sitesOf, storesTo, valuesAt } from './sites.js'

const STARTS_AGAIN = /^(?:observe|watch|subscribe|schedule|run|re(?:start|connect|load|open|fresh|new|set))(?![a-z])/

/** `disposed = true`, or `active = false`. */
function endsLifetime(site: Site): boolean {
  const { op } = site
  if (op.kind === 'delete' || writesOwnVariable(op)) return false
  const value = constantAt(assignedAt(site))?.value
  return typeof value === 'boolean' && (value ? FLAG_OF_END : FLAG_OF_LIFE).test(op.kind === 'write' ? op.detail.name : op.key ?? '')
}

function isAbort({ op, receiver }: Call): boolean {
  return calleeNameOf(op) === 'abort' && receiver?.kind === 'foreign' && platformPathOf(receiver.call?.callee) === 'AbortController'
}

function startsSomething(link: Link, body: Frame, course: Set<Frame>): boolean {
  const registers = (call: Call): boolean =>
    call.result?.kind === 'disposer' || isCordisCall(call, 'plugin', 'inject', 'provide', 'set')
  return opsOf(body.fn, 'call').some(op => SET_UP.test(calleeNameOf(op)) || STARTS_AGAIN.test(calleeNameOf(op)))
    || [...course].some(({ calls }) => calls.some(registers))
    || acquisitionsOf(link).some(({ site, kind }) => course.has(site.frame) && kind?.noun !== 'timeout' && kind?.isActive !== false)
}

/** What a module holds may be what an earlier load has left, and ending that is a part of set-up. */
function isOfThisLoad(link: Link, body: Frame): boolean {
  const reads = opsOf(body.fn, 'read').filter(({ detail }) => detail.fn.form === 'module' && detail.writes.length > 1)
  return reads.length === 0 && opsOf(body.fn, 'write').every(({ detail }) => detail.fn.form !== 'module') && !isLastingFrame(link, body)
}

/** A file or a library's object may be made for the one job that the body does. */
function isNeededLater(link: Link, { sort, kind, handle }: Acquisition, course: Set<Frame>): boolean {
  return sort !== 'handle' || !!kind?.isActive
    || methodCallsOn(link, handle!).some(call => !course.has(call.frame) && wayTo(link, call)?.isSetUp === false)
}

/** A flag that other code turns back is a state, and this is its first value. */
function isFinal(link: Link, site: Site): boolean {
  const { op } = site
  const holders = op.kind === 'set' ? valuesAt(beside(site, op.subject)) : NONE
  const writes = op.kind === 'write' ? op.detail.writes.flatMap(write => sitesOf(link, write)) : storesTo(link, holders, op.key)
  return holders.every(holder => holder.kind === 'object' && !isLastingFrame(link, birthFrameOf(holder)))
    && writes.every(each => endsLifetime(each) || isFirstValue(each))
}

/** The first operation of the body that ends something for good. */
export function endingOf(link: Link, body: Frame): Site | undefined {
  if (body.fn.isGenerator || !body.result.values.every(isNullish)) return undefined
  const course = framesFrom([body], IN_SEQUENCE)
  if (!isOfThisLoad(link, body) || startsSomething(link, body, course)) return undefined
  const releases = new Set([...acquisitionsOf(link), ...libraryAcquisitionsOf(link)]
    .flatMap(each => each.site.frame.isInPlugin && !course.has(each.site.frame) && isNeededLater(link, each, course) ? each.releases : []))
  const ends = (call: Call): boolean => !isAlsoCalledOnUnload(link, call) && (releases.has(call)
    || (call.callee.kind === 'disposer' && !!call.callee.call)
    || isAbort(call))
  const leadsToEnd = (site: Site): boolean => callsAt(site).some(call => ends(call)
    || (!!call.target && [...framesFrom([call.target], IN_SEQUENCE)].some(({ calls }) => calls.some(ends))))
  return sitesIn(body, 'call', 'new').find(site => isCertain(site) && leadsToEnd(site))
    ?? sitesIn(body, 'write', 'set').find(site => isCertain(site) && endsLifetime(site) && isFinal(link, site))
}
