// The ways in which code that acquires too late releases again.
import type { Link } from '../package/link.js'
import type { Call, Frame, Site } from '../package/values.js'
import { calleeNameOf, contains, regionsOf } from '../summary/ops.js'
import { courseOf } from './courses.js'
import { waysToRelease, type Holding } from './holdings.js'
import { isOnlyLent } from './liveness.js'
import { isReachedByUnload } from './reach.js'
import { framesFrom, IN_SEQUENCE } from './search.js'
import { sitesIn, targetsAt } from './sites.js'
import { leavesOnceUnloaded, runsOnceUnloaded } from './unload-guards.js'

/** Makes a test of whether the run that gets to `start` may go on to another site, or to a callback that its function has given away. */
function followerOf(start: Site): (site: Site) => boolean {
  const steps = new Map([[start.frame, start.op]])
  for (const [{ callers }] of steps) {
    for (const { how, frame, op } of callers) if (how !== 'mount' && how !== 'callback' && !steps.has(frame)) steps.set(frame, op)
  }
  const comesLater = ({ frame, op }: Site): boolean => {
    const step = steps.get(frame)
    return !!step && (op.index > step.index || regionsOf(op).some(region => region.kind === 'loop' && contains(region, step)))
  }
  const calls = [...steps.keys()].flatMap(frame => frame.calls)
    .filter(call => call.how === 'callback' ? call.frame === start.frame : comesLater(call))
  // Any code may listen.
  if (calls.some(({ op }) => /^(?:emit|dispatchEvent)$/.test(calleeNameOf(op)))) return () => true
  const later = framesFrom(calls.flatMap(({ target }) => target && !steps.has(target) ? [target] : []), IN_SEQUENCE)
  return site => comesLater(site) || (later.has(site.frame) && !steps.has(site.frame))
}

/** Whether a step stands where the run goes when it ends, or when an unload makes it throw. */
function isOnWayOut(link: Link, { site, owners }: Holding, step: Site): boolean {
  const { frame, op } = step
  const course = courseOf(link, site)
  const acquiring = course.find(each => each.frame === frame)?.op
  const acquiresAgain = targetsAt(step).some(({ fn }) => course.some(each => each.op.fn === fn))
  const continues = ({ callers }: Frame): boolean => callers.some(call => call.how === 'then' && call.frame === frame)
  if ((step as Call).how === 'then' && calleeNameOf(op) === 'catch') return owners.some(owner => continues(owner.site.frame))
  return regionsOf(op).some(({ kind, attempt }) => {
    if (kind !== 'catch' && kind !== 'finally') return false
    if (owners.some(owner => owner.site.op.fn === op.fn && contains(attempt!, owner.site.op))) return true
    return !!acquiring && !acquiresAgain && (op.region!.kind === 'finally' || sitesIn(frame, 'throw', 'call')
      .some(each => each.op.index > acquiring.index && contains(attempt!.block!, each.op) && leavesOnceUnloaded(link, each, acquiring)))
  })
}

/** Whether the code that acquires releases again when it finds the plugin gone, or has tied the resource to a signal. */
export function takesItBack(link: Link, holding: Holding): boolean {
  const { kind, sort, releases, site } = holding
  if ((kind !== undefined || sort === 'listener') && releases.some(({ op }) => calleeNameOf(op) === 'abort')) return true
  // That a library could call `stop()` at any time does not mean that it does so after the wait.
  const isOwnStep = (step: Site): boolean => !isReachedByUnload(link, step) && !isOnlyLent(step.frame)
  const steps = waysToRelease(link, holding)
    .filter(step => isOwnStep(step) && (runsOnceUnloaded(link, step) || isOnWayOut(link, holding, step)))
  return steps.length > 0 && steps.some(followerOf(site))
}
