import { LISTEN, UPDATE_EVENT } from '../cordis/api.js'
import { cordisCalls, sitesOf, stringOf } from '../model/sites.js'
import { prependsUpdateListener } from '../model/update-listeners.js'
import { appendListener, listenGlobally } from '../rewrites/update-listener.js'
import { createRule } from './support/create-rule.js'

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
  find: link => cordisCalls(link, ...LISTEN).filter(prependsUpdateListener).map(call => {
    const { operands } = call.op
    // A helper that others call too is not to be changed for this one.
    const isOwn =
      operands.length === 3 && sitesOf(link, call.op).every(({ frame }) => stringOf(frame.values[operands[0]!.index]) === UPDATE_EVENT)
    return {
      site: call,
      mark: operands.at(-1),
      messageId: 'prepend',
      remedies: file => ({
        suggest: isOwn
          ? [
              { messageId: 'append', fix: appendListener(file, call) },
              { messageId: 'global', fix: listenGlobally(file, call) },
            ]
          : [],
      }),
    }
  }),
})
