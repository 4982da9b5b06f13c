// Tells a `finally` that is meant for unload from one that is meant for set-up.
import { question, type FileModel, type Question } from '../file-model.js'
import {
  ancestorsOf, contains, isBefore, isNullish, lastNameOf, methodCallOn, objectOf, receiverOf, unwrap, type Call, type Fn, type Node,
  type NodeOf,
} from '../syntax/ast.js'
import type { Variable } from '../syntax/bindings.js'
import { identityOf, type Identity } from '../syntax/identity.js'
import { platformNameOf, variableOf } from '../syntax/variables.js'
import { directCallsOf } from './flow.js'
import { isLogging, onlyAsksFor } from './releases.js'

type Try = NodeOf<'TryStatement'>

/** These tell someone that set-up is over. */
const SIGNALS = /^(?:resolve|reject|emit)$/

function variablesIn(file: FileModel, node: Node): Variable[] {
  return file.syntax.within(node, 'Identifier').flatMap(name => variableOf(file, name) ?? [])
}

/** The `try` clears the variable or empties the list, so only a failure leaves something to release. */
function isGivenUp(file: FileModel, { block }: Try, node: Node): boolean {
  const emptied = file.syntax.ownIn(block, 'AssignmentExpression', 'CallExpression').flatMap(step => {
    if (step.type === 'CallExpression') return receiverOf(step, 'splice', 'clear') ?? []
    if (isNullish(step.right)) return step.left
    return lastNameOf(step.left) === 'length' ? objectOf(step.left) ?? [] : []
  })
  return emptied.some(name => variablesIn(file, node).includes(variableOf(file, unwrap(name))!))
}

function testOf(node: Node): Node | null | undefined {
  if (node.type === 'LogicalExpression') return node.left
  return 'test' in node ? node.test : undefined
}

function mayReturnBefore(file: FileModel, block: NodeOf<'BlockStatement'>, step: Node): boolean {
  return block.body
    .some(each => each.type === 'IfStatement' && isBefore(each, step) && file.syntax.within(each, 'ReturnStatement').length > 0)
}

/** Whether a step of `finally` runs only if the `try` did not get to its end. */
function isRollback(file: FileModel, statement: Try, step: Node): boolean {
  const { handler, finalizer } = statement
  return isGivenUp(file, statement, step) || [...ancestorsOf(step, finalizer!.parent)].some(ancestor => {
    if (ancestor.type === 'ForOfStatement') return isGivenUp(file, statement, ancestor.right)
    if (ancestor.type === 'CallExpression') return isLogging(ancestor) || isGivenUp(file, statement, ancestor.callee)
    if (ancestor.type === 'BlockStatement') return mayReturnBefore(file, ancestor, step)
    const test = testOf(ancestor)
    if (!test) return false
    const isSetOnFailure = variablesIn(file, test).some(({ writes }) => writes.some(write => handler && contains(handler, write)))
    return contains(test, step) || isSetOnFailure || step.type !== 'CallExpression' || !onlyAsksFor(file, test, step)
  })
}

function isForSetUp(file: FileModel, { block }: Try, call: Call): boolean {
  const endsDeadline = platformNameOf(file, call.callee) === 'clearTimeout' && file.syntax.ownIn(block, 'AwaitExpression').length > 0
  return endsDeadline || isLogging(call) || SIGNALS.test(lastNameOf(call.callee) ?? '')
}

/** Where a function first assigns to each property. */
const firstChangesOf: Question<Fn, Map<Identity, Node>> = question(new Map(), (file, fn) => {
  const assignments = file.syntax.own(fn, 'AssignmentExpression').filter(({ left }) => objectOf(left))
  return new Map(assignments.reverse().map(node => [identityOf(file, node.left), node]))
})

/** What a step assigns to or deletes. A flag that is set to `true` or `false` is bookkeeping. */
function restoredBy(step: NodeOf<'AssignmentExpression' | 'UnaryExpression'>): Node | undefined {
  if (step.type === 'UnaryExpression') return step.operator === 'delete' ? step.argument : undefined
  const isFlag = unwrap(step.right).type === 'Literal' && !isNullish(step.right)
  return isFlag ? undefined : step.left
}

/** `target.method = original`, after the function has replaced it. */
function restorationsOf(file: FileModel, fn: Fn, finalizer: Node): Node[] {
  return file.syntax.ownIn(finalizer, 'AssignmentExpression', 'UnaryExpression').filter(node => {
    const target = restoredBy(node)
    const change = target && firstChangesOf(file, fn).get(identityOf(file, target))
    return change && isBefore(change, finalizer)
  })
}

/** Whether the `finally` of a generator's `try` releases something whenever set-up succeeds. */
export function holdsCleanup(file: FileModel, fn: Fn, statement: Try): boolean {
  const finalizer = statement.finalizer!
  const calls = directCallsOf(file, finalizer).filter(call => !isForSetUp(file, statement, call))
  return [...calls, ...restorationsOf(file, fn, finalizer)].some(step => !isRollback(file, statement, step))
}

/** `using stack = new DisposableStack()` with `stack.move()` releases nothing once set-up has succeeded. */
export function handsOverContents(file: FileModel, declaration: NodeOf<'VariableDeclaration'>): boolean {
  return declaration.declarations.some(({ id }) => variableOf(file, id)?.reads.some(read => methodCallOn(read, 'move')))
}
