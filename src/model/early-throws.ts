// Errors that come between an acquisition and the handover of its disposer.
import type { Link } from '../package/link.js'
import { identityOf, type Call, type Frame, type Site, type Value } from '../package/values.js'
import { areExclusive, contains, opsOf, partsOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Op, Region } from '../summary/vocabulary.js'
import { acquisitionsOf } from './acquisitions.js'
import { bodiesOf, generatorsOf } from './bodies.js'
import { courseOf, sitesAlong, stretchesBetween, type Stretch } from './courses.js'
import { changesBetween, earlyEmitOf, interruptionsOf, isInTry } from './early-emits.js'
import { holdingsOf, waysToRelease, type Holding, type Owner } from './holdings.js'
import { isRuledOut } from './impossible-throws.js'
import { question, type Question } from './question.js'
import { isLastingFrame } from './reach.js'
import { beside, presentAt, sitesIn, targetsAt, valuesAt } from './sites.js'
import { failuresAt, passesRejectionOn, type Failure } from './throws.js'
import { isForEarlyUnload } from './unload-guards.js'
import { useOf } from './uses.js'

export interface EarlyThrow {
  noun: string
  acquired: Op
  /** The `throw`, or the call that may fail. */
  site: Site
  failure: Failure | { sort: 'acquisition', origin: Site }
  handover: Op
}

/** A `throw` further down than this is more likely a check of something that cannot happen. */
export const MAX_THROW_DEPTH = 2

/** The calls that wait for, or open at once, another resource. They fail when it is missing or in use. */
const fallibleOpsOf: Question<void, Map<Op, Site>> = question(new Map(), link => {
  const fallible = new Map<Op, Site>()
  for (const { site, kind } of [...acquisitionsOf(link), ...holdingsOf(link)].filter(({ sort }) => sort === 'handle')) {
    const isAwaited = site.op.user?.kind === 'await' && passesRejectionOn(site.op)
    const opensAtOnce = /^(?:fs\.openSync|sqlite\.DatabaseSync|better-sqlite3)$/.test(pathOf(site as Call))
    if (!isAwaited && !(kind && opensAtOnce)) continue
    for (const step of courseOf(link, site).slice(0, MAX_THROW_DEPTH + 1)) {
      if (step.op !== site.op && isAwaited && !passesRejectionOn(step.op)) break
      fallible.set(step.op, site)
      if (catchOf(step.op)) break
    }
  }
  return fallible
})

const pathOf = ({ callee }: Call): string => callee.kind === 'foreign' ? callee.path ?? '' : ''

function catchOf(op: Op): Region | undefined {
  return regionsOf(op).find(({ kind, attempt }) => kind === 'try' && attempt!.handler)
}

/** Whether a value is the plugin's config or a part of it. */
function isPartOfConfig(value: Value): boolean {
  return value.kind === 'foreign' && value.origin === 'given' && value.call === undefined && (value.depth > 0 || !!value.children)
}

/** The same, or what one of the platform's functions makes of that, as with `new URL(config.origin).protocol`. */
function isConfigured(value: Value): boolean {
  const parsing = value.kind === 'foreign' ? (value.holder ?? value).call : undefined
  return isPartOfConfig(value)
    || (parsing?.callee.kind === 'foreign' && parsing.callee.origin === 'global' && !!parsing.args[0]?.some(isPartOfConfig))
}

