// The reads from a context that throw on Cordis 4.
import { CORDIS_4_MEMBERS, isExemptMember, TIMER_MIXINS } from '../cordis/members.js'
import { DSH_ROOT_MEMBERS, DSH_SERVICES, namespacedServiceOf } from '../cordis/services.js'
import type { Link } from '../package/link.js'
import type { Fiber, Frame, Site, Value } from '../package/values.js'
import { callOf, contains, opsOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Fn, Get, Op } from '../summary/vocabulary.js'
import { allInjectedFor, mayRead, openlyExtendedOf, providersOf } from './inject.js'
import { liveSitesOf } from './liveness.js'
import { groupBy, question, type Question } from './question.js'
import { beside, presentAt, stringOf, valuesAt } from './sites.js'
import { carriersOf, useOf } from './uses.js'

export interface ServiceRead extends Site<Get> {
  /** What is read. */
  name: string
  /** What has to be injected for it. */
  service: string
  fiber: Fiber
}

/** Members that authors expect from Cordis 3 or from an emitter, each with what to write. */
export const REMOVED_MEMBERS: ReadonlyMap<string, string> = new Map([
  ['config', 'Take the configuration from the plugin\'s second parameter'],
  ['baseDir', 'Take the folder from the configuration, or from the URL in `ctx.baseUrl`'],
  ['off', 'Call the disposer that `ctx.on()` returns, or leave that to unload'],
  ['removeListener', 'Call the disposer that `ctx.on()` returns, or leave that to unload'],
  ['removeAllListeners', 'Call the disposers that `ctx.on()` returns, or leave that to unload'],
  ['addListener', 'Write `ctx.on()`'],
  ['using', 'Write `ctx.inject()`'],
  ['scope', 'Write `ctx.fiber`'],
  ['lifecycle', 'Write `ctx.events`'],
  ['collect', 'Write `ctx.effect(() => cleanup)`'],
  ['dispose', 'Write `ctx.fiber.dispose()` to unload the plugin, or `ctx.effect(() => cleanup)` to run something when it does'],
])

function isKnownService(link: Link, name: string): boolean {
  return DSH_SERVICES.has(name) || link.surroundings.settings.services.has(name)
}

/** A method that no service is known to mix in is more likely a slip, or another host's, and waiting for it would only hide the error. */
export function isUnknownMethod(link: Link, { op, service }: ServiceRead): boolean {
  return !!callOf(op) && !isFeatureTest(op) && !isKnownService(link, service.split('.')[0]!) && !providersOf(link).has(service)
}

/** On dsh it is known what the root has. Another host may provide anything there, and a third party's service may mix in any name. */
function mayComeFromElsewhere(link: Link, { op, name, service, fiber }: ServiceRead): boolean {
  if (DSH_ROOT_MEMBERS.has(name)) return true
  if (isKnownService(link, service.split('.')[0]!) || REMOVED_MEMBERS.has(name) || providersOf(link).has(service)) return false
  return !link.runsOnDsh(op) || !allInjectedFor(link, fiber)?.every(each => isKnownService(link, each.split('.')[0]!))
}

function throws(link: Link, read: ServiceRead): boolean {
  return (
    !mayRead(link, read.fiber, read.service)
    && !mayComeFromElsewhere(link, read)
    && (read.service !== 'timer' || !mayRead(link, read.fiber, read.name))
  )
}

