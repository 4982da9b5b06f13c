import { proxiedPrivateUsesOf } from '../model/private-members.js'
import { remediesOf } from '../rewrites/edits.js'
import { openMember } from '../rewrites/open-member.js'
import { createRule } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Keep `#private` members out of the methods that callers reach on a Service', level: 'error', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      proxied: 'Callers reach a Service through a proxy, which has no `{{member}}`, so this throws a TypeError. {{advice}}',
      open: '{{advice}}',
    },
  },
  find: link => proxiedPrivateUsesOf(link).map(site => ({
    site,
    messageId: 'proxied',
    data: { member: site.op.key },
    remedies: file => remediesOf('open', openMember(file, site.op)),
  })),
})
