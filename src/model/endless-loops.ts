// Async loops that go round until they are told to stop: `while (running) { poll(); await sleep(1000) }`.
import { ENDLESS_SOURCES, REQUESTS, SLEEPS, soundsLikeRelease } from '../cordis/platform.js'
import { serviceBehind } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import { platformPathOf, type Call, type Frame, type Site, type Values } from '../package/values.js'
import { calleeNameOf, contains, opsOf, regionsOf } from '../summary/ops.js'
import type { Fn, Op, Region } from '../summary/vocabulary.js'
import type { Acquisition } from './acquisitions.js'
import { addsListener, emitterOf } from './emitters.js'
import { abortsOf, abortsOfSignal, callsTaking, methodCallsOn } from './foreign-calls.js'
import { isForgotten } from './forgotten-stops.js'
import { allStops, asksForUnload, mayStopOnUnload, stopsOf } from './loop-stops.js'
import { mayBeReachedByUnload } from './reach.js'
import { framesFrom, IN_SEQUENCE } from './search.js'
import { callsAt, isCordisCall, onlyOf, readsService, sitesIn, stringOf, valuesAt } from './sites.js'

/** A flag of such a name turns a loop on or off. */
const SWITCH = /running|polling|active|alive|enabled|stopp|dispos/i

/** What Koishi still serves to a plugin that has unloaded. */
const WORKS_AFTER_UNLOAD = /^(?:logger|database|broadcast)\b/

/** An object that a spread of something unseen went into may hold anything, but is hardly how unload ends a loop that has a switch. */
const signalsAmong = (values: Values): Values => values.filter(({ members }) => members?.get('signal')?.values.length)

function isCaughtWithin(loop: Region, op: Op): boolean {
  return regionsOf(op).some(({ kind, attempt }) => kind === 'try' && attempt!.handler && contains(loop, attempt!))
}

/** The calls that these operations make, themselves or through the package's functions. */
function callsUnder(frame: Frame, ops: Op[]): Call[] {
  const own = ops.flatMap(op => callsAt({ frame, op }))
  return [...own, ...[...framesFrom(own.flatMap(({ target }) => target ?? []), IN_SEQUENCE)].flatMap(({ calls }) => calls)]
}

/**
 * Whether unload makes the call fail, or never return: it needs the context, or something that a cleanup closes.
 * A loop that `hasSwitch` is meant to go on until it is turned off, so that its other errors are mishaps.
 */
function endsWithUnload(link: Link, call: Call, hasSwitch: boolean): boolean {
  const { callee, args, target } = call
  if (calleeNameOf(call.op) === 'throwIfAborted') return !hasSwitch || mayStopOnUnload(link, abortsOfSignal(link, call.receiver))
  if (/^(?:throwIf|assert)/.test(calleeNameOf(call.op))) return true
  const isOnKoishi = link.runsOnly(call.op, 'cordis-3')
  if (target) {
    return sitesIn(target, 'throw').some(site => !hasSwitch || asksForUnload(link, site))
      || sitesIn(target, 'get').some(site => readsService(site) && !(isOnKoishi && WORKS_AFTER_UNLOAD.test(site.op.key!)))
  }
  if (callee.kind !== 'foreign') return isCordisCall(call) && !isCordisCall(call, 'emit', 'parallel', 'serial', 'get')
  if (addsListener(call) && stringOf(args[0]) === 'abort') return mayStopOnUnload(link, abortsOfSignal(link, emitterOf(call)))
  const usesOf = (): Call[] => callee.holder?.call ? methodCallsOn(link, callee.holder) : []
  const service = serviceBehind(callee)
  const stillWorks = (isOnKoishi ? WORKS_AFTER_UNLOAD : /^logger/).test(service?.path ?? '')
  return (!!service && !stillWorks) || (callee.origin === 'given' && !hasSwitch)
    || mayStopOnUnload(link, abortsOf(link, hasSwitch ? args.map(signalsAmong) : args))
    || usesOf().some(use => mayBeReachedByUnload(link, use) && soundsLikeRelease(use.op.subject?.key ?? ''))
}

/** For a wait on a timer of the platform, or on the network: what would cut it short. */
function cutsOfWait(link: Link, call: Call): Site[] | undefined {
  const path = platformPathOf(call.callee) ?? ''
  if (!SLEEPS.test(path)) return REQUESTS.test(path) ? [] : undefined
  if (path !== 'setTimeout') return abortsOf(link, call.args)
  const wakes = callsAt(call).some(({ target }) => target?.calls.some(({ callee }) => callee.kind === 'resolver'))
  return wakes || call.args[0]?.every(({ kind }) => kind === 'resolver') ? callsTaking(link, call.result!) : undefined
}

