import { createRule } from '../analysis/create-rule.js'
import { applicable } from '../analysis/rewrites/edits.js'
import { appendListener, listenGlobally } from '../analysis/rewrites/update-listener.js'
import { argumentOf } from '../analysis/syntax/ast.js'
import { constantString, constantTruth, optionOf } from '../analysis/syntax/constants.js'
import { cordisCalls } from '../analysis/values/calls.js'
import { LISTEN, UPDATE_EVENT } from '../cordis/api.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Do not prepend a non-global listener to `internal/update`', level: 'error', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      prepend: 'Prepending a non-global `internal/update` listener throws a TypeError, and the plugin fails to load. Drop `prepend`, or add `global: true` and let other fibers\' updates pass.',
      append: 'Drop `prepend`, and tie the listener to the fiber with `ctx.effect`.',
      global: 'Listen globally, and let other fibers\' updates pass.',
    },
  },
  trigger: /\b(?:on|once)\b/,
  create(context, file) {
    for (const { call } of cordisCalls(file, LISTEN, each => each.arguments.length === 3)) {
      const options = argumentOf(call, 2)
      if (!options || constantString(file, argumentOf(call, 0)) !== UPDATE_EVENT) continue
      // A boolean in the place of the options stands for `prepend`.
      const prependsLocally = constantTruth(file, options)
        ?? (optionOf(file, options, 'prepend') && optionOf(file, options, 'global') === false)
      if (!prependsLocally) continue
      context.report({
        node: options,
        messageId: 'prepend',
        suggest: applicable(
          { messageId: 'append', fix: appendListener(file, call) },
          { messageId: 'global', fix: listenGlobally(file, call) },
        ),
      })
    }
  },
})
