import { createRule } from '../analysis/create-rule.js'
import { handoversOf, pluginBodiesOf } from '../analysis/lifecycle/effects.js'
import { lossOf } from '../analysis/lifecycle/lost-results.js'
import { applicable } from '../analysis/rewrites/edits.js'
import { makeAsync, registerResult } from '../analysis/rewrites/plugin-result.js'
import { isResultReadElsewhere } from '../analysis/syntax/callers.js'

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
        const loss = lossOf(file, value)
        if (!loss || isResultReadElsewhere(file, fn)) continue
        if (loss === 'promise') {
          context.report({ node: value, messageId: 'promise', suggest: applicable({ messageId: 'makeAsync', fix: makeAsync(file, fn) }) })
          continue
        }
        context.report({
          node: value,
          messageId: file.runsOnly('cordis-4') ? 'disposer' : 'disposerOnCordis3',
          suggest: applicable({ messageId: 'register', fix: registerResult(file, fn, value) }),
        })
      }
    }
  },
})
