import { dependenciesOf, mayRead, namesIn } from '../model/inject.js'
import { labelOf, placeOf } from '../model/labels.js'
import { fiberSettingUp } from '../model/reach.js'
import { secondCallsOf, type SecondCall } from '../model/second-calls.js'
import { beside, cordisCalls, sitesIn, type CordisCall } from '../model/sites.js'
import { earlyReadAfterInject, isMadeSureOf } from '../model/unready-state.js'
import { carriersOf } from '../model/uses.js'
import { isFollowedByWait, isUncalledDisposer, waitersOf } from '../model/waits.js'
import type { Link } from '../package/link.js'
import type { Call, Site } from '../package/values.js'
import { callDisposer, emitInParallel, joinFiber, keepFirstPromise, waitForRestart } from '../rewrites/premature-awaits.js'
import { aliasedBy, contains, opsOf, receiverOf } from '../summary/ops.js'
import { createRule, type Finding } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: {
      description: 'Do not await what does not wait: a disposer, `emit()`, `inject()`, an early `update()`',
      level: 'warn',
      affects: 'all',
    },
    hasSuggestions: true,
    schema: [],
    messages: {
      uncalled: 'This awaits the disposer `{{name}}` without calling it, so nothing is cleaned up. Write `await {{name}}()`.',
      emit: '`emit()` returns nothing, so awaiting it does not wait for async listeners. Write `await ctx.parallel(…)`.',
      update: 'On this Cordis, `update()` returns before the plugin has restarted. Follow it with `await {{name}}.await()`.',
      updateOnCordis3: 'On Cordis 3, `update()` returns before the plugin has restarted. Have the plugin keep the promise of its set-up, and await that.',
      second: '`{{first}}` ({{place}}) has already started this cleanup, so this call returns at once and the code after it runs too early. Keep the promise of the first call, and await that.',
      secondOfFiber: '`{{first}}` ({{place}}) is already disposing this Fiber, so this call returns at once and the code after it runs too early. Await the first call, or the Fiber\'s `await()`.',
      inject: '`await` does not wait for `inject()` while "{{service}}" is missing, so `{{read}}` ({{place}}) then finds nothing. Move that code into the callback, or add the service to the plugin\'s own `inject`.',
      call: 'Call the disposer.',
      parallel: 'Wait for the listeners with `parallel`.',
      wait: 'Wait for the restart.',
      keep: 'Await the promise of the first call.',
      join: 'Wait for the Fiber with `await()`.',
    },
  },
  find: link => [
    ...uncalledDisposersOf(link),
    ...cordisCalls(link, 'emit').filter(call => isAwaitedAsWritten(link, call)).map((call): Finding<MessageId> => ({
      site: call,
      messageId: 'emit',
      // Another caller of a helper may count on the listeners' errors being thrown at once.
      remedies: file => ({ suggest: [{ messageId: 'parallel', fix: isInHelper(link, call) ? undefined : emitInParallel(file, call.op) }] }),
    })),
    ...cordisCalls(link, 'update').filter(call => isAwaitedAsWritten(link, call)).flatMap(call => earlyUpdateOf(link, call) ?? []),
    ...secondCallsOf(link).map(findingOfSecondCall),
    ...cordisCalls(link, 'inject').flatMap(call => awaitedInjectOf(link, call) ?? []),
  ],
})

type MessageId =
  | 'uncalled' | 'emit' | 'update' | 'updateOnCordis3' | 'second' | 'secondOfFiber' | 'inject'
  | 'call' | 'parallel' | 'wait' | 'keep' | 'join'

/** A helper that returns the result may be awaited only because its other branches give promises. */
function isAwaitedAsWritten(link: Link, call: CordisCall): boolean {
  const carriers = carriersOf(call.op)
  return waitersOf(link, call).some(waiter =>
    waiter.op.fn === call.op.fn || carriers.some(({ fn }) => fn === waiter.op.fn) || isAllThatIsWaitedFor(call, waiter))
}

/** `await this.notify()` or `await Promise.all(ids.map(id => ctx.emit(…)))`. A function that is handed in is awaited just in case. */
function isAllThatIsWaitedFor({ op, frame }: CordisCall, waiter: Site): boolean {
  const isNamed = (caller: Call): boolean => caller.how === 'iterate'
    ? frame.closure!.site.op.user === caller.op
    : aliasedBy(caller.op.subject!).kind === 'function' || (op.fn.form === 'method' && receiverOf(caller.op)?.kind === 'this')
  return op.user?.kind === 'return' && !op.region && opsOf(op.fn, 'return').length === 1
    && frame.callers.some(caller => caller.frame === waiter.frame && contains(waiter.op, caller.op) && isNamed(caller))
}

function isInHelper(link: Link, call: CordisCall): boolean {
  return waitersOf(link, call).some(waiter => isAllThatIsWaitedFor(call, waiter)) && call.frame.callers.some(({ how }) => how === 'call')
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

function findingOfSecondCall({ first, second, disposer }: SecondCall): Finding<MessageId> {
  return {
    site: second,
    messageId: disposer.unloads ? 'secondOfFiber' : 'second',
    data: { first: labelOf(first.op), place: placeOf(first.op, second.op) },
    remedies: file => ({
      suggest: [
        { messageId: 'keep', fix: keepFirstPromise(file, first.op, second.op) },
        { messageId: 'join', fix: disposer.unloads && joinFiber(file, second) },
      ],
    }),
  }
}

function awaitedInjectOf(link: Link, call: CordisCall): Finding<MessageId> | undefined {
  const dependencies = call.fiber && dependenciesOf(call.fiber)
  const missing = (dependencies && namesIn(link, dependencies))
    ?.filter(service => !mayRead(link, call.callee.fiber, service) && !isMadeSureOf(link, call, service)) ?? []
  const read = missing.length > 0 && call.op.user ? earlyReadAfterInject(link, call, missing) : undefined
  return read && {
    site: call,
    mark: call.op.subject,
    messageId: 'inject',
    data: { service: missing[0], read: labelOf(read.op), place: placeOf(read.op, call.op) },
  }
}
