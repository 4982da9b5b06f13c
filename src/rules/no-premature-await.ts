import { createRule } from '../analysis/create-rule.js'
import { isDropped, waiterOn } from '../analysis/lifecycle/flow.js'
import { isUncalledDisposer, waitsForRestart } from '../analysis/lifecycle/premature-awaits.js'
import { pluginSettingUp } from '../analysis/lifecycle/set-up.js'
import { applicable, labelOf } from '../analysis/rewrites/edits.js'
import { callDisposer, emitInParallel, waitForRestart } from '../analysis/rewrites/premature-awaits.js'
import { objectOf, unwrap, type Call } from '../analysis/syntax/ast.js'
import { usesOf } from '../analysis/syntax/resolve.js'
import { cordisCalls } from '../analysis/values/calls.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: {
      description: 'Do not await what does not wait: an uncalled disposer, `emit()`, an early `update()`',
      level: 'warn',
      affects: 'all',
    },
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
      const isReference = node.type === 'Identifier' || node.type === 'MemberExpression'
      if (parent.type !== 'ExpressionStatement' || !isReference || !isUncalledDisposer(file, node)) continue
      const suggest = applicable({ messageId: 'call', fix: callDisposer(node) })
      context.report({ node, messageId: 'uncalled', data: { name: labelOf(file, node) }, suggest })
    }
    const isAwaited = (call: Call): boolean => !isDropped(file, call) && usesOf(file, call).some(use => waiterOn(file, use))
    for (const { call, name, owner } of cordisCalls(file, ['emit', 'update'], isAwaited)) {
      const receiver = objectOf(call.callee)
      if (name === 'emit') {
        context.report({ node: call, messageId: 'emit', suggest: applicable({ messageId: 'parallel', fix: emitInParallel(call) }) })
      } else if (receiver && file.runsOnly('early-update') && !waitsForRestart(file, call, receiver)) {
        // A plugin that waited for its own restart during set-up would never finish either.
        if (owner.node === pluginSettingUp(file, call)?.node) continue
        const isOnCordis4 = file.runsOnly('cordis-4')
        context.report({
          node: call,
          messageId: isOnCordis4 ? 'update' : 'updateOnCordis3',
          data: { name: labelOf(file, receiver) },
          suggest: isOnCordis4 ? applicable({ messageId: 'wait', fix: waitForRestart(file, call, receiver) }) : [],
        })
      }
    }
  },
})
