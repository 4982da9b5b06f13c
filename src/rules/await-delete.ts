import { createRule } from '../analysis/create-rule.js'
import { cleanupsOf } from '../analysis/lifecycle/effects.js'
import { isDropped, returnersOf, waiterOf } from '../analysis/lifecycle/flow.js'
import { applicable } from '../analysis/rewrites/edits.js'
import { waitForFibers } from '../analysis/rewrites/wait-for-fibers.js'
import { cordisCalls } from '../analysis/values/calls.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Do not treat `registry.delete()` as if it waited for teardown', level: 'error', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      noWait: '`registry.delete()` only starts the teardown and returns no promise, so what follows runs while the plugin is still cleaning up. Wait for its fibers: `await Promise.allSettled(fibers.map(fiber => fiber.await()))`.',
      noWaitOnCordis3: '`registry.delete()` only starts the teardown and returns no promise, so what follows runs while the plugin is still cleaning up. Have the plugin keep the promise of its cleanup, and await that.',
      waitForFibers: 'Wait for the fibers of the deleted plugin.',
    },
  },
  trigger: /[rR]egistry/,
  create(context, file) {
    for (const { call } of cordisCalls(file, ['delete'], each => !isDropped(file, each))) {
      const isOnCordis4 = file.runsOnly('cordis-4')
      // Cordis 3 waits for no disposer, so returning from one changes nothing there.
      const isWaitedFor = waiterOf(file, call) ?? (isOnCordis4 && returnersOf(file, call).some(fn => cleanupsOf(file).has(fn)))
      if (!isWaitedFor) continue
      context.report({
        node: call,
        messageId: isOnCordis4 ? 'noWait' : 'noWaitOnCordis3',
        suggest: isOnCordis4 ? applicable({ messageId: 'waitForFibers', fix: waitForFibers(file, call) }) : [],
      })
    }
  },
})
