// Listeners on emitters that outlive a plugin, and the calls that take them off.
import { KOISHI_CONSOLE_HANDLER } from '../cordis/members.js'
import { ADDS_LISTENER, REMOVES_LISTENER } from '../cordis/platform.js'
import { foreignBasesOf } from '../package/frames.js'
import type { Link } from '../package/link.js'
import { identityOf, isLocalFunction, NONE, platformPathOf, type Call, type Foreign, type Value } from '../package/values.js'
import { receiverOf, rootOf } from '../summary/ops.js'
import { injects } from './inject.js'
import { isFlagSet } from './options.js'
import { isInPage } from './page.js'
import { pushTo, question, type Question } from './question.js'
import { makesLastingThing } from './reach.js'
import { birthFrameOf, cordisCalls, stringOf } from './sites.js'

const LASTING_GLOBAL = /^(?:|process(?:\.std(?:in|out|err))?|document(?:\.(?:body|documentElement|head|fonts))?|visualViewport|screen\.orientation|navigator\.\w+|speechSynthesis)$/

type ForeignCall = Call & { callee: Foreign }

export function addsListener(call: Call): call is ForeignCall {
  const { callee, args } = call
  // The `on` of a subclass of Context is Cordis's own.
  return callee.kind === 'foreign' && ADDS_LISTENER.test(callee.key ?? '') && args.length > 1 && !callee.path?.startsWith('cordis.')
    && callee.path !== KOISHI_CONSOLE_HANDLER
}

/** The object whose `on` or `off` is called. For a bare `addEventListener`, the global object. */
export function emitterOf({ receiver, callee }: Call): Value | undefined {
  const emitter = receiver ?? (callee.kind === 'foreign' ? callee.holder : undefined)
  return emitter && identityOf(emitter)
}

const basesOf: Question<void, Set<Value>> = question(new Set(), link =>
  new Set(link.definitions.flatMap(each => each.kind === 'class' ? foreignBasesOf(each) : [])))

/** `this.socket`, of a base class from another package, belongs to the instance although its path starts at an import. */
export function isInherited(link: Link, { op }: Call, { holder }: Foreign): boolean {
  return !!holder && basesOf(link).has(holder) && rootOf(receiverOf(op) ?? op).kind === 'this'
}

/** Whether an emitter is still there after the plugin has unloaded. */
export function isLastingEmitter(link: Link, emitter: Value | undefined): boolean {
  if (emitter?.kind === 'object') return makesLastingThing(link, emitter.site, birthFrameOf(emitter))
  if (emitter?.kind !== 'foreign') return false
  const { origin, path, call, context } = emitter
  if (isInPage(link, emitter, true)) return true
  if (origin === 'global') return LASTING_GLOBAL.test(path!)
  if (origin === 'import') return path !== undefined && path !== 'worker_threads.parentPort'
  if (origin === 'service') {
    const [name = ''] = path!.split('.')
    // A service of the package's own shows what its `on` does.
    const isInSight = link.provided.get(name)?.values.some(value => value.kind === 'object' && !value.class?.inherits?.values.length)
    // Unless it comes from `ctx.get`, the read of one that is not injected throws.
    const isHad = injects(link, context!.fiber, name) || cordisCalls(link, 'get').some(({ args }) => stringOf(args[0]) === name)
    return !isInSight && isHad
  }
  return !!call && (platformPathOf(call.callee) === 'matchMedia' || (!!platformPathOf(call.callee) && makesLastingThing(link, call)))
}

/** Under `undefined` stand those whose listener is not a function of the package, and so may be any. */
const removalsByListener: Question<void, Map<Value | undefined, Call[]>> = question(new Map(), link => {
  const removals = new Map<Value | undefined, Call[]>()
  for (const call of link.outwardCalls) {
    if (call.callee.kind !== 'foreign' || !REMOVES_LISTENER.test(call.callee.key ?? '')) continue
    // The `removeListener` of a media query takes no event.
    const listeners = call.args[1] ?? call.args[0]?.filter(isLocalFunction) ?? NONE
    for (const listener of listeners) if (isLocalFunction(listener)) pushTo(removals, listener, call)
    if (listeners.length === 0 || listeners.some(({ kind }) => kind === 'foreign')) pushTo(removals, undefined, call)
  }
  return removals
})

function nameOfEmitter(call: Call): unknown {
  const emitter = emitterOf(call)
  if (emitter?.kind !== 'foreign') return emitter
  if (!emitter.key && platformPathOf(emitter.call?.callee) === 'matchMedia') return 'matchMedia()'
  // Two lookups may give one object.
  const isMadeAnew = !emitter.key && /^(?!document\.)./.test(platformPathOf(emitter.call?.callee) ?? '')
  return emitter.path ?? (isMadeAnew ? emitter : undefined)
}

function mayBeEqual(first: unknown, second: unknown): boolean {
  return first === undefined || second === undefined || first === second
}

export function captureOf({ callee, args }: Call): boolean | undefined {
  return callee.kind === 'foreign' && callee.key!.includes('Event') ? isFlagSet(args[2], 'capture') : undefined
}

/** What some call has given, such as a socket or an element, is neither the process nor the window. */
function mayConcern(removal: Call, addition: Call): boolean {
  const [target, emitter] = [emitterOf(removal), emitterOf(addition)]
  return !(target?.kind === 'foreign' && target.origin === 'result' && target.key === undefined
    && /^(?:|process|document)$/.test(platformPathOf(emitter) ?? '-'))
}

/** Whether the listener is an arrow or a `bind` in the call itself, so that nothing else can name it. */
export function isGivenNewFunction({ args: [, listeners = NONE], op }: Call): boolean {
  return listeners.length > 0 && listeners.every(listener => isLocalFunction(listener) && listener.site.op.user === op
    && !(listener.kind === 'closure' && listener.fn.form === 'function' && listener.fn.name))
}

/** The calls that name this listener, its emitter and its event. The capture flag is not compared. */
export function removalsOf(link: Link, addition: Call): Call[] {
  const removals = removalsByListener(link)
  const listeners = addition.args[1]!
  const isUnnamed = isGivenNewFunction(addition)
  const vague = (removals.get(undefined) ?? []).filter(removal => (!isUnnamed || removal.args.length < 2) && mayConcern(removal, addition))
  const named = [...listeners.flatMap(listener => removals.get(listener) ?? []), ...vague]
    .filter(removal => mayBeEqual(nameOfEmitter(addition), nameOfEmitter(removal)))
  const forEvents = eventsOf(addition)?.map(event => named.filter(removal => eventsOf(removal)?.includes(event) ?? true)) ?? [named]
  // Where a loop also goes over emitters, listeners or a condition, not every event is added to this one.
  const addsEach = listeners.length === 1 && receiverOf(addition.op)?.kind === 'global' && isInPlainLoop(addition)
  return addsEach && forEvents.some(({ length }) => length === 0) ? [] : [...new Set(forEvents.flat())]
}

/** Undefined where they are not all constants. */
function eventsOf({ args: [events = NONE] }: Call): string[] | undefined {
  const names = events.flatMap(event => event.kind === 'constant' && typeof event.value === 'string' ? event.value : [])
  return names.length > 0 && names.length === events.length ? names : undefined
}

/** `for (const name of NAMES) …`, or `NAMES.forEach(…)`, with no condition in it. */
function isInPlainLoop({ op, frame }: Call): boolean {
  return op.region ? op.region.kind === 'loop' : frame.callers.every(({ how }) => how === 'iterate')
}

export function hasSameCapture(addition: Call, removal: Call): boolean {
  return mayBeEqual(captureOf(addition), captureOf(removal))
}
