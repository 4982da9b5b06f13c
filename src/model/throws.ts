// Where an error visibly comes from, and how far it gets.
import { LISTEN } from '../cordis/api.js'
import type { Link } from '../package/link.js'
import type { Call, Frame, Site, Value } from '../package/values.js'
import { isCaught, receiverOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { isOnLivePath } from './liveness.js'
import { groupBy, question, type Question } from './question.js'
import { callsAt, cordisCalls, isCordisCall, platformCalleeAt, sitesIn, stringOf } from './sites.js'
import { endOfChain, useOf } from './uses.js'

export interface Failure {
  /** A `throw` is written in the package. An `emit` fails if a listener does, and `input` if a file, a server or a text is bad. */
  sort: 'throw' | 'emit' | 'input'
  origin: Site
  /** How many calls lie between the origin and the place that was asked about. */
  depth: number
  /** The `throw` stands in a listener of an event that is emitted. */
  isByListener?: boolean
  /** It comes as a rejected promise, even out of a function that is not async. */
  isRejection?: boolean
}

const SORTS = ['throw', 'emit', 'input'] as const
const ASSERTS = /^assert(?:\/strict)?(?:\.\w+)*$/
const READS_INPUT = /^(?:JSON\.parse|fs\.(?:readFile|readdir|stat|access)Sync)$/
const FETCHES_INPUT = /^(?:fetch|fs\/promises\.(?:readFile|readdir|stat|access))$/
const DISPATCHES = ['emit', 'bail', 'waterfall']
const DISPATCHES_ASYNC = ['parallel', 'serial']

/** Whether a rejection of the operation's promise becomes an error of its function. */
export function passesRejectionOn(op: Op): boolean {
  const end = endOfChain(op)
  for (let step = end; step !== op; step = receiverOf(step)!) {
    if (receiverOf(step, 'catch') || (receiverOf(step, 'then') && step.operands.length > 1)) return false
  }
  const use = useOf(end)
  if (use.kind === 'listed') return passesRejectionOn(use.user)
  if (use.kind === 'passed') return !!receiverOf(use.user, 'all', 'race') && passesRejectionOn(use.user)
  if (use.kind !== 'variable') return use.kind === 'awaited' || use.kind === 'returned'
  return use.variable.reads.some(read => read.fn === op.fn && read.index > use.user.index && passesRejectionOn(read))
}

const listenersByEvent: Question<void, Map<string | undefined, Call[]>> = question(new Map(), link =>
  groupBy(cordisCalls(link, ...LISTEN), ({ args }) => stringOf(args[0])))

function framesGivenTo(call: Call, how: Call['how']): Frame[] {
  return callsAt(call).flatMap(each => each.how === how && each.via === call && each.target ? [each.target] : [])
}

/** The package's own functions that run when a value, which is the disposer of an effect, is called. */
export function cleanupsBehind(value: Value): Frame[] {
  if (value.kind !== 'disposer' || value.origin !== 'effect' || !value.call) return []
  return framesGivenTo(value.call, 'cleanup')
}

function failuresOfDispatch(link: Link, call: Call, isAwaited: boolean): Failure[] {
  const event = stringOf(call.args[0])
  const listeners = (event === undefined ? [] : listenersByEvent(link).get(event) ?? []).flatMap(each => framesGivenTo(each, 'callback'))
  const thrown = listeners.flatMap(frame => isAwaited || !frame.fn.isAsync ? throwsOf(link, frame) : [])
  return [
    { sort: 'emit', origin: call, depth: 0, isRejection: isAwaited },
    ...thrown.map(origin => ({ sort: 'throw' as const, origin, depth: 1, isByListener: true, isRejection: isAwaited })),
  ]
}

function failuresOfCall(link: Link, call: Call): Failure[] {
  const { how, target, op, callee } = call
  if (how === 'call' && isCordisCall(call, ...DISPATCHES)) return failuresOfDispatch(link, call, false)
  if (how === 'call' && isCordisCall(call, ...DISPATCHES_ASYNC)) return passesRejectionOn(op) ? failuresOfDispatch(link, call, true) : []
  if (how !== 'call' && how !== 'iterate' && how !== 'effect' && how !== 'then') return []
  return (target ? [target] : cleanupsBehind(callee)).filter(({ fn }) => !fn.isGenerator || how === 'effect').flatMap(frame => {
    const rejects = frame.fn.isAsync || how === 'then' || (how === 'iterate' && op.kind === 'new')
    if (rejects && !passesRejectionOn(op)) return []
    return failuresIn(link, frame).filter(({ isRejection }) => !isRejection || passesRejectionOn(op))
      .map(failure => ({ ...failure, depth: failure.depth + 1, isRejection: rejects || failure.isRejection }))
  })
}

function ownFailureOf(origin: Site): Failure | undefined {
  const { op } = origin
  const path = platformCalleeAt(origin)
  if (op.kind === 'throw' || ASSERTS.test(path) || receiverOf(op, 'throwIfAborted')) return { sort: 'throw', origin, depth: 0 }
  if (READS_INPUT.test(path)) return { sort: 'input', origin, depth: 0 }
  const sort = path === 'Promise.reject' ? 'throw' : FETCHES_INPUT.test(path) ? 'input' : undefined
  return sort && passesRejectionOn(op) ? { sort, origin, depth: 0, isRejection: true } : undefined
}

/** The nearest of each sort, the most certain sort first. */
function nearestOf(failures: Failure[]): Failure[] {
  const sorted = failures.toSorted((one, other) => one.depth - other.depth)
  return failures.length < 2 ? failures : SORTS.flatMap(sort => sorted.find(each => each.sort === sort) ?? [])
}

/** How an operation may fail, whether or not a `try` stands around it. */
export function failuresAt(link: Link, site: Site): Failure[] {
  const own = ownFailureOf(site)
  const failures = own ? [own] : nearestOf(callsAt(site).flatMap(call => failuresOfCall(link, call)))
  return failures.length > 0 && isOnLivePath(link, site) ? failures : []
}

/** The failures that get out of a function, its own and those of what it calls and waits for. */
export const failuresIn: Question<Frame, Failure[]> = question([], (link, frame) =>
  nearestOf(sitesIn(frame, 'throw', 'call', 'new').flatMap(site => isCaught(site.op) ? [] : failuresAt(link, site))))

/** Where a function visibly throws or rejects, itself or in what it calls. Only the nearest place is given. */
export function throwsOf(link: Link, frame: Frame): Site[] {
  return failuresIn(link, frame).flatMap(({ sort, origin }) => sort === 'throw' ? [origin] : [])
}
