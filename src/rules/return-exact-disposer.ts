import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { isDropped } from '../analysis/lifecycle/flow.js'
import { pluginRunning } from '../analysis/lifecycle/plugins.js'
import { isReadableAt, mayNeedThis, wrapperOf, type Forward } from '../analysis/lifecycle/wrappers.js'
import { replaceWrapper } from '../analysis/rewrites/replace-wrapper.js'
import { branchesOf, callTaking, memberOn, parentOf, type Fn, type Node } from '../analysis/syntax/ast.js'
import { functionOf, returnsOf, usesOf } from '../analysis/syntax/resolve.js'
import { methodOf } from '../analysis/values/calls.js'
import { areDistinct } from '../analysis/values/owners.js'

const FUNCTION_TYPES = ['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'] as const
/** Any disposer fits `() => void`; a narrower return type may be the reason for the wrapper. */
const FITS_ANY_DISPOSER = /^:\s*\(\)\s*=>\s*(?:void|unknown)$/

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
    for (const fn of FUNCTION_TYPES.flatMap((type): readonly Fn[] => file.syntax.all(type))) {
      // An async function would await the exact disposer, and resolve to another function.
      if (fn.async || fn.generator) continue
      for (const node of returnsOf(file, fn).flatMap(branchesOf)) {
        const forward = soleForwardOf(file, node)
        if (!forward || !handsOut(file, fn, forward) || !isReadableAt(file, forward, node) || isHandle(file, node)) continue
        const dropsPromise = !!forward.call && isDropped(file, forward.call)
        // Cordis 3 has no order to lose.
        if (!file.runsOnly('cordis-4') && !(dropsPromise && forward.disposer.origin === 'effect')) continue
        const data = { exact: forward.exactText }
        const canReplace = !mayNeedThis(file, forward) && (!fn.returnType || FITS_ANY_DISPOSER.test(file.textOf(fn.returnType)))
        context.report({
          node,
          messageId: dropsPromise && forward.disposer.origin !== 'listener' ? 'dropsPromise' : 'wrapper',
          data,
          suggest: canReplace ? [{ messageId: 'returnExact', data, fix: replaceWrapper(file, node, forward) }] : [],
        })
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

/** A function with members of its own is more than a wrapper. */
function isHandle(file: FileModel, node: Node): boolean {
  const fn = functionOf(file, node)
  return !!fn && usesOf(file, fn).some(memberOn)
}

function soleForwardOf(file: FileModel, node: Node): Forward | undefined {
  const wrapper = looksLikeWrapper(file, node) ? wrapperOf(file, node) : undefined
  return wrapper?.onlyForwards ? wrapper.forwards[0] : undefined
}

/** A cheap test, as every result of every function gets here. */
function looksLikeWrapper(file: FileModel, node: Node): boolean {
  const fn = functionOf(file, node)
  if (fn) return fn.body.type !== 'BlockStatement' || fn.body.body.length === 1
  return node.type === 'CallExpression' && /\bbind\b/.test(file.textOf(node.callee))
}
