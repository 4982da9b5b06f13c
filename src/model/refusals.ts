// A registration that throws once the plugin is gone, between an acquisition and the `return` or `yield` of its disposer.
import type { Link } from '../package/link.js'
import type { Call, Fiber, Site } from '../package/values.js'
import { areExclusive, isCaught, regionsOf } from '../summary/ops.js'
import type { Op, Region } from '../summary/vocabulary.js'
import { courseOf, sitesAlong, stretchesBetween } from './courses.js'
import { isReleasedOnFailure, skipsHandover } from './early-throws.js'
import { fiberRegisteredOn, gapsBefore } from './gaps.js'
import type { Holding, Owner } from './holdings.js'
import { isLive } from './liveness.js'
import { framesRunBy, INLINE } from './search.js'
import { beside, callsAt } from './sites.js'

export interface Refusal {
  refused: Call
  /** The wait during which the plugin may unload. */
  wait: Site
}

const passesErrorOn = (op: Op): boolean => !op.fn.isAsync && !op.fn.isGenerator && !isCaught(op)

/** The first registration that the site makes, itself or through helpers that let its error out. */
function registrationAt(link: Link, site: Site, fiber: Fiber): Call | undefined {
  const helpers = framesRunBy(callsAt(site), INLINE)
  return [...callsAt(site), ...[...helpers].flatMap(({ calls }) => calls)].find(call => fiberRegisteredOn(link, call) === fiber
    && isLive(link, call) && courseOf(link, call).every(({ frame, op }) => !helpers.has(frame) || passesErrorOn(op)))
}

/** Two conditions may rule each other out, and a `catch` may follow a failure to acquire. */
function mayBothRun(link: Link, acquired: Site, refused: Site, wait: Site): boolean {
  const conditionsOf = (site: Site): Region[] =>
    courseOf(link, site).flatMap(({ op }) => regionsOf(op)).filter(({ kind }) => kind !== 'try')
  const [own, other] = [conditionsOf(acquired), conditionsOf(refused)]
  const extra = other.filter(region => !own.includes(region))
  return !courseOf(link, acquired).some(({ frame, op }) => frame === wait.frame && areExclusive(op, wait.op))
    && (extra.length === 0 || (own.every(region => other.includes(region)) && extra.every(({ kind }) => kind !== 'catch')))
}

export function refusalBefore(link: Link, holding: Holding, { handover, cleanup: { fiber }, site: end }: Owner): Refusal | undefined {
  const stretches = handover && fiber?.kind === 'plugin' ? stretchesBetween(link, holding.site, end) ?? [] : []
  for (const [index, stretch] of stretches.entries()) {
    for (const site of sitesAlong(stretch)) {
      const refused = registrationAt(link, site, fiber!)
      const wait = refused && gapsBefore(link, beside(refused, refused.op)).find(({ isBarred }) => !isBarred)?.site
      const leaks = wait && mayBothRun(link, holding.site, refused, wait) && skipsHandover(stretches, index, site.op)
      if (leaks && !isReleasedOnFailure(link, holding, site)) return { refused, wait }
    }
  }
  return undefined
}
