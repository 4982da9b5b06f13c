import { labelOf, placeOf } from '../model/labels.js'
import { throwingCleanupsOf } from '../model/throwing-cleanups.js'
import { catchInCleanup } from '../rewrites/catch-in-cleanup.js'
import { createRule } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Do not let one disposer\'s error cut off the others of its effect', level: 'warn', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      throws: 'If this disposer throws ({{origin}}), Cordis never runs those handed over before it, such as the one at {{lost}}. Catch the error in it or, if it may run last, hand it over first.',
      emits: 'If a listener of `{{call}}` ({{origin}}) throws, Cordis never runs the disposers handed over before this one, such as the one at {{lost}}. Catch the error in this one or, if it may run last, hand it over first.',
      catch: 'Catch the error and log it.',
    },
  },
  find: link => throwingCleanupsOf(link).map(({ handover, failure: { sort, origin }, lost }) => ({
    site: handover,
    messageId: sort === 'emit' ? 'emits' : 'throws',
    data: { call: labelOf(origin.op), origin: placeOf(origin.op, handover.op), lost: placeOf(lost.op, handover.op) },
    remedies: file => ({ suggest: [{ messageId: 'catch', fix: catchInCleanup(file, handover) }] }),
  })),
})
