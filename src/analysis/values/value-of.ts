// Answers "what is this value?": by its origin in the file, else by its type, else by the way it is used.
import { isCorePackage, packageNameOf, SCOPE_PACKAGE } from '../../cordis/packages.js'
import { question, type FileModel, type Question } from '../file-model.js'
import { pluginRunning } from '../lifecycle/plugins.js'
import { ownerOfThis } from '../lifecycle/service-classes.js'
import {
  argumentOf, isClass, isFunction, isNullish, keyOf, lastNameOf, memberOn, parentOf, receiverOf, unwrap, type Call, type Member, type Node,
} from '../syntax/ast.js'
import { argumentsFor, isCalledOnlyHere } from '../syntax/callers.js'
import { constantString } from '../syntax/constants.js'
import { alternativesOf, nodesOfSource, originsOf, resultsOf, sourcesOfReference } from '../syntax/origins.js'
import { resolve } from '../syntax/resolve.js'
import { importOf, onlySourceOf, type Source } from '../syntax/variables.js'
import { declaredKindOf, isUsedAsContext } from './context-evidence.js'
import { callValue, disposerOfFiber, isKnownService, memberValue, type Disposer, type Value } from './cordis-values.js'
import { internOwner, opaqueOwner } from './owners.js'
import { coreClassOfType, kindOfType } from './type-evidence.js'

const SCOPE_MODULES = [SCOPE_PACKAGE, 'eslint-plugin-cordis/runtime-shim']
/** The expressions whose type or use may say more than their origin. */
const MAY_HAVE_EVIDENCE = /^(?:Identifier|(?:Member|Call|Await|New|This)Expression)$/

const valueOfBare: Question<Node, Value | undefined> = question(undefined, (file, node) =>
  valueByOrigin(file, node) ?? valueByEvidence(file, node))

/** What an expression is to Cordis. Undefined where it is something else, or unknown. */
export function valueOf(file: FileModel, node: Node): Value | undefined {
  return valueOfBare(file, unwrap(node))
}

export function disposerOf(file: FileModel, node: Node): Disposer | undefined {
  const value = valueOf(file, node)
  return value?.kind === 'disposer' ? value : undefined
}

export function isCreateScope(file: FileModel, call: Call): boolean {
  const imported = importOf(file, call.callee)
  if (imported?.keys.join() === 'createScope' && SCOPE_MODULES.includes(imported.module)) return true
  return (imported?.keys.at(-1) ?? lastNameOf(call.callee)) === 'createScope' && kindOfType(file, call) === 'scope'
}

/** Whether `node` refers to the class that Cordis exports under `name`. */
export function isCoreClass(file: FileModel, node: Node, name: string): boolean {
  const imported = importOf(file, node)
  if (imported && isCorePackage(packageNameOf(imported.module))) return imported.keys.join() === name
  return !!imported && imported.module !== 'globalThis' && coreClassOfType(file, node) === name
}

function valueByOrigin(file: FileModel, node: Node): Value | undefined {
  switch (node.type) {
    case 'Identifier':
      return valueOfReference(file, node)
    case 'MemberExpression':
      return valueOfMember(file, node)
    case 'ThisExpression': {
      const owner = ownerOfThis(file, node)
      return owner && { kind: 'instance', owner }
    }
    case 'NewExpression':
      return isCoreClass(file, node.callee, 'Context') ? { kind: 'context', owner: internOwner(file, { kind: 'root', node }) } : undefined
    case 'AwaitExpression': {
      const value = valueOf(file, node.argument) ?? valueOfAll(file, resultsOf(file, resolve(file, node.argument), true), node)
      // An effect's disposer is thenable, and resolves to another function.
      return value?.kind === 'disposer' ? { ...value, isExact: false } : value
    }
    case 'CallExpression':
      return valueOfCall(file, node)
    default:
      return valueOfAll(file, alternativesOf(file, node), node)
  }
}

function valueOfMember(file: FileModel, member: Member): Value | undefined {
  const key = keyOf(member) ?? constantString(file, member.property)
  if (key === undefined) return valueOfReference(file, member) ?? valueOfAll(file, alternativesOf(file, member), member)
  return propertyValue(file, valueOf(file, member.object), key, member.object) ?? valueOfReference(file, member)
}

function valueOfCall(file: FileModel, call: Call): Value | undefined {
  const bound = receiverOf(call, 'bind')
  if (bound) {
    const value = valueOf(file, bound)
    return call.arguments.length === 1 && (value?.kind === 'method' || value?.kind === 'service') ? value : undefined
  }
  if (isCreateScope(file, call)) {
    const context = argumentOf(call, 0) ?? call
    const parent = valueOf(file, context)?.owner ?? opaqueOwner(file, context)
    return { kind: 'scope', owner: internOwner(file, { kind: 'child', node: call, parent }) }
  }
  const callee = valueOf(file, call.callee)
  return callee ? callValue(file, callee, call) : valueOfAll(file, alternativesOf(file, call), call)
}

