// What kind of JavaScript value an expression is, as far as Cordis tells results apart.
import { MOUNT } from '../../cordis/api.js'
import type { Signature } from '../../project/code-text.js'
import { question, type FileModel, type Question } from '../file-model.js'
import { serviceLineageOf } from '../lifecycle/service-classes.js'
import {
  argumentOf, isClass, isFunction, isNullish, keyOf, lastNameOf, objectOf, receiverOf, unwrap, type Call, type Fn, type Node, type NodeOf,
} from '../syntax/ast.js'
import { alternativesOf, resultsOf } from '../syntax/origins.js'
import { calleeOf, resolve, returnsOf } from '../syntax/resolve.js'
import { platformNameOf } from '../syntax/variables.js'
import { resultShapeOfAnnotation, shapeOfAnnotation } from './annotations.js'
import { methodOf } from './calls.js'
import { signatureOfImport } from './imported-signatures.js'
import { resultShapeOfType, shapeOfType } from './type-evidence.js'
import { valueOf } from './value-of.js'

export type Shape = 'function' | 'promise' | 'array' | 'iterable' | 'object' | 'primitive' | 'nothing'

const PLATFORM_RESULTS: [RegExp, Shape][] = [
  // A timer's handle is an object in Node and a number in the browser; neither is a disposer.
  [/^set(?:Interval|Timeout|Immediate)$/, 'object'],
  [/^(?:(?:fs|chokidar)\.watch|(?:https?|http2|net)\.createServer|process\.(?:on|once|off|addListener|removeListener))$/, 'object'],
  [/^document\.(?:(?:head|body)\.appendChild|createElement)$/, 'object'],
  [/^(?:requestAnimationFrame|Date\.now|String|Number|Boolean|JSON\.stringify)$/, 'primitive'],
  [/^(?:clear(?:Interval|Timeout|Immediate)|console\.\w+|(?:document\.)?(?:add|remove)EventListener)$/, 'nothing'],
  [/^(?:fetch|Promise\.(?!withResolvers)\w+)$/, 'promise'],
  [/^(?:(?:fs\/promises|fs\.promises)\.(?!watch|glob)\w+|timers\/promises\.set(?:Timeout|Immediate))$/, 'promise'],
]
const PLATFORM_OBJECTS = /^(?:AbortController|Date|URL|Error|WeakMap|WeakSet|WebSocket|EventSource|\w+Observer|events(?:\.EventEmitter)?)$/
const ASYNC_CORDIS_METHODS = ['parallel', 'serial', 'await', 'restart']
const COLLECTION_METHODS = ['push', 'unshift', 'delete', 'has', 'set', 'map']
const COLLECTION_MAKER = /^(?:Array|Map|Set)$/
const HANDLE_MAKER = /^setInterval$|^setTimeout$|\.createServer$/

const shapeBy = (awaited: boolean): Question<Node, Shape | undefined> => question(undefined, (file, node) =>
  shapeBySyntax(file, node, awaited) ?? shapeOfType(file, node, awaited) ?? shapeOfAnnotation(file, node, awaited))

const [plainShapeOf, awaitedShapeOf] = [shapeBy(false), shapeBy(true)]

/** The shape of an expression whenever it is not null or undefined, or with `awaited`, of what it resolves to. */
export function shapeOf(file: FileModel, node: Node, awaited = false): Shape | undefined {
  return (awaited ? awaitedShapeOf : plainShapeOf)(file, unwrap(node))
}

/** The shape of what a function returns, where it is declared out of sight. */
export function resultShapeOf(file: FileModel, fn: Node): Shape | undefined {
  return resultShapeOfType(file, fn) ?? resultShapeOfAnnotation(file, fn) ?? shapeOfSignature(signatureOfImport(file, fn))
}

function shapeOfSignature(signature: Signature | undefined): Shape | undefined {
  return signature && (signature.isAsync || signature.returns.startsWith('Promise<')) ? 'promise' : undefined
}

/** Whether a local function can return before its work is done. An `async` one without `await` cannot. */
export function suspends(file: FileModel, fn: Fn): boolean {
  if (fn.generator) return false
  return file.syntax.own(fn, 'AwaitExpression').length > 0
    || file.syntax.own(fn, 'ForOfStatement').some(loop => loop.await)
    || returnsOf(file, fn).some(result => shapeOf(file, result) === 'promise')
    || (!fn.async && resultShapeOf(file, fn) === 'promise')
}

export function commonShape(file: FileModel, nodes: Node[], awaited: boolean): Shape | undefined {
  const shapes = new Set(nodes.map(node => shapeOf(file, node, awaited)))
  shapes.delete('nothing')
  if (shapes.size === 0) return 'nothing'
  return shapes.size === 1 ? [...shapes][0] : undefined
}

