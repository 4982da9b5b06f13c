// The `inject` lists that Cordis reads, and the names in them that keep a plugin waiting for ever.
import type { Link } from '../package/link.js'
import { exportsOf } from '../package/modules.js'
import type { Call, Fiber, List, Obj, Site, Value } from '../package/values.js'
import { dependenciesOf, legacyKeysOf, listsOf, providedIn } from './inject.js'
import { isLive } from './liveness.js'
import { groupBy } from './question.js'
import { beside, cordisCalls, stringOf, valuesAt } from './sites.js'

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

/** The services that a list makes its plugin wait for, each where it is written. */
function requiredIn(list: List | Obj): Listed[] {
  if (legacyKeysOf(list).length > 0) return (list.members!.get('required')?.values ?? []).filter(isWrittenOut).flatMap(requiredIn)
  return list.site.op.operands.flatMap(op => {
    const site = beside(list.site, op)
    // On Cordis 3 an entry may say that it is not required.
    const name = op.kind === 'entry' ? (op.subject.operands.length === 0 ? op.key : undefined) : stringOf(valuesAt(site))
    return name === undefined || (list.site.op.kind !== 'array' && list.site.op.kind !== 'object') ? [] : [{ site, name }]
  })
}

export function packageNamesIn(link: Link, list: List | Obj): Listed[] {
  return requiredIn(list).filter(({ name }) => PACKAGE_NAME.test(name) && !providedIn(link).has(name))
}

/** The names that a plugin injects although its own body is what provides them. */
export function ownServicesAwaitedBy(link: Link): Listed[] {
  const fiberOf = ({ callee, args }: Call): Fiber | undefined =>
    callee.kind === 'method' ? callee.fiber : args[0]?.find(value => value.kind === 'context')?.fiber
  const services = link.definitions.flatMap(each => each.kind === 'class' ? each.instances : []).flatMap(({ service }) => service ?? [])
  const providers = groupBy([...cordisCalls(link, 'provide', 'set'), ...services].filter(call => isLive(link, call)),
    call => stringOf(call.args[call.callee.kind === 'method' ? 0 : 1]))
  return [...providers].flatMap(([name, calls]) => {
    const [fiber, ...others] = new Set(calls.map(fiberOf))
    // On Cordis 4, `set` only replaces what another has provided. A condition may leave the providing to another.
    const isSure = calls.some(
      ({ callee, op }) => !op.region && (callee.kind !== 'method' || callee.name !== 'set' || link.runsOnly(op, 'cordis-3')),
    )
    if (fiber?.kind !== 'plugin' || others.length > 0 || !isSure) return []
    return listsFor(link, fiber).filter(isWrittenOut).flatMap(requiredIn).filter(listed => listed.name === name)
  })
}
