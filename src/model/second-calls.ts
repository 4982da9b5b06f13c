// Calls of a disposer that is already running. Only the first call gives the promise of the cleanup.
import type { Link } from '../package/link.js'
import { identityOf, type Call, type Disposer, type Site } from '../package/values.js'
import { contains, partsOf, receiverOf, regionsOf } from '../summary/ops.js'
import { takesTime } from './adoption.js'
import { joinsOfWait } from './awaited-things.js'
import { isLive } from './liveness.js'
import { writesOf } from './reach.js'
import { isSameReference } from './releases.js'
import { contentsAt, isWaitedOnTheSpot, turnsAfter, type Turn } from './sequence.js'
import { beside, callsOfDisposer, directCallsAt, sitesIn, sourceOf } from './sites.js'
import { dropSitesOf, endOfChain } from './uses.js'
import { isFollowedByWait } from './waits.js'

export interface SecondCall {
  first: Site
  second: Site
  disposer: Disposer
}

const isRepeated = ({ op, frame }: Site): boolean =>
  regionsOf(op).some(({ kind }) => kind === 'loop') || frame.callers.some(({ how, op }) => how === 'iterate' && op.kind === 'call')

/** One value stands for all that its call makes, so two calls may be of two disposers. */
function areOfOneDisposer(first: Call, second: Site, { call, unloads }: Disposer): boolean {
  const made = unloads?.call ?? call
  const isOnlyOne = (site: Site): boolean =>
    !isRepeated(site)
    && site.frame.callers.length === 1
    && (site.frame.callers[0]!.how === 'mount'
      || (['call', 'effect'].includes(site.frame.callers[0]!.how) && isOnlyOne(site.frame.callers[0]!)))
  const isForEach = (site: Site): boolean => {
    const { op, frame } = sourceOf(beside(site, receiverOf(site.op) ?? site.op.subject!))
    return op.kind === 'element' || (op.kind === 'parameter' && frame.callers.every(({ how }) => how === 'iterate'))
  }
  return (!!made && isOnlyOne(made)) || isSameReference(first.op.subject!, second.op.subject!) || (isForEach(first) && isForEach(second))
}

/** A flag that the code sets may keep the second call from being made. */
function isGuarded(link: Link, { site, path }: Turn, first: Site): boolean {
  return [site, ...path].some(each => regionsOf(each.op).some(region => region.test && region.kind !== 'loop'
    && !(each.frame === first.frame && regionsOf(first.op).includes(region))
    && partsOf(region.test).some(op => writesOf(link, beside(each, op)).some(write => write.op.kind === 'set' || write.op.key === '='))))
}

function isAwaited({ site, path }: Turn): boolean {
  const [outermost = site] = path
  const isReturnedToCordis = outermost.frame.callers.some(({ how }) => how === 'cleanup')
  const awaits = outermost.op.fn.isAsync && outermost.op.user?.kind !== 'return'
  return [site, ...path].every(isWaitedOnTheSpot) && awaits && !isReturnedToCordis
}

function isFirstAwaited({ site, path: [outermost = site] }: Turn, { result }: Call): boolean {
  return sitesIn(outermost.frame, 'await')
    .some(wait => partsOf(wait.op).some(op => contentsAt(beside(wait, op)).some(value => identityOf(value) === result)))
}

function secondCallAfter(link: Link, first: Call, disposer: Disposer): SecondCall | undefined {
  for (const turn of turnsAfter(link, first)) {
    const { site } = turn
    const calls = directCallsAt(site)
    if (site.op.kind === 'await' && joinsOfWait(link, site).some(join => directCallsAt(join.site).length === 0)) return undefined
    if (site.op === (disposer.unloads?.call ?? disposer.call)?.op) return undefined
    if (calls.length !== 1 || identityOf(calls[0]!.callee) !== disposer || !isAwaited(turn)) continue
    // A call in a `finally` is there for the ways that never made the first.
    if (regionsOf(site.op).some(region => region.kind === 'finally' && contains(region.attempt!, first.op))) return undefined
    const isFault = areOfOneDisposer(first, site, disposer) && !isGuarded(link, turn, first) && !isFirstAwaited(turn, first)
      && !(disposer.unloads && isFollowedByWait(turn.path[0] ?? site, disposer.unloads))
    return isFault ? { first, second: site, disposer } : undefined
  }
  return undefined
}

export function secondCallsOf(link: Link): SecondCall[] {
  return link.outwardCalls.flatMap(first => {
    if (first.how !== 'call' || first.callee.kind !== 'disposer' || directCallsAt(first).length !== 1) return []
    const disposer = identityOf(first.callee) as Disposer
    // On Cordis 3 not even the first `dispose()` of a Fiber gives a promise.
    if (disposer.origin !== 'effect' && !(disposer.origin === 'fiber' && link.runsOnly(first.op, 'cordis-4'))) return []
    if (callsOfDisposer(link, disposer).length < 2 || takesTime(link, disposer) === false || !isLive(link, first)) return []
    const end = beside(first, endOfChain(first.op))
    const isLeft = !isWaitedOnTheSpot(end) || dropSitesOf(link, end).some(({ op }) => op.user?.kind !== 'await')
    return (isLeft && secondCallAfter(link, first, disposer)) || []
  })
}
