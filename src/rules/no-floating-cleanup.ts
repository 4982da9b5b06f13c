import { createRule } from '../analysis/create-rule.js'
import { cleanupsOf } from '../analysis/lifecycle/effects.js'
import { floatingWorkOf } from '../analysis/lifecycle/floating-work.js'
import { awaitInCleanup } from '../analysis/rewrites/await-in-cleanup.js'
import { applicable, labelOf } from '../analysis/rewrites/edits.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Return or await the async work that a disposer starts', level: 'warn', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      floating: 'This disposer drops the promise of `{{call}}`, so unload ends, and a reload begins, while the cleanup is still running. Return or await it.',
      wait: 'Wait for the promise.',
    },
  },
  create(context, file) {
    for (const [fn, body] of cleanupsOf(file)) {
      for (const { call, start } of floatingWorkOf(file, fn, body)) {
        context.report({
          node: call,
          messageId: 'floating',
          data: { call: labelOf(file, start) },
          suggest: applicable({ messageId: 'wait', fix: awaitInCleanup(file, fn, call) }),
        })
      }
    }
  },
})