/** Far from the set-up, a `throw` counts only where the user's configuration decides it. A server that listens has an address. */
function isLikely({ depth, origin, sort }: Failure): boolean {
  const tested = regionsOf(origin.op).flatMap(({ test }) => test ? partsOf(test) : []).map(op => beside(origin, op))
  const values = tested.flatMap(presentAt)
  if (values.some(value => value.kind === 'foreign' && !!value.call && receiverOf(value.call.op, 'address'))) return false
  // A child that has exited needs no release.
  if (tested.some(({ op }) => op.key === 'exitCode')) return false
  if (depth === 0 || (sort === 'throw' && values.some(isConfigured))) return depth <= MAX_THROW_DEPTH
  // A compiler's helper, or a test of nothing but the package's own constants and flags, guards against what does not happen here.
  const asked = tested.filter(({ op }) => /^(?:read|get|call)$/.test(op.kind) && !/^(?:member|called)$/.test(useOf(op).kind))
  const isOwnState = asked.length > 0 && asked.every(site => valuesAt(site).every(({ kind }) => kind === 'constant'))
  if (sort === 'throw' && (isOwnState || origin.op.fn.name?.startsWith('__'))) return false
  // A test before a read asks whether the file is there, and one of the package's own functions guards against its own slips.
  return depth === 1 && (sort === 'input' ? tested.length === 0 : !values.some(({ kind }) => kind === 'closure' || kind === 'class'))
}

function failureAt(link: Link, site: Site): EarlyThrow['failure'] | undefined {
  if (site.op.kind !== 'throw' && site.op.kind !== 'call' && site.op.kind !== 'new') return undefined
  // An `emit` is another rule's report.
  const [failure] = failuresAt(link, site).filter(each => each.sort !== 'emit' && !each.isByListener && isLikely(each)
    && !isRuledOut(link, each))
  const origin = fallibleOpsOf(link).get(site.op)
  return failure?.sort !== 'throw' && origin ? { sort: 'acquisition', origin } : failure
}

/** `if (!server) throw …`, or the `catch` of the acquisition itself: there is then nothing to release. */
function followsFailedAcquisition(link: Link, { handle }: Holding, stretch: Stretch, site: Site): boolean {
  return regionsOf(site.op).some(({ kind, attempt, test, when }) => {
    if (kind === 'catch') {
      const block = attempt!.block!
      return (
        !!stretch.after
        && contains(block, stretch.after)
        && !sitesAlong(stretch).some(each => contains(block, each.op) && failureAt(link, each))
      )
    }
    const isAbsence = test?.kind === 'compute' && when === /^(?:!|===?)$/.test(test.key)
    return isAbsence && test.operands.some(op => presentAt(beside(site, op)).some(value => identityOf(value) === handle))
  })
}

/** Whether the error skips the handover: no `catch` between lets the work go on. */
export function skipsHandover(stretches: Stretch[], index: number, op: Op): boolean {
  const common = stretches.findIndex(({ after, before }) => after && before)
  const outer = index < common ? stretches.slice(index + 1, common + 1).map(({ after }) => after!) : []
  // An async function that nothing waits for takes its error with it.
  const isDetached = outer.some((call, step) => stretches[index + step]!.frame.fn.isAsync && !passesRejectionOn(call))
  return !isDetached && [op, ...outer].every(each => {
    const block = catchOf(each)
    const handover = stretches.find(({ frame }) => frame.fn === each.fn)?.before
    return !block || block.attempt!.handler!.exit === 'throw' || (!!handover && contains(block, handover))
  })
}

/** Whether set-up itself releases on the way to the error, or on its way out. */
export function isReleasedOnFailure(link: Link, holding: Holding, site: Site): boolean {
  const course = courseOf(link, site)
  return waysToRelease(link, holding).some(release => {
    const failing = course.find(({ frame }) => frame === release.frame)?.op
    if (!failing) return false
    const { op } = release
    const isOnWayOut = regionsOf(op).some(
      ({ kind, attempt }) => (kind === 'catch' || kind === 'finally') && contains(attempt!.block!, failing),
    )
    const acquiring = courseOf(link, holding.site).find(({ frame }) => frame === release.frame)?.op
    const isInNextRound = !!acquiring && failing.index < acquiring.index && !!failing.region && contains(failing.region, op)
    const followsAcquisition = op.index > (acquiring?.index ?? -1) || isInNextRound
    const isOnWayThere = op.index <= failing.index && followsAcquisition && !areExclusive(op, failing)
    return isOnWayOut || isOnWayThere || ('how' in release && release.how === 'then')
  })
}

