// Async work that a disposer starts and does not wait for.
import { PROMISE_COMBINATORS, soundsLikeRelease } from '../cordis/platform.js'
import type { Link } from '../package/link.js'
import { THEN } from '../package/promises.js'
import { platformPathOf, type Call, type Fiber, type Foreign, type Frame, type Site } from '../package/values.js'
import { calleeNameOf, opsOf, partsOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { areDistinct, isWithin } from './fibers.js'
import { doesOwnWork, mayCallHeld, outwardCallsOf } from './held-cleanups.js'
import { isLogging } from './releases.js'
import { contentsAt } from './sequence.js'
import { shapeAt, suspends } from './shapes.js'
import { beside, callsAt, directCallsAt, sitesIn, targetsAt, valuesAt } from './sites.js'
import { SIGNAL_METHODS } from './stalls.js'
import { isDropped, isResultIgnored, useOf } from './uses.js'

export interface FloatingWork {
  /** The dropped promise. */
  site: Site
  /** The call that starts its chain. */
  start: Op
  /** It floats only if the type of `start` is a promise. */
  isDoubtful: boolean
}

/** Further down, what a helper starts is seldom a part of the cleanup. */
const MAX_HELPERS = 3

/** The `a()` of `a().then(…).catch(…)`. A chain on a stored promise starts only what its `then` does. */
function startOfChain(op: Op): Op | undefined {
  const earlier = receiverOf(op, ...THEN)
  return !earlier ? op : earlier.kind === 'call' ? startOfChain(earlier) : receiverOf(op, 'then') && op
}

/** Methods of emitters, controllers, elements, collections and timers, which give no promise whatever their object is. */
const SYNCHRONOUS = /^(?:abort|off|remove(?:Child|Attribute|Property|(?:Event|All)?Listeners?)|unref|shift|close\w+Connections|\w+Sync)$/
/** The handles that Node or the page makes, but for those whose release takes time. */
const SYNCHRONOUS_MAKER = /^(?:AbortController|document\..*|\w+Observer|WebSocket|EventSource|(?:fs|net|tls|https?|child_process|events|sqlite)\.\w+)$/

/** Saying so here spares asking the type checker. */
function isSynchronous({ origin, key = '', holder }: Foreign): boolean {
  return origin === 'global' || SYNCHRONOUS.test(key) || SYNCHRONOUS_MAKER.test(platformPathOf(holder?.call?.callee) ?? '')
}

function areUnrelated(one: Fiber, other: Fiber): boolean {
  return areDistinct(one, other) && !isWithin(one, other) && !isWithin(other, one)
}

function doesAsyncWork(link: Link, frame: Frame): boolean {
  const calls = outwardCallsOf(frame)
  return suspends(link, frame) && (calls.length === 0 || !calls.every(call => mayCallHeld(link, call)))
}

function isOwnCall(link: Link, call: Call): boolean {
  return call.target
    ? doesOwnWork(link, call.target)
    : call.how === 'call' && !mayCallHeld(link, call) && !PROMISE_COMBINATORS.test(platformPathOf(call.callee) ?? '')
}

/** Undefined where only a type can tell. */
function startsAsyncWork(link: Link, fiber: Fiber, site: Site, isChained: boolean): boolean | undefined {
  if (receiverOf(site.op, 'then')) {
    return callsAt(site).some(({ how, target }) => how === 'then' && target
      && outwardCallsOf(target).some(call => soundsLikeRelease(calleeNameOf(call.op)) && !mayCallHeld(link, call)))
  }
  const iterated = callsAt(site).flatMap(({ how, target }) => how === 'iterate' && target && site.op.kind === 'call' ? [target] : [])
  if (iterated.length > 0) return iterated.some(frame => frame.fn.isAsync && suspends(link, frame) && doesOwnWork(link, frame))
  const verdicts = directCallsAt(site).map(call => {
    const { callee, target } = call
    // Unload waits for what the Fiber and its children hold, but not for a Fiber elsewhere.
    if (callee.kind === 'disposer' && callee.unloads) return areUnrelated(callee.fiber, fiber)
    if (target) return doesAsyncWork(link, target)
    if (callee.kind === 'method') return callee.name === 'parallel' || callee.name === 'serial'
    if (PROMISE_COMBINATORS.test(platformPathOf(callee) ?? ''))
      return partsOf(site.op).some(op => callsAt(beside(site, op)).some(inner => isOwnCall(link, inner)))
    if (callee.kind !== 'foreign' || mayCallHeld(link, call)) return false
    const shape = shapeAt(link, site)
    return isChained || (shape ? shape === 'promise' : isSynchronous(callee) ? false : undefined)
  })
  return verdicts.includes(true) || (verdicts.includes(undefined) ? undefined : false)
}

const waitsAfter = (op: Op): Op[] => opsOf(op.fn, 'await', 'return').map(({ subject }) => subject)
  .filter(({ start, kind }) => start >= op.end && kind !== 'literal')

/** A promise that was there before, alone, among others or with a handler on it, or one that tells when a queue is idle. */
function isStoredWait(wait: Op): boolean {
  const inner = receiverOf(wait, ...THEN) ?? (wait.kind === 'either' ? wait.operands[0] : undefined)
  if (inner) return isStoredWait(inner)
  const [list] = receiverOf(wait, 'all', 'allSettled', 'race') ? wait.operands : []
  if (list) return list.kind !== 'array' || list.operands.some(isStoredWait)
  return ['read', 'get', 'new', 'spread'].includes(wait.kind) || SIGNAL_METHODS.test(calleeNameOf(wait))
}

/** `void worker.cancel(); await this.done` waits by another way. */
const waitsOtherwise = (op: Op): boolean => waitsAfter(op).some(isStoredWait)

/** In an async `stop()`, any later wait may cover the work, and a branch may be for another caller. */
function mayBeCovered({ op, frame }: Site, cleanup: Frame): boolean {
  const isConditional = regionsOf(op).some(({ kind }) => kind === 'branch')
  const isAskedFirst = targetsAt({ frame, op }).some(({ fn }) => opsOf(fn, 'return').some(({ region }) => region?.kind === 'branch'))
  return frame !== cleanup && frame.fn.isAsync && (isConditional || isAskedFirst || [op, ...frame.callers.map(call => call.op)]
    .some(each => waitsAfter(each).length > 0))
}

/** `void queue.flush(); await queue.idle()`, where both give the same promise. */
function isJoinedLater(site: Site): boolean {
  const promises = valuesAt(site).filter(({ kind }) => kind === 'promise')
  return promises.length > 0 && sitesIn(site.frame, 'await', 'return')
    .some(({ op: { subject } }) => subject.start >= site.op.end && promises.every(each => contentsAt(beside(site, subject)).includes(each)))
}

/** Each promise that a cleanup drops, itself or in a function that it calls and waits for. */
export function floatingWorkOf(link: Link, cleanup: Frame, fiber: Fiber): FloatingWork[] {
  const depths = new Map([[cleanup, 0]])
  for (const [{ calls }, depth] of depths) {
    for (const { how, target, op } of calls) {
      // Which arm of a `switch` a cleanup takes is not known.
      if (!target || depths.has(target) || op.kind !== 'call' || regionsOf(op).some(({ kind }) => kind === 'case')) continue
      const isHelper = how === 'call' && !target.fn.isGenerator && !waitsOtherwise(op) && depth < MAX_HELPERS
      if (how === 'iterate' || (isHelper && !target.fn.isAsync)) depths.set(target, depth + Number(isHelper))
      // What the helpers of an async `stop()` start, it mostly waits for in another way.
      else if (isHelper && /^(?:awaited|returned)$/.test(useOf(op).kind)) depths.set(target, MAX_HELPERS)
    }
  }
  return [...depths.keys()].flatMap(frame => sitesIn(frame, 'call')).flatMap(site => {
    const { op, frame } = site
    const isLost =
      isDropped(op)
      || (useOf(op).kind === 'returned'
        && frame !== cleanup
        && frame.callers.every(call => call.how === 'iterate' && isResultIgnored(link, call)))
    const isCovered = (): boolean => waitsOtherwise(op) || isJoinedLater(site) || mayBeCovered(site, cleanup)
      || frame.callers.some(call => call.how === 'iterate' && mayBeCovered(call, cleanup))
    const start = isLost && !isLogging(op) && !isCovered() ? startOfChain(op) : undefined
    const floats = start && startsAsyncWork(link, fiber, beside(site, start), start !== op)
    return start && floats !== false ? [{ site, start, isDoubtful: floats === undefined }] : []
  })
}
