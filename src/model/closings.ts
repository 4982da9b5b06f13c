// What cleanups make unusable, and the places that use it.
import { ADDS_LISTENER, LOGS, REMOVES_LISTENER, soundsLikeRelease } from '../cordis/platform.js'
import { resourceKindOf, USES_HANDLE } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import {
  identityOf, isNullish, isPrimitive, makerPathOf, platformPathOf, type Call, type Foreign, type Frame, type Site, type Value,
} from '../package/values.js'
import { calleeNameOf, contains, isCaught, partsOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Fn, Op } from '../summary/vocabulary.js'
import { callsTaking, methodCallsOn } from './foreign-calls.js'
import { cleanupsOf } from './bodies.js'
import { hasKnownTurn, type Cleanup } from './cleanup-order.js'
import { labelOf, placeOf } from './labels.js'
import { isLive, isOnLivePath } from './liveness.js'
import { assignedAt, placesAt, readsOf } from './places.js'
import { question, type Question } from './question.js'
import { awaitsBefore, runOf } from './sequence.js'
import { beside, constantAt, sitesIn, sourceOf, valuesAt } from './sites.js'
import { endOfChain } from './uses.js'

export interface Closing {
  cleanup: Cleanup
  /** The call that closes, or the assignment that empties a reference or marks an object as closed. */
  site: Site
  /** What is closed: a handle, or the cell of a variable or a member. */
  subject: object
  handle?: Foreign
  /** Each fails, or is lost, once the subject is closed. */
  uses: Site[]
}

/** The nouns of the resources that are of no use once released. A timer, a watcher or a server merely stops. */
const UNUSABLE = /^(?:file|database|storage domain|socket|client|channel|browser|worker|process)$/
const CLOSES = /^(?:close|end|destroy|disconnect|quit|terminate|shutdown)(?:Sync|Async)?$/
/** The methods whose results end with the handle. */
const DERIVES = /^(?:prepare|transaction|db|table|collection|sublevel|newPage|newContext|createChannel)$/
const STORAGE_DOMAIN = 'ctx.storageDomain.open'
const DOMAIN_WRITES = /^(?:put|update|delete|set)$/
const HARMLESS = /^(?:(?:un)?ref|then|catch|finally|emit|pause|resume|unpipe|address|toString|setTimeout|(?:re)?(?:connect|open)|(?:is|has)[A-Z].*)$/
const TEMPORARY_DIRECTORY = /^fs(?:\/promises)?\.mkdtemp(?:Sync)?$/
const REMOVES_DIRECTORY = /^fs(?:\/promises)?\.rm(?:dir)?(?:Sync)?$/
const NEEDS_PATH = /^fs(?:\/promises)?\.(?:(?:read|write|append|copy)File|cp|readdir|rename|open|stat|create(?:Read|Write)Stream)(?:Sync)?$/
const ONLY_ASKS = /^(?:assert|ensure|check|throwIf)/

export const framesOfCleanup: Question<Cleanup, Set<Frame>> = question(new Set(), (link, { target }) => runOf(link, target))

const makerOf = (handle: Foreign): string => makerPathOf(handle.call?.callee)
const isHandle = (value: Value | undefined): value is Foreign => value?.kind === 'foreign' && !!value.call && value.key === undefined

function handlesClosedBy({ callee, args }: Call): Foreign[] {
  if (callee.kind !== 'foreign') return []
  const [path, key] = [platformPathOf(callee) ?? '', callee.key ?? '']
  const given = (args[0] ?? []).filter(isHandle).filter(handle => {
    const kind = resourceKindOf(makerOf(handle))
    return kind
      ? UNUSABLE.test(kind.noun) && kind.functions?.test(path)
      : TEMPORARY_DIRECTORY.test(makerOf(handle)) && REMOVES_DIRECTORY.test(path)
  })
  if (!isHandle(callee.holder)) return given
  const kind = resourceKindOf(makerOf(callee.holder))
  const closes = kind
    ? UNUSABLE.test(kind.noun) && !kind.sendsWhenReleased && kind.methods.includes(key) && (CLOSES.test(key) || key === 'kill')
    // Many a chat client receives by the connection that `disconnect` ends, and sends by HTTP.
    : CLOSES.test(key) && key !== 'disconnect' && callee.holder.call!.callee.kind === 'foreign'
  return closes ? [callee.holder] : given
}

/** Whether an expression is made of the value, as a path is of its directory. */
export function mentions(site: Site, isIt: (part: Site) => boolean, depth = 0): boolean {
  return partsOf(site.op).map(op => beside(site, op)).some(part => {
    const source = sourceOf(part)
    return isIt(part) || (depth < 3 && source.op !== part.op && mentions(source, isIt, depth + 1))
  })
}

/** The calls of Node's functions that fail if the path, or its directory, is not there. */
export function needsPath({ callee }: Call): boolean {
  return NEEDS_PATH.test(platformPathOf(callee) ?? '')
}

