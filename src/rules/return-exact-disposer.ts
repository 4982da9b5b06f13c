import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { isDropped } from '../analysis/lifecycle/flow.js'
import { pluginRunning } from '../analysis/lifecycle/plugins.js'
import { isReadableAt, mayNeedThis, wrapperOf, type Forward } from '../analysis/lifecycle/wrappers.js'
import { labelOf, removeIfOnlyUse, replaceKeepingComments } from '../analysis/rewrites/edits.js'
import { branchesOf, callTaking, memberOn, parentOf, type Fn } from '../analysis/syntax/ast.js'
import { functionOf, returnsOf, usesOf } from '../analysis/syntax/resolve.js'
import { methodOf } from '../analysis/values/calls.js'
import { areDistinct } from '../analysis/values/owners.js'

export default createRule({
  meta: {
    type: 'suggestion',
    docs: { description: 'Hand out the exact disposer, not a wrapper that forwards to it', level: 'strict', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      wrapper: 'Whoever gets this wrapper cannot put `{{exact}}` in order: yielded into an effect, it stays on the fiber and runs concurrently. Return `{{exact}}` itself.',
      dropsPromise: 'This wrapper drops the promise of `{{exact}}`, so whoever gets it cannot wait for the cleanup, or put it in order. Return `{{exact}}` itself.',
      returnExact: 'Return `{{exact}}` itself.',
    },
  },
  create(context, file) {
    for (const type of ['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'] as const) {
      for (const fn of file.syntax.all(type)) {
        // An async function would await the exact disposer, and resolve to another function.
        if (fn.async || fn.generator) continue
        for (const node of returnsOf(file, fn).flatMap(branchesOf)) {
          const inner = functionOf(file, node)
          const mayWrap = inner ? inner.body.type !== 'BlockStatement' || inner.body.body.length === 1 : node.type === 'CallExpression' && /\bbind\b/.test(file.textOf(node.callee))
          const wrapper = mayWrap ? wrapperOf(file, node) : undefined
          const forward = wrapper?.onlyForwards ? wrapper.forwards[0]! : undefined
          // A function with members of its own is a handle, and more than a wrapper.
          if (!forward || !handsOut(file, fn, forward) || !isReadableAt(file, forward, node) || (inner && usesOf(file, inner).some(memberOn))) continue
          const dropsPromise = !!forward.call && isDropped(file, forward.call)
          // Cordis 3 has no order to lose.
          if (!file.runsOnly('cordis-4') && !(dropsPromise && forward.disposer.origin === 'effect')) continue
          const data = { exact: forward.exactText ?? labelOf(file, forward.target) }
          context.report({
            node,
            messageId: dropsPromise && forward.disposer.origin !== 'listener' ? 'dropsPromise' : 'wrapper',
            data,
            suggest: mayNeedThis(file, forward) || !acceptsAnyDisposer(file, fn) ? [] : [{
              messageId: 'returnExact',
              data,
              fix: fixer => [...removeIfOnlyUse(file, fixer, node), ...replaceKeepingComments(file, fixer, node, data.exact, forward.target)],
            }],
          })
        }
      }
    }
  },
})

/** Nothing composes what a plugin returns, or what a callback of React or another library returns. */
function handsOut(file: FileModel, fn: Fn, { disposer }: Forward): boolean {
  const taker = callTaking(fn)
  if (!taker) return parentOf(fn).type !== 'NewExpression' && !pluginRunning(file, fn)
  const method = methodOf(file, taker)
  return method?.name === 'effect' && !areDistinct(file, method.owner, disposer.owner)
}

/** Any disposer fits `() => void`; a narrower return type may be the reason for the wrapper. */
function acceptsAnyDisposer(file: FileModel, fn: Fn): boolean {
  return !fn.returnType || /^:\s*\(\)\s*=>\s*(?:void|unknown)$/.test(file.textOf(fn.returnType))
}
