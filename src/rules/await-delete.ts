import { isTakenForWait, waitsProperly } from '../model/deletes.js'
import { closuresIn, cordisCalls } from '../model/sites.js'
import { carriersOf, useOf } from '../model/uses.js'
import type { Link } from '../package/link.js'
import type { Call } from '../package/values.js'
import { waitForFibers } from '../rewrites/wait-for-fibers.js'
import { contains, nameOf, receiverOf } from '../summary/ops.js'
import { createRule, type Finding } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Do not treat `registry.delete()` as if it waited for teardown', level: 'error', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      noWait: '`registry.delete()` only starts the teardown and returns no promise, so what follows runs while the plugin is still cleaning up. Collect its fibers first, and wait for them afterwards: `await Promise.allSettled(fibers.map(fiber => fiber.await()))`.',
      noWaitOnCordis3: '`registry.delete()` only starts the teardown and returns no promise, so what follows runs while the plugin is still cleaning up. Have the plugin keep the promise of its cleanup, and await that.',
      waitForFibers: 'Wait for the fibers of the deleted plugin.',
    },
  },
  find: link => [
    ...cordisCalls(link, 'delete').filter(call => isTakenForWait(link, call)).map(call => findingAt(link, call)),
    ...link.outwardCalls.filter(mayBeOnRegistry).filter(call => !waitsProperly(link, call)).map((call): Finding<MessageId> => ({
      ...findingAt(link, call),
      ifTypes: types => types.kindOf(receiverOf(call.op)!) === 'registry',
    })),
  ],
})

type MessageId = 'noWait' | 'noWaitOnCordis3' | 'waitForFibers'

/** An awaited `registry.delete()` on something that only its type can show to be a context. */
function mayBeOnRegistry({ callee, op }: Call): boolean {
  const registry = receiverOf(op, 'delete')
  return callee.kind === 'foreign' && callee.origin !== 'service' && nameOf(registry) === 'registry'
    && carriersOf(op).some(carrier => useOf(carrier).kind === 'awaited')
}

function findingAt(link: Link, call: Call): Finding<MessageId> {
  if (!link.runsOnly(call.op, 'cordis-4')) return { site: call, messageId: 'noWaitOnCordis3' }
  // A plugin that waits for its own end would wait for ever.
  const deletesItself = closuresIn(call.args[0]).some(({ fn }) => fn.file === call.op.fn.file && contains(fn, call.op))
  return {
    site: call,
    messageId: 'noWait',
    remedies: file => ({ suggest: [{ messageId: 'waitForFibers', fix: deletesItself ? undefined : waitForFibers(file, call.op) }] }),
  }
}
