import { createRule } from '../analysis/create-rule.js'
import { cleanupsRunAtSetUp } from '../analysis/lifecycle/early-cleanups.js'
import { labelOf, needsItsFunction, wrapInArrow, type Rewrite } from '../analysis/rewrites/edits.js'
import { returnerOf } from '../analysis/syntax/ast.js'
import { disposerOf } from '../analysis/values/value-of.js'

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
    for (const { kind, node, deferred } of cleanupsRunAtSetUp(file)) {
      // A disposer is handed over as it is, since a wrapper could not be adopted.
      const isBare = node.type === 'CallExpression' && node.arguments.length === 0 && !node.optional && (node === deferred || returnerOf(node) === deferred) && disposerOf(file, node.callee)?.isExact
      const fix: Rewrite = fixer => isBare ? fixer.replaceText(node, file.textOf(node.callee)) : wrapInArrow(fixer, deferred)
      context.report({
        node,
        messageId: kind,
        data: { cleanup: labelOf(file, node) },
        suggest: needsItsFunction(file, deferred) ? [] : [{ messageId: 'defer', fix }],
      })
    }
  },
})