const usesOfHandle: Question<Value, Site[]> = question([], (link, handle) => {
  if (TEMPORARY_DIRECTORY.test(makerOf(handle as Foreign))) {
    const isDirectory = (part: Site): boolean => valuesAt(part).some(value => identityOf(value) === handle)
    return link.outwardCalls.filter(call => needsPath(call) && call.op.operands.some(op => mentions(beside(call, op), isDirectory)))
  }
  const isUse = (name: string): boolean =>
    !soundsLikeRelease(name) || /^(?:delete|remove|clear|flush)/.test(name) && !REMOVES_LISTENER.test(name)
  const methods = methodCallsOn(link, handle).filter(call => {
    const name = calleeNameOf(call.op)
    return call.how === 'call' && isUse(name) && name !== 'quit' && ![HARMLESS, ADDS_LISTENER, LOGS].some(names => names.test(name))
  })
  const derived = methods.flatMap(({ op, result }) => result && DERIVES.test(calleeNameOf(op)) ? usesOfHandle(link, result) : [])
  const inputs = [handle, ...(handle as Foreign).children?.values() ?? []].flatMap(each => (each as Foreign).children?.get('stdin') ?? [])
  const writes =
    inputs.length > 0 ? link.outwardCalls.filter(({ callee }) => inputs.some(input => input.children?.get('write') === callee)) : []
  // A storage domain answers reads until its last write is done.
  const isOfDomain = [handle, (handle as Foreign).call?.receiver].some(each => isHandle(each) && makerOf(each) === STORAGE_DOMAIN)
  return [
    ...isOfDomain ? methods.filter(({ op }) => DOMAIN_WRITES.test(calleeNameOf(op))) : methods,
    ...derived,
    ...writes,
    ...callsTaking(link, handle).filter(({ callee }) => USES_HANDLE.test(platformPathOf(callee) ?? '')),
  ]
})

/** `client.send()` after `client = undefined`. */
function dereferencesOf(link: Link, assignment: Site): Site[] {
  return readsOf(link, assignment).flatMap(read => {
    const { user } = read.op
    const throws = user?.subject === read.op && (user.kind === 'set' || ((user.kind === 'get' || user.kind === 'call') && !user.detail))
    return throws && !valuesAt(read).every(isPrimitive) ? [beside(read, user)] : []
  })
}

/** The calls, from outside an object, of methods that begin with `if (closed) throw …`. */
function refusalsOf(link: Link, assignment: Site): Site[] {
  const { fn } = assignment.op
  const isOwn = (other: Fn): boolean => fn.class ? other.class === fn.class : other.file === fn.file && contains(fn.parent!, other)
  const throwsIfSet = ({ op }: Site): boolean => awaitsBefore(op).length === 0 && op.fn.ops.some(each => each.kind === 'throw'
    && regionsOf(each).some(({ kind, test, when }) => kind === 'branch' && test === op && when))
  const frames = new Set(readsOf(link, assignment).filter(throwsIfSet).map(({ frame }) => frame))
  const calls: Call[] = []
  for (const frame of frames) {
    for (const call of frame.callers.filter(({ how, op }) => how === 'call' && !op.region?.attempt)) {
      if (!isOwn(call.op.fn)) calls.push(call)
      else if (awaitsBefore(call.op).length === 0) frames.add(call.frame)
    }
  }
  return calls.filter(({ op }) => receiverOf(op) && !ONLY_ASKS.test(calleeNameOf(op)) && !soundsLikeRelease(calleeNameOf(op)))
}

function usesAfterAssignment(link: Link, site: Site): Site[] {
  const value = constantAt(assignedAt(site))
  if (!value || (site.op.kind === 'write' && site.op.detail.fn === site.op.fn)) return []
  if (isNullish(value)) return dereferencesOf(link, site)
  return value.value === true && CLOSES.test(site.op.fn.name ?? '') ? refusalsOf(link, site) : []
}

/** Whether the platform is known to refuse the use. A storage domain is often a cache, whose owner means to let a write fail. */
export function isKnownToFail({ handle }: Closing): boolean {
  const maker = handle ? makerOf(handle) : ''
  return (!!resourceKindOf(maker) && maker !== STORAGE_DOMAIN) || TEMPORARY_DIRECTORY.test(maker)
}

/** Whether the author has provided for a failure here. */
export function isFailureHandled({ op }: Site): boolean {
  return isCaught(op) || !!receiverOf(endOfChain(op), 'catch')
}

/** How a message names a closing, and its place as seen from `from`. */
export function describeClosing({ site: { op }, handle }: Closing, from: Op): string {
  const target = op.kind === 'write' ? op.detail.name : op.kind === 'set' ? `${labelOf(op.subject)}.${op.key}` : labelOf(op)
  return `${handle ? '' : 'the assignment to '}\`${target}\` (${placeOf(op, from)})`
}

/** The values of one Map are not told apart, but `get('a')` and `get('b')` give different ones. */
function areOtherEntries(one: Site, other: Site): boolean {
  const [first, second] = [one, other].map(site => {
    const entry = sourceOf(beside(site, receiverOf(site.op) ?? site.op))
    const key = receiverOf(entry.op, 'get') && entry.op.operands[0]
    return key && constantAt(beside(entry, key))
  })
  return !!first && !!second && first !== second
}

/** Handles come first, so that `file.close(); file = undefined` is named by its first half. */
export const closingsOf: Question<void, Closing[]> = question([], link => cleanupsOf(link).flatMap(cleanup => {
  const frames = framesOfCleanup(link, cleanup)
  const closed = [...frames].flatMap(({ calls }) => calls).flatMap(site => handlesClosedBy(site).map((each): Closing => {
    const handle = identityOf(each) as Foreign
    const uses = frames.has(handle.call!.frame) ? [] : usesOfHandle(link, handle).filter(use => !areOtherEntries(site, use))
    return { cleanup, site, subject: handle, handle, uses }
  }))
  const emptied = [...frames].flatMap(frame => sitesIn(frame, 'write', 'set')).flatMap((site): Closing[] => {
    const [subject, ...others] = placesAt(site)
    return subject && others.length === 0 ? [{ cleanup, site, subject, uses: usesAfterAssignment(link, site) }] : []
  })
  return [...closed, ...emptied]
    .filter(({ site, uses }) => uses.length > 0 && isOnLivePath(link, site) && isLive(link, cleanup) && hasKnownTurn(link, cleanup))
}))
