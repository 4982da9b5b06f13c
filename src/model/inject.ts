// Which services a context may read. Wherever a list cannot be known, the answer is "it may".
import { TIMER_MIXINS } from '../cordis/members.js'
import { familyOf } from '../cordis/packages.js'
import { DSH_OTHER_NAMES } from '../cordis/service-needs.js'
import { DSH_SERVICES } from '../cordis/services.js'
import { keyAmong } from '../package/built-ins.js'
import { contextOf } from '../package/fibers.js'
import { ANY_KEY } from '../package/foreign.js'
import { foreignBasesOf, hasUnknownDecorator, lineageOf } from '../package/frames.js'
import type { Link } from '../package/link.js'
import { memberOf } from '../package/members.js'
import {
  isNullish, NONE, platformPathOf, type Call, type Class, type Context, type Fiber, type Site, type Value, type Values,
} from '../package/values.js'
import { calleeNameOf } from '../summary/ops.js'
import type { FileSummary } from '../summary/vocabulary.js'
import { isWithin } from './fibers.js'
import { pushTo, question, type Question } from './question.js'
import { beside, cordisCalls, onlyOf, platformCalleeAt, stringOf, valuesAt } from './sites.js'

/** `required: [...]` or `optional: [...]`, which only Cordis 3 understands. */
export function legacyKeysOf(list: Value): string[] {
  return list.kind === 'object'
    ? ['required', 'optional'].filter(key => list.members!.get(key)?.values.some(({ kind }) => kind === 'list'))
    : []
}

/** A cell takes only so many constants, so a long list is read from its literal. */
const namesInList: Question<Value, string[] | undefined> = question(undefined, (link, list) => {
  if (list.kind === 'list' && list.site.op.kind === 'array' && !list.fills) {
    const { frame: { values }, op } = list.site
    return allNames(op.operands.map(({ kind, index }) => kind === 'spread' ? namesIn(link, values[index]!) : constantsIn(values[index]!)))
  }
  if (list.kind === 'list') return constantsIn(list.elements.values)
  if (list.kind !== 'object' || list.members!.get(ANY_KEY)?.values.length) return undefined
  const legacy = legacyKeysOf(list)
  const own = [...list.members!].filter(([, cell]) => cell.isDeclared || cell.values.length > 0)
    .map(([key, cell]) => legacy.includes(key) ? namesIn(link, cell.values) : [key])
  return allNames([...own, ...(list.inherits?.values ?? NONE).map(spread => namesInList(link, spread))])
})

function constantsIn(values: Values): string[] | undefined {
  return values.length > 0 ? allNames(values.map(value => value.kind === 'constant' ? [String(value.value)] : undefined)) : undefined
}

function allNames(lists: (string[] | undefined)[]): string[] | undefined {
  return lists.every(list => list !== undefined) ? [...new Set(lists.flat())] : undefined
}

/** The names in an `inject` list, in any of its forms. Undefined where some are computed. */
export function namesIn(link: Link, lists: Values): string[] | undefined {
  return lists.length > 0 ? allNames(lists.filter(list => !isNullish(list)).map(list => namesInList(link, list))) : undefined
}

/** The arguments of a class's `@Inject` decorators. */
export function decoratedNamesOf({ site }: Class): Site[] {
  const decorators = site.op.detail.decorators
    .filter(each => calleeNameOf(each) === 'Inject' || platformCalleeAt(beside(site, each)) === 'cordis.Inject')
  return decorators.map(decorator => beside(site, decorator.operands[0] ?? decorator))
}

/** The `inject` lists of a module, an object, a function or a class. */
export function listsOf(link: Link, holder: Value): Values {
  // Cordis 3 prefers the older name.
  const older = memberOf(link, undefined, holder, 'using').filter(list => 'site' in list && link.runsOnly(list.site.op, 'cordis-3'))
  const lists = older.length > 0 ? older : memberOf(link, undefined, holder, 'inject')
  return lists.filter(list => platformPathOf(list) !== 'cordis.Service.inject' && list.kind !== 'closure')
}

/**
 * Whether a class out of sight may have the list that counts. A class's own list hides that of its base, but on Cordis 4 the
 * base may also provide what the class reads. One of dsh's provides only its own service.
 */
function mayInheritList(link: Link, cls: Class): boolean {
  const hidesBase = !!cls.members?.get('inject')?.isDeclared
    && (link.runsOnly(cls.site.op, 'cordis-3') || foreignBasesOf(cls).every(base => familyOf(platformPathOf(base) ?? '') === 'dsh'))
  return cls.site.op.detail.isAbstract || lineageOf(cls).some(hasUnknownDecorator)
    || (!hidesBase && foreignBasesOf(cls).some(base => platformPathOf(base) !== 'cordis.Service'))
}

