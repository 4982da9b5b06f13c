import { labelOf } from '../model/labels.js'
import { outerRegistrationsOf } from '../model/outer-registrations.js'
import { registerOnInner } from '../rewrites/inner-context.js'
import { createRule } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Register on a child plugin\'s own context, not on the outer one', level: 'error', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      outer: '`{{call}}` registers on the outer context, so it stays when this inner plugin unloads, and each reload adds another. Use the context that the inner plugin is given.',
      root: '`{{call}}` registers on the root context, so it outlives the plugin, and each reload adds another. Use the plugin\'s own context, or hand the disposer to `ctx.effect`.',
      useInner: 'Register on `{{name}}`.',
    },
  },
  find: link => outerRegistrationsOf(link).map(registration => ({
    site: registration.call,
    mark: registration.call.op.subject,
    messageId: registration.outer.kind === 'root' ? 'root' : 'outer',
    data: { call: labelOf(registration.call.op) },
    remedies: file => ({ suggest: [{ messageId: 'useInner', ...registerOnInner(file, registration) }] }),
  })),
})
