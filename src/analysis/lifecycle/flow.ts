// Follows a value forwards, to where it is dropped or waited for.
import { LISTEN, TIMERS } from '../../cordis/api.js'
import { question, type FileModel, type Question } from '../file-model.js'
import {
  callOf, callTaking, isFunction, methodCallOn, parentOf, receiverOf, returnerOf, unwrap, wrapped, type Call, type Fn, type Node,
} from '../syntax/ast.js'
import { invocationsOf } from '../syntax/callers.js'
import { iteratedBy } from '../syntax/origins.js'
import { resolve, usesOf } from '../syntax/resolve.js'
import { isExported, platformNameOf, variableOf } from '../syntax/variables.js'
import { methodOf } from '../values/calls.js'

const SCHEDULER = /^(?:set(?:Timeout|Interval|Immediate)|queueMicrotask)$/
const PROMISE_COMBINATOR = /^Promise\.(?:all|allSettled|race|any)$/

/** The `?:`, `&&`, `,` or `=` that evaluates to `node`. */
function expressionAround(node: Node): Node | undefined {
  const [parent, self] = [parentOf(node), wrapped(node)]
  if (parent.type === 'ConditionalExpression') return parent.test === self ? undefined : parent
  if (parent.type === 'LogicalExpression') return parent.right === self || parent.operator !== '&&' ? parent : undefined
  if (parent.type === 'SequenceExpression') return parent.expressions.at(-1) === self ? parent : undefined
  return parent.type === 'AssignmentExpression' && parent.right === self ? parent : undefined
}

function isStoredUnread(file: FileModel, target: Node): boolean {
  const variable = variableOf(file, unwrap(target))
  return !!variable && variable.reads.length === 0 && !isExported(variable)
}

/** Whether the expression's value is thrown away on the spot. */
export function isDropped(file: FileModel, node: Node): boolean {
  const parent = parentOf(node)
  if (parent.type === 'ExpressionStatement' || (parent.type === 'UnaryExpression' && parent.operator === 'void')) return true
  if (parent.type === 'SequenceExpression' && !expressionAround(node)) return true
  if (parent.type === 'VariableDeclarator') return !parent.parent.kind.endsWith('using') && isStoredUnread(file, parent.id)
  if (parent.type === 'AssignmentExpression') return isStoredUnread(file, parent.left) && isDropped(file, parent)
  const returner = returnerOf(node)
  const iteration = returner && iteratedBy(returner) && callTaking(returner)
  if (iteration) return !!receiverOf(iteration, 'forEach') || isDropped(file, iteration)
  const around = parent.type === 'ArrayExpression' ? parent : expressionAround(node)
  return !!around && isDropped(file, around)
}

/** A local array or set that is filled and never read. */
function isWriteOnly(file: FileModel, collection: Node): boolean {
  const made = resolve(file, collection)
  const declarator = parentOf(made)
  const variable = declarator.type === 'VariableDeclarator' ? variableOf(file, declarator.id) : undefined
  const isCollection = made.type === 'ArrayExpression' || (made.type === 'NewExpression' && platformNameOf(file, made.callee) === 'Set')
  return isCollection && !!variable && !isExported(variable) && variable.reads.every(read => methodCallOn(read, 'push', 'unshift', 'add'))
}

/** Nothing takes the result of a timer's callback, of an event's listener, or of the end of a dropped promise chain. */
function isResultIgnored(file: FileModel, callback: Fn): boolean {
  let call = callTaking(callback)
  if (!call) return false
  if (!receiverOf(call, 'then')) {
    return SCHEDULER.test(platformNameOf(file, call.callee) ?? '') || [...LISTEN, ...TIMERS].includes(methodOf(file, call)?.name ?? '')
  }
  for (let next; (next = methodCallOn(call, 'catch', 'finally'));) call = next
  return isDropped(file, call)
}

