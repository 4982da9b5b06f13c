// Scopes and agents that name a parent, and whose Fiber they really belong to.
import type { Link } from '../package/link.js'
import { identityOf, platformPathOf, type Call, type Fiber, type Foreign, type Site, type Value } from '../package/values.js'
import { receiverOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { ancestorsOf, areDistinct, isKnown, isWithin } from './fibers.js'
import { optionOf } from './options.js'
import { isReachedByUnload } from './reach.js'
import { beside, callsOfDisposer, onlyOf, sourceOf, valuesAt } from './sites.js'

/** A child that is created outside the parent that it names. */
export interface Stray {
  call: Call
  /** `parent: key` or `parentAgent: agent`. */
  option: Site
  /** The expression for the context that the child is created on. */
  context: Op
  /** An operation that names the variable whose `ctx` is the parent's. */
  parentName: Site | undefined
  isContextReplaceable: boolean
}

/** The entry that gives an option, in the object itself or in one that is spread into it. */
function optionNamed(options: Value | undefined, key: string): Site | undefined {
  const given = optionOf(options, key)
  const objects = new Set(given?.length ? [options] : [])
  for (const object of objects) {
    if (object?.kind !== 'object') continue
    const entry = object.site.op.operands.map(op => beside(object.site, op)).find(site => site.op.key === key && valuesAt(site) === given)
    if (entry) return entry
    for (const spread of object.inherits?.values ?? []) objects.add(spread)
  }
  return undefined
}

/** Whether every Fiber from this one up to a plugin or the root is known. */
function isInPlainSight(fiber: Fiber): boolean {
  return [fiber, ...ancestorsOf(fiber)].every(isKnown)
}

function strayScopes(link: Link): Stray[] {
  const scopes = link.outwardCalls.flatMap(call => call.result?.kind === 'scope' ? [{ call, fiber: call.result.fiber }] : [])
  const byKey = new Map(scopes.map(({ call, fiber }) => [onlyOf(call.args[1]), fiber]))
  const scopeOf = (key: Value | undefined): Fiber | undefined => {
    const lookedUp =
      key?.kind === 'foreign' && platformPathOf(key.call?.callee)?.endsWith('.scopeOf') ? onlyOf(key.call!.args[0]) : undefined
    return lookedUp?.kind === 'context' && lookedUp.fiber.kind === 'scope' ? lookedUp.fiber : key && byKey.get(key)
  }
  return scopes.flatMap(({ call, fiber }) => {
    const option = optionNamed(onlyOf(call.args[2]), 'parent')
    const [parent, owner] = [option && scopeOf(onlyOf(valuesAt(option))), fiber.parent!]
    if (!option || !parent || isWithin(owner, parent) || !areDistinct(owner, parent) || !(isWithin(parent, owner) || isInPlainSight(owner)))
      return []
    // A cleanup that disposes the child by hand ties it as well.
    const disposals = [...fiber.values.values()].flatMap(value =>
      value.kind === 'disposer' ? callsOfDisposer(link, value) : link.outwardCalls.filter(({ callee }) => callee === value),
    )
    if (disposals.some(each => isReachedByUnload(link, each))) return []
    const { user } = parent.call!.op
    return [
      {
        call,
        option,
        context: call.op.operands[0]!,
        parentName: user?.kind === 'write' ? beside(parent.call!, user) : undefined,
        isContextReplaceable: option.op.fn === call.op.fn,
      },
    ]
  })
}

const isAgentCreation = (callee: Value | undefined): callee is Foreign =>
  callee?.kind === 'foreign' && callee.origin === 'service' && callee.path === 'agents.create'

/** An agent that the package creates, or that an event or a tool call brings, is not the one that the plugin runs under. */
function isAnotherAgent(site: Site): boolean {
  return valuesAt(site).every(value => {
    let root = value.kind === 'foreign' ? value : undefined
    while (root?.holder) root = root.holder
    return (
      isAgentCreation(root?.call?.callee)
      || (root?.origin === 'given' && sourceOf(site).frame.callers.every(({ how }) => how === 'callback'))
    )
  })
}

function strayAgents(link: Link): Stray[] {
  return link.outwardCalls.flatMap(call => {
    const { callee, op, result } = call
    const option = isAgentCreation(callee) ? optionNamed(onlyOf(call.args[0]), 'parentAgent') : undefined
    const service = receiverOf(op)
    if (
      !option
      || !service
      || !isAgentCreation(callee)
      || !isInPlainSight(callee.context!.fiber)
      || !isAnotherAgent(beside(option, option.op.subject!))
    )
      return []
    const isDisposal = (each: Call): boolean =>
      each.callee.kind === 'foreign' && each.callee.key === 'dispose' && !!each.callee.holder && identityOf(each.callee.holder) === result
    if (link.outwardCalls.some(isDisposal)) return []
    const context = service.kind === 'get' ? service.subject : service
    return [
      {
        call,
        option,
        context,
        parentName: beside(option, option.op.subject!),
        isContextReplaceable: context !== service && option.op.fn === op.fn,
      },
    ]
  })
}

export function straysOf(link: Link): Stray[] {
  // A test builds such a tree to check its routing, and throws it away whole.
  return [...strayScopes(link), ...strayAgents(link)].filter(({ call }) => !link.surroundings.isTest(call.op.fn.file))
}
