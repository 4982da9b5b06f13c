// When code that finds its plugin gone may release what it has just acquired, without breaking what it does next.
import type { Acquisition } from '../model/acquisitions.js'
import { gapsBefore, type Gap } from '../model/gaps.js'
import { liveSitesOf } from '../model/liveness.js'
import { isReachedByUnload, wayTo, type Way } from '../model/reach.js'
import { roleOf } from '../model/roles.js'
import { isWaitedOnTheSpot } from '../model/sequence.js'
import type { Link } from '../package/link.js'
import type { Frame, Site } from '../package/values.js'
import { opsOf } from '../summary/ops.js'

type Answer = 'throw' | 'go on' | undefined

function isInExecutor(frame: Frame | undefined): boolean {
  return !!frame && (frame.callers.some(({ how, op }) => how === 'iterate' && op.kind === 'new') || isInExecutor(frame.outer))
}

/** Whether an error gets from the site to Cordis, by nothing but calls and awaits. */
function reachesCordis(link: Link, { calls }: Way): boolean {
  return calls.slice(0, -1).every(call =>
    roleOf(link, call) === 'now' && (isWaitedOnTheSpot(call) || (!call.target!.fn.isAsync && call.op.kind !== 'new')))
}

function answerAt(link: Link, site: Site, { kind }: Acquisition): Answer {
  const way = wayTo(link, site)
  if (!way || isReachedByUnload(link, site)) return undefined
  const gaps = gapsBefore(link, site)
  const holdsUnload = ({ waiters }: Gap): boolean => waiters.some(waiter => waiter.kind === 'plugin' || waiter.kind === 'effect')
  if (gaps.some(holdsUnload)) {
    const isOnlyWaiter = gaps.every(({ waiters }) => waiters.every(waiter => waiter.kind === 'plugin'))
    return isOnlyWaiter && reachesCordis(link, way) ? 'throw' : undefined
  }
  // A closed server has no address, and a cleanup that waits for this code may wait for an event that never comes.
  const mayWaitForIt = isInExecutor(site.frame) || opsOf(site.op.fn, 'await').some(({ index }) => index > site.op.index)
  const isLeftToRun = gaps.length > 0 && gaps.every(({ waiters }) => waiters.length > 0)
  return kind?.noun === 'server' || (mayWaitForIt && !isLeftToRun) ? undefined : 'go on'
}

/**
 * What the code is to do once it has released. It throws where unload waits for it; elsewhere nobody would take the error.
 * Undefined where neither is right for every caller.
 */
export function answerToLateness(link: Link, acquisition: Acquisition, counts: (site: Site) => boolean = () => true): Answer {
  const answers = liveSitesOf(link, acquisition.site.op).filter(counts).map(site => answerAt(link, site, acquisition))
  return new Set(answers).size === 1 ? answers[0] : undefined
}
