import { describeClosing } from '../model/closings.js'
import { labelOf, placeOf } from '../model/labels.js'
import { undrainedWorkOf } from '../model/undrained-work.js'
import { createRule } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Wait for running work before closing what it uses', level: 'warn', affects: 'all' },
    schema: [],
    messages: {
      detached: 'Unload does not wait for the work that starts here, so `{{use}}` ({{place}}) can come after {{close}}, and then fails or is lost. Keep the promise and await it in that cleanup first, or have the cleanup set a flag that the work tests after each wait.',
      tracked: 'The promise of this work is kept, but the cleanup does not wait for it before {{close}}, so `{{use}}` ({{place}}) can come too late, and then fails or is lost. Await it there first; for a list of promises, with `Promise.allSettled`.',
    },
  },
  // Work that another cleanup waits for is no-racing-cleanups' report.
  find: link => undrainedWorkOf(link).filter(({ drain }) => !drain).map(({ site, stored, use, closing }) => ({
    site,
    mark: site.op.subject,
    messageId: stored ? 'tracked' : 'detached',
    data: { use: labelOf(use.op), place: placeOf(use.op, site.op), close: describeClosing(closing, site.op) },
  })),
})
