// The writes to a context that throw on Cordis 4: only the Fiber that provides a service may set it.
import { CORDIS_4_MEMBERS, isExemptMember, TIMER_MIXINS } from '../cordis/members.js'
import { familyOf } from '../cordis/packages.js'
import { DSH_SERVICES } from '../cordis/services.js'
import type { Link } from '../package/link.js'
import { NONE, platformPathOf, type Call, type Context, type Fiber, type Site, type Values } from '../package/values.js'
import { areExclusive, isCaught, regionsOf } from '../summary/ops.js'
import { areDistinct } from './fibers.js'
import { injects, namesIn, openlyExtendedOf, providersOf } from './inject.js'
import { isLive } from './liveness.js'
import { groupBy, question, type Question } from './question.js'
import { turnsAfter } from './sequence.js'
import { beside, cordisCalls, presentAt, stringOf, valuesAt } from './sites.js'

interface ContextWrite extends Site {
  /** Undefined where it is computed. */
  name: string | undefined
  fiber: Fiber
  /** By `ctx.set()`, which knows no plain properties and no accessors. */
  isBySet: boolean
}

export interface ThrowingWrite extends ContextWrite {
  /** Nothing provides it, another Fiber does, or this one does too late. */
  reason: 'unprovided' | 'foreign' | 'early'
  provider?: Call
  /** No other code writes this name. */
  isAlone: boolean
}

function namesAmong(values: Values = NONE): (string | undefined)[] {
  return values.map(value => value.kind === 'constant' ? String(value.value) : undefined)
}

/** A computed key that is not certainly a string may be a symbol, which is a plain property. */
function keysAmong(values: Values = NONE): (string | undefined)[] {
  return values.every(({ kind }) => kind === 'constant' || kind === 'primitive') ? namesAmong(values) : []
}

/** An extended context passes its members on to the plugins that it mounts. */
function mayHaveAnyMember(link: Link, { fiber, isExtended }: Context): boolean {
  return openlyExtendedOf(link).some(other => isExtended || fiber.kind !== 'plugin' || (other !== fiber && !!fiber.parent))
}

function assignmentsOf(link: Link, { frame, op }: Site, targets: Values, names: (string | undefined)[]): ContextWrite[] {
  const contexts = targets.filter(target => target.kind === 'context')
  if (contexts.length < targets.length || contexts.some(context => mayHaveAnyMember(link, context))) return []
  return contexts.flatMap(({ fiber }) => names.map(name => ({ frame, op, name, fiber, isBySet: false })))
}

function contextWritesOf(link: Link): ContextWrite[] {
  const assigned = [...link.patches].flatMap(([target, sites]) => target.kind !== 'context' ? [] : sites.flatMap(site => {
    const { op } = site
    if (op.kind !== 'set') return []
    const names = op.key === undefined ? keysAmong(valuesAt(beside(site, op.operands.at(-1)!))) : [op.key]
    return assignmentsOf(link, site, presentAt(beside(site, op.subject)), names).filter(({ fiber }) => fiber === target.fiber)
  }))
  const copied = handOversOf(link).flatMap(call => {
    const [path, [targets = NONE, ...rest]] = [platformPathOf(call.callee), call.args]
    if (path === 'Reflect.set') return assignmentsOf(link, call, targets, keysAmong(rest[0]))
    if (path !== 'Object.assign') return []
    // The key of a symbol starts with `@`.
    return assignmentsOf(link, call, targets, rest.flatMap(source => namesIn(link, source) ?? []).filter(name => !name.startsWith('@')))
  })
  const set = cordisCalls(link, 'set').flatMap(({ frame, op, args, callee: { fiber } }) =>
    namesAmong(args[0]).map(name => ({ frame, op, name, fiber, isBySet: true })))
  return [...assigned, ...copied, ...set].filter(write => isLive(link, write))
}

/** The calls that give a context to a global or an import. */
const handOversOf: Question<void, Call[]> = question([], link => link.outwardCalls.filter(({ callee, args }) =>
  callee.kind === 'foreign' && (callee.origin === 'import' || callee.origin === 'global')
  && args.some(values => values.some(({ kind }) => kind === 'context'))))

