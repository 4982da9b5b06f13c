// What a package acquires outside Cordis, each with every place that may release it.
import { CANCELLERS, INSERTS_NODE } from '../cordis/platform.js'
import {
  ELEMENT, GIVES_HANDLE, INNER_HANDLES, OBSERVER, resourceKindOf, TIMEOUT, USES_HANDLE, type ResourceKind,
} from '../cordis/resources.js'
import { ANY_KEY, AWAITED_KEY } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import {
  isLocalFunction, isPrimitive, makerPathOf, NONE, platformPathOf, type Call, type Foreign, type Site, type Value,
} from '../package/values.js'
import { aliasedBy, isInvocation, receiverOf, regionsOf, textOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { blindRemovalsOf } from './element-removals.js'
import { addsListener, emitterOf, hasSameCapture, isGivenNewFunction, isInherited, isLastingEmitter, removalsOf } from './emitters.js'
import { abortsOf, callsMatching, callsTaking, methodCallsOn } from './foreign-calls.js'
import { isOptionSet, isTurnedOff, optionOf, truthOfConstants } from './options.js'
import { insertsIntoPage, isInPage } from './page.js'
import { killsByPid } from './pids.js'
import { question, type Question } from './question.js'
import { patchesOf, subscriptionsOf } from './shared-objects.js'
import { callsOfDisposer, directCallsAt, onlyOf, registrationsOf, stringOf } from './sites.js'
import { carriersOf, useOf } from './uses.js'

export interface Acquisition {
  /** A subscription is a listener in a list that the package keeps itself. An addition goes into something of others, and has no handle. */
  sort: 'handle' | 'listener' | 'subscription' | 'addition' | 'patch' | 'registration' | 'loop'
  /** The row of the table, for a handle or an addition. */
  kind?: ResourceKind
  /** What starts it: the call that makes the handle, or its `listen`, `observe` or `append`. For a loop, its test. */
  site: Site
  /** The call that makes the handle, adds the listener or registers. */
  call?: Call
  handle?: Value
  releases: Site[]
  /** Code outside the package can reach it, so nothing is known of its end. */
  escapes: boolean
  /** A removal that misses a listener only by its capture flag. */
  nearMiss?: Call
}

/** These fire once in a page's life, so a listener that a reload adds never runs. */
const PAGE_EVENTS = ['DOMContentLoaded', 'load']

/** How a handle is started whose maker was told not to. */
const STARTS_BY_HAND = ['start', 'startPolling', 'connect', 'open']

const keyOf = ({ callee }: Call): string => (callee as Foreign).key ?? ''

/** Some makers start nothing unless they are told to. */
function startsByItself({ callee, args, op }: Call): boolean {
  const path = makerPathOf(callee)
  if (path.startsWith('ws.') && path.endsWith('Server')) return !!optionOf(onlyOf(args[0]), 'port')?.length
  if (path.startsWith('readline')) return platformPathOf(onlyOf(optionOf(onlyOf(args[0]), 'input'))) === 'process.stdin'
  // Without a connection, knex only builds queries.
  if (path.startsWith('knex')) return optionOf(onlyOf(args[0]), 'connection')?.length !== 0
  // Without a function, it only works out dates.
  if (path.startsWith('croner')) return args.slice(1).flat().some(value => isLocalFunction(value) || value.kind === 'foreign')
  if (path.startsWith('cron.')) return truthOfConstants(args[3]) ?? isOptionSet(args[0] ?? NONE, 'start') ?? false
  if (path.startsWith('socket.io-client')) return !args.some(options => isTurnedOff(options, 'autoConnect'))
  // Under a test of its state it is meant to stay for the process.
  if (path === 'mongoose.connect') return !regionsOf(op).some(({ test }) => test && textOf(test).includes('readyState'))
  if (path === 'node-cron.createTask') return false
  if (path === 'node-telegram-bot-api') return isOptionSet(args[1] ?? NONE, 'polling') ?? false
  const scheduled = path === 'node-cron.schedule' ? optionOf(onlyOf(args[2]), 'scheduled') : undefined
  if (scheduled?.length) return truthOfConstants(scheduled) ?? false
  return !args.some(values => stringOf(values)?.endsWith(':memory:'))
}

function startsOf(link: Link, kind: ResourceKind, call: Call, handle: Foreign): Call[] {
  if (kind === ELEMENT) return callsTaking(link, handle).filter(each => insertsIntoPage(link, each))
  if (!kind.startedBy && startsByItself(call)) return [call]
  const starts = methodCallsOn(link, handle).filter(each => (kind.startedBy ?? STARTS_BY_HAND).includes(keyOf(each)))
  // An observer of the plugin's own element goes when that does.
  return kind === OBSERVER
    ? starts.filter(({ args }) => args[0]?.some(target => target.kind === 'object' || isInPage(link, target, false)))
    : starts
}

/** A WebSocket server leaves open the HTTP server that it is given. */
function borrows({ callee, result }: Call): boolean {
  return /^ws\.(?:WebSocket)?Server$/.test(makerPathOf(callee)) && !(result as Foreign).children?.has('options')
}

/** `unwatchFile(path)` ends only the watcher of that path, and none if it is given a function that is made on the spot. */
function maySweep(sweeper: Call, maker: Call): boolean {
  const [swept, watched] = [sweeper, maker].map(({ args }) => stringOf(args[0]))
  return platformPathOf(maker.callee) !== 'fs.watchFile'
    || (!isGivenNewFunction(sweeper) && (swept === undefined || watched === undefined || swept === watched))
}

/** The handle, and what may be the same thing, as the result of `await client.connect()` is. */
function aliasesOf(link: Link, handle: Foreign): Foreign[] {
  const holders = [handle, handle.children?.get(AWAITED_KEY)]
  const aliases = new Set([handle, ...holders.flatMap(holder => INNER_HANDLES.flatMap(key => holder?.children?.get(key) ?? []))])
  for (const alias of aliases) {
    for (const call of methodCallsOn(link, alias)) {
      if (call.result?.kind !== 'foreign') continue
      if (GIVES_HANDLE.test(keyOf(call))) aliases.add(call.result)
      // `client.db().client`
      const owner = call.result.children?.get('client')
      if (owner) aliases.add(owner)
    }
  }
  return [...aliases]
}

/** A timer can be cleared by its number, which is not followed. */
function isKeptAsNumber({ op }: Call, takers: Call[]): boolean {
  const isConverted = (carrier: Op): boolean => carrier.user?.kind === 'compute'
    ? carrier.user.key === '+' && carrier.user.operands.length === 1
    : carrier.user?.kind === 'set' && carrier.user.operands[1] === carrier
  return carriersOf(op).some(isConverted)
    || takers.some(({ callee }) => /^(?:Number|String)$/.test(platformPathOf(callee) ?? ''))
}

function handleAcquisitions(link: Link, call: Call, kind: ResourceKind, handle: Foreign): Acquisition[] {
  const starts = startsOf(link, kind, call, handle)
  const [start] = starts
  if (!start) return []
  const aliases = aliasesOf(link, handle)
  const takers = callsTaking(link, handle)
  const isReleaser = (taker: Call): boolean =>
    kind === ELEMENT ? /^(?:removeChild|replaceChild)$/.test(keyOf(taker)) : !!kind.functions?.test(platformPathOf(taker.callee) ?? '')
  const isHarmless = (taker: Call): boolean => kind === ELEMENT || isReleaser(taker) || USES_HANDLE.test(platformPathOf(taker.callee) ?? '')
  const aborts = kind.takesSignal ? abortsOf(link, [...call.args, ...start === call ? [] : start.args]) : []
  const hasUnseenOptions =
    platformPathOf(call.callee) === 'fs.watch' && call.args.length > 2 && call.args[1]!.some(({ kind: each }) => each === 'foreign')
  // Whoever is given an instance may call its methods, but does not clear the timers in its fields.
  const isPrivate = kind.isActive && kind.ends === 'never' && kind.noun !== 'server'
  const escapes = aliases.flatMap(each => each.escapes ?? []).filter(({ isInField }) => !(isPrivate && isInField)).some(
    site => !isInvocation(site.op) || !directCallsAt(site).some(taker => borrows(taker) || (takers.includes(taker) && isHarmless(taker))),
  )
  const transports = kind.hasTransport ? start.args[0] ?? link.unknowns : NONE
  const releases = [
    ...aliases.flatMap(each => methodCallsOn(link, each))
      .filter(each => kind.methods.includes(keyOf(each)) || /^(?:@Symbol\.|\[\])/.test(keyOf(each))),
    ...takers.filter(isReleaser), ...callsMatching(link, kind.sweepers).filter(sweeper => maySweep(sweeper, call)),
    ...kind === ELEMENT ? blindRemovalsOf(link, handle, starts) : [], ...aborts ?? [],
    ...kind.hasPid ? killsByPid(link, handle) : [],
    ...transports.flatMap(each => methodCallsOn(link, each)).filter(each => kind.methods.includes(keyOf(each))),
  ]
  // Put into another element, it goes with that.
  const isMoved = kind === ELEMENT && takers.some(each => INSERTS_NODE.test(keyOf(each)) && !starts.includes(each))
  const hasUnseenTransport = !transports.every(each => each.kind === 'foreign' && each.key === undefined && each.call?.op.kind === 'new')
  // A method that is taken off the handle and passed on may be called anywhere.
  const isMethodLoose =
    kind.methods.some(key => handle.children?.has(key)) && !methodCallsOn(link, handle).some(each => kind.methods.includes(keyOf(each)))
  return [
    {
      sort: 'handle',
      kind,
      site: start,
      call,
      handle,
      releases,
      escapes: escapes || !aborts || hasUnseenOptions || isMoved || hasUnseenTransport
        || (isMethodLoose && kind !== TIMEOUT) || (kind.functions === CANCELLERS && isKeptAsNumber(call, takers)),
    },
  ]
}

/** `const stream = open(); stream.on(…)`: however long the emitter lasts, no later run adds to its listeners. */
function isMadeFor({ op }: Call, emitter: Value): boolean {
  const made = aliasedBy(receiverOf(op) ?? op)
  return isInvocation(made) && made.fn === op.fn && emitter.kind === 'foreign' && emitter.call?.op === made
    && emitter.call.callee.kind === 'foreign' && emitter.call.callee.origin === 'import'
}

/** Code out of sight has it too, or it comes from there, as what `emitter.listeners()` gave and is now put back. */
function isOthers(listener: Value): boolean {
  return !!listener.escapedAt || (listener.kind === 'foreign' && listener.key === ANY_KEY)
}

function listenerAcquisition(link: Link, call: Call): Acquisition[] {
  const emitter = emitterOf(call)
  if (!isLastingEmitter(link, emitter) || isMadeFor(call, emitter!) || PAGE_EVENTS.includes(stringOf(call.args[0]) ?? '')) return []
  if (emitter?.kind === 'foreign' && isInherited(link, call, emitter)) return []
  const options = call.args[2]?.filter(value => !isPrimitive(value)) ?? NONE
  // A listener for one event goes when that comes. Those of `process` come only at its end.
  if (
    (options.length > 0 && isOptionSet(options, 'once') !== false)
    || (/once/i.test(keyOf(call)) && platformPathOf(emitter) !== 'process')
  )
    return []
  const removals = removalsOf(link, call)
  const aborts = abortsOf(link, [options])
  // Some emitters return a function that removes the listener.
  const use = useOf(call.op)
  const mayReturnRemover = (emitter?.kind !== 'foreign' || emitter.origin !== 'global') && use.kind !== 'dropped' && use.kind !== 'member'
    && !(use.kind === 'returned' && call.frame.callers.every(({ how, op }) => how !== 'effect' && useOf(op).kind === 'dropped'))
  // Returned from an effect, the emitter fails the plugin, which is another rule's report.
  const isInvalidResult =
    use.kind === 'returned' && call.frame.callers.some(({ how }) => how === 'effect') && keyOf(call) !== 'addEventListener'
  const escapes =
    !aborts || mayReturnRemover || isInvalidResult || call.args[1]!.length === 0 || call.args[1]!.some(isOthers)
  const releases = [...removals.filter(removal => hasSameCapture(call, removal)), ...aborts ?? []]
  return [{ sort: 'listener', site: call, call, releases, escapes, nearMiss: removals.find(removal => !hasSameCapture(call, removal)) }]
}

export const acquisitionsOf: Question<void, Acquisition[]> = question([], link => [
  ...link.outwardCalls.flatMap(call => {
    const kind = resourceKindOf(makerPathOf(call.callee))
    if (kind && call.result?.kind === 'foreign') return handleAcquisitions(link, call, kind, call.result)
    return addsListener(call) ? listenerAcquisition(link, call) : []
  }),
  ...patchesOf(link).map((patch): Acquisition => ({ ...patch, sort: 'patch', escapes: false })),
  ...subscriptionsOf(link).map((subscription): Acquisition => ({ ...subscription, sort: 'subscription', escapes: false })),
  ...registrationsOf(link)
    .filter(({ origin }) => origin === 'untied')
    .map((disposer): Acquisition => ({
      sort: 'registration',
      site: disposer.call,
      call: disposer.call,
      handle: disposer,
      releases: callsOfDisposer(link, disposer),
      // Whoever calls the method from outside the package gets its disposer.
      escapes: !!disposer.escapes || disposer.call.how === 'escape',
    })),
])
