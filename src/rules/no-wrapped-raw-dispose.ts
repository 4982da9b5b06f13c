import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { isAdoptedByAll, isAwaitedLater, isHeldUntilLater, isOrderAtStake, obstacleTo } from '../analysis/lifecycle/adoption.js'
import { generatorBodiesOf, handoversOf, type Body, type Handover } from '../analysis/lifecycle/effects.js'
import { isReadableAt, isYieldedExactly, mayNeedThis, wrapperOf, type Forward, type Wrapper } from '../analysis/lifecycle/wrappers.js'
import { applicable, labelOf } from '../analysis/rewrites/edits.js'
import { replaceWrapper } from '../analysis/rewrites/replace-wrapper.js'
import { splitWrapper } from '../analysis/rewrites/split-wrapper.js'
import { actionOf, contains, isFunction, stepsOf, unwrap } from '../analysis/syntax/ast.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: {
      description: 'Yield the exact disposer from an effect generator, not a wrapper around it',
      level: 'error',
      affects: 'cordis-4',
    },
    fixable: 'code',
    hasSuggestions: true,
    schema: [],
    messages: {
      wrapped: 'This wrapper leaves `{{exact}}` on the fiber, where it runs concurrently with the other cleanups. Yield `{{exact}}` itself.',
      unadoptable: 'This wrapper leaves `{{exact}}` on its fiber, where it runs concurrently with the other cleanups. Yield `{{exact}}` itself, from a synchronous `ctx.effect(function* () { … })` on the context that made it.',
      yieldExact: 'Yield `{{exact}}` itself.',
      split: 'Yield `{{exact}}` on its own, beside the rest of this cleanup.',
    },
  },
  trigger: /\byield\b/,
  create(context, file) {
    for (const body of generatorBodiesOf(file)) {
      for (const handover of handoversOf(file, body.fn)) {
        const { value, site } = handover
        const wrapper = wrapperOf(file, value)
        const forward = wrapper?.forwards.find(each => races(file, body, handover, wrapper, each))
        if (!wrapper || !forward) continue

        const data = { exact: exactLabelOf(file, forward) }
        if (obstacleTo(file, body, forward.disposer)) {
          context.report({ node: value, messageId: 'unadoptable', data })
          continue
        }
        const report = { node: value, messageId: 'wrapped', data } as const
        if (!isReadableAt(file, forward, site) || isAwaitedLater(file, body, handover, forward.target)) {
          context.report(report)
        } else if (wrapper.onlyForwards) {
          const fix = replaceWrapper(file, value, forward)
          const isSafe = !mayNeedThis(file, forward) && isAdoptedByAll(file, handover, forward.disposer)
          context.report({ ...report, fix: isSafe ? fix : null, suggest: isSafe ? [] : [{ messageId: 'yieldExact', data, fix }] })
        } else {
          const fix = wrapper.node === unwrap(value) ? splitWrapper(file, site, wrapper, forward) : undefined
          context.report({ ...report, suggest: applicable({ messageId: 'split', data, fix }) })
        }
      }
    }
  },
})

function exactLabelOf(file: FileModel, { exactText, disposer, target }: Forward): string {
  if (exactText !== undefined) return exactText.replace(/\s+/g, '')
  return disposer.origin === 'fiber' ? 'scope.rawDispose' : labelOf(file, target)
}

/** Whether the wrapper leaves the disposer to run concurrently with cleanups that it was meant to follow. */
function races(file: FileModel, body: Body, handover: Handover, wrapper: Wrapper, forward: Forward): boolean {
  const { disposer, call } = forward
  // An effect cannot adopt itself, or the Fiber that it runs on.
  if (disposer.unloads === body.owner || (disposer.call && contains(disposer.call, handover.position))) return false
  if (isYieldedExactly(file, forward) || isHeldUntilLater(file, body, handover, disposer)) return false
  const isPlainStep = !isFunction(wrapper.node) || wrapper.onlyForwards || stepsOf(wrapper.node).some(step => actionOf(step) === call)
  const obstacle = obstacleTo(file, body, disposer)
  return (isPlainStep && (!obstacle || obstacle === 'async-generator')) || isOrderAtStake(file, body, handover, disposer)
}
