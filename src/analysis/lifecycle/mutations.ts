// The changes that a function makes to state outside itself, and which of them undo which.
import { question, type FileModel, type Question } from '../file-model.js'
import {
  argumentOf, contains, isFunction, lastNameOf, objectOf, parentOf, receiverOf, rootOf, unwrap, type Fn, type Invocation, type Node,
} from '../syntax/ast.js'
import { identityOf, type Identity } from '../syntax/identity.js'
import { iteratedBy } from '../syntax/origins.js'
import { calleeOf } from '../syntax/resolve.js'
import { importOf, platformNameOf, variableOf } from '../syntax/variables.js'
import { disposerOf } from '../values/value-of.js'
import { mayBeHeld } from './held-cleanups.js'
import { isRelease } from './releases.js'

export interface Mutation {
  /** The assignment or call, in the function's own code. */
  node: Node
  target: Identity
  /** The operator or method. */
  how: string
}

const MUTATORS = ['set', 'add', 'push', 'unshift', 'splice', 'delete', 'pop', 'shift', 'clear']
const CHANGES_LISTENERS = /^process\.(?:on|off|(?:add|remove)Listener)$|(?:add|remove)EventListener$/
/** Functions that each call the next twice would double the list of mutations at every level. */
const MAX_MUTATIONS_PER_CALL = 50

function targetOf(file: FileModel, node: Node): Node | undefined {
  if (node.type === 'AssignmentExpression') return unwrap(node.left)
  if (node.type === 'UpdateExpression' || (node.type === 'UnaryExpression' && node.operator === 'delete')) return unwrap(node.argument)
  if (node.type !== 'CallExpression') return undefined
  const platform = platformNameOf(file, node.callee) ?? ''
  if (platform === 'clearInterval') return node.arguments[0]
  if (CHANGES_LISTENERS.test(platform)) return argumentOf(node, 1)
  return receiverOf(node, ...MUTATORS) ?? (isRelease(file, node) ? objectOf(node.callee) ?? node.callee : undefined)
}

function isOutside(file: FileModel, fn: Fn, target: Node): boolean {
  const definition = variableOf(file, rootOf(target))?.definitions[0]
  if (!definition || !contains(fn, definition.name) || definition.isParameter) return true
  // A local name for something that was there before, as in `const list = this.lists.get(key)`.
  const initial = definition.node.type === 'VariableDeclarator' && definition.node.init ? unwrap(definition.node.init) : undefined
  if (!initial) return false
  return isFunction(initial) || !!objectOf(initial) || (initial.type === 'CallExpression' && lastNameOf(initial.callee) === 'get')
}

/** A handle or a disposer that comes from the platform, a library or an untied registration. */
function acquires(file: FileModel, node: Invocation): boolean {
  if (disposerOf(file, node)?.origin === 'untied') return true
  const source = parentOf(node).type === 'VariableDeclarator' ? importOf(file, node.callee) : undefined
  return !!source && (source.module !== 'globalThis' || source.keys.join() === 'setInterval') && !mayBeHeld(file, node)
}

/** The local function that runs at `node`: the callback of an iteration, or what a call calls. */
function functionRunAt(file: FileModel, node: Node): Fn | undefined {
  if (isFunction(node)) return iteratedBy(node) ? node : undefined
  return node.type === 'CallExpression' ? calleeOf(file, node) : undefined
}

function operationOf(node: Node): string {
  if ('operator' in node) return node.operator
  return 'callee' in node ? lastNameOf(node.callee) ?? '' : ''
}

function mutationsAt(file: FileModel, fn: Fn, node: Node): Mutation[] {
  const inner = functionRunAt(file, node)
  if (inner) return mutationsOf(file, inner).slice(0, MAX_MUTATIONS_PER_CALL).map(mutation => ({ ...mutation, node }))
  if ('callee' in node && acquires(file, node)) return [{ node, target: node, how: 'acquire' }]
  const target = targetOf(file, node)
  return target && isOutside(file, fn, target) ? [{ node, target: identityOf(file, target), how: operationOf(node) }] : []
}

/** In source order, with those made through `forEach` and through local functions. */
export const mutationsOf: Question<Fn, Mutation[]> = question([], (file, fn) => {
  const steps = file.syntax.own(
    fn, 'AssignmentExpression', 'UpdateExpression', 'UnaryExpression', 'CallExpression', 'NewExpression',
    'ArrowFunctionExpression', 'FunctionExpression',
  )
  return steps.flatMap(node => mutationsAt(file, fn, node))
})

/** Doing the same again, as in `version++`, undoes nothing. An assignment may. */
export function undoes(undo: Mutation, change: Mutation): boolean {
  return undo.target === change.target && (undo.how !== change.how || ['=', 'set', 'splice'].includes(undo.how))
}
