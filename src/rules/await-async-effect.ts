import { labelOf, placeOf } from '../model/labels.js'
import { cordisCalls } from '../model/sites.js'
import { earlyReadAfterEffect } from '../model/unready-state.js'
import { awaitEffect } from '../rewrites/await-effect.js'
import { createRule, type Finding } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Await an async effect before relying on its set-up', level: 'warn', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      unawaited: 'This effect is still being set up when `{{read}}` ({{readPlace}}) relies on what it does later ({{writePlace}}), so that finds nothing there yet. Write `await {{effect}}` first{{where}}.',
      wait: 'Await the effect.',
    },
  },
  find: link => cordisCalls(link, 'effect').flatMap((effect): Finding<'unawaited' | 'wait'>[] => {
    const read = earlyReadAfterEffect(link, effect)
    if (!read) return []
    const { op } = effect
    return [
      {
        site: effect,
        mark: op.subject,
        messageId: 'unawaited',
        data: {
          effect: labelOf(op),
          where: op.fn.isAsync ? '' : op.fn.form === 'constructor' ? ', in `async [Service.init]()`' : ', and make the function `async`',
          read: labelOf(read.site.op),
          readPlace: placeOf(read.site.op, op),
          writePlace: placeOf(read.write.op, op),
        },
        remedies: file => ({ suggest: [{ messageId: 'wait', fix: awaitEffect(file, effect, read) }] }),
      },
    ]
  }),
})
