// Services that a plugin looks up once while it loads, without waiting for them, so that load order decides what it does.
import { LISTEN, MOUNT } from '../cordis/api.js'
import { CORDIS_4_MEMBERS } from '../cordis/members.js'
import { SCHEDULERS } from '../cordis/platform.js'
import { DSH_SERVICE_NEEDS, KOISHI_PLUGIN_SERVICES, KOISHI_ROOT_SERVICES } from '../cordis/service-needs.js'
import { DSH_ROOT_MEMBERS, DSH_SERVICES } from '../cordis/services.js'
import { serviceBehind } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import { isAt, type Call, type Fiber, type Frame, type Site, type Value } from '../package/values.js'
import { alternativesOf, branchesOf, contains, functionsWithin, opsOf, partsOf, regionsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { courseOf } from './courses.js'
import { ancestorsOf, isWithin } from './fibers.js'
import { optionalServicesOf } from './inject-lists.js'
import { allInjectedFor, injectedBy, mayProvideByBase, providersOf } from './inject.js'
import { isLive } from './liveness.js'
import { groupBy, question, type Question } from './question.js'
import { fiberSettingUp } from './reach.js'
import { registersAt } from './registering.js'
import { roleOf } from './roles.js'
import { cellsFilledBy, fateOf, sitesAcross, type Fate, type Keeping } from './sample-flow.js'
import { AT_ONCE, framesAbove, framesFrom, framesRunBy, searchUp } from './search.js'
import { awaitsBefore, isWaitedOnTheSpot } from './sequence.js'
import { isFeatureTest, type ServiceRead } from './service-reads.js'
import {
  beside, callsAt, cordisCalls, isCordisCall, onlyOf, readsService, sitesOf, storesNamed, stringOf, targetsAt, valuesAt,
} from './sites.js'

interface LookUp extends Site {
  service: string
  /** The Fiber of the context that is asked. */
  asked: Fiber
}

export interface Sample extends LookUp, Fate {
  /** The plugin whose set-up looks. */
  fiber: Fiber
}

/** `ctx.get(name)`, and on Cordis 3, where it does not throw, `ctx.name`. */
const lookUpsOf: Question<void, Map<string, LookUp[]>> = question(new Map(), link => {
  const calls = cordisCalls(link, 'get').flatMap(({ frame, op, args, callee }) => {
    const service = stringOf(args[0])
    return service === undefined ? [] : [{ frame, op, service, asked: callee.fiber }]
  })
  const members = new Set(link.contextReads.map(({ op }) => op).filter(op => op.kind === 'get' && link.runsOnly(op, 'cordis-3')))
  const reads = [...members].flatMap(op => sitesOf(link, op)).flatMap(site => {
    const context = onlyOf(valuesAt(beside(site, site.op.subject!)))
    return context?.kind === 'context' && site.op.key ? [{ ...site, service: site.op.key, asked: context.fiber }] : []
  })
  return groupBy([...calls, ...reads], ({ service }) => service)
})

function lookUpsFor(link: Link, service: string): LookUp[] {
  return lookUpsOf(link).get(service) ?? []
}

function requiredBy(link: Link, fiber: Fiber): string[] | undefined {
  const chain = [fiber, ...ancestorsOf(fiber)]
  const isRequired = (name: string): boolean => !chain.some(each => injectedBy(link, each)?.includes(name))
    || chain.some(each => injectedBy(link, each)?.includes(name) && !optionalServicesOf(link, each).includes(name))
  return allInjectedFor(link, fiber)?.filter(isRequired)
}

/** What a plugin waits for, and what the providers of that wait for in turn. */
const awaitedBy: Question<Fiber, Set<string> | undefined> = question(undefined, (link, fiber) => {
  const required = requiredBy(link, fiber)
  const services = required && new Set(required)
  for (const name of services ?? []) {
    const owners = providersOf(link).get(name)?.flatMap(({ context }) => context?.fiber ?? []) ?? []
    const needs = [...DSH_SERVICE_NEEDS.get(name) ?? [], ...owners.flatMap(owner => requiredBy(link, owner) ?? [])]
    // `remote.commands` is a part of `remote`.
    for (const need of [...needs, name.split('.')[0]!]) services!.add(need)
  }
  return services
})

function isAtTheRoot(link: Link, { op, service }: LookUp): boolean {
  return CORDIS_4_MEMBERS.has(service) || (link.runsOnly(op, 'cordis-3') ? KOISHI_ROOT_SERVICES : DSH_ROOT_MEMBERS).has(service)
}

function mayBeMissing(link: Link, lookUp: LookUp, fiber: Fiber): boolean {
  const { op, service, asked } = lookUp
  const isService = op.kind === 'call' || !link.runsOnly(op, 'cordis-3') || KOISHI_PLUGIN_SERVICES.has(service)
    || allInjectedFor(link, fiber)?.includes(service)
  if (!isService || isAtTheRoot(link, lookUp) || awaitedBy(link, fiber)?.has(service) !== false) return false
  if (asked.kind !== 'root' && awaitedBy(link, asked)?.has(service) !== false) return false
  // A plugin knows when it, or another under the same top, provides its own service.
  if (mayProvideByBase(fiber, service)) return false
  const top = ancestorsOf(fiber).at(-1) ?? fiber
  return !providersOf(link).get(service)?.some(({ context }) => !context || isWithin(context.fiber, top))
}

/** A plugin that an event mounts starts long after the application has loaded. */
function loadsWithTheApplication(link: Link, fiber: Fiber): boolean {
  return [fiber, ...ancestorsOf(fiber)].every(({ call, kind }) => kind === 'plugin' && (!call || fiberSettingUp(link, call.frame)))
}

/** A call that leaves a frame to run by itself, after set-up or beside it. */
const laterCallerOf = searchUp((link, call) => {
  const role = roleOf(link, call)
  if (role === 'now') return 'onward'
  // Whoever is handed a plugin loads it anew.
  const isPlugin = call.how === 'escape' && link.bodies.some(({ how, callee }) => how === 'mount' && callee === call.callee)
  return isPlugin || role === 'mount' || role === 'unload' || role === 'outside' ? 'blocked' : 'found'
})

function waitsFor(link: Link, call: Call, service: string): boolean {
  if (isCordisCall(call, ...LISTEN)) return stringOf(call.args[0]) === 'internal/service'
  return isCordisCall(call, ...MOUNT) && !!call.fiber && (injectedBy(link, call.fiber)?.includes(service) ?? true)
}

/** The frames that lead, in any way, to a wait for the service or to a look-up of it. */
const framesAsking: Question<string, Set<Frame>> = question(new Set(), (link, service) => {
  const waits = cordisCalls(link, ...LISTEN, ...MOUNT).filter(call => waitsFor(link, call, service))
  return framesAbove([...waits, ...lookUpsFor(link, service)].map(({ frame }) => frame))
})

const framesLookingUp: Question<string, Set<Frame>> = question(new Set(), (link, service) =>
  framesAbove(lookUpsFor(link, service).map(({ frame }) => frame), ['call']))

/** Whether the code at these sites waits for the service, or leads to another look-up of it. */
function asksAgain(link: Link, sites: Site[], { service }: LookUp): boolean {
  return sites.flatMap(callsAt).some(call => waitsFor(link, call, service) || (call.target && framesAsking(link, service).has(call.target)))
    || lookUpsFor(link, service).some(other => sites.some(({ op }) => op === other.op))
}

/** Whether set-up has waited for something that may bring the service, or has gone on without this code. */
function comesAfterWait(link: Link, lookUp: LookUp): boolean {
  // `remote.notes` is mounted by `remote`.
  const bringers: (string | undefined)[] = ['loader', lookUp.service.split('.')[0]]
  const mayBring = (wait: Site): boolean => {
    const parts = partsOf(wait.op).map(op => beside(wait, op))
    const frames = framesFrom(parts.flatMap(callsAt).flatMap(({ target }) => target ?? []))
    const calls = [...parts.flatMap(callsAt), ...[...frames].flatMap(frame => frame.calls)]
    return regionsOf(wait.op).some(({ kind }) => kind === 'loop') || asksAgain(link, parts, lookUp)
      || calls.some(call => isCordisCall(call, ...MOUNT) || bringers.includes(serviceBehind(call.callee)?.path?.split('.')[0]))
      || valuesAt(beside(wait, wait.op.subject!)).some(({ kind }) => kind === 'fiber')
  }
  const way = new Set<Site>([lookUp])
  let hasWaited = false
  for (const site of way) {
    const waits = awaitsBefore(site.op).map(op => beside(site, op))
    const caller = site.frame.callers.find(call => roleOf(link, call) === 'now' && fiberSettingUp(link, call.frame))
    hasWaited ||= waits.length > 0
    if (waits.some(mayBring) || (hasWaited && caller?.how === 'call' && !isWaitedOnTheSpot(caller))) return true
    if (caller) way.add(caller)
  }
  return false
}

/** Whether a frame runs in the set-up of a plugin that waits for the service, or may. */
function isWaiting(link: Link, frame: Frame, service: string): boolean {
  const fiber = fiberSettingUp(link, frame)
  return !!fiber && awaitedBy(link, fiber)?.has(service) !== false
}

/** Whether the code that acts on the look-up runs again: from a timer or an event, in a loop that waits, or once the service is there. */
function isRetried(link: Link, lookUp: LookUp, { decided, kept, fallbacks }: Fate, isKeptFresh: boolean): boolean {
  const { service } = lookUp
  const tries = [...courseOf(link, lookUp), ...lookUpsFor(link, service).filter(({ frame }) => frame === lookUp.frame)]
  const isInWaitingLoop = tries.some(({ op }) => regionsOf(op).some(region => region.kind === 'loop'
    && (op === lookUp.op || !!region.when || !region.test) && opsOf(op.fn, 'await').some(wait => contains(region, wait))))
  const actors = [...decided, ...kept.map(({ store }) => store)].flatMap(({ op: { fn } }) => link.frames.get(fn)!)
  const helpers = decided.flatMap(targetsAt).flatMap(({ fn }) => link.frames.get(fn)!)
  const looksLater = (frame: Frame): boolean => framesLookingUp(link, service).has(frame) && !!laterCallerOf(link, frame)
  const runsAgain = (frame: Frame): boolean => !!laterCallerOf(link, frame) && (isKeptFresh || [...framesAbove([frame])].some(looksLater))
  return isInWaitingLoop || asksAgain(link, fallbacks.flatMap(sitesAcross), lookUp)
    || [...actors, ...helpers].some(frame => isWaiting(link, frame, service) || runsAgain(frame))
}

/** Whether a kept value is assigned anew by code that asks for the service, or is read only with a fresh look-up beside it. */
function isRefreshed(link: Link, lookUp: LookUp, { store, read }: Keeping): boolean {
  const cells = cellsFilledBy(store)
  const stores: readonly Op[] = store.op.kind === 'write'
    ? store.op.detail.writes
    : [...storesNamed(link, store.op.key), ...storesNamed(link, undefined)]
  const asksIn = (frame: Frame): boolean => isWaiting(link, frame, lookUp.service)
    || frame.callers.some(({ via }) => via && waitsFor(link, via, lookUp.service))
    || framesLookingUp(link, lookUp.service).has(frame)
  const mayFill = (site: Site): boolean => site.op.kind === 'set' && site.op.key === undefined
    ? valuesAt(beside(site, site.op.subject)).some(({ members }) => cells.some(cell => cell === members?.get(store.op.key ?? '')))
    : cellsFilledBy(site).some(cell => cells.includes(cell))
  const isFresh = (site: Site): boolean =>
    site.frame !== store.frame && mayFill(site) && asksIn(site.frame)
      && (!!laterCallerOf(link, site.frame) || isWaiting(link, site.frame, lookUp.service))
  const choice = read.op.user?.kind === 'either' ? partsOf(read.op.user).map(op => beside(read, op)) : []
  return stores.some(op => sitesOf(link, op).some(isFresh)) || asksAgain(link, choice, lookUp)
}

function listensForServices(link: Link, fiber: Fiber): boolean {
  return cordisCalls(link, ...LISTEN)
    .some(call => stringOf(call.args[0]) === 'internal/service' && fiberSettingUp(link, call.frame) === fiber)
}

/** Whether the platform's timers stand in for those of the service. */
function fallsBackOnPlatform({ fallbacks, kept }: Fate): boolean {
  const ops = [...fallbacks.flatMap(sitesAcross).map(({ op }) => op), ...kept.flatMap(({ read }) => read.op.fn.ops)]
  return ops.flatMap(op => op.kind === 'function' ? functionsWithin(op.detail).flatMap(fn => fn.ops) : [op])
    .some(({ kind, key }) => kind === 'global' && SCHEDULERS.test(key))
}

/** A service that no table knows may come from a library that was given the context, or may only tell two hosts apart. */
function mayBeDeliberate(link: Link, { service, frame, op }: LookUp, fate: Fate): boolean {
  if (service === 'timer') return fallsBackOnPlatform(fate)
  if (DSH_SERVICES.has(service) || KOISHI_PLUGIN_SERVICES.has(service)) return false
  const isLent = frame.calls.some(call => call.op.index < op.index && call.callee.kind === 'foreign' && call.callee.origin === 'import'
    && call.args.flat().some(({ kind }) => kind === 'context'))
  return isLent || fate.fallbacks.flatMap(sitesAcross).some(site => registersAt(link, site))
}

/** `ctx.fs.mode ? ctx.get('policy') : undefined`: what the one service says may show that the other is there. */
function isVouchedFor(lookUp: LookUp): boolean {
  const isOfAnother = (value: Value): boolean => value.kind === 'foreign' && value.origin === 'service' && value.depth > 0
    && !value.path!.startsWith(lookUp.service)
  return regionsOf(lookUp.op).flatMap(({ test }) => test ? partsOf(test) : [])
    .some(op => op.user?.key !== 'typeof' && valuesAt(beside(lookUp, op)).some(isOfAnother))
}

/** Whether the look-up is reached only once an earlier one has found the service. */
export function isBehind({ frame }: Site, earlier: Sample): boolean {
  return frame === earlier.frame || framesRunBy(earlier.decided.flatMap(callsAt), AT_ONCE).has(frame)
}

/** The first of each function and service, as one change mends them all. */
export function samplesOf(link: Link): Sample[] {
  return [...lookUpsOf(link).values()].flatMap(lookUps => samplesAmong(link, lookUps).filter((sample, index, all) =>
    !all.some((other, place) => (other.frame !== sample.frame || place < index) && isBehind(sample, other))))
}

/** What a test that throws would come to if it only asked for the service, where a registration depends on it. */
export function decidingSampleOf(link: Link, { frame, op, name, service, fiber }: ServiceRead): Sample | undefined {
  const samples = name === service && isFeatureTest(op) ? samplesAmong(link, [{ frame, op, service, asked: fiber }]) : []
  return samples.find(({ decided }) => decided.length > 0)
}

function lookUpAt(link: Link, site: Site): LookUp | undefined {
  const service = site.op.kind === 'call' ? stringOf(callsAt(site)[0]?.args[0]) : site.op.key
  return lookUpsFor(link, service ?? '').find(other => isAt(other, site))
}

/** In `get('a') ?? get('b')`, the first speaks for both. */
function isSecondChoice(link: Link, lookUp: LookUp): boolean {
  const [first, second] = alternativesOf(lookUp.op.user)
  const isOther = (site: Site): boolean => !!lookUpAt(link, site) || (readsService(site) && site.op.key !== lookUp.service)
  return second === lookUp.op && branchesOf(first!).map(op => beside(lookUp, op)).every(isOther)
}

function samplesAmong(link: Link, lookUps: LookUp[]): Sample[] {
  return lookUps.toSorted((a, b) => a.op.start - b.op.start).flatMap(lookUp => {
    const fiber = fiberSettingUp(link, lookUp.frame)
    if (!fiber || !mayBeMissing(link, lookUp, fiber) || !loadsWithTheApplication(link, fiber) || !isLive(link, lookUp)) return []
    if (isSecondChoice(link, lookUp)) return []
    const fate = fateOf(link, lookUp, op => {
      const other = lookUpAt(link, beside(lookUp, op))
      return !!other && mayBeMissing(link, other, fiber)
    })
    const isKeptFresh = fate.kept.some(keeping => isRefreshed(link, lookUp, keeping))
    const isUsed = fate.decided.length > 0 || (fate.kept.length > 0 && !isKeptFresh)
    const isSettled = !isUsed || listensForServices(link, fiber) || comesAfterWait(link, lookUp)
      || isRetried(link, lookUp, fate, isKeptFresh)
    return isSettled || isVouchedFor(lookUp) || mayBeDeliberate(link, lookUp, fate) ? [] : [{ ...lookUp, ...fate, fiber }]
  })
}
