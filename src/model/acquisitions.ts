// What a package acquires outside Cordis, each with every place that may release it.
import { INSERTS_NODE } from '../cordis/platform.js'
import { ELEMENT, OBSERVER, resourceKindOf, TIMEOUT, USES_HANDLE, type ResourceKind } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import {
  identityOf, isPrimitive, NONE, platformPathOf, type Call, type Foreign, type Site, type Value, type Values,
} from '../package/values.js'
import { isInvocation } from '../summary/ops.js'
import { addsListener, emitterOf, hasSameCapture, isLastingEmitter, removalsOf } from './emitters.js'
import { isOptionSet, optionOf, truthOfConstants } from './options.js'
import { groupBy, pushTo, question, type Question } from './question.js'
import {
  callsOfDisposer, closuresIn, directCallsAt, onlyOf, registrationsOf, sitesOf, storesNamed, stringOf, valuesAt, beside,
} from './sites.js'
import { useOf } from './uses.js'

export interface Acquisition {
  sort: 'handle' | 'listener' | 'patch' | 'registration'
  /** The row of the table, for a handle. */
  kind?: ResourceKind
  /** What starts it: the call that makes the handle, or its `listen`, `observe` or `append`. */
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
const DOCUMENT_PART = /^document(?:\.(?:body|head|documentElement))?$/
const DOCUMENT_LOOKUP = /^document(?:\.body)?\.(?:querySelector|getElementById)$/
const BUILT_IN_FUNCTION = /^(?:fetch|WebSocket|XMLHttpRequest|open|(?:console|history|JSON|Date|Math)\.\w+|\w+\.prototype\.\w+|process\.(?:emit\w*|exit|std\w+\.write))$/

const foreignCallsBy: Question<
  void,
  Record<'holder' | 'argument', Map<Value | undefined, Call[]>> & { path: Map<string | undefined, Call[]> }
> = question({ holder: new Map(), argument: new Map(), path: new Map() }, link => {
  const calls = link.outwardCalls.filter(({ callee }) => callee.kind === 'foreign')
  const [holder, argument] = [new Map<Value | undefined, Call[]>(), new Map<Value | undefined, Call[]>()]
  for (const call of calls) {
    const owner = (call.callee as Foreign).holder
    if (owner?.call) pushTo(holder, identityOf(owner), call)
    for (const values of call.args)
      for (const value of values) if (value.kind === 'foreign' && value.call) pushTo(argument, identityOf(value), call)
  }
  return { holder, argument, path: groupBy(calls, ({ callee }) => platformPathOf(callee)) }
})

const keyOf = ({ callee }: Call): string => (callee as Foreign).key ?? ''

/** The calls of a handle's methods. */
export function methodCallsOn(link: Link, handle: Value): Call[] {
  return foreignCallsBy(link).holder.get(identityOf(handle)) ?? []
}

/** The calls out of the package that are given a handle. */
export function callsTaking(link: Link, handle: Value): Call[] {
  return foreignCallsBy(link).argument.get(identityOf(handle)) ?? []
}

const callsMatching: Question<RegExp | undefined, Call[]> = question([], (link, paths) =>
  [...foreignCallsBy(link).path].flatMap(([path, calls]) => path !== undefined && paths?.test(path) ? calls : []))

/** What takes an element off the page without being given it: `document.getElementById(id)?.remove()` and its kin. */
const blindRemovals: Question<void, Call[]> = question([], link => link.outwardCalls.filter(call => {
  const removed =
    /^(?:remove|replaceWith)$/.test(keyOf(call)) && call.receiver
      ? [call.receiver]
      : keyOf(call) === 'removeChild'
        ? call.args[0]
        : undefined
  return removed?.some(
    value => value.kind === 'foreign' && value.key !== 'classList' && !ELEMENT.makers.test(platformPathOf(value.call?.callee) ?? ''),
  )
}))

/** The `abort` calls that end something which is given these options. Undefined where its signal comes from elsewhere. */
function abortsOf(link: Link, args: Values[]): Call[] | undefined {
  const signals = args.flat().filter(({ kind }) => kind === 'object').flatMap(options => optionOf(options, 'signal') ?? link.unknowns)
  const controllers = signals.filter(signal => !isPrimitive(signal)).map(signal => signal.kind === 'foreign' ? signal.holder : undefined)
  const isInSight = (controller?: Foreign): controller is Foreign =>
    platformPathOf(controller?.call?.callee) === 'AbortController' && !controller!.escapes
  return controllers.every(isInSight) ? controllers.flatMap(controller => methodCallsOn(link, controller)) : undefined
}

function isInDocument(value: Value | undefined): boolean {
  return (
    value?.kind === 'foreign'
    && (DOCUMENT_PART.test(platformPathOf(value) ?? '') || (!value.key && DOCUMENT_LOOKUP.test(platformPathOf(value.call?.callee) ?? '')))
  )
}

/** Some makers start nothing unless they are told to. */
function startsByItself({ callee, args }: Call): boolean {
  const path = platformPathOf(callee)!
  if (path.startsWith('ws.') && path.endsWith('Server')) return !!optionOf(onlyOf(args[0]), 'port')?.length
  if (path.startsWith('cron.')) return truthOfConstants(args[3]) ?? isOptionSet(args[0] ?? NONE, 'start') ?? false
  const scheduled = path === 'node-cron.schedule' ? optionOf(onlyOf(args[2]), 'scheduled') : undefined
  if (scheduled?.length) return truthOfConstants(scheduled) ?? false
  return !args.some(values => stringOf(values) === ':memory:')
}

function startsOf(link: Link, kind: ResourceKind, call: Call, handle: Foreign): Call[] {
  if (kind === ELEMENT) return callsTaking(link, handle).filter(each => INSERTS_NODE.test(keyOf(each)) && isInDocument(each.receiver))
  if (!kind.startedBy && startsByItself(call)) return [call]
  const starts = methodCallsOn(link, handle).filter(each => (kind.startedBy ?? ['start']).includes(keyOf(each)))
  // An observer of the plugin's own element goes when that does.
  return kind === OBSERVER ? starts.filter(({ args }) => args[0]?.some(target => target.kind === 'object' || isInDocument(target))) : starts
}

function handleAcquisitions(link: Link, call: Call, kind: ResourceKind, handle: Foreign): Acquisition[] {
  const [start] = startsOf(link, kind, call, handle)
  if (!start) return []
  const takers = callsTaking(link, handle)
  const isReleaser = (taker: Call): boolean =>
    kind === ELEMENT ? /^(?:removeChild|replaceChild)$/.test(keyOf(taker)) : !!kind.functions?.test(platformPathOf(taker.callee) ?? '')
  const isHarmless = (taker: Call): boolean => kind === ELEMENT || isReleaser(taker) || USES_HANDLE.test(platformPathOf(taker.callee) ?? '')
  const takesSignal = kind.noun === 'watcher' || kind.noun === 'server' || kind.noun === 'socket' || kind.noun === 'process'
  const aborts = takesSignal ? abortsOf(link, [...call.args, ...start === call ? [] : start.args]) : []
  const hasUnseenOptions =
    platformPathOf(call.callee) === 'fs.watch' && call.args.length > 2 && call.args[1]!.some(({ kind: each }) => each === 'foreign')
  const escapes = (handle.escapes ?? []).some(
    site => !isInvocation(site.op) || !directCallsAt(site).some(taker => takers.includes(taker) && isHarmless(taker)),
  )
  const releases = [
    ...methodCallsOn(link, handle).filter(each => kind.methods.includes(keyOf(each)) || /^(?:@Symbol\.|\[\])/.test(keyOf(each))),
    ...takers.filter(isReleaser), ...callsMatching(link, kind.sweepers), ...kind === ELEMENT ? blindRemovals(link) : [], ...aborts ?? [],
  ]
  // A method that is taken off the handle and passed on may be called anywhere.
  const isMethodLoose =
    kind.methods.some(key => handle.children?.has(key)) && !releases.some(release => kind.methods.includes(keyOf(release)))
  return [
    {
      sort: 'handle',
      kind,
      site: start,
      call,
      handle,
      releases,
      escapes: escapes || !aborts || hasUnseenOptions || (isMethodLoose && kind !== TIMEOUT),
    },
  ]
}

function listenerAcquisition(link: Link, call: Call): Acquisition[] {
  const emitter = emitterOf(call)
  if (!isLastingEmitter(link, emitter) || PAGE_EVENTS.includes(stringOf(call.args[0]) ?? '')) return []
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
    !aborts || mayReturnRemover || isInvalidResult || call.args[1]!.length === 0 || call.args[1]!.some(listener => listener.escapedAt)
  const releases = [...removals.filter(removal => hasSameCapture(call, removal)), ...aborts ?? []]
  return [{ sort: 'listener', site: call, call, releases, escapes, nearMiss: removals.find(removal => !hasSameCapture(call, removal)) }]
}

/** A function put in the place of a method of a service, a module or a global. */
function patchAcquisitions(link: Link, target: Value, sites: Site[]): Acquisition[] {
  if (target.kind !== 'foreign' || target.path === undefined) return []
  return sites.flatMap(site => {
    const { op } = site
    if (op.kind !== 'set' || op.key === undefined || /^on[a-z]/.test(op.key) || closuresIn(valuesAt(site)).length === 0) return []
    // A new member replaces nothing, and the next load overwrites it.
    const wrapsOriginal = op.fn.file.members
      .get(op.key)
      ?.some(read => read.fn === op.fn && read.index < op.index && useOf(read).kind !== 'tested')
    if (!wrapsOriginal && !BUILT_IN_FUNCTION.test(target.path ? `${target.path}.${op.key}` : op.key)) return []
    const mayBeTarget = (value: Value): boolean => value.kind === 'foreign' && (value.path === target.path || value.path === undefined)
    const releases = [...storesNamed(link, op.key), ...storesNamed(link, undefined)]
      .filter(other => other !== op)
      .flatMap(other => sitesOf(link, other))
      .filter(other => valuesAt(beside(other, other.op.subject!)).some(mayBeTarget))
    const redefinitions = callsMatching(link, REDEFINES).filter(({ args }) => args[0]?.some(mayBeTarget))
    return [{ sort: 'patch' as const, site, releases: [...releases, ...redefinitions], escapes: false }]
  })
}

const REDEFINES = /^(?:Object\.(?:assign|defineProperty)|Reflect\.(?:set|deleteProperty|defineProperty))$/

export const acquisitionsOf: Question<void, Acquisition[]> = question([], link => [
  ...link.outwardCalls.flatMap(call => {
    const kind = resourceKindOf(platformPathOf(call.callee) ?? '')
    if (kind && call.result?.kind === 'foreign') return handleAcquisitions(link, call, kind, call.result)
    return addsListener(call) ? listenerAcquisition(link, call) : []
  }),
  ...[...link.patches].flatMap(([target, sites]) => patchAcquisitions(link, target, sites)),
  ...registrationsOf(link)
    .filter(({ origin }) => origin === 'untied')
    .map((disposer): Acquisition => ({
      sort: 'registration',
      site: disposer.call,
      call: disposer.call,
      handle: disposer,
      releases: callsOfDisposer(link, disposer),
      escapes: !!disposer.escapes,
    })),
])
