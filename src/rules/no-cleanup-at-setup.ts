import { createRule } from '../analysis/create-rule.js'
import { cleanupsRunAtSetUp } from '../analysis/lifecycle/early-cleanups.js'
import { deferCleanup } from '../analysis/rewrites/defer-cleanup.js'
import { applicable, labelOf } from '../analysis/rewrites/edits.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Hand an effect its cleanup as a function, instead of running it', level: 'error', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      body: 'An effect runs its body at once, so `{{cleanup}}` happens during set-up, and nothing happens on unload. Return the cleanup as a function: `ctx.effect(() => () => …)`.',
      disposer: 'An effect runs its body at once, so `{{cleanup}}` is called during set-up. Return it from the body: `ctx.effect(() => {{cleanup}})`.',
      called: '`{{cleanup}}` is called here, during set-up, and nothing happens on unload. Hand over a function: `() => {{cleanup}}`.',
      defer: 'Run the cleanup on unload.',
    },
  },
  create(context, file) {
    for (const cleanup of cleanupsRunAtSetUp(file)) {
      const { kind, node } = cleanup
      context.report({
        node,
        messageId: kind,
        data: { cleanup: labelOf(file, node) },
        suggest: applicable({ messageId: 'defer', fix: deferCleanup(file, cleanup) }),
      })
    }
  },
})
