import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { handoversOf, pluginBodiesOf } from '../analysis/lifecycle/effects.js'
import { doesOwnWork, isAlsoRegistered, isDeclaredFunction, mayBeHeld } from '../analysis/lifecycle/held-cleanups.js'
import { makeAsync, registerResult } from '../analysis/rewrites/plugin-result.js'
import { receiverOf, type Node } from '../analysis/syntax/ast.js'
import { isResultReadElsewhere } from '../analysis/syntax/callers.js'
import { originsOf } from '../analysis/syntax/origins.js'
import { calleeOf, elementsOf, functionOf } from '../analysis/syntax/resolve.js'
import { shapeOf } from '../analysis/values/shapes.js'
import { disposerOf, valueOf } from '../analysis/values/value-of.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Do not return a disposer or a promise from a plugin whose result Cordis drops', level: 'error', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      disposer: 'Cordis calls a plain `function` plugin with `new` and drops what it returns, so this cleanup never runs. Register it: `ctx.effect(() => cleanup)`.',
      disposerOnCordis3: 'Cordis 3 drops what a plugin returns, so this cleanup never runs. Register it: `ctx.effect(() => cleanup)`.',
      promise: 'Cordis calls a plain `function` plugin with `new` and drops this promise, so the plugin counts as loaded before it is, and a failure goes unnoticed. Make the function `async`.',
      register: 'Register the cleanup with `ctx.effect`.',
      makeAsync: 'Make the plugin `async`.',
    },
  },
  create(context, file) {
    for (const { fn, dropsResult } of pluginBodiesOf(file)) {
      if (!dropsResult || fn.generator) continue
      for (const { value } of handoversOf(file, fn)) {
        const isOnCordis4 = file.runsOnly('cordis-4')
        const losesCleanup = originsOf(file, value).some(origin => isLostCleanup(file, origin))
        const losesPromise = !losesCleanup && isOnCordis4 && shapeOf(file, value) === 'promise' && valueOf(file, value)?.kind !== 'fiber' && !isTiedResult(file, value) && !isSettled(value)
        if ((!losesCleanup && !losesPromise) || isResultReadElsewhere(file, fn)) continue
        const fix = losesCleanup ? registerResult(file, fn, value) : makeAsync(file, fn)
        context.report({
          node: value,
          messageId: losesPromise ? 'promise' : isOnCordis4 ? 'disposer' : 'disposerOnCordis3',
          suggest: fix ? [{ messageId: losesCleanup ? 'register' : 'makeAsync', fix }] : [],
        })
      }
    }
  },
})

function isTiedResult(file: FileModel, value: Node): boolean {
  return disposerOf(file, value) !== undefined || (valueOf(file, value) === undefined && mayBeHeld(file, value) && originsOf(file, value).every(origin => origin.type === 'CallExpression' && valueOf(file, origin.callee)))
}

function isSettled(value: Node): boolean {
  return value.type === 'CallExpression' && !!receiverOf(value, 'resolve') && value.arguments.length === 0
}

function isLostCleanup(file: FileModel, origin: Node): boolean {
  if (isAlsoRegistered(file, origin)) return false
  const value = valueOf(file, origin)
  if (value) return value.kind === 'disposer' && value.origin === 'untied'
  const fn = functionOf(file, origin)
  if (fn) return doesOwnWork(file, fn)
  if (origin.type === 'ArrayExpression') return (elementsOf(file, origin) ?? []).flatMap(element => originsOf(file, element)).some(each => each.type !== 'ArrayExpression' && isLostCleanup(file, each))
  if (origin.type === 'CallExpression' && calleeOf(file, origin)?.generator) return true
  const bound = receiverOf(origin, 'bind')
  if (bound) return !valueOf(file, bound)
  return (origin.type === 'CallExpression' ? !mayBeHeld(file, origin) : isDeclaredFunction(file, origin)) && shapeOf(file, origin) === 'function'
}
