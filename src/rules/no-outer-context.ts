import { agentRegistrationsOf } from '../model/agent-registrations.js'
import { labelOf } from '../model/labels.js'
import { outerRegistrationsOf } from '../model/outer-registrations.js'
import type { Site } from '../package/values.js'
import { remediesOf } from '../rewrites/edits.js'
import { registerOnInner } from '../rewrites/inner-context.js'
import { tieToPlugin } from '../rewrites/tie-to-plugin.js'
import { createRule, type Finding } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Register on a child plugin\'s own context, not on the outer one', level: 'error', affects: 'all' },
    fixable: 'code',
    hasSuggestions: true,
    schema: [],
    messages: {
      outer: '`{{call}}` registers on the outer context, so it stays when this inner plugin unloads, and each reload adds another. Use the context that the inner plugin is given.',
      root: '`{{call}}` registers on the root context, so it outlives the plugin, and each reload adds another. Use the plugin\'s own context, or hand the disposer to `ctx.effect`.',
      agent: '`{{call}}` registers on an agent\'s context, so it keeps acting on that agent after the plugin has unloaded. {{advice}}',
      tie: '{{advice}}',
      useInner: 'Register on `{{name}}`.',
    },
  },
  find: link => [
    ...outerRegistrationsOf(link).map((registration): Finding<MessageId> => ({
      ...findingAt(registration.call, registration.outer.kind === 'root' ? 'root' : 'outer'),
      remedies: file => ({ suggest: [{ messageId: 'useInner', ...registerOnInner(file, registration) }] }),
    })),
    ...agentRegistrationsOf(link).map((call): Finding<MessageId> => ({
      ...findingAt(call, 'agent'),
      remedies: file => remediesOf('tie', tieToPlugin(file, call)),
    })),
  ],
})

type MessageId = 'outer' | 'root' | 'agent' | 'useInner' | 'tie'

function findingAt(site: Site, messageId: MessageId): Finding<MessageId> {
  return { site, mark: site.op.subject, messageId, data: { call: labelOf(site.op) } }
}
