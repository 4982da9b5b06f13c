import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { handoversOf } from '../analysis/lifecycle/effects.js'
import { invocationsOfValue, isDropped, waiterOn } from '../analysis/lifecycle/flow.js'
import { pluginSettingUp } from '../analysis/lifecycle/set-up.js'
import { labelOf, standsInBlock, statementAfter, type Fixer } from '../analysis/rewrites/edits.js'
import { argumentOf, enclosingFunction, isBefore, objectOf, parentOf, receiverOf, unwrap, wrapped, type Call, type Node } from '../analysis/syntax/ast.js'
import { isSameReference } from '../analysis/syntax/identity.js'
import { functionOf, resolve, usesOf } from '../analysis/syntax/resolve.js'
import { importOf } from '../analysis/syntax/variables.js'
import { cordisCalls } from '../analysis/values/calls.js'
import { shapeOf } from '../analysis/values/shapes.js'
import { valueOf } from '../analysis/values/value-of.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Do not await what does not wait: an uncalled disposer, `emit()`, an early `update()`', level: 'warn', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      uncalled: 'This awaits the disposer `{{name}}` without calling it, so nothing is cleaned up. Write `await {{name}}()`.',
      emit: '`emit()` returns nothing, so this `await` does not wait for async listeners. Write `await ctx.parallel(…)`.',
      update: 'On this Cordis, `update()` returns before the plugin has restarted. Follow it with `await {{name}}.await()`.',
      updateOnCordis3: 'On Cordis 3, `update()` returns before the plugin has restarted. Have the plugin keep the promise of its set-up, and await that.',
      call: 'Call the disposer.',
      parallel: 'Wait for the listeners with `parallel`.',
      wait: 'Wait for the restart.',
    },
  },
  trigger: /\bawait\b/,
  create(context, file) {
    for (const { argument, parent } of file.syntax.all('AwaitExpression')) {
      const node = unwrap(argument)
      if (parent.type !== 'ExpressionStatement' || !/^(?:Identifier|MemberExpression)$/.test(node.type) || !isUncalledDisposer(file, node)) continue
      const suggest = wrapped(node) === node ? [{ messageId: 'call' as const, fix: (fixer: Fixer) => fixer.insertTextAfter(node, '()') }] : []
      context.report({ node, messageId: 'uncalled', data: { name: labelOf(file, node) }, suggest })
    }
    for (const { call, name, owner } of cordisCalls(file, ['emit', 'update'], each => !isDropped(file, each) && usesOf(file, each).some(use => waiterOn(file, use)))) {
      const callee = unwrap(call.callee)
      const receiver = objectOf(callee)
      if (name === 'emit') {
        const key = callee.type === 'MemberExpression' && !callee.computed ? callee.property : undefined
        context.report({ node: call, messageId: 'emit', suggest: key ? [{ messageId: 'parallel', fix: fixer => fixer.replaceText(key, 'parallel') }] : [] })
      } else if (receiver && file.runsOnly('early-update') && !waitsForRestart(file, call, receiver)) {
        // A plugin that waited for its own restart during set-up would never finish either.
        if (owner.node === pluginSettingUp(file, call)?.node) continue
        const isOnCordis4 = file.runsOnly('cordis-4')
        const statement = parentOf(parentOf(call))
        const wait = statementAfter(file, statement, `await ${file.textOf(receiver)}.await()`)
        const canAppend = isOnCordis4 && statement.type === 'ExpressionStatement' && standsInBlock(statement) && /^[\w$.#]+$/.test(file.textOf(receiver))
        context.report({
          node: call,
          messageId: isOnCordis4 ? 'update' : 'updateOnCordis3',
          data: { name: labelOf(file, receiver) },
          suggest: canAppend ? [{ messageId: 'wait', fix: fixer => fixer.insertTextAfter(statement, wait) }] : [],
        })
      }
    }
  },
})

/** Awaiting the disposer of an async effect waits for its set-up, which is a valid idiom. */
function isUncalledDisposer(file: FileModel, node: Node): boolean {
  const value = valueOf(file, node)
  if (value?.kind !== 'disposer') return value?.kind === 'scope-dispose'
  // On Cordis 3 only the disposer of an effect gives a promise of its cleanup.
  if ((value.origin !== 'effect' && !file.runsOnly('cordis-4')) || invocationsOfValue(file, resolve(file, node)).some(call => isBefore(node, call))) return false
  if (value.origin !== 'effect') return value.origin !== 'tied' || value.isExact
  const argument = value.call && argumentOf(value.call, 0)
  const body = argument && functionOf(file, argument)
  return !!body && !body.async && (body.generator || handoversOf(file, body).every(({ value: result }) => isCleanup(file, result)))
}

function isCleanup(file: FileModel, result: Node): boolean {
  return ['function', 'array', 'nothing'].includes(shapeOf(file, result) ?? (importOf(file, result) ? 'function' : ''))
}

function waitsForRestart(file: FileModel, update: Call, fiber: Node): boolean {
  const waits = file.syntax.within(enclosingFunction(update) ?? file.sourceCode.ast, 'CallExpression', 'AwaitExpression').filter(node => isBefore(update, node))
  return waits.some(node => {
    if (node.type === 'CallExpression') return !!receiverOf(node, 'await')
    const awaited = unwrap(node.argument)
    return (awaited.type === 'CallExpression' ? awaited.arguments : [awaited]).some(each => isSameReference(file, each, fiber))
  })
}
