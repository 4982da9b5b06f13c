import { contains, isFunction, lastNameOf, objectOf, receiverOf, rootOf, unwrap, type Fn, type Node } from './ast.js'
import { question, type FileModel, type Question } from './file-model.js'
import { identityOf, type Identity } from './identity.js'
import { iteratedBy } from './origins.js'
import { calleeOf } from './resolve.js'
import { disposerOf } from './values.js'
import { platformNameOf, variableOf } from './variables.js'

/** A change that a function makes to state outside itself. */
export interface Mutation {
  /** The assignment or call, in the function's own code. */
  node: Node
  target: Identity
}

const MUTATORS = ['set', 'add', 'push', 'unshift', 'splice', 'delete', 'pop', 'shift', 'clear']

function targetOf(file: FileModel, node: Node): Node | undefined {
  if (node.type === 'AssignmentExpression') return unwrap(node.left)
  if (node.type === 'UpdateExpression' || (node.type === 'UnaryExpression' && node.operator === 'delete')) return unwrap(node.argument)
  if (node.type !== 'CallExpression') return undefined
  if (platformNameOf(file, node.callee) === 'clearInterval') return node.arguments[0]
  return disposerOf(file, node.callee)?.origin === 'untied' ? node.callee : receiverOf(node, ...MUTATORS)
}

function isOutside(file: FileModel, fn: Fn, target: Node): boolean {
  const definition = variableOf(file, rootOf(target))?.definitions[0]
  if (!definition || !contains(fn, definition.name) || definition.isParameter) return true
  // A local name for something that was there before, as in `const list = this.lists.get(key)`.
  const initial = definition.node.type === 'VariableDeclarator' && definition.node.init ? unwrap(definition.node.init) : undefined
  return !!initial && (!!objectOf(initial) || (initial.type === 'CallExpression' && lastNameOf(initial.callee) === 'get')) && unwrap(target).type !== 'Literal'
}

/** In source order, with those made through `forEach` and through local functions. */
export const mutationsOf: Question<Fn, Mutation[]> = question([], (file, fn) => file.syntax
  .own(fn, 'AssignmentExpression', 'UpdateExpression', 'UnaryExpression', 'CallExpression', 'ArrowFunctionExpression', 'FunctionExpression')
  .flatMap(node => {
    const inner = isFunction(node) ? iteratedBy(node) && node : node.type === 'CallExpression' ? calleeOf(file, node) : undefined
    if (inner) return [...new Set(mutationsOf(file, inner).map(({ target }) => target))].map(target => ({ node, target }))
    const starts = node.type === 'CallExpression' && (platformNameOf(file, node.callee) === 'setInterval' || disposerOf(file, node)?.origin === 'untied')
    if (starts) return [{ node, target: node }]
    const target = targetOf(file, node)
    return target && isOutside(file, fn, target) ? [{ node, target: identityOf(file, target) }] : []
  }))
