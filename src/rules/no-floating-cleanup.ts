import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { cleanupsOf, type Body } from '../analysis/lifecycle/effects.js'
import { directCallsOf, isDropped } from '../analysis/lifecycle/flow.js'
import { doesOwnWork, isPlumbing, mayCallHeld } from '../analysis/lifecycle/held-cleanups.js'
import { awaitInCleanup } from '../analysis/rewrites/await-in-cleanup.js'
import { labelOf } from '../analysis/rewrites/edits.js'
import { argumentOf, isBefore, isFunction, receiverOf, stepsOf, unwrap, type Call, type Fn } from '../analysis/syntax/ast.js'
import { calleeOf } from '../analysis/syntax/resolve.js'
import { platformNameOf } from '../analysis/syntax/variables.js'
import { methodOf } from '../analysis/values/calls.js'
import { areDistinct, isWithin } from '../analysis/values/owners.js'
import { shapeOf, suspends } from '../analysis/values/shapes.js'
import { disposerOf } from '../analysis/values/value-of.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Return or await the async work that a disposer starts', level: 'warn', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      floating: 'This disposer drops the promise of `{{call}}`, so unload ends, and a reload begins, while the cleanup is still running. Return or await it.',
      wait: 'Wait for the promise.',
    },
  },
  create(context, file) {
    for (const [fn, body] of cleanupsOf(file)) {
      for (const call of directCallsOf(file, fn)) {
        const start = startOfChain(call)
        if (!start || !isDropped(file, call) || !startsAsyncWork(file, body, start, start !== call) || waitsOtherwise(file, fn, call)) continue
        const fix = receiverOf(call, 'forEach', 'map') ? undefined : awaitInCleanup(file, fn, call)
        context.report({ node: call, messageId: 'floating', data: { call: labelOf(file, start) }, suggest: fix ? [{ messageId: 'wait', fix }] : [] })
      }
    }
  },
})

/** The `a()` of `a().then(…).catch(…)`. A chain on a stored promise starts nothing. */
function startOfChain(call: Call): Call | undefined {
  const earlier = receiverOf(call, 'then', 'catch', 'finally')
  return !earlier ? call : earlier.type === 'CallExpression' ? startOfChain(earlier) : undefined
}

function startsAsyncWork(file: FileModel, body: Body, call: Call, isChained: boolean): boolean {
  const held = disposerOf(file, call.callee)
  // Unload waits for what the fiber and its children hold, but not for a fiber elsewhere.
  if (held?.unloads) return areDistinct(file, held.owner, body.owner) && !isWithin(file, held.owner, body.owner) && !isWithin(file, body.owner, held.owner)
  const local = calleeOf(file, call)
  if (local) {
    const calls = directCallsOf(file, local).filter(inner => !isPlumbing(inner))
    // An empty async function is a hook that is filled in elsewhere.
    return (suspends(file, local) || (local.async && stepsOf(local).length === 0)) && (calls.length === 0 || !calls.every(inner => mayCallHeld(file, inner)))
  }
  if (/^Promise\.(?:all|allSettled|race|any|resolve)$/.test(platformNameOf(file, call.callee) ?? '')) {
    return file.syntax.within(call, 'CallExpression').some(inner => inner !== call && !isPlumbing(inner) && !mayCallHeld(file, inner))
  }
  const callback = receiverOf(call, 'forEach', 'map') && argumentOf(call, 0)
  if (callback && isFunction(callback)) return callback.async && suspends(file, callback) && doesOwnWork(file, callback)
  const method = methodOf(file, call)
  return method ? ['parallel', 'serial'].includes(method.name) : !mayCallHeld(file, call) && (isChained || shapeOf(file, call) === 'promise')
}

/** `void worker.cancel(); await this.done` waits by another way. */
function waitsOtherwise(file: FileModel, fn: Fn, call: Call): boolean {
  return file.syntax.own(fn, 'AwaitExpression', 'ReturnStatement').some(({ argument }) => argument && isBefore(call, argument) && /^(?:Identifier|MemberExpression|NewExpression)$/.test(unwrap(argument).type))
}