function declaredBy(link: Link, holder: Value): string[] | undefined {
  // A bound function has none of its target's properties, unless they are copied to it.
  if (holder.kind === 'bound') {
    const copied = holder.inherits?.values.flatMap(source => listsOf(link, source)) ?? NONE
    return namesIn(link, [...holder.members?.get('inject')?.values ?? link.undefined, ...copied])
  }
  if (holder.kind === 'class' && mayInheritList(link, holder)) return undefined
  const lists = listsOf(link, holder)
  // It is assigned something that is out of sight.
  if (lists.length === 0 && (holder.members?.get('inject')?.writers || holder.members?.has('get inject'))) return undefined
  const decorated = holder.kind === 'class' ? lineageOf(holder).flatMap(decoratedNamesOf) : []
  return allNames([lists.length > 0 ? namesIn(link, lists) : [], ...decorated.map(site => constantsIn(valuesAt(site)))])
}

/** The list that `ctx.inject` was given for this Fiber. */
export function dependenciesOf({ call }: Fiber): Values | undefined {
  return call?.callee.kind === 'method' && call.callee.name !== 'plugin' && call.args.length > 1 ? call.args[0] : undefined
}

/** What a plugin's Fiber itself injects. Undefined where that cannot be known. */
export const injectedBy: Question<Fiber, string[] | undefined> = question(undefined, (link, fiber) => {
  const dependencies = dependenciesOf(fiber)
  return allNames([dependencies ? namesIn(link, dependencies) : [], ...[...fiber.holders].map(holder => declaredBy(link, holder))])
})

/** Cordis 3 does not restart a plugin for a service that it lists as optional. */
export function isOptionalFor(link: Link, { holders }: Fiber, service: string): boolean {
  return [...holders].flatMap(holder => listsOf(link, holder))
    .some(list => legacyKeysOf(list).includes('optional') && namesIn(link, list.members!.get('optional')!.values)?.includes(service))
}

/** The Fibers whose lists count for a context of this one. A method of a Service reads services through the Service's own Fiber. */
function chainOf(fiber: Fiber): Fiber[] {
  const chain = [fiber]
  for (const { parent } of chain) if (parent) chain.push(parent)
  return chain
}

/** Whether the service is certainly injected. */
export function injects(link: Link, fiber: Fiber, service: string): boolean {
  return chainOf(fiber).some(each => injectedBy(link, each)?.includes(service)) || !!link.surroundings.patchInjects?.includes(service)
}

/** Everything that is injected for a context of this Fiber. Undefined where that cannot be known. */
export const allInjectedFor: Question<Fiber, string[] | undefined> = question(undefined, (link, fiber) => {
  const chain = chainOf(fiber)
  const top = chain.at(-1)!
  // A test's root context may be given any service by a fixture.
  const isTested = link.files.some(file => link.surroundings.isTest(file))
  if (fiber.kind === 'root' || top.kind === 'opaque' || top.kind === 'caller' || isTested) return undefined
  return allNames([...chain.map(each => injectedBy(link, each)), link.surroundings.patchInjects?.slice()])
})

/** A call that provides a service by a known name. */
export interface Provider {
  call: Call
  /** Undefined where the context is out of sight. */
  context: Context | undefined
}

/** The calls of `provide` and `set`, and the constructors of Services, by the name that they give. */
export const providersOf: Question<void, Map<string | undefined, Provider[]>> = question(new Map(), link => {
  const providers = new Map<string | undefined, Provider[]>()
  for (const call of cordisCalls(link, 'provide', 'set')) {
    const name = keyAmong(call.args[0] ?? NONE)
    pushTo(providers, name === ANY_KEY ? undefined : name, { call, context: contextOf(call.callee.fiber) })
  }
  for (const { service: call } of new Set(link.definitions.flatMap(each => each.kind === 'class' ? each.instances : []))) {
    const [name, context] = [stringOf(call?.args[1]), onlyOf(call?.args[0])]
    if (name !== undefined) pushTo(providers, name, { call: call!, context: context?.kind === 'context' ? context : undefined })
  }
  return providers
})

