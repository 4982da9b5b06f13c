// The listeners that break a waterfall: their caller gets no result, or a promise that it cannot use.
import { LISTEN } from '../cordis/api.js'
import type { Link } from '../package/link.js'
import { identityOf, NONE, type Call, type Foreign, type Frame, type Site, type Value } from '../package/values.js'
import { areExclusive, isCaught, opsOf, regionsOf } from '../summary/ops.js'
import type { Op, Parameter } from '../summary/vocabulary.js'
import { emptyEndingsOf, mayRun, type EmptyEnding, type Inquiry } from './empty-results.js'
import { groupBy, question, type Question } from './question.js'
import { beside, callsAt, cordisCalls, directCallsAt, sitesIn, valuesAt } from './sites.js'
import { isDropped, useOf } from './uses.js'
import { waterfallOf, type Expectation } from './waterfall-events.js'

export interface Listener extends Expectation {
  event: string
  frame: Frame
  /** How many parameters `bind` has filled. */
  offset: number
  /** It is written in the call of `on`, so nothing else calls it. */
  isInline: boolean
}

export type ListenerFault = { listener: Listener, site: Site } & (
  | { kind: 'misplaced', parameter: Parameter }
  | { kind: 'promised' | 'unyielded' }
  | { kind: 'dropped', ending: EmptyEnding }
  /** `next` is the parameter that the ending may call. It is the index of a missing one, and undefined where `next` may have run. */
  | { kind: 'empty', ending: EmptyEnding, next: Parameter | number | undefined }
)

const callsByCallee: Question<void, Map<Value, Call[]>> = question(new Map(), link =>
  groupBy(link.outwardCalls.filter(({ how }) => how === 'call' || how === 'then'), ({ callee }) => callee))

function listenersOf(link: Link): Listener[] {
  return cordisCalls(link, ...LISTEN).flatMap(on => {
    const waterfall = waterfallOf(link, on)
    // A test may break a waterfall to see what its caller does.
    if (!waterfall || link.surroundings.isTest(on.op.fn.file)) return []
    return callsAt(on).flatMap(({ via, callee, target: frame, args }) => via === on && callee.kind === 'closure' && frame
      ? [{ ...waterfall, frame, offset: args.length, isInline: callee.site.op.user === on.op }]
      : [])
  })
}

function givenAt({ frame, offset }: Listener, index: number): Foreign[] {
  return (frame.args[offset + index]?.values ?? NONE).filter(value => value.kind === 'foreign')
}

function inquiryOf(link: Link, listener: Listener): Inquiry {
  const nexts = new Set<Value>(listener.nextAt.flatMap(index => givenAt(listener, index)))
  // Nothing says that the arguments of the package's own events are there.
  const subjects = new Set<Value>(listener.callableAt?.length ? [] : givenAt(listener, 0))
  const isFromNext = (value: Value): boolean => value.kind === 'foreign' && !!value.call && nexts.has(value.call.callee)
  return {
    link,
    isFunction: value => nexts.has(value),
    isPresent: value => nexts.has(value) || subjects.has(value) || isFromNext(identityOf(value)),
    isDelegate: frame => frame.values.some(values => values.some(value => nexts.has(value))),
  }
}

function misplacedNextOf(link: Link, listener: Listener): ListenerFault | undefined {
  const { frame, offset, nextAt, callableAt } = listener
  const callsOf = (callees: readonly Value[]): Call[] => callees.flatMap(callee => callsByCallee(link).get(callee) ?? [])
  if (nextAt.some(index => callsOf(givenAt(listener, index)).length > 0)) return undefined
  for (const [index, parameter] of frame.fn.parameters.slice(offset).entries()) {
    if (parameter.op.kind === 'rest' || nextAt.includes(index) || callableAt?.includes(index)) continue
    // `({ next }) => …` looks for it in an argument.
    const callees: Value[] = givenAt(listener, index).flatMap(value => [value, value.children?.get('next') ?? []].flat())
    const isCalled = callsOf(callees)
      .some(call => call.how === 'call' && directCallsAt(call).every(({ callee }) => callees.includes(callee)))
    if (isCalled) return { kind: 'misplaced', listener, site: { frame, op: parameter.op }, parameter }
  }
  return undefined
}

