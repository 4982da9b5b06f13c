// Async loops that go round until they are told to stop: `while (running) { poll(); await sleep(1000) }`.
import { CORDIS_4_MEMBERS } from '../cordis/members.js'
import { ENDLESS_SOURCES, SLEEPS, soundsLikeRelease } from '../cordis/platform.js'
import { serviceBehind } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import { isPrimitive, platformPathOf, type Call, type Frame, type Site } from '../package/values.js'
import { calleeNameOf, contains, opsOf, regionsOf } from '../summary/ops.js'
import type { Fn, Op, Region } from '../summary/vocabulary.js'
import type { Acquisition } from './acquisitions.js'
import { abortsOf, callsTaking, methodCallsOn } from './foreign-calls.js'
import { allStops, stopsOf } from './loop-stops.js'
import { mayBeReachedByUnload } from './reach.js'
import { framesFrom } from './search.js'
import { beside, callsAt, isCordisCall, onlyOf, sitesIn, valuesAt } from './sites.js'

/** A flag of such a name turns a loop on or off. */
const SWITCH = /running|polling|active|alive|enabled|stopp|dispos/i
const RUN_BY_A_ROUND = ['call', 'iterate', 'then'] as const

function isCaughtWithin(loop: Region, op: Op): boolean {
  return regionsOf(op).some(({ kind, attempt }) => kind === 'try' && attempt!.handler && contains(loop, attempt!))
}

/** The calls that these operations make, themselves or through the package's functions. */
function callsUnder(frame: Frame, ops: Op[]): Call[] {
  const own = ops.flatMap(op => callsAt({ frame, op }))
  return [...own, ...[...framesFrom(own.flatMap(({ target }) => target ?? []), RUN_BY_A_ROUND)].flatMap(({ calls }) => calls)]
}

/** Whether unload makes the call fail, or never return: it needs the context, or something that a cleanup closes. */
function endsWithUnload(link: Link, call: Call): boolean {
  const { callee, args, target } = call
  const readsService = (site: Site): boolean => !CORDIS_4_MEMBERS.has(site.op.key ?? '')
    && valuesAt(beside(site, site.op.subject!)).some(({ kind }) => kind === 'context')
  if (/^(?:throwIf|assert)/.test(calleeNameOf(call.op))) return true
  if (target) return opsOf(target.fn, 'throw').length > 0 || sitesIn(target, 'get').some(readsService)
  if (callee.kind !== 'foreign') return isCordisCall(call) && !isCordisCall(call, 'emit', 'parallel', 'serial', 'get')
  const usesOf = (): Call[] => callee.holder?.call ? methodCallsOn(link, callee.holder) : []
  const isLogger = serviceBehind(callee)?.path?.startsWith('logger')
  return (!!serviceBehind(callee) && !isLogger) || callee.origin === 'given' || abortsOf(link, args)?.length !== 0
    || usesOf().some(use => mayBeReachedByUnload(link, use) && soundsLikeRelease(use.op.subject?.key ?? ''))
}

/** A wait on a timer of the platform, which nothing cuts short. */
function isPlainSleep(link: Link, call: Call): boolean {
  if (!SLEEPS.test(platformPathOf(call.callee) ?? '') || call.args.slice(2).flat().some(value => !isPrimitive(value))) return false
  const isAwaitedTimer = call.args[0]?.every(({ kind }) => kind === 'resolver') || platformPathOf(call.callee) !== 'setTimeout'
  return isAwaitedTimer && callsTaking(link, call.result!).length === 0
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

function endlessLoopOf(link: Link, frame: Frame, loop: Region): Acquisition[] {
  const ops = frame.fn.ops.filter(op => regionsOf(op).includes(loop))
  const sleeps = callsUnder(frame, ops.filter(op => op.user?.kind === 'await')).some(call => isPlainSleep(link, call))
  const head = stopsOfHead(link, frame, loop, sleeps)
  const uncaught = ops.filter(op => !isCaughtWithin(loop, op))
  if (!head || callsUnder(frame, uncaught).some(call => endsWithUnload(link, call))) return []
  const exits = [...ops.filter(({ kind }) => kind === 'return' || kind === 'break'), ...uncaught.filter(({ kind }) => kind === 'throw')]
  const releases = allStops([head, ...exits.map(op => stopsOfExit(link, { frame, op }, loop))])
  // `while (!ready)` waits for something, and is over when that comes.
  const isTold = ({ op }: Site): boolean => op.kind === 'call' || soundsLikeRelease(op.fn.name ?? '') || op.fn.form === 'constructor'
    || SWITCH.test(op.kind === 'write' ? op.detail.name : op.key ?? '')
  return releases?.every(isTold) ? [{ sort: 'loop', site: { frame, op: loop.test! }, releases, escapes: false }] : []
}

function waitingLoopsOf(fn: Fn): Region[] {
  return [...new Set(opsOf(fn, 'await').flatMap(regionsOf))].filter(({ kind }) => kind === 'loop')
}

export function endlessLoopsOf(link: Link): Acquisition[] {
  return [...link.frames].filter(([fn]) => fn.isAsync && !fn.isGenerator)
    .flatMap(([fn, frames]) => waitingLoopsOf(fn).flatMap(loop => frames.flatMap(frame => endlessLoopOf(link, frame, loop))))
}
