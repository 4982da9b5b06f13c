// Scopes and agents that name a parent, and whose Fiber they really belong to.
import type { FileModel } from '../file-model.js'
import {
  ancestorsOf, argumentOf, contains, keyOf, lastNameOf, memberOn, objectOf, parentOf, receiverOf, rootOf, type Call, type Node,
  type NodeOf,
} from '../syntax/ast.js'
import { identityOf, isSameReference } from '../syntax/identity.js'
import { originsOf } from '../syntax/origins.js'
import { resolve } from '../syntax/resolve.js'
import { importOf, onlySourceOf } from '../syntax/variables.js'
import { ancestorOwnersOf, areDistinct, isWithin, type Owner } from '../values/owners.js'
import { isCreateScope, valueOf } from '../values/value-of.js'
import { carriersOf } from './flow.js'
import { pluginRunning } from './plugins.js'

export interface Kinship {
  call: Call
  /** `parent: key` or `parentAgent: agent`. */
  option: NodeOf<'Property'>
  /** The expression for the context that the child is created on. */
  contextNode: Node
  /** Whether that is provably neither the parent's context nor one below it. */
  isElsewhere: boolean
  /** A variable whose `ctx` is the parent's. */
  parentName: Node | undefined
  isContextReplaceable: boolean
}

function optionNamed(file: FileModel, options: Node | undefined, key: string): NodeOf<'Property'> | undefined {
  const object = options && resolve(file, options)
  const property = object?.type === 'ObjectExpression' ? object.properties.find(each => keyOf(each) === key) : undefined
  return property?.type === 'Property' ? property : undefined
}

/** Whether the file shows every Fiber from this one up to a plugin of its own or the root. */
function isInPlainSight(file: FileModel, owner: Owner): boolean {
  return [owner, ...ancestorOwnersOf(file, owner)].every(({ kind }) => kind !== 'opaque' && kind !== 'caller')
}

/** The `createScope` call behind `scopeOf(scope.ctx)`. */
function scopeCallOf(file: FileModel, key: Node): Call | undefined {
  const lookup = resolve(file, key)
  if (lookup.type !== 'CallExpression' || importOf(file, lookup.callee)?.keys.join() !== 'scopeOf') return undefined
  const context = argumentOf(lookup, 0)
  const owner = context && valueOf(file, context)?.owner
  return owner?.kind === 'child' && isCreateScope(file, owner.node) ? owner.node : undefined
}

function isProvablyOutside(file: FileModel, owner: Owner, parent: Owner): boolean {
  if (isWithin(file, owner, parent) || !areDistinct(file, owner, parent)) return false
  return isWithin(file, parent, owner) || isInPlainSight(file, owner)
}

function scopeKinships(file: FileModel): Kinship[] {
  const calls = file.syntax.callsNamed('createScope').filter(call => call.arguments.length > 1 && isCreateScope(file, call))
  const callsByKey = new Map(calls.map(call => [identityOf(file, call.arguments[1]!), call]))
  return calls.flatMap(call => {
    const option = optionNamed(file, argumentOf(call, 2), 'parent')
    const contextNode = argumentOf(call, 0)
    const parentCall = option && (callsByKey.get(identityOf(file, option.value)) ?? scopeCallOf(file, option.value))
    const [parent, child] = [parentCall && valueOf(file, parentCall)?.owner, valueOf(file, call)?.owner]
    if (!option || !contextNode || !parentCall || !parent || child?.kind !== 'child') return []
    const declarator = parentOf(parentCall)
    const parentName = declarator.type === 'VariableDeclarator' ? declarator.id : undefined
    const isElsewhere = isProvablyOutside(file, child.parent, parent)
    return [{ call, option, contextNode, isElsewhere, parentName, isContextReplaceable: true }]
  })
}

function isAgentCreation(file: FileModel, node: Node): boolean {
  const callee = node.type === 'CallExpression' ? valueOf(file, node.callee) : undefined
  return callee?.kind === 'service' && callee.path === 'agents.create'
}

/** An agent that this file creates, or that an event or a tool call brings, is not the one that the plugin runs under. */
function isAnotherAgent(file: FileModel, agent: Node): boolean {
  return originsOf(file, rootOf(resolve(file, agent))).every(origin => {
    const source = onlySourceOf(file, origin)
    const made = source?.kind === 'value' ? originsOf(file, source.node) : [origin]
    return source?.kind === 'parameter' ? !pluginRunning(file, source.fn) : made.every(each => isAgentCreation(file, each))
  })
}

function agentKinships(file: FileModel): Kinship[] {
  return file.syntax.callsNamed('create').flatMap(call => {
    const option = optionNamed(file, argumentOf(call, 0), 'parentAgent')
    const service = option && isAgentCreation(file, call) ? objectOf(call.callee) : undefined
    if (!option || !service) return []
    const { owner } = valueOf(file, call.callee)!
    const contextNode = objectOf(service) ?? service
    const isElsewhere = isInPlainSight(file, owner) && isAnotherAgent(file, option.value)
    const isContextReplaceable = contextNode !== service && valueOf(file, contextNode)?.kind === 'context'
    return [{ call, option, contextNode, isElsewhere, parentName: option.value, isContextReplaceable }]
  })
}

export function kinshipsOf(file: FileModel): Kinship[] {
  return [...scopeKinships(file), ...agentKinships(file)]
}

/** Whether an effect or a listener on the parent's context disposes the child by hand. */
export function isTiedToParent(file: FileModel, { call, option, parentName }: Kinship): boolean {
  const awaited = parentOf(call).type === 'AwaitExpression' ? parentOf(call) : call
  const disposals = carriersOf(file, awaited)
    .flatMap(child => memberOn(child) ?? [])
    .filter(member => ['dispose', 'rawDispose'].includes(keyOf(member) ?? ''))
  const isOnParent = (registration: Node): boolean => {
    const receiver = receiverOf(registration, 'effect', 'on')
    const context = receiver && resolve(file, receiver)
    const holder = context && lastNameOf(context) === 'ctx' ? objectOf(context) : undefined
    return !!holder && [parentName, option.value].some(parent => parent && isSameReference(file, holder, parent))
  }
  // One effect that makes the child and hands over its disposer ties the two as well.
  const makesChild = (registration: Node): boolean => !!receiverOf(registration, 'effect') && contains(registration, call)
  return disposals.some(disposal => [...ancestorsOf(disposal)].some(ancestor => isOnParent(ancestor) || makesChild(ancestor)))
}
