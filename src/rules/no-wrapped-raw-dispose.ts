import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { isAdoptedByAll, isAwaitedLater, isHeldUntilLater, isOrderAtStake, obstacleTo } from '../analysis/lifecycle/adoption.js'
import { generatorBodiesOf, handoversOf, type Body, type Handover } from '../analysis/lifecycle/effects.js'
import { isReadableAt, isYieldedExactly, mayNeedThis, wrapperOf, type Forward, type Wrapper } from '../analysis/lifecycle/wrappers.js'
import { labelOf, removeIfOnlyUse, replaceKeepingComments, type Fix, type Fixer } from '../analysis/rewrites/edits.js'
import { splitWrapper } from '../analysis/rewrites/split-wrapper.js'
import { actionOf, contains, isFunction, stepsOf, unwrap } from '../analysis/syntax/ast.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Yield the exact disposer from an effect generator, not a wrapper around it', level: 'error', affects: 'cordis-4' },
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

        const data = { exact: forward.exactText?.replace(/\s+/g, '') ?? (forward.disposer.origin === 'fiber' ? 'scope.rawDispose' : labelOf(file, forward.target)) }
        if (obstacleTo(file, body, forward.disposer)) {
          context.report({ node: value, messageId: 'unadoptable', data })
          continue
        }
        const isReadable = isReadableAt(file, forward, site) && !isAwaitedLater(file, body, handover, forward.target)
        const yieldExact = (fixer: Fixer): Fix[] => [...removeIfOnlyUse(file, fixer, value), ...replaceKeepingComments(file, fixer, value, forward.exactText!, forward.target)]
        const isSafe = isReadable && wrapper.onlyForwards && !mayNeedThis(file, forward) && isAdoptedByAll(file, handover, forward.disposer)
        const split = isReadable && !wrapper.onlyForwards && wrapper.node === unwrap(value) ? splitWrapper(file, site, wrapper, forward) : undefined
        context.report({
          node: value,
          messageId: 'wrapped',
          data,
          fix: isSafe ? yieldExact : null,
          suggest: split ? [{ messageId: 'split', data, fix: split }] : isReadable && wrapper.onlyForwards && !isSafe ? [{ messageId: 'yieldExact', data, fix: yieldExact }] : [],
        })
      }
    }
  },
})

function races(file: FileModel, body: Body, handover: Handover, wrapper: Wrapper, forward: Forward): boolean {
  const { disposer, call } = forward
  // An effect cannot adopt itself, or the Fiber that it runs on.
  if (disposer.unloads === body.owner || (disposer.call && contains(disposer.call, handover.position))) return false
  if (isYieldedExactly(file, forward) || isHeldUntilLater(file, body, handover, disposer)) return false
  const isPlainStep = !isFunction(wrapper.node) || wrapper.onlyForwards || stepsOf(wrapper.node).some(step => actionOf(step) === call)
  const obstacle = obstacleTo(file, body, disposer)
  return (isPlainStep && (!obstacle || obstacle === 'async-generator')) || isOrderAtStake(file, body, handover, disposer)
}
