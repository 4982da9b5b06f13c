import { earlyThrowsOf } from '../model/early-throws.js'
import { labelOf, placeOf } from '../model/labels.js'
import { handOverAtOnce } from '../rewrites/hand-over-in-time.js'
import { createRule } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Hand over a disposer before anything that can throw', level: 'error', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      throws: 'When this throws{{origin}}, the {{noun}} from {{acquired}} is never released, as Cordis gets its disposer only at {{handover}}. Hand that over right after acquiring, or check before anything is acquired.',
      fails: 'If `{{call}}` fails, the {{noun}} from {{acquired}} is never released, as Cordis gets its disposer only at {{handover}}. Hand that over right after acquiring: a generator effect can `yield` one disposer per step.',
      handOver: 'Hand over the disposer right after acquiring.',
    },
  },
  find: link => earlyThrowsOf(link).map(({ site, failure: { sort, origin }, noun, acquired, handover }) => ({
    site,
    messageId: sort === 'throw' ? 'throws' : 'fails',
    data: {
      noun,
      call: labelOf(site.op),
      origin: origin.op === site.op ? '' : ` (${placeOf(origin.op, site.op)})`,
      acquired: placeOf(acquired, site.op),
      handover: placeOf(handover, site.op),
    },
    remedies: file => ({ suggest: [{ messageId: 'handOver', fix: handOverAtOnce(file, acquired, handover) }] }),
  })),
})