/** What ends the loop by its head. */
function stopsOfHead(link: Link, frame: Frame, { test, when }: Region, sleeps: boolean): Site[] | undefined {
  const head = { frame, op: test! }
  if (when) return sleeps ? stopsOf(link, head, test!, true) : undefined
  const source = onlyOf(valuesAt(head))
  if (source?.kind !== 'foreign' || source.key || !ENDLESS_SOURCES.test(platformPathOf(source.call?.callee) ?? '')) return undefined
  const hasUnseenOptions = source.call!.args.length > 1 && source.call!.args.at(-1)!.some(({ kind }) => kind === 'foreign')
  return hasUnseenOptions || source.escapes || methodCallsOn(link, source).length > 0 ? undefined : abortsOf(link, source.call!.args)
}

/** `if (stopped) break` */
function stopsOfExit(link: Link, site: Site, loop: Region): Site[] | undefined {
  const { kind, test, when } = site.op.region!
  return site.op.region !== loop && kind === 'branch' ? stopsOf(link, site, test!, !when) : undefined
}

/** `while (!ready)` waits for something, and is over when that comes. */
function isTold({ op }: Site): boolean {
  return op.kind === 'call' || soundsLikeRelease(op.fn.name ?? '') || op.fn.form === 'constructor'
    || SWITCH.test(op.kind === 'write' ? op.detail.name : op.key ?? '')
}

function endlessLoopOf(link: Link, frame: Frame, loop: Region): Acquisition[] {
  // Most go over a list, and need no closer look.
  if (!loop.when && !stopsOfHead(link, frame, loop, false)) return []
  const ops = frame.fn.ops.filter(op => regionsOf(op).includes(loop))
  const waits = callsUnder(frame, ops.filter(op => op.user?.kind === 'await')).map(call => ({ call, cuts: cutsOfWait(link, call) }))
    .filter(({ cuts }) => !mayStopOnUnload(link, cuts))
  const head = stopsOfHead(link, frame, loop, waits.length > 0)
  if (!head) return []
  const hasSwitch = head.some(stop => isForgotten(link, stop)) || (head.length === 0 && loop.test!.operands[0]?.key === 'aborted')
  // `break` in an inner loop ends only that.
  const exits = ops.filter(op => op.kind === 'return' || (op.kind === 'throw' && !isCaughtWithin(loop, op))
    || (op.kind === 'break' && (op.key !== undefined || regionsOf(op).find(({ kind }) => kind === 'loop') === loop)))
  const isMishap = (op: Op): boolean => hasSwitch && !asksForUnload(link, { frame, op })
    && (op.kind === 'throw' || regionsOf(op).some(region => region.kind === 'catch' && contains(loop, region)))
  const stops = exits.map(op => stopsOfExit(link, { frame, op }, loop))
  // Where a failure leaves the loop, catching it is no way round.
  const fallible = exits.some((op, index) => !stops[index] && isMishap(op)) ? ops : ops.filter(op => !isCaughtWithin(loop, op))
  if (callsUnder(frame, fallible).some(call => endsWithUnload(link, call, hasSwitch))) return []
  const releases = allStops([head, ...stops.map((each, index) => each ?? (isMishap(exits[index]!) ? [] : undefined))])
  // With no switch, requests may be the pages of one job, and a wait that is cut short may be the way out.
  const isPaced = !loop.when || hasSwitch || waits.some(({ call, cuts }) => SLEEPS.test(platformPathOf(call.callee)!) && !cuts!.length)
  return isPaced && releases?.every(isTold) ? [{ sort: 'loop', site: { frame, op: loop.test! }, releases, escapes: false }] : []
}

function waitingLoopsOf(fn: Fn): Region[] {
  return [...new Set(opsOf(fn, 'await').flatMap(regionsOf))].filter(({ kind }) => kind === 'loop')
}

export function endlessLoopsOf(link: Link): Acquisition[] {
  return [...link.frames].filter(([fn]) => fn.isAsync && !fn.isGenerator)
    .flatMap(([fn, frames]) => waitingLoopsOf(fn).flatMap(loop => frames.flatMap(frame => endlessLoopOf(link, frame, loop))))
}