function shapeBySyntax(file: FileModel, node: Node, awaited: boolean): Shape | undefined {
  if (isNullish(node)) return 'nothing'
  if (isFunction(node) || isClass(node) || node.type === 'TSDeclareFunction') return 'function'
  switch (node.type) {
    case 'Literal':
      return 'regex' in node ? 'object' : 'primitive'
    case 'TemplateLiteral':
    case 'UnaryExpression':
    case 'UpdateExpression':
    case 'BinaryExpression':
      return 'primitive'
    case 'ArrayExpression':
      return 'array'
    case 'ObjectExpression':
      return isPlain(node.properties) ? 'object' : undefined
    case 'AwaitExpression':
      return shapeOf(file, node.argument, true)
    case 'ImportExpression':
      return awaited ? 'object' : 'promise'
    case 'NewExpression':
      return shapeOfInstance(file, node, awaited)
  }
  const shape = shapeOfCordisValue(file, node) ?? (node.type === 'CallExpression' ? shapeOfCall(file, node, awaited) : undefined)
  if (shape) return shape === 'promise' && awaited ? resolutionOf(file, node) : shape
  const alternatives = alternativesOf(file, node)
  // A collection that looks empty may be filled out of sight.
  return alternatives && (alternatives.length > 0 || resultsOf(file, node, false)) ? commonShape(file, alternatives, awaited) : undefined
}

/** Without `then`, an iterator or anything unseen. */
function isPlain(members: Node[]): boolean {
  return members.every(member => member.type === 'StaticBlock' || ![undefined, 'then'].includes(keyOf(member)))
}

function shapeOfInstance(file: FileModel, node: NodeOf<'NewExpression'>, awaited: boolean): Shape | undefined {
  const cls = resolve(file, node.callee)
  if (isClass(cls)) return (!cls.superClass && isPlain(cls.body.body)) || serviceLineageOf(file, cls) ? 'object' : undefined
  const name = platformNameOf(file, node.callee) ?? ''
  if (name === 'Promise') return awaited ? undefined : 'promise'
  if (name === 'Map' || name === 'Set') return 'iterable'
  return PLATFORM_OBJECTS.test(name) ? 'object' : undefined
}

function shapeOfCordisValue(file: FileModel, node: Node): Shape | undefined {
  const value = valueOf(file, node)
  // Some tied registrations give a promise of their disposer.
  if (value?.kind === 'disposer') return value.origin === 'tied' && !value.isExact ? undefined : 'function'
  if (value?.kind === 'scope-dispose') return 'function'
  if (value?.kind === 'fiber') {
    const isMount = node.type === 'CallExpression' && MOUNT.includes(methodOf(file, node)?.name ?? '')
    return isMount ? 'promise' : 'object'
  }
  return value?.kind === 'scope' || value?.kind === 'context' || value?.kind === 'instance' ? 'object' : undefined
}

function shapeOfCall(file: FileModel, call: Call, awaited: boolean): Shape | undefined {
  const local = calleeOf(file, call)
  if (local?.generator) return 'iterable'
  if (local) return local.async ? 'promise' : undefined
  const method = methodOf(file, call)?.name
  if (method === 'emit') return 'nothing'
  if (method) return ASYNC_CORDIS_METHODS.includes(method) ? 'promise' : undefined
  const name = platformNameOf(file, call.callee) ?? ''
  const platform = PLATFORM_RESULTS.find(([pattern]) => pattern.test(name))?.[1]
  if (platform) return platform
  if (receiverOf(call, 'then', 'catch', 'finally')) return 'promise'
  const receiver = objectOf(call.callee)
  const builtIn = receiver && shapeOfBuiltInMethod(file, receiver, lastNameOf(call.callee) ?? '')
  return builtIn ?? (awaited ? undefined : shapeOfSignature(signatureOfImport(file, call.callee)))
}

function shapeOfBuiltInMethod(file: FileModel, receiver: Node, method: string): Shape | undefined {
  if (method === 'bind') return shapeOf(file, receiver) === 'function' ? 'function' : undefined
  if (method === 'listen' || method === 'unref') return HANDLE_MAKER.test(makerOf(file, receiver)) ? 'object' : undefined
  if (!COLLECTION_METHODS.includes(method) || !COLLECTION_MAKER.test(makerOf(file, receiver))) return undefined
  if (method === 'map') return 'array'
  // A Map that has entries iterates over pairs, which are no more a disposer than an object is.
  return method === 'set' ? 'object' : 'primitive'
}

/** The platform's name for the function or class that made a value, or an empty string. */
function makerOf(file: FileModel, node: Node): string {
  const made = resolve(file, node)
  if (made.type === 'ArrayExpression') return 'Array'
  return made.type === 'CallExpression' || made.type === 'NewExpression' ? platformNameOf(file, made.callee) ?? '' : ''
}

function resolutionOf(file: FileModel, node: Node): Shape | undefined {
  if (valueOf(file, node)?.kind === 'fiber') return 'object'
  const results = resultsOf(file, node, true)
  if (results) return commonShape(file, results, true)
  const name = node.type === 'CallExpression' ? platformNameOf(file, node.callee) : undefined
  if (name === 'Promise.all' || name === 'Promise.allSettled') return 'array'
  const argument = name === 'Promise.resolve' ? argumentOf(node as Call, 0) : undefined
  return argument && shapeOf(file, argument, true)
}