/** What is provided in a way that does not show on which Fiber. `undefined` stands for a computed name. */
const providedAnywhere: Question<void, Set<string | undefined>> = question(new Set(), link => {
  const holders = [...link.definitions, ...link.offers].filter(({ members }) => members?.get('provide')?.writers)
  return new Set([
    ...cordisCalls(link, 'accessor').map(({ args }) => stringOf(args[0])),
    ...cordisCalls(link, 'mixin').flatMap(({ args }) => namesIn(link, args[1] ?? NONE) ?? [undefined]),
    ...cordisCalls(link, 'extend').flatMap(({ args }) => namesIn(link, args[0] ?? NONE) ?? []),
    ...[...link.patches].flatMap(([target, sites]) => target.kind === 'context' ? sites.map(({ op }) => op.key) : []),
    ...holders.flatMap(({ members }) => stringOf(members!.get('provide')!.values) ?? namesIn(link, members!.get('provide')!.values) ?? []),
    ...providersOf(link).has(undefined) ? [undefined] : [],
  ])
})

/** The services that a group of files provides. `undefined` among them stands for a computed name. */
export const providedIn: Question<void, Set<string | undefined>> = question(new Set(), link =>
  new Set([...providedAnywhere(link), ...providersOf(link).keys()]))

/** The Fibers of the contexts that are extended with members whose names are not known. */
export const openlyExtendedOf: Question<void, Fiber[]> = question([], link =>
  cordisCalls(link, 'extend').filter(({ args }) => args[0] && !namesIn(link, args[0])).map(({ callee }) => callee.fiber))

function mayProvide({ members, functions }: FileSummary): boolean {
  return members.has('provide') || members.has('accessor') || members.has('mixin') || functions.some(({ form }) => form === 'constructor')
}

const providedByNeighbours: Question<void, Set<string | undefined>> = question(new Set(), link =>
  new Set(link.surroundings.neighbours(mayProvide).flatMap(neighbour => [...providedIn(neighbour)])))

/** Whether one of dsh's classes, or its package, is named after the service, and so may be that service. */
function isNamedAfter(cls: Value, service: string): boolean {
  const name = platformPathOf(cls)?.replace(/^@deepseek-ai\/dsh|-/g, '').toLowerCase() ?? ''
  return name.includes(service.toLowerCase().replace(/s$/, '')) || !!DSH_OTHER_NAMES.get(service)?.test(name)
}

const dshClassesConstructed: Question<void, Value[]> = question([], link => link.outwardCalls.flatMap(({ op, callee, args }) =>
  op.kind === 'new' && familyOf(platformPathOf(callee)?.split('.')[0] ?? '') === 'dsh' && args[0]?.some(({ kind }) => kind === 'context')
    ? callee
    : []))

/** `new Tools(ctx)` provides one service. A class that is named after none of those known may be any. */
function mayBeConstructed(link: Link, service: string): boolean {
  const isKnown = DSH_SERVICES.has(service) || TIMER_MIXINS.has(service) || providersOf(link).has(service)
  return dshClassesConstructed(link).some(cls => isNamedAfter(cls, service) || !isKnown
    || ![...DSH_SERVICES].some(other => isNamedAfter(cls, other)))
}

/** Whether something in the package provides the service, or may. */
export function mayBeProvided(link: Link, service: string): boolean {
  return providedIn(link).has(undefined) || providedIn(link).has(service) || mayBeConstructed(link, service)
    || providedByNeighbours(link).has(service)
}

/** What a plugin provides can be read without `inject` only by itself and by those below it. */
function isProvidedOutOfReach(link: Link, fiber: Fiber, service: string): boolean {
  const isOutOfReach = ({ context }: Provider): boolean =>
    !!context
    && chainOf(context.fiber).every(({ kind }) => kind === 'plugin' || kind === 'scope')
    && !chainOf(fiber).includes(context.fiber)
  return !providedAnywhere(link).has(undefined) && !providedAnywhere(link).has(service) && !mayBeConstructed(link, service)
    && !!providersOf(link).get(service)?.every(isOutOfReach)
}

/** Whether the service comes from a plugin that this Fiber mounts, so that it would wait for ever if it injected it. */
export function isProvidedBelow(link: Link, fiber: Fiber, service: string): boolean {
  return !!providersOf(link).get(service)?.every(({ context }) => context && isWithin(context.fiber, fiber))
}

/** Whether the plugin extends a class of dsh that may be the service. */
export function mayProvideByBase(fiber: Fiber, service: string): boolean {
  return chainOf(fiber).flatMap(({ holders }) => [...holders]).flatMap(holder => holder.kind === 'class' ? foreignBasesOf(holder) : [])
    .some(base => isNamedAfter(base, service))
}

/** False only where reading the service from a context of this Fiber certainly throws, unless the host provides it at the root. */
export function mayRead(link: Link, fiber: Fiber, service: string): boolean {
  return (allInjectedFor(link, fiber)?.includes(service) ?? true) || mayProvideByBase(fiber, service)
    || (mayBeProvided(link, service) && !isProvidedOutOfReach(link, fiber, service))
}
