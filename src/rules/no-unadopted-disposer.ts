import { cannotRace, chainedHandoversOf, isOrderAtStake, obstacleTo } from '../model/adoption.js'
import { labelOf } from '../model/labels.js'
import { awaitedDisposerAt, exactDisposerAt } from '../model/wrappers.js'
import { yieldAfterWaits } from '../rewrites/yield-after-waits.js'
import { createRule } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: {
      description: 'Do not yield a disposer for the sake of order where Cordis will not adopt it',
      level: 'error',
      affects: 'cordis-4',
    },
    hasSuggestions: true,
    schema: [],
    messages: {
      'async-generator': 'An async generator awaits what it yields and hands Cordis another function, so `{{disposer}}` stays on the fiber and runs concurrently with the other cleanups. Finish the awaits first, then yield it from a synchronous `ctx.effect(function* () { … })`.',
      'plugin-body': 'What a plugin body or `[Service.init]` yields has no order, so `{{disposer}}` runs concurrently with the other cleanups. Move the yields into `ctx.effect(function* () { … })`.',
      'awaited': 'Awaiting a disposer, or returning it from an async function, gives another function, so the effect behind `{{disposer}}` stays on the fiber and runs concurrently with the other cleanups. Keep the result of `ctx.effect()` itself, and yield that.',
      'other-fiber': '`{{disposer}}` belongs to another fiber, so this effect cannot adopt it, and that fiber runs it without waiting for the cleanups here. Make it on the same context as this effect.',
      'move': 'Yield the disposers from a synchronous effect, after the last wait.',
    },
  },
  find: link => chainedHandoversOf(link).flatMap(placed => {
    const site = placed.handover
    const awaited = awaitedDisposerAt(site)
    const disposer = awaited ?? exactDisposerAt(site)
    const obstacle = disposer && (obstacleTo(placed, disposer) ?? (awaited ? 'awaited' as const : undefined))
    if (!obstacle || cannotRace(link, placed, disposer) || !isOrderAtStake(link, placed, disposer)) return []
    return [{
      site,
      messageId: obstacle,
      data: { disposer: labelOf(site.op) },
      remedies: file => ({
        suggest: [{ messageId: 'move', fix: obstacle === 'async-generator' ? yieldAfterWaits(file, site.frame) : undefined }],
      }),
    }]
  }),
})
