// The `inject` lists that Cordis reads, and the names in them that keep a plugin waiting for ever.
import { DSH_SERVICES } from '../cordis/services.js'
import type { Link } from '../package/link.js'
import { exportsOf } from '../package/modules.js'
import { isServiceClass } from '../package/plugin-shapes.js'
import { isNullish, type Call, type Fiber, type List, type Obj, type Site, type Value } from '../package/values.js'
import { partsOf, regionsOf } from '../summary/ops.js'
import { ancestorsOf } from './fibers.js'
import {
  decoratedNamesOf, dependenciesOf, isProvidedBelow, legacyKeysOf, listsOf, mayBeProvided, namesIn, providedIn, providersOf,
} from './inject.js'
import { listsAt, partsOfList } from './list-parts.js'
import { optionOf, truthOfConstants } from './options.js'
import { beside, cordisCalls, isCordisCall, stringOf, valuesAt } from './sites.js'

export interface Listed {
  site: Site
  name: string
}

const PACKAGE_NAME = /^@[\w.-]+\/[\w.-]+|^(?:koishi|cordis|dsh)-plugin-[\w.-]+$/

function listsFor(link: Link, fiber: Fiber): Value[] {
  return [...dependenciesOf(fiber) ?? [], ...[...fiber.holders].flatMap(holder => listsOf(link, holder))]
}

const isWrittenOut = (list: Value): list is List | Obj => list.kind === 'list' || list.kind === 'object'

export function injectListsOf(link: Link): (List | Obj)[] {
  const fibers = new Set(link.bodies.flatMap(({ how, fiber }) => how === 'mount' ? [fiber!] : []))
  const modules = link.surroundings.usesCordis
    ? link.files.flatMap(file => exportsOf(link, file)).filter(({ members }) => members?.has('apply'))
    : []
  return [...new Set([...[...fibers].flatMap(fiber => listsFor(link, fiber)), ...modules.flatMap(module => listsOf(link, module))])].filter(
    isWrittenOut,
  )
}

/** On Cordis 3 an entry may say that it is not required. */
function isRequired(entry: Value): boolean {
  const option = optionOf(entry, 'required')
  return entry.kind !== 'object' || option?.every(isNullish) || truthOfConstants(option) === true
}

/** The services that a list makes its plugin wait for, each where it is written. */
function requiredIn(list: List | Obj): Listed[] {
  const lists = new Set(legacyKeysOf(list).length > 0 ? list.members!.get('required')?.values.filter(isWrittenOut) : [list])
  const listed: Listed[] = []
  for (const each of lists) {
    for (const op of each.kind === 'object' && each.site.op.kind === 'object' ? each.site.op.operands : []) {
      const site = beside(each.site, op)
      if (op.kind === 'entry' && op.key && valuesAt(site).every(isRequired)) listed.push({ site, name: op.key })
    }
    for (const part of each.kind === 'list' ? partsOfList(each) : []) {
      const name = stringOf(valuesAt(part))
      if (name !== undefined) listed.push({ site: part, name })
      for (const inner of part.isSpread ? listsAt(part) : []) lists.add(inner)
    }
  }
  return listed
}

/** What a plugin on Cordis 3 declares without waiting for it. */
export function optionalServicesOf(link: Link, fiber: Fiber): string[] {
  const isOptional = (entry: Value): boolean => truthOfConstants(optionOf(entry, 'required')) === false
  return listsFor(link, fiber).flatMap(list => {
    if (list.kind !== 'object' || !link.runsOnly(list.site.op, 'cordis-3')) return []
    return [...list.members!].flatMap(([key, { values }]) =>
      key === 'optional' ? namesIn(link, values) ?? [] : values.length > 0 && values.every(isOptional) ? [key] : [])
  })
}

const SERVICE_BY_LETTERS = new Map([...DSH_SERVICES].map(service => [service.toLowerCase(), service]))

/** A package of dsh without its scope, such as `dsh-host-webserver`, is named after its service. */
function isDshPackage(name: string): boolean {
  const rest = /^dsh-(?:host-|client-(?:ui-)?)?(.+)/.exec(name)?.[1]!.replaceAll('-', '')
  return rest !== undefined && SERVICE_BY_LETTERS.has(rest)
}

/** The service of dsh that a name misses only by its capitals or its hyphens. */
export function meantBy(name: string): string | undefined {
  return DSH_SERVICES.has(name) ? undefined : SERVICE_BY_LETTERS.get(name.replace(/[-_]/g, '').toLowerCase())
}

/** A package that adds members to `Context` may know of services that dsh has not. */
const declaresServices = (link: Link): boolean => link.files.some(({ text }) => /\binterface\s+Context\b/.test(text))

/** The entries that name a package, or misspell a service. */
export function wrongNamesIn(link: Link, lists: (List | Obj)[]): Listed[] {
  const decorated = link.definitions.flatMap(each => each.kind === 'class' && isServiceClass(each) ? decoratedNamesOf(each) : [])
  return [...lists.flatMap(requiredIn), ...decorated.map(site => ({ site, name: stringOf(valuesAt(site)) ?? '' }))]
    .filter(({ name, site }) => PACKAGE_NAME.test(name) || isDshPackage(name) || (!!meantBy(name) && link.runsOnDsh(site.op)))
    .filter(({ name }) => !providedIn(link).has(name) && !link.surroundings.settings.services.has(name))
    .filter(({ name }) => !meantBy(name) || !(mayBeProvided(link, name) || declaresServices(link)))
}

/** An early return that does not look at the context cannot mean that another plugin provides the service. */
function isConditional(site: Site): boolean {
  return regionsOf(site.op).some(({ kind, test }) => kind !== 'guarded' || !test
    || partsOf(test).some(part => valuesAt(beside(site, part)).some(value => value.kind === 'context')))
}

/** Whether loading the Fiber's plugin always gets to the call. A condition may leave the providing to another. */
function isAlwaysRun(start: Call, fiber: Fiber): boolean {
  const way = new Set([start])
  for (const site of way) {
    const [call] = site.frame.callers
    if (!call || isConditional(site)) return false
    if (call.how === 'mount' && call.fiber === fiber) return true
    way.add(call)
  }
  return false
}

/** The names that a plugin injects although only it, or a plugin that it mounts, provides them. */
export function ownServicesAwaitedBy(link: Link): Listed[] {
  // What is provided on an isolated context is another service of the same name.
  const isolated = new Set(cordisCalls(link, 'isolate').flatMap(({ args }) => stringOf(args[0]) ?? []))
  return [...providersOf(link)].flatMap(([name, providers]) => {
    const own = providers[0]!.context?.fiber
    if (name === undefined || !own || isolated.has(name)) return []
    // On Cordis 4, `set` only replaces what another has provided.
    const sure = providers.filter(({ call }) => !isCordisCall(call, 'set') || link.runsOnly(call.op, 'cordis-3'))
    return [own, ...ancestorsOf(own)]
      .filter(fiber => isProvidedBelow(link, fiber, name) && sure.some(({ call }) => isAlwaysRun(call, fiber)))
      .flatMap(fiber => listsFor(link, fiber)).filter(isWrittenOut).flatMap(requiredIn).filter(listed => listed.name === name)
  })
}