function propertyValue(file: FileModel, object: Value | undefined, key: string, objectNode: Node): Value | undefined {
  if (object && object.kind !== 'service') return memberValue(file, object, key)
  // Only a Scope has a member of this name, unless the object is plainly something else.
  if (key === 'rawDispose' && mayBeScope(file, objectNode)) return disposerOfFiber(file, opaqueOwner(file, objectNode))
  return object && memberValue(file, object, key)
}

function mayBeScope(file: FileModel, node: Node): boolean {
  const source = onlySourceOf(file, resolve(file, node))
  const passed = source?.kind === 'parameter' && source.keys.length === 0 ? argumentsFor(file, source.fn, source.index) : []
  const isOther = (origin: Node): boolean => origin.type === 'NewExpression' || isMadeHere(file, origin)
  return ![node, ...passed].some(each => each && originsOf(file, each).some(isOther)) && declaredKindOf(file, node) !== 'foreign'
}

function valueOfReference(file: FileModel, node: Node): Value | undefined {
  return merge(file, sourcesOfReference(file, node).map(source => valueOfSource(file, source)), node)
}

export const valueOfSource: Question<Source, Value | undefined> = question(undefined, (file, source) => {
  if (source.kind === 'opaque') return undefined
  const whole = valueBeforeDestructuring(file, source)
  if (source.kind === 'value' && source.keys.length === 0) return whole
  const part = source.keys.reduce((value, key) => propertyValue(file, value, key, source.node), whole)
  return part ?? valueOfAll(file, nodesOfSource(file, source), source.node)
})

function valueBeforeDestructuring(file: FileModel, source: Source): Value | undefined {
  if (source.kind === 'value') return valueOf(file, source.node)
  return source.kind === 'parameter' ? valueOfParameter(file, source) : undefined
}

function valueOfParameter(file: FileModel, { fn, index, node }: Source & { kind: 'parameter' }): Value | undefined {
  const plugin = index === 0 ? pluginRunning(file, fn) : undefined
  if (plugin) return { kind: 'context', owner: internOwner(file, { kind: 'plugin', node: plugin.node }) }
  const values = argumentsFor(file, fn, index).map(argument => argument && valueOf(file, argument))
  const agreed = isCalledOnlyHere(file, fn) ? merge(file, values, node) : undefined
  // One caller is enough to show what a parameter is, but not whose.
  const shown = values.find(value => value?.kind === 'context' || (value?.kind === 'service' && isKnownService(file, value.path)))
  return agreed ?? (shown && { ...shown, owner: opaqueOwner(file, node) })
}

function valueOfAll(file: FileModel, nodes: Node[] | undefined, at: Node): Value | undefined {
  return nodes && merge(file, nodes.filter(node => !isNullish(node)).map(node => valueOf(file, node)), at)
}

/** What several values have in common. */
function merge(file: FileModel, values: (Value | undefined)[], at: Node): Value | undefined {
  // In `ctx.get('webServer') ?? ctx.get('olderName')`, only one of the two can exist.
  const isUnknownService = (value?: Value): boolean => value?.kind === 'service' && !isKnownService(file, value.path.split('.')[0]!)
  const [first, ...others] = values.every(isUnknownService) ? values : values.filter(value => !isUnknownService(value))
  if (!first || others.some(other => !other || signatureOf(other) !== signatureOf(first))) return undefined
  if (others.length === 0) return first
  const owner = others.every(other => other!.owner === first.owner) ? first.owner : opaqueOwner(file, at)
  if (first.kind !== 'disposer') return { ...first, owner }
  const origin = others.every(other => (other as Disposer).origin === first.origin) ? first.origin : 'effect'
  return { kind: 'disposer', origin, owner, isExact: first.isExact }
}

/** Equal for values that may be merged. */
function signatureOf(value: Value): string {
  if (value.kind === 'disposer') return `disposer ${value.isExact} ${value.origin === 'untied'}`
  if (value.kind === 'context') return `context ${value.isExtended}`
  if (value.kind === 'service') return `service ${value.path}`
  return value.kind === 'method' ? `method ${value.name}` : value.kind
}

/** A stand-in that a test casts to `Context` is still a plain object. */
function isMadeHere(file: FileModel, node: Node): boolean {
  const target = resolve(file, node)
  if (target.type === 'NewExpression') return isClass(resolve(file, target.callee))
  return target.type === 'ObjectExpression' || isFunction(target) || isClass(target)
}

/** The type of a call is slow to work out. It matters only where a member is taken from it: a variable that keeps it is asked itself. */
function isPassingResult(node: Node): boolean {
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return false
  const parent = parentOf(node)
  return !memberOn(node) && !(parent.type === 'VariableDeclarator' && parent.id.type === 'ObjectPattern')
}

function valueByEvidence(file: FileModel, node: Node): Value | undefined {
  if (!MAY_HAVE_EVIDENCE.test(node.type) || isPassingResult(node) || isMadeHere(file, node)) return undefined
  const kind = declaredKindOf(file, node) ?? (isUsedAsContext(file, node) ? 'context' : undefined)
  return kind && kind !== 'foreign' ? { kind, owner: opaqueOwner(file, node) } : undefined
}
