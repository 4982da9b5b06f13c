import { createRule } from '../analysis/create-rule.js'
import { dropSitesOf } from '../analysis/lifecycle/flow.js'
import { providedHere } from '../analysis/lifecycle/inject.js'
import { isDoneOnce } from '../analysis/lifecycle/set-up.js'
import { applicable, labelOf } from '../analysis/rewrites/edits.js'
import { tieToFiber } from '../analysis/rewrites/tie-to-fiber.js'
import { registrationsOf } from '../analysis/values/calls.js'
import { ancestorOwnersOf } from '../analysis/values/owners.js'
import { DSH_DUPLICATE_ERRORS } from '../cordis/services.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Keep the disposer of a registration that is not tied to the fiber', level: 'error', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      throwsAgain: '`{{method}}` is not tied to the fiber, and its disposer is thrown away. The registration outlives the plugin, and enabling it again throws "{{error}}". Write `ctx.effect(() => {{call}})`.',
      pilesUp: '`{{method}}` is not tied to the fiber, and its disposer is thrown away. The registration outlives the plugin, and each reload repeats it. Write `ctx.effect(() => {{call}})`.',
      tie: 'Hand the disposer to `ctx.effect`.',
    },
  },
  create(context, file) {
    for (const { call, origin, owner, path } of registrationsOf(file)) {
      if (origin !== 'untied') continue
      // What is registered on the root, or by the plugin that provides the service, ends with the service.
      if (owner.kind === 'root' || providedHere(file).has(path.split('.')[0]) || isDoneOnce(file, call)) continue
      // A test's context is thrown away whole.
      if (file.isTest && ![owner, ...ancestorOwnersOf(file, owner)].some(({ kind }) => kind === 'plugin')) continue
      const error = DSH_DUPLICATE_ERRORS.get(path)
      for (const node of dropSitesOf(file, call)) {
        context.report({
          node,
          messageId: error ? 'throwsAgain' : 'pilesUp',
          data: { method: path, error, call: labelOf(file, node) },
          suggest: applicable({ messageId: 'tie', fix: tieToFiber(file, node, call) }),
        })
      }
    }
  },
})