/** The read, where every value that it is made on is a context that lacks the member. */
function throwingReadAt(link: Link, site: Site<Get>): ServiceRead | undefined {
  const { op } = site
  const name = op.key ?? stringOf(valuesAt(beside(site, op.operands[0]!)))
  const holders = presentAt(beside(site, op.subject))
  const reads = holders.map((holder): ServiceRead | undefined => {
    if (name === undefined || isExemptMember(name)) return undefined
    if (holder.kind === 'context') {
      const isOpen = (holder.isExtended && openlyExtendedOf(link).length > 0) || CORDIS_4_MEMBERS.has(name)
      return isOpen ? undefined : { ...site, name, service: TIMER_MIXINS.has(name) ? 'timer' : name, fiber: holder.fiber }
    }
    const service = holder.kind === 'foreign' && holder.context && namespacedServiceOf(holder.path!, name)
    // Where the first step throws, that is the one report.
    return service && mayRead(link, holder.context!.fiber, holder.path!)
      ? { ...site, name, service, fiber: holder.context!.fiber }
      : undefined
  })
  return reads.every(read => read && throws(link, read)) ? reads[0] : undefined
}

/** Whether a function asks `get` for the service too. */
function asksWithGet(frame: Frame, service: string, counts: (call: Op) => boolean = () => true): boolean {
  return opsOf(frame.fn, 'call').some(
    call => receiverOf(call, 'get') && call.operands[0] && stringOf(frame.values[call.operands[0].index]) === service && counts(call),
  )
}

/** The same for the function, or one around it. */
export function isAskedAround(frame: Frame | undefined, service: string): boolean {
  return !!frame && (asksWithGet(frame, service) || isAskedAround(frame.outer, service))
}

/** A read in a `try` works either way if the function also asks `get`, unless the throw skips that. */
function hasFallback({ frame, op, service }: ServiceRead): boolean {
  const block = regionsOf(op).find(({ kind, attempt }) => kind === 'try' && attempt?.handler)
  return !!block && asksWithGet(frame, service, call => call.index < op.index || !contains(block, call))
}

/** Whether the code expects that the service may be missing. */
export function isFeatureTest(read: Op): boolean {
  return carriersOf(read).some(
    op => useOf(op).kind === 'tested' || op.user?.kind === 'either' || (op.user?.kind === 'get' && op.user.detail),
  )
}

const candidatesOf: Question<void, Get[]> = question([], link => {
  const reads = new Set(link.contextReads.map(({ op }) => op).filter(op => op.kind === 'get'))
  const isNamespaced = (value: Value): boolean => value.kind === 'foreign' && !!value.context && !!namespacedServiceOf(value.path!, 'any')
  const frames = [...reads].some(({ key }) => namespacedServiceOf(key ?? '', 'any')) ? [...link.frames.values()].flat() : []
  const parts = new Set(
    frames.flatMap(({ fn, values }) => opsOf(fn, 'get').filter(({ subject }) => values[subject.index]!.some(isNamespaced))),
  )
  return [...reads, ...parts].sort((a, b) => a.start - b.start)
})

/** The body of an effect counts as a part of the function around it, so that tying a call to the Fiber adds no report. */
function hostOf(fn: Fn): Fn {
  const isEffect = fn.parent?.ops.some(op => receiverOf(op, 'effect') && op.operands[0]?.detail === fn)
  return isEffect ? hostOf(fn.parent!) : fn
}

/** One missing name is one mistake, however often a function reads it, so the reads come in such groups. */
export function throwingReadsOf(link: Link): ServiceRead[][] {
  const reads = candidatesOf(link).flatMap(op => {
    const sites = liveSitesOf(link, op).filter(site => presentAt(beside(site, op.subject)).length > 0)
    const throwing = sites.flatMap(site => throwingReadAt(link, site) ?? [])
    // Where only some callers lack it, a condition may keep just those away.
    const isCertain =
      throwing.length === sites.length
      || (regionsOf(op).length === 0 && throwing.some(({ frame }) => frame.callers.every(call => !call.op.region)))
    return isCertain ? throwing.slice(0, 1).filter(read => !hasFallback(read)) : []
  })
  return [...groupBy(reads, ({ op }) => hostOf(op.fn)).values()]
    .flatMap(inFunction => [...groupBy(inFunction, ({ service }) => service).values()])
    .flatMap(ofService => [...groupBy(ofService, ({ fiber }) => fiber).values()])
}
