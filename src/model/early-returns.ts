// A `return` that comes between an acquisition and the handover of its cleanup.
import { TIMEOUT } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { identityOf, isLocalFunction, isNullish, type Site } from '../package/values.js'
import { contains, partsOf, regionsOf, storedBefore } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { courseOf, sitesAlong, stretchesBetween } from './courses.js'
import { earlyThrowOf, isReleasedOnFailure } from './early-throws.js'
import { holdingsOf, type Holding, type Owner } from './holdings.js'
import { isLive } from './liveness.js'
import { question, type Question } from './question.js'
import { isReachedByUnload } from './reach.js'
import { beside, presentAt, sourceOf, valuesAt } from './sites.js'
import { isForEarlyUnload } from './unload-guards.js'

export interface EarlyReturn extends Holding {
  exit: Op
}

/** A condition on the acquisition may be the very one under which the `return` is not taken. */
function isAcquiredBefore(link: Link, holding: Holding, exit: Site): boolean {
  const course = courseOf(link, holding.site)
  const steps = course.slice(0, course.findIndex(({ frame }) => frame === exit.frame) + 1)
  const shared = regionsOf(exit.op)
  const isAwaitedSince = (op: Op): boolean => op.kind === 'await' && op.fn === exit.op.fn && op.index > steps.at(-1)!.op.index
  const asksForResult = (op: Op): boolean => steps.some(step => step.op === sourceOf(beside(exit, op)).op)
    || presentAt(beside(exit, op)).some(value => identityOf(value) === holding.handle)
    // What is waited for may tell whether it has failed.
    || isAwaitedSince(storedBefore(op) ?? sourceOf(beside(exit, op)).op)
  // `target?.on(…)` and `list.map(…)` may do nothing.
  const mayDoNothing = (step: Site): boolean => ('how' in step && step.how === 'iterate' && step.op.kind === 'call')
    || partsOf(step.op.subject ?? step.op).some(({ kind, detail }) => kind === 'get' && detail) || step.op.detail === true
  return steps.every(step => !mayDoNothing(step) && regionsOf(step.op).every(region => shared.includes(region)))
    // On its way out, it may hand the resource to someone else.
    && !exit.frame.fn.ops.some(op => exit.op.region && contains(exit.op.region, op) && asksForResult(op))
    && shared.every(({ kind, test }) => kind !== 'catch' && !(test && partsOf(test).some(asksForResult)))
}

function returnBefore(link: Link, holding: Holding, owner: Owner): Site | undefined {
  const stretch = stretchesBetween(link, holding.site, owner.site)?.find(({ after, before }) => after && before)
  const isInFinally = regionsOf(stretch?.before ?? owner.site.op).some(({ kind }) => kind === 'finally')
  return stretch && sitesAlong(stretch).find(site => site.op.kind === 'return' && !isInFinally
    // A function that released it would be an owner itself.
    && valuesAt(beside(site, site.op.subject)).every(value => isNullish(value) || isLocalFunction(value))
    && isLive(link, site) && isAcquiredBefore(link, holding, site) && !isReleasedOnFailure(link, holding, site)
    && !isForEarlyUnload(link, site))
}

/** Whether nothing but its cleanup ends it. */
function needsItsCleanup(link: Link, { sort, kind, way, escapes, releases }: Holding): boolean {
  return (sort !== 'handle' || (!!kind && kind !== TIMEOUT && kind.ends !== 'by-itself')) && way.isSetUp && !escapes
    && releases.every(release => isReachedByUnload(link, release))
}

export const earlyReturnsOf: Question<void, EarlyReturn[]> = question([], link => holdingsOf(link).flatMap(holding => {
  const exits = needsItsCleanup(link, holding) ? holding.owners.map(owner => returnBefore(link, holding, owner)) : []
  return exits[0] && exits.every(Boolean) && !earlyThrowOf(link, holding) ? [{ ...holding, exit: exits[0].op }] : []
}))