function promiseOf(inquiry: Inquiry, listener: Listener): ListenerFault | undefined {
  const { frame } = listener
  if (!listener.isSync || frame.fn.isGenerator) return undefined
  const isPromise = (site: Site): boolean => valuesAt(site).length > 0 && valuesAt(site).every(({ kind }) => kind === 'promise')
  const site = frame.fn.isAsync
    ? frame.closure!.site
    : sitesIn(frame, 'return').map(each => beside(each, each.op.subject)).find(each => isPromise(each) && mayRun(inquiry, each))
  return site && { kind: 'promised', listener, site }
}

function nextCallsIn(inquiry: Inquiry, frame: Frame): Site[] {
  return sitesIn(frame, 'call')
    .filter(site => directCallsAt(site).some(({ callee }) => inquiry.isFunction(callee)) && mayRun(inquiry, site))
}

function useOnceSettled(op: Op): ReturnType<typeof useOf> {
  const use = useOf(op)
  return use.kind === 'awaited' ? useOf(use.user) : use
}

/** A generator passes a stream on only by `yield*`, or by a loop. */
function unyieldedBy(inquiry: Inquiry, listener: Listener): ListenerFault[] {
  return nextCallsIn(inquiry, listener.frame).flatMap(site => {
    const use = useOnceSettled(site.op)
    const isLost = use.kind === 'returned' || use.kind === 'dropped' || (use.kind === 'yielded' && !use.user.detail)
    return isLost ? [{ kind: 'unyielded' as const, listener, site }] : []
  })
}

function mayPrecede(op: Op, { op: end, frame }: EmptyEnding): boolean {
  if (op.fn !== frame.fn) return true
  if (end) return op.index < end.index && !areExclusive(op, end)
  return isCaught(op) || !regionsOf(op).some(({ exit }) => exit === 'return' || exit === 'throw')
}

function unusedNextAt(inquiry: Inquiry, listener: Listener, ending: EmptyEnding): Parameter | number | undefined {
  const { frame } = ending
  const { parameters } = frame.fn
  const next = parameters.find(({ op }) => valuesAt({ frame, op }).some(inquiry.isFunction))
  if (next) return next.variable?.reads.every(read => !mayPrecede(read, ending)) && frame.closure!.frames.length === 1 ? next : undefined
  const canAdd = frame === listener.frame && listener.isInline && listener.nextAt.length === 1
  return canAdd && parameters.length <= listener.nextAt[0]! ? listener.nextAt[0] : undefined
}

function faultsAt(inquiry: Inquiry, listener: Listener, ending: EmptyEnding): ListenerFault[] {
  const { frame, op } = ending
  const calls = nextCallsIn(inquiry, frame).filter(call => mayPrecede(call.op, ending))
  const lost = calls.filter(call => useOnceSettled(call.op).kind === 'dropped' || (!op && useOnceSettled(call.op).kind === 'variable'
    && !opsOf(frame.fn, 'return').some(({ index }) => index > call.op.index)) || isDropped(call.op))
  if (lost.length > 0) return lost.map(site => ({ kind: 'dropped', listener, site, ending }))
  if (listener.result !== 'required') return []
  const site = op ? { frame, op } : frame.closure!.site
  return [{ kind: 'empty', listener, site, ending, next: unusedNextAt(inquiry, listener, ending) }]
}

function faultsOf(link: Link, listener: Listener): ListenerFault[] {
  const inquiry = inquiryOf(link, listener)
  const fault = misplacedNextOf(link, listener) ?? promiseOf(inquiry, listener)
  if (fault) return [fault]
  if (listener.result !== 'required' && listener.result !== 'kept') return []
  // With more parameters than the event has, it is written for a release in which the event was sent in another way.
  if (listener.frame.fn.parameters.length - listener.offset > Math.max(...listener.nextAt) + 1) return []
  if (listener.frame.fn.isGenerator) return listener.isSync ? unyieldedBy(inquiry, listener) : []
  // Which of its rest parameters is `next` is not followed, so neither is a test of it.
  if (opsOf(listener.frame.fn, 'rest').length > 0 && opsOf(listener.frame.fn, 'return').length > 0) return []
  return emptyEndingsOf(inquiry, listener.frame).flatMap(ending => faultsAt(inquiry, listener, ending))
}

export function listenerFaultsOf(link: Link): ListenerFault[] {
  return listenersOf(link).flatMap(listener => faultsOf(link, listener))
}
