import { labelOf } from '../model/labels.js'
import { fiberSettingUp } from '../model/reach.js'
import { beside, cordisCalls, sitesIn, type CordisCall } from '../model/sites.js'
import { carriersOf } from '../model/uses.js'
import { isFollowedByWait, isUncalledDisposer, waitersOf } from '../model/waits.js'
import type { Link } from '../package/link.js'
import { callDisposer, emitInParallel, waitForRestart } from '../rewrites/premature-awaits.js'
import { receiverOf } from '../summary/ops.js'
import { createRule, type Finding } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: {
      description: 'Do not await what does not wait: an uncalled disposer, `emit()`, an early `update()`',
      level: 'warn',
      affects: 'all',
    },
    hasSuggestions: true,
    schema: [],
    messages: {
      uncalled: 'This awaits the disposer `{{name}}` without calling it, so nothing is cleaned up. Write `await {{name}}()`.',
      emit: '`emit()` returns nothing, so this `await` does not wait for async listeners. Write `await ctx.parallel(…)`.',
      update: 'On this Cordis, `update()` returns before the plugin has restarted. Follow it with `await {{name}}.await()`.',
      updateOnCordis3: 'On Cordis 3, `update()` returns before the plugin has restarted. Have the plugin keep the promise of its set-up, and await that.',
      call: 'Call the disposer.',
      parallel: 'Wait for the listeners with `parallel`.',
      wait: 'Wait for the restart.',
    },
  },
  find: link => [
    ...uncalledDisposersOf(link),
    ...cordisCalls(link, 'emit').filter(call => isAwaitedAsWritten(link, call)).map((call): Finding<MessageId> => ({
      site: call, messageId: 'emit', remedies: file => ({ suggest: [{ messageId: 'parallel', fix: emitInParallel(file, call.op) }] }),
    })),
    ...cordisCalls(link, 'update').filter(call => isAwaitedAsWritten(link, call)).flatMap(call => earlyUpdateOf(link, call) ?? []),
  ],
})

type MessageId = 'uncalled' | 'emit' | 'update' | 'updateOnCordis3' | 'call' | 'parallel' | 'wait'

/** A helper that returns the result may be awaited only because its other branches give promises. */
function isAwaitedAsWritten(link: Link, call: CordisCall): boolean {
  const carriers = carriersOf(call.op)
  return waitersOf(link, call).some(({ op }) => op.fn === call.op.fn || carriers.some(({ fn }) => fn === op.fn))
}

function uncalledDisposersOf(link: Link): Finding<MessageId>[] {
  return [...link.frames]
    .flatMap(([fn, frames]) => (fn.isAsync || fn.form === 'module' ? frames : []))
    .flatMap(frame => sitesIn(frame, 'await'))
    .filter(({ op }) => !op.user && (op.subject.kind === 'read' || op.subject.kind === 'get'))
    .map(site => beside(site, site.op.subject))
    .filter(site => isUncalledDisposer(link, site))
    .map(site => ({
      site,
      messageId: 'uncalled',
      data: { name: labelOf(site.op) },
      remedies: file => ({ suggest: [{ messageId: 'call', fix: callDisposer(file, site.op) }] }),
    }))
}

function earlyUpdateOf(link: Link, call: CordisCall): Finding<MessageId> | undefined {
  const { op, callee: { fiber } } = call
  const receiver = receiverOf(op)
  // A plugin that waited for its own restart during set-up would never finish either.
  if (!receiver || !link.runsOnly(op, 'early-update') || isFollowedByWait(call, fiber) || fiber === fiberSettingUp(link, call.frame))
    return undefined
  const data = { name: labelOf(receiver) }
  if (!link.runsOnly(op, 'cordis-4')) return { site: call, messageId: 'updateOnCordis3', data }
  return {
    site: call,
    messageId: 'update',
    data,
    remedies: file => ({ suggest: [{ messageId: 'wait', fix: waitForRestart(file, op, receiver) }] }),
  }
}
