import { createRule } from '../analysis/create-rule.js'
import { isHeldUntilLater, isOrderAtStake, obstacleTo } from '../analysis/lifecycle/adoption.js'
import { generatorBodiesOf, handoversOf } from '../analysis/lifecycle/effects.js'
import { labelOf } from '../analysis/rewrites/edits.js'
import { disposerOf } from '../analysis/values/value-of.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: {
      description: 'Do not yield a disposer for the sake of order where Cordis will not adopt it',
      level: 'error',
      affects: 'cordis-4',
    },
    schema: [],
    messages: {
      'async-generator': 'An async generator awaits what it yields and hands Cordis another function, so `{{disposer}}` stays on the fiber and runs concurrently with the other cleanups. Finish the awaits first, then yield it from a synchronous `ctx.effect(function* () { … })`.',
      'plugin-body': 'What a plugin body or `[Service.init]` yields has no order, so `{{disposer}}` runs concurrently with the other cleanups. Move the yields into `ctx.effect(function* () { … })`.',
      'other-fiber': '`{{disposer}}` belongs to another fiber, so this effect cannot adopt it, and that fiber runs it without waiting for the cleanups here. Make it on the same context as this effect.',
    },
  },
  trigger: /\byield\b/,
  create(context, file) {
    for (const body of generatorBodiesOf(file)) {
      for (const handover of handoversOf(file, body.fn)) {
        const disposer = disposerOf(file, handover.value)
        const obstacle = disposer?.isExact && disposer.unloads !== body.owner && obstacleTo(file, body, disposer)
        if (!obstacle || isHeldUntilLater(file, body, handover, disposer) || !isOrderAtStake(file, body, handover, disposer)) continue
        context.report({ node: handover.value, messageId: obstacle, data: { disposer: labelOf(file, handover.value) } })
      }
    }
  },
})
