// Tells a `finally` that is meant for unload from one that is meant for set-up.
import { ancestorsOf, contains, isBefore, isNullish, isWriteTarget, lastNameOf, memberOn, methodCallOn, objectOf, unwrap, type Call, type Fn, type Node, type NodeOf } from './ast.js'
import type { Variable } from './bindings.js'
import type { FileModel } from './file-model.js'
import { directCallsOf } from './flow.js'
import { isSameReference } from './identity.js'
import { isLogging, onlyAsksFor } from './releases.js'
import { platformNameOf, variableOf } from './variables.js'

type Try = NodeOf<'TryStatement'>

/** These tell someone that set-up is over. */
const SIGNALS = /^(?:resolve|reject|emit)$/

function variablesIn(file: FileModel, node: Node): Variable[] {
  return file.syntax.within(node, 'Identifier').flatMap(name => variableOf(file, name) ?? [])
}

/** The `try` clears the variable or empties the list, so only a failure leaves something to release. */
function isGivenUp(file: FileModel, { block }: Try, node: Node): boolean {
  return variablesIn(file, node).some(({ reads, writes }) => {
    const isCleared = writes.some(write => write.parent.type === 'AssignmentExpression' && contains(block, write) && isNullish(write.parent.right))
    return isCleared || reads.some(read => contains(block, read) && (methodCallOn(read, 'splice', 'clear') ?? (lastNameOf(memberOn(read) ?? read) === 'length' && isWriteTarget(memberOn(read)!))))
  })
}

/** Whether a step of `finally` runs only if the `try` did not get to its end. */
function isRollback(file: FileModel, statement: Try, step: Node): boolean {
  const { handler, finalizer } = statement
  return isGivenUp(file, statement, step) || [...ancestorsOf(step, finalizer!.parent)].some(ancestor => {
    if (ancestor.type === 'ForOfStatement') return isGivenUp(file, statement, ancestor.right)
    if (ancestor.type === 'CallExpression') return isLogging(ancestor) || isGivenUp(file, statement, ancestor.callee)
    if (ancestor.type === 'BlockStatement') return ancestor.body.some(each => each.type === 'IfStatement' && isBefore(each, step) && file.syntax.within(each, 'ReturnStatement').length > 0)
    const test = 'test' in ancestor ? ancestor.test : ancestor.type === 'LogicalExpression' ? ancestor.left : undefined
    if (!test) return false
    const isSetOnFailure = variablesIn(file, test).some(({ writes }) => writes.some(write => handler && contains(handler, write)))
    return contains(test, step) || isSetOnFailure || step.type !== 'CallExpression' || !onlyAsksFor(file, test, step)
  })
}

function isForSetUp(file: FileModel, fn: Fn, { block }: Try, call: Call): boolean {
  const endsDeadline = platformNameOf(file, call.callee) === 'clearTimeout' && file.syntax.own(fn, 'AwaitExpression').some(wait => contains(block, wait))
  return endsDeadline || isLogging(call) || SIGNALS.test(lastNameOf(call.callee) ?? '')
}

/** `target.method = original`, after the function has replaced it. A flag that is set to `true` or `false` is bookkeeping. */
function restorationsOf(file: FileModel, fn: Fn, finalizer: Node): Node[] {
  const changes = file.syntax.own(fn, 'AssignmentExpression', 'UnaryExpression').flatMap(node => {
    const target = node.type === 'AssignmentExpression' ? node.left : node.operator === 'delete' ? node.argument : undefined
    const isFlag = node.type === 'AssignmentExpression' && unwrap(node.right).type === 'Literal' && !isNullish(node.right)
    return target && objectOf(target) ? [{ node, target, isFlag }] : []
  })
  return changes
    .filter(({ node, target, isFlag }) => contains(finalizer, node) && !isFlag && changes.some(earlier => isBefore(earlier.node, finalizer) && isSameReference(file, earlier.target, target)))
    .map(({ node }) => node)
}

/** Whether the `finally` of a generator's `try` releases something whenever set-up succeeds. */
export function holdsCleanup(file: FileModel, fn: Fn, statement: Try): boolean {
  const finalizer = statement.finalizer!
  const calls = directCallsOf(file, fn).filter(call => contains(finalizer, call) && !isForSetUp(file, fn, statement, call))
  return [...calls, ...restorationsOf(file, fn, finalizer)].some(step => !isRollback(file, statement, step))
}

/** `using stack = new DisposableStack()` with `stack.move()` releases nothing once set-up has succeeded. */
export function handsOverContents(file: FileModel, declaration: NodeOf<'VariableDeclaration'>): boolean {
  return declaration.declarations.some(({ id }) => variableOf(file, id)?.reads.some(read => methodCallOn(read, 'move')))
}
