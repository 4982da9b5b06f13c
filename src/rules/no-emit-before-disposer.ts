import { createRule } from '../analysis/create-rule.js'
import { earlyEmitOf, emitsOf } from '../analysis/lifecycle/early-emits.js'
import { bodiesOf } from '../analysis/lifecycle/effects.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Hand over the undo of a change before announcing it with `emit`', level: 'error', affects: 'all' },
    schema: [],
    messages: {
      emit: 'If a listener throws here, the effect never hands over its disposer, and the change on line {{line}} stays for good. Yield the undo before this `emit`, or emit after `ctx.effect` has returned.',
    },
  },
  trigger: /\bemit\b/,
  create(context, file) {
    if (emitsOf(file).size === 0) return
    for (const { fn } of bodiesOf(file)) {
      const early = earlyEmitOf(file, fn)
      if (early) context.report({ node: early.emit, messageId: 'emit', data: { line: early.change.node.loc.start.line } })
    }
  },
})
