import { ancestorsOf, contains, isBefore, isNullish, parentOf, unwrap, type Call, type Fn, type Node, type NodeOf } from '../analysis/ast.js'
import type { Variable } from '../analysis/bindings.js'
import { createRule } from '../analysis/create-rule.js'
import { generatorBodiesOf, generatorsOf } from '../analysis/effects.js'
import type { FileModel } from '../analysis/file-model.js'
import { directCallsOf } from '../analysis/flow.js'
import { isLogging, onlyAsksFor } from '../analysis/releases.js'
import { yieldFinalizer, yieldUsing } from '../analysis/rewrites/yield-cleanup.js'
import { variableOf } from '../analysis/variables.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Do not put cleanup in `finally` or `using` around a yield of an effect', level: 'error', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      finally: 'Cordis runs the generator to its end during set-up, so this `finally` runs then, and not on unload. Yield the cleanup as a disposer.',
      using: 'Cordis runs the generator to its end during set-up, so this `using` releases its value then, and not on unload. Declare it with `const` and yield a disposer.',
      yieldDisposer: 'Yield the cleanup as a disposer.',
    },
  },
  trigger: /\bfinally\b|\busing\s/,
  create(context, file) {
    for (const fn of generatorBodiesOf(file).flatMap(body => generatorsOf(file, body.fn))) {
      const yields = file.syntax.own(fn, 'YieldExpression')
      for (const statement of file.syntax.own(fn, 'TryStatement')) {
        const { block, finalizer } = statement
        if (!finalizer || !yields.some(site => contains(block, site)) || yields.some(site => contains(finalizer, site))) continue
        if (!directCallsOf(file, fn).some(call => contains(finalizer, call) && !isLogging(call) && !isRollback(file, fn, statement, call))) continue
        const fix = yieldFinalizer(file, statement)
        context.report({ node: finalizer, messageId: 'finally', suggest: fix ? [{ messageId: 'yieldDisposer', fix }] : [] })
      }
      for (const declaration of file.syntax.own(fn, 'VariableDeclaration')) {
        if (!declaration.kind.endsWith('using') || !yields.some(site => isBefore(declaration, site) && contains(declaration.parent, site))) continue
        if (handsOverContents(file, declaration)) continue
        const fix = yieldUsing(file, declaration)
        context.report({ node: declaration, messageId: 'using', suggest: fix ? [{ messageId: 'yieldDisposer', fix }] : [] })
      }
    }
  },
})

/** A call that runs only if the `try` did not get to its end, or an argument of a log message. */
function isRollback(file: FileModel, fn: Fn, { block, handler, finalizer }: NodeOf<'TryStatement'>, call: Call): boolean {
  const variablesIn = (node: Node): Variable[] => file.syntax.within(node, 'Identifier').flatMap(name => variableOf(file, name) ?? [])
  const used = variablesIn(call)
  const isGivenUp = file.syntax.own(fn, 'AssignmentExpression').some(assignment => contains(block, assignment) && isNullish(assignment.right) && used.includes(variableOf(file, unwrap(assignment.left))!))
  return isGivenUp || [...ancestorsOf(call, finalizer!.parent)].some(ancestor => {
    if (ancestor.type === 'CallExpression') return isLogging(ancestor)
    if (ancestor.type === 'BlockStatement') return ancestor.body.some(step => step.type === 'IfStatement' && isBefore(step, call) && file.syntax.within(step, 'ReturnStatement').length > 0)
    const test = ancestor.type === 'IfStatement' || ancestor.type === 'ConditionalExpression' ? ancestor.test : ancestor.type === 'LogicalExpression' ? ancestor.left : undefined
    if (!test) return false
    const isSetOnFailure = variablesIn(test).some(({ writes }) => writes.some(write => handler && contains(handler, write)))
    return contains(test, call) || isSetOnFailure || !onlyAsksFor(file, test, call)
  })
}

/** `using stack = new DisposableStack()` with `stack.move()` releases nothing once set-up has succeeded. */
function handsOverContents(file: FileModel, declaration: NodeOf<'VariableDeclaration'>): boolean {
  return file.syntax.callsNamed('move').some(call => file.syntax.within(call.callee, 'Identifier').some(name => {
    const definition = variableOf(file, name)?.definitions[0]
    return !!definition && parentOf(definition.node) === declaration
  }))
}