/** The names that an assignment reaches without a service: accessors, and a context's own properties. `undefined` is a computed one. */
const assignableNames: Question<void, Set<string | undefined>> = question(new Set(), link => new Set([
  ...[...CORDIS_4_MEMBERS].filter(name => name !== 'logger'),
  ...TIMER_MIXINS,
  ...cordisCalls(link, 'accessor').flatMap(({ args }) => namesAmong(args[0])),
  ...cordisCalls(link, 'mixin').flatMap(({ args: [, list = NONE] }) => [
    ...namesIn(link, list) ?? [undefined],
    ...list.flatMap(each => each.kind === 'object' ? [...each.members!.values()].flatMap(({ values }) => namesAmong(values)) : []),
  ]),
  ...cordisCalls(link, 'extend').flatMap(({ args }) => namesIn(link, args[0] ?? NONE) ?? []),
  ...handOversOf(link).flatMap(({ callee, args }) => /\.defineProperty$/.test(platformPathOf(callee) ?? '') ? keysAmong(args[1]) : []),
]))

/** Whether another package is given the context, and may provide the name on it. */
function mayBeProvidedOutOfSight(link: Link, { name, fiber }: ContextWrite): boolean {
  return handOversOf(link).some(({ callee, args }) => {
    if (callee.kind !== 'foreign' || callee.origin !== 'import') return false
    if (!args.flat().some(value => value.kind === 'context' && value.fiber === fiber)) return false
    if (callee.path === 'cordis.Service') return stringOf(args[1]) === undefined
    return familyOf(callee.path?.split('.')[0] ?? '') !== 'dsh' || name === undefined || DSH_SERVICES.has(name)
  })
}

/** A method of a Service runs for the Service's own Fiber too. */
function mayBeSame(provider: Fiber | undefined, fiber: Fiber): boolean {
  return !provider || !areDistinct(provider, fiber)
}

function comesBefore(link: Link, write: Site, providers: Call[]): boolean {
  if (isCaught(write.op) || regionsOf(write.op).length > 0) return false
  const pending = new Set(providers)
  for (const { site } of turnsAfter(link, write)) {
    for (const call of pending) if (call.op === site.op && call.frame === site.frame) pending.delete(call)
    if (pending.size === 0) return true
  }
  return false
}

/** Whether set-up gets to the one only on a path that returns before the other. */
function leavesBefore({ frame, op }: Site, later: Site): boolean {
  return frame === later.frame && frame.callers.every(({ how }) => how === 'mount') && op.index < later.op.index
    && areExclusive(op, later.op) && regionsOf(op).some(({ exit }) => exit === 'return')
}

function faultOf(link: Link, write: ContextWrite): Pick<ThrowingWrite, 'reason' | 'provider'> | undefined {
  const { name, fiber, isBySet } = write
  // A context that is known only by its type may be the root, which takes any property, or one that has provided the name.
  if (fiber.kind === 'opaque' || (fiber.kind === 'root' && (!isBySet || fiber.call))) return undefined
  const assignable = assignableNames(link)
  if (!isBySet && (assignable.has(undefined) || (name !== undefined && (assignable.has(name) || isExemptMember(name))))) return undefined
  const known = providersOf(link)
  const providers = (name === undefined ? [...known.values()].flat() : [...known.get(name) ?? [], ...known.get(undefined) ?? []])
    .filter(({ call }) => call.callee.kind !== 'method' || call.callee.name === 'provide')
    .filter(({ call }) => !leavesBefore(call, write))
  const own = providers.filter(({ context }) => mayBeSame(context?.fiber, fiber)).map(({ call }) => call)
  if (mayBeProvidedOutOfSight(link, write)) return undefined
  if (own.length > 0) return comesBefore(link, write, own) ? { reason: 'early', provider: own[0] } : undefined
  const isAnothers = name !== undefined && (injects(link, fiber, name) || providers.some(each => known.get(name)?.includes(each)))
  return { reason: isAnothers ? 'foreign' : 'unprovided' }
}

export function throwingWritesOf(link: Link): ThrowingWrite[] {
  return [...groupBy(contextWritesOf(link), ({ name }) => name).values()].flatMap(writes => writes.flatMap(write => {
    const fault = faultOf(link, write)
    return fault ? [{ ...write, ...fault, isAlone: writes.length === 1 }] : []
  }))
}
