import { cleanupsRunAtSetUp } from '../model/early-cleanups.js'
import { labelOf } from '../model/labels.js'
import { deferCleanup } from '../rewrites/defer-cleanup.js'
import { createRule } from './support/create-rule.js'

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
  find: link => cleanupsRunAtSetUp(link).map(cleanup => ({
    site: cleanup.site,
    messageId: cleanup.kind,
    data: { cleanup: labelOf(cleanup.site.op) },
    remedies: file => ({ suggest: [{ messageId: 'defer', fix: deferCleanup(file, cleanup) }] }),
  })),
})