/** The expressions at which a value is lost: itself, or the calls of a local function that returns it. */
export const dropSitesOf: Question<Node, Node[]> = question([], (file, node) => {
  const parent = parentOf(node)
  const taker = callTaking(node)
  const collection = taker && receiverOf(taker, 'push', 'unshift', 'add')
  if (isDropped(file, parent.type === 'AwaitExpression' ? parent : node) || (collection && isWriteOnly(file, collection))) return [node]
  // A value that is also kept or used some other way may well be released there.
  const carriers = parent.type === 'VariableDeclarator' ? usesOf(file, node).filter(use => use !== node) : [node]
  const returner = carriers.length === 1 ? returnerOf(carriers[0]!) : undefined
  if (returner && isResultIgnored(file, returner)) return [node]
  return returner && !returner.generator ? invocationsOf(file, returner).flatMap(call => dropSitesOf(file, call)) : []
})

/** Every expression that has the value of `node`: through variables, fields, conditionals and local functions. */
export const carriersOf: Question<Node, Node[]> = question([], (file, node) => [...new Set(usesOf(file, node).flatMap(use => {
  const around = expressionAround(use)
  const returner = returnerOf(use)
  const calls = returner && !returner.generator ? invocationsOf(file, returner) : []
  return [use, ...[...around ? [around] : [], ...calls].flatMap(next => carriersOf(file, next))]
}))])

/** The array that `node` becomes an element of. */
function collectionAround(file: FileModel, node: Node): Node | undefined {
  const parent = parentOf(node)
  if (parent.type === 'ArrayExpression') return parent
  const returner = returnerOf(node)
  if (returner && iteratedBy(returner)) return callTaking(returner)
  const taker = callTaking(node)
  const collection = taker && receiverOf(taker, 'push', 'unshift')
  return collection && resolve(file, collection)
}

/** The `[...list]` around a `list`. */
function spreadTargetOf(list: Node): Node | undefined {
  const parent = parentOf(list)
  return parent.type === 'SpreadElement' ? parent.parent : undefined
}

function combinatorTaking(file: FileModel, node: Node, names: RegExp): Call | undefined {
  const call = callTaking(node)
  return call && names.test(platformNameOf(file, call.callee) ?? '') ? call : undefined
}

/** The `await`, `.then()` or `Promise.all()` that waits for this very expression. */
export function waiterOn(file: FileModel, node: Node): Node | undefined {
  const parent = parentOf(node)
  if (parent.type === 'AwaitExpression') return parent
  const resolved = combinatorTaking(file, node, /^Promise\.resolve$/)
  if (resolved) return waiterOf(file, resolved)
  const collection = collectionAround(file, node)
  const lists = collection ? carriersOf(file, collection).map(list => spreadTargetOf(list) ?? list) : []
  return methodCallOn(node, 'then', 'catch', 'finally') ?? lists.map(list => combinatorTaking(file, list, PROMISE_COMBINATOR)).find(Boolean)
}

/** The same, wherever the value is carried first. */
export const waiterOf: Question<Node, Node | undefined> = question(undefined, (file, node) =>
  carriersOf(file, node).map(carrier => waiterOn(file, carrier)).find(Boolean))

/** The functions that return the value of `node`. */
export function returnersOf(file: FileModel, node: Node): Fn[] {
  return carriersOf(file, node).flatMap(carrier => returnerOf(carrier) ?? [])
}

/** The calls that a function or a block makes itself, or through `forEach` and `map`. */
export const directCallsOf: Question<Node, Call[]> = question([], (file, code) => file.syntax
  .ownIn(isFunction(code) ? code.body : code, 'CallExpression', 'ArrowFunctionExpression', 'FunctionExpression')
  .flatMap(node => {
    if (node.type === 'CallExpression') return [node]
    return iteratedBy(node) ? directCallsOf(file, node) : []
  }))

/** The calls of a value, wherever it is carried. */
export function invocationsOfValue(file: FileModel, node: Node): Call[] {
  return carriersOf(file, node).flatMap(carrier => callOf(carrier) ?? methodCallOn(carrier, 'call', 'apply') ?? [])
}
