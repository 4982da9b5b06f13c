// State that an async effect or an `inject` callback sets up, and that the code after it reads too early.
import type { Link } from '../package/link.js'
import { identityOf, isAt, isNullish, platformPathOf, type Call, type Frame, type List, type Site, type Value } from '../package/values.js'
import { calleeNameOf, callOf, isInvocation, partsOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { joinsOfWait } from './awaited-things.js'
import { mentions, needsPath } from './closings.js'
import { providersOf } from './inject.js'
import { isOnLivePath } from './liveness.js'
import { partsTestedFor } from './once-guards.js'
import { assignedAt, entriesBehind, placesAt } from './places.js'
import { pushTo } from './question.js'
import { fiberSettingUp, writesOf } from './reach.js'
import { isLogging, isSameReference } from './releases.js'
import { INLINE } from './search.js'
import { awaitsBefore, contentsAt, isContinuation, isWaitedOnTheSpot, runOf, turnsAfter, type Turn } from './sequence.js'
import { beside, callsAt, directCallsAt, isCordisCall, platformCalleeAt, sitesIn, stringOf, valuesAt, type CordisCall } from './sites.js'
import { carriersOf, useOf } from './uses.js'

export interface EarlyRead extends Turn {
  /** What would have made it ready. */
  write: Site
}

const FILLS = ['push', 'unshift', 'add', 'set']
const MAKES_PATH = /^fs(?:\/promises)?\.(?:mkdir|writeFile)(?:Sync)?$/

const makesFolder = ({ op }: Site): boolean => calleeNameOf(op).startsWith('mkdir')

/** The sites of a body that have not run, or not finished, when its first pause gives control back. */
function sitesAfterPause(link: Link, body: Frame): Site[] {
  const [early, late] = [new Set([body]), new Set<Frame>()]
  const sites: Site[] = []
  for (const frame of early) {
    const pause = frame.fn.ops.find(({ kind }) => kind === 'await')
    // An async generator is not even started at once.
    const isLate = (op: Op): boolean =>
      (frame.fn.isAsync && frame.fn.isGenerator) || (!!pause && op.index > pause.index && awaitsBefore(op).length > 0)
    sites.push(
      ...sitesIn(frame, 'write', 'set', 'call').filter(site => isLate(site.op) || platformCalleeAt(site).startsWith('fs/promises.')),
    )
    // What the effect itself leaves to run on its own is not waited for by an `await` either.
    for (const call of frame.calls.filter(({ target, op }) => target && (!target.fn.isAsync || isWaitedOnTheSpot({ frame, op })))) {
      if (isContinuation(link, call) ? isWaitedOnTheSpot(call) : isLate(call.op) && INLINE.includes(call.how))
        for (const each of runOf(link, call.target!)) late.add(each)
      else if (INLINE.includes(call.how)) early.add(call.target!)
    }
  }
  return [...sites, ...[...late].flatMap(frame => sitesIn(frame, 'write', 'set', 'call'))]
}

function isEmpty(value: Value): boolean {
  if (value.kind === 'list' || value.kind === 'object')
    return value.site.op.operands.length === 0 && (value.kind === 'list' || value.form === 'literal')
  return value.kind === 'constant' && !value.value
}

/** Whether the code asks if the value is there yet, and goes on without it. */
function copesWithout({ site, path }: Turn, isUnset: boolean): boolean {
  const places = placesAt(site)
  const isCheck = (op: Op): boolean => {
    const { user } = op
    if (user?.kind === 'get' || user?.kind === 'call') return user.subject === op && user.detail
    if (user?.kind === 'either' && user.operands[0] === op && user.key !== '?:') return true
    return useOf(op).kind === 'tested'
  }
  const failsWithout = site.op.fn.ops.some(
    op => op.kind === 'throw' && op.region?.kind === 'branch' && !!op.region.test && partsOf(op.region.test).includes(site.op),
  )
  const isUnderCheck = [site, ...path].some(each => regionsOf(each.op).some(({ test, kind }) => test && kind !== 'loop'
    && partsOf(test).some(part => placesAt(beside(each, part)).some(place => places.includes(place)))))
  return isUnderCheck || (isUnset && !failsWithout && carriersOf(site.op).some(isCheck))
}

function isOnlyLogged({ user }: Op): boolean {
  return !!user && (isLogging(user) || (!isInvocation(user) && user.kind !== 'test' && isOnlyLogged(user)))
}

/** What set-up finds, and which sites will change that. */
class PendingState {
  private readonly writes = new Map<object, Site[]>()
  private readonly ops: Set<Op>
  private readonly paths: Site[]

  constructor(private readonly link: Link, pending: Site[], private readonly toleratesTests: boolean) {
    this.ops = new Set(pending.map(({ op }) => op))
    this.paths = pending.filter(site => MAKES_PATH.test(platformCalleeAt(site)) && site.op.operands[0])
    for (const site of pending.filter(each => isOnLivePath(link, each))) {
      const { op } = site
      const list = receiverOf(op, ...FILLS)
      const isAssignment =
        op.kind === 'write'
          ? op.detail.fn !== op.fn && /^(?:|\?\?|\|\|)=$/.test(op.key)
          : op.kind === 'set' && /^(?:|\?\?|\|\|)=$/.test(op.detail)
      const targets = list ? valuesAt(beside(site, list)).filter(({ kind }) => kind === 'list') : isAssignment ? placesAt(site) : []
      for (const target of targets) pushTo(this.writes, target, site)
    }
  }

  get isEmpty(): boolean {
    return this.writes.size === 0 && this.paths.length === 0
  }

  /** The pending site that a turn of set-up relies on. */
  neededBy(turn: Turn): Site | undefined {
    const { site } = turn
    if (site.op.kind === 'call') return this.pathNeededBy(site)
    if (site.op.kind !== 'read' && site.op.kind !== 'get') return undefined
    const write = placesAt(site).flatMap(place => this.writes.get(place) ?? [])[0]
    if (write) return this.reliesOnPlace(turn) ? write : undefined
    const [list, ...others] = valuesAt(site)
    return list?.kind === 'list' && others.length === 0 && this.writes.has(list) && this.reliesOnList(site, list)
      ? this.writes.get(list)![0]
      : undefined
  }

  private isMadeEarlier(site: Site): boolean {
    return !this.ops.has(site.op) && (!site.frame.isInPlugin || fiberSettingUp(this.link, site.frame) !== undefined)
  }

  private reliesOnPlace(turn: Turn): boolean {
    const { site } = turn
    const { op } = site
    const entries = entriesBehind(site).map(assignedAt)
    const starts = [...entries, ...writesOf(this.link, site).filter(write => this.isMadeEarlier(write)).map(assignedAt)]
    const isBlank = (start: Site): boolean => valuesAt(start).length > 0 && valuesAt(start).every(isEmpty)
    // A starting value that is more than a placeholder is meant to be used.
    if (!starts.every(start => isBlank(start) || (start.op.kind === 'literal' && !isOnlyLogged(op)))) return false
    const isUnset = starts.every(start => valuesAt(start).every(isNullish))
    if (!isUnset && !this.toleratesTests && isOnlyLogged(op) && op.user?.kind !== 'get') return false
    return (
      !regionsOf(op).some(
        ({ kind, test }) =>
          kind === 'loop'
          && test?.kind !== 'read'
          && test?.kind !== 'get'
          && !!test
          && partsOf(test).includes(op)
          && op.fn.isAsync
          && op.user?.kind !== 'get',
      ) && !copesWithout(turn, isUnset || this.toleratesTests)
    )
  }

  /** Passing a collection on is fine, as its holder sees what is added later. */
  private reliesOnList(site: Site, list: List): boolean {
    const { user } = site.op
    const looksInside =
      user?.kind === 'get'
        ? !(callOf(user) && /^(?:push|unshift|add|set|clear|delete)$/.test(user.key ?? ''))
        : user?.kind === 'element'
          || user?.kind === 'spread'
          || (!!user && /^(?:Set|Map|Array\.from|Object\.fromEntries)$/.test(platformCalleeAt(beside(site, user))))
    return looksInside && isEmpty(list) && !list.fills!.some(fill => this.isMadeEarlier(fill))
  }

  /** Whether set-up makes the path by a call of its own, and so does not need the pending one. */
  private isAlsoMadeFor(site: Site, made: Site): boolean {
    return this.link.outwardCalls.some(own => {
      const [path] = own.op.operands
      if (!path || !MAKES_PATH.test(platformPathOf(own.callee) ?? '') || makesFolder(own) !== makesFolder(made)) return false
      const isInTime = own.frame === site.frame
        ? own.op.index < site.op.index
        : !this.paths.some(each => isAt(each, own)) && (!own.frame.isInPlugin || !!fiberSettingUp(this.link, own.frame))
      return isInTime && mentions(beside(own, path), part => isSameReference(part.op, made.op.operands[0]!))
    })
  }

  private pathNeededBy(site: Site): Site | undefined {
    const [path] = site.op.operands
    const call = directCallsAt(site).find(needsPath)
    if (!path || !call || regionsOf(site.op).some(({ kind }) => kind === 'try')) return undefined
    return this.paths.filter(made => {
      const isRead = /read|stat/i.test(platformPathOf(call.callee)!)
      const wanted = made.op.operands[0]!
      // A file in a directory that the effect only makes sure of may well be there from an earlier run.
      return makesFolder(made)
        ? !isRead && mentions(beside(site, path), part => isSameReference(part.op, wanted))
        : isRead && isSameReference(path, wanted)
    }).find(made => !this.isAlsoMadeFor(site, made))
  }
}

/** Whether an `await` may wait for the effect: for its disposer, or for something that its body may settle. */
function mayWaitFor(link: Link, site: Site, effect: Call): boolean {
  const isIt = (value: Value): boolean => identityOf(value) === effect.result
  if (partsOf(site.op).some(op => contentsAt(beside(site, op)).some(isIt))) return true
  const isOtherEffect = (join: Site): boolean =>
    contentsAt(join).every(({ kind }) => kind === 'disposer' || kind === 'list' || kind === 'fiber')
  return joinsOfWait(link, site).some(join => join.by === 'signal' || !isOtherEffect(join.site))
}

/** The first read, in the rest of set-up, of what an effect sets up only after a pause. */
export function earlyReadAfterEffect(link: Link, effect: CordisCall): EarlyRead | undefined {
  const bodies = callsAt(effect).flatMap(({ how, target }) => how === 'effect' && target ? [target] : [])
  const isAsync = ({ fn, result }: Frame): boolean =>
    fn.isAsync || result.values.some(value => value.kind === 'promise' || (value.kind === 'list' && value.frame?.fn.isAsync))
  if (effect.op.user?.kind === 'await' || !bodies.some(isAsync)) return undefined
  const state = new PendingState(link, bodies.flatMap(body => sitesAfterPause(link, body)), false)
  for (const turn of state.isEmpty ? [] : turnsAfter(link, effect)) {
    if (turn.site.op.kind === 'await' && mayWaitFor(link, turn.site, effect)) return undefined
    const write = state.neededBy(turn)
    if (write) return { ...turn, write }
  }
  return undefined
}

function looksUp(site: Site, services: string[]): boolean {
  return directCallsAt(site).some(call => isCordisCall(call, 'get') && services.includes(stringOf(call.args[0]) ?? ''))
}

/** The first place after an `await ctx.inject(…)` that needs its callback to have run, or one of its services to be there. */
export function earlyReadAfterInject(link: Link, inject: CordisCall, services: string[]): Site | undefined {
  const frames = callsAt(inject).flatMap(({ how, target }) => how === 'mount' && target ? [...runOf(link, target)] : [])
  const state = new PendingState(link, frames.flatMap(frame => sitesIn(frame, 'write', 'set', 'call')), true)
  let hasWaited = false
  for (const turn of turnsAfter(link, inject)) {
    const { site } = turn
    if (site.op.kind === 'await') {
      const isForInject = partsOf(site.op).some(op =>
        contentsAt(beside(site, op)).some(value => value.kind === 'fiber' && value.fiber === inject.fiber),
      )
      if (!isForInject && joinsOfWait(link, site).length > 0) return undefined
      hasWaited ||= isForInject
    }
    if (hasWaited && (looksUp(site, services) ? !copesWithout(turn, true) : state.neededBy(turn))) return site
  }
  return undefined
}

/** Whether the function has looked the service up, or has awaited the plugin that provides it, or goes on to ask the Fiber's state. */
export function isMadeSureOf(link: Link, inject: CordisCall, service: string): boolean {
  const { frame, op } = inject
  const isLookedUp = partsTestedFor(inject).some(part => looksUp(part, [service]))
  const mounted = frame.calls.filter(call => isCordisCall(call, 'plugin') && call.op.index < op.index && call.op.user?.kind === 'await')
  return isLookedUp || !!providersOf(link).get(service)?.some(({ context }) => mounted.some(({ fiber }) => fiber === context?.fiber))
    || sitesIn(frame, 'get').some(site => site.op.key === 'state'
      && valuesAt(beside(site, site.op.subject)).some(value => value.kind === 'fiber' && value.fiber === inject.fiber))
}
