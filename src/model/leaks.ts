// A resource leaks when a plugin acquires it, it outlives that call, and nothing that unload reaches releases it.
import { ELEMENT, OBSERVER, TIMEOUT } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { platformPathOf, type Call, type Foreign } from '../package/values.js'
import { calleeNameOf, regionsOf } from '../summary/ops.js'
import { acquisitionsOf, type Acquisition } from './acquisitions.js'
import { additionsOf } from './additions.js'
import { endlessLoopsOf } from './endless-loops.js'
import { methodCallsOn } from './foreign-calls.js'
import { isForgotten } from './forgotten-stops.js'
import { forgottenHandlesOf } from './library-handles.js'
import { isLive } from './liveness.js'
import { endsByItself, isKept } from './own-endings.js'
import { question, type Question } from './question.js'
import { FOLLOWS_ON, mayBeReachedByUnload, wayThroughPage, wayTo, type Way } from './reach.js'
import { reconnects } from './reconnections.js'
import { roleOf } from './roles.js'
import { framesFrom } from './search.js'
import { callsAt, sitesOf, stringOf } from './sites.js'
import { isForgottenRound, isLongTimeout, losesLaterHandles, stopsOfLoop, waitsForDate } from './timeouts.js'

export interface Leak extends Acquisition {
  /** None where no plugin in sight runs it. */
  way: Way | undefined
  /** It is a timeout that sets itself again. */
  isLoop: boolean
  /** It is a socket that opens itself again. */
  isEndless: boolean
}

/** A child process whose exit settles a promise is a command that runs to its end. */
function isWaitedOut(link: Link, { handle }: Acquisition): boolean {
  const listeners = methodCallsOn(link, handle!).filter(({ args }) => /^(?:close|exit)$/.test(stringOf(args[0]) ?? ''))
    .flatMap(callsAt).flatMap(({ target }) => target ?? [])
  return [...framesFrom(listeners, ['call'])].some(({ calls }) => calls.some(({ callee }) => callee.kind === 'resolver'))
}

/** A worker or a child may end itself on the message that unload sends. */
function isToldToEnd(link: Link, { kind, handle }: Acquisition): boolean {
  return !!kind?.messages && [handle!, ...(handle as Foreign).children?.values() ?? []].flatMap(each => methodCallsOn(link, each))
    .some(call => kind.messages!.includes(calleeNameOf(call.op)) && mayBeReachedByUnload(link, call))
}

/** Whether an observer that set-up starts leads there, as soon as the host has drawn what it waits for. */
function followsThePage(link: Link, { calls }: Way): boolean {
  const isByObserver = ({ via }: Call): boolean => OBSERVER.makers.test(platformPathOf(via?.callee) ?? '')
  return calls.at(-1)!.how !== 'outside' && calls.slice(0, -1).every(call => isByObserver(call) || FOLLOWS_ON.has(roleOf(link, call)))
}

/** Whether it is the kind of thing, in the kind of place, that stays unless it is released. */
function isMeantToBeReleased(link: Link, acquisition: Acquisition, way: Way | undefined): boolean {
  const { kind, sort, releases, call } = acquisition
  if (sort === 'registration') return true
  // A test owns its process, and what its plugins leave goes with that.
  if (!way || link.surroundings.isTest(acquisition.site.op.fn.file) || isToldToEnd(link, acquisition)) return false
  // A client that each request closes in a `finally` connects for that request.
  if (kind?.isActive === false && releases.some(({ op }) => regionsOf(op).some(region => region.kind === 'finally'))) return false
  if (kind === ELEMENT) return way.isSetUp || followsThePage(link, way)
  if (sort === 'patch' || sort === 'subscription' || sort === 'addition') return way.isSetUp
  if (kind?.ends === 'by-itself') {
    const isStartedOnDemand = (): boolean => isKept(acquisition) && releases.every(release => isForgotten(link, release))
    return releases.length > 0 && (way.isSetUp || isStartedOnDemand()) && !isWaitedOut(link, acquisition)
  }
  // What set-up makes is not for one request, although the first request may start it.
  return kind?.ends !== 'after-use' || way.isSetUp || isKept(acquisition) || !!wayTo(link, call!)?.isSetUp
}

function leakOf(link: Link, acquisition: Acquisition): Leak | undefined {
  const { site, call, kind } = acquisition
  if (acquisition.escapes || acquisition.releases.some(release => mayBeReachedByUnload(link, release))) return undefined
  const stops = kind === TIMEOUT ? stopsOfLoop(link, call!) : undefined
  const isRound = kind === TIMEOUT && !stops && isForgottenRound(link, call!, acquisition.releases)
  if (kind === TIMEOUT && !stops && !isRound && !isLongTimeout(call!)) return undefined
  const isEndless = reconnects(link, acquisition)
  const way = wayTo(link, site) ?? (isEndless ? wayThroughPage(link, site) : undefined)
  if (!(isEndless ? way : isMeantToBeReleased(link, acquisition, way)) || !isLive(link, site)) return undefined
  if (isRound && !way?.isSetUp) return undefined
  // One that an event sets is left to run out, unless the author has kept it in order to cancel it.
  const isForEvents = (): boolean => !(way?.isSetUp && waitsForDate(call!))
    && sitesOf(link, site.op).some(each => wayTo(link, each)?.isSetUp === false)
  if (kind === TIMEOUT && !stops && !isRound && isForEvents() && !(acquisition.releases.length > 0 && isKept(acquisition))) return undefined
  const releases = [...acquisition.releases, ...stops ?? []]
  // With no release at all, a guard says that it is meant to stay. Where no plugin in sight acquires, one out of sight may release.
  if (releases.length === 0 ? way?.isOnce : !way || way.calls.at(-1)!.how === 'outside') return undefined
  const isOwned = releases.some(
    release => mayBeReachedByUnload(link, release) || (!isEndless && endsByItself(link, acquisition, way, release)),
  )
  return isOwned ? undefined : { ...acquisition, releases, way, isLoop: stops !== undefined, isEndless }
}

function withoutFirstRelease(link: Link, acquisition: Acquisition): Acquisition {
  const { kind, call, releases } = acquisition
  const isInVain = kind === TIMEOUT && releases.length > 0 && losesLaterHandles(link, call!) && stopsOfLoop(link, call!)
  return isInVain ? { ...acquisition, releases: [] } : acquisition
}

export const leaksOf: Question<void, Leak[]> = question([], link => [acquisitionsOf, additionsOf, forgottenHandlesOf, endlessLoopsOf]
  .flatMap(find => find(link)).flatMap(each => leakOf(link, withoutFirstRelease(link, each)) ?? []))
