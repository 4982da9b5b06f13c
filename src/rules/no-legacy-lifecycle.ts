import { LEGACY_EVENTS, LISTEN } from '../cordis/api.js'
import { isAlsoRegistered } from '../model/held-cleanups.js'
import { isEmittedByPackage, uncalledHooksOf } from '../model/legacy-hooks.js'
import { cordisCalls, stringOf } from '../model/sites.js'
import { remediesOf } from '../rewrites/edits.js'
import { listenerToEffect } from '../rewrites/listener-to-effect.js'
import { stopOnUnload } from '../rewrites/stop-on-unload.js'
import { textOf } from '../summary/ops.js'
import { createRule, type Finding } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Do not rely on the lifecycle events and methods of Cordis 3', level: 'error', affects: 'cordis-4' },
    fixable: 'code',
    hasSuggestions: true,
    schema: [],
    messages: {
      dispose: 'Cordis 4 never emits `dispose`, so this cleanup never runs. {{advice}}',
      ready: 'Cordis 4 never emits `ready`, so this listener never runs. Do its work in the plugin itself, which may be `async`.',
      fork: 'Cordis 4 never emits `fork`, so this listener never runs. Do its work in the plugin itself, which runs for each mount.',
      start: 'Cordis 4 never calls the `start` of a Service, and nothing else here does. Do its work in `[Service.init]()`.',
      stop: 'Cordis 4 never calls the `stop` of a Service, and nothing else here does. Write `ctx.effect(() => () => this.stop())` in the constructor.',
      useEffect: '{{advice}}',
    },
  },
  find: link => [
    ...cordisCalls(link, ...LISTEN).flatMap((call): Finding<MessageId>[] => {
      const event = stringOf(call.args[0]) as MessageId
      if (!LEGACY_EVENTS.includes(event) || !link.runsOnly(call.op, 'cordis-4') || isEmittedByPackage(link, event)) return []
      // Code for both majors registers the same cleanup twice.
      if (event === 'dispose' && call.args[1]?.some(listener => isAlsoRegistered(link, listener))) return []
      return [{
        site: call,
        mark: call.op.operands[0],
        messageId: event,
        remedies: file => event === 'dispose' ? remediesOf('useEffect', listenerToEffect(file, call)) : {},
      }]
    }),
    ...uncalledHooksOf(link).map((site): Finding<MessageId> => {
      const key = site.op.key as MessageId
      const start = site.op.start + textOf(site.op).indexOf(key)
      const mark = { start, end: start + key.length }
      const remedies: Finding<MessageId>['remedies'] = file => {
        const { fix, isSafe } = key === 'stop' ? stopOnUnload(file, site) : {}
        return isSafe ? { fix } : { suggest: [{ messageId: 'useEffect', data: { advice: 'Call `stop()` on unload.' }, fix }] }
      }
      return { site, mark, messageId: key, remedies }
    }),
  ],
})

type MessageId = 'dispose' | 'ready' | 'fork' | 'start' | 'stop' | 'useEffect'