/** The `throw`s above the acquisition in a loop that ends before the handover: a later round leaves what the earlier ones have acquired. */
function throwsOfNextRound({ frame, after, before }: Stretch): Site[] {
  const loop = after && regionsOf(after).findLast(region => region.kind === 'loop' && !(before && contains(region, before)))
  const goesRound = loop && !opsOf(frame.fn, 'break', 'return').some(op => contains(loop, op) && op.index > after.index)
  // What is the same in each round fails in the first.
  const varies = (op: Op): boolean => op.kind === 'read' && op.detail.writes.every(write => contains(loop!, write) || write.region === loop)
    && valuesAt({ frame, op }).some(({ kind }) => kind === 'foreign')
  return (goesRound ? sitesIn(frame, 'throw') : []).filter(({ op }) =>
    contains(loop!, op) && op.index < after!.index && !!op.region?.test && partsOf(op.region.test).some(varies))
}

function throwBefore(link: Link, holding: Holding, owner: Owner): EarlyThrow | undefined {
  const stretches = stretchesBetween(link, holding.site, owner.site) ?? []
  const found = stretches.flatMap((stretch, index) => [...sitesAlong(stretch), ...throwsOfNextRound(stretch)].flatMap(site => {
    const failure = failureAt(link, site)
    const leaks = failure && skipsHandover(stretches, index, site.op) && !followsFailedAcquisition(link, holding, stretch, site)
      && !isReleasedOnFailure(link, holding, site) && !isForEarlyUnload(link, site)
    return leaks ? [{ noun: holding.noun, acquired: holding.site.op, site, failure, handover: owner.site.op }] : []
  }))
  return found.find(({ failure }) => failure.sort === 'throw') ?? found[0]
}

function waitsBefore(link: Link, { site, owners }: Holding): boolean {
  return stretchesBetween(link, site, owners[0]!.site)!.flatMap(sitesAlong).some(({ op }) => op.kind === 'await')
}

/** The error, if any, that comes before Cordis has any of the resource's cleanups. */
export const earlyThrowOf: Question<Holding, EarlyThrow | undefined> = question(undefined, (link, holding) => {
  const found = holding.owners.map(owner => throwBefore(link, holding, owner))
  if (!found.every(Boolean)) return undefined
  // A wait before `ctx.effect` is a fault whether or not it fails, and is reported as that.
  const [{ failure }, { handover }] = [found[0]!, holding.owners[0]!]
  return failure.sort === 'input' && !handover && waitsBefore(link, holding) ? undefined : found[0]
})

/** Entries that a body puts into a collection which outlasts its failure: a module's, or that of a Service which others call. */
function strandedEntriesOf(link: Link, frame: Frame, isForCaller: boolean): EarlyThrow[] {
  const failing = sitesIn(frame, 'throw', 'call').filter(site => !isInTry(site.op) && failureAt(link, site)?.sort === 'throw')
  return interruptionsOf(link, frame, failing).flatMap(({ site, change, target, handover }) => {
    const list = target as Value
    const outlasts = list.kind === 'list' && (isForCaller || isLastingFrame(link, list.site.frame))
    // An empty group, made on first use, holds nothing.
    const made = targetsAt({ frame, op: change }).length > 0 ? change : change.operands.at(-1) ?? change
    const isGroup = presentAt({ frame, op: made }).some(({ kind }) => kind === 'list')
    const staysIn = outlasts && !isGroup && !changesBetween(link, frame, target, change, site.op)
    return !staysIn || earlyEmitOf(link, frame)?.change === change
      ? []
      : [{ noun: 'entry', acquired: change, site, failure: failureAt(link, site)!, handover }]
  })
}

export function earlyThrowsOf(link: Link): EarlyThrow[] {
  const entries = bodiesOf(link)
    .filter(({ frame }) => !link.surroundings.isTest(frame.fn.file))
    .flatMap(body =>
      [body.frame, ...generatorsOf(link, body)].flatMap(frame => strandedEntriesOf(link, frame, body.fiber.kind === 'caller')),
    )
  return [...holdingsOf(link).flatMap(holding => earlyThrowOf(link, holding) ?? []), ...entries]
}
