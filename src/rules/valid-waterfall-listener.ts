import { listenerFaultsOf, type ListenerFault } from '../model/waterfall-listeners.js'
import { repairListener } from '../rewrites/waterfall-listener.js'
import { createRule, type Finding } from './support/create-rule.js'

const REMEDIES = { dropped: 'returnIt', empty: 'callNext', misplaced: 'moveNext', promised: 'removeAsync', unyielded: 'yieldIt' } as const

/** Of a whole function, only the `async` or the closing brace is at fault. */
function markOf({ kind, site: { op } }: ListenerFault): Finding['mark'] {
  if (op.kind !== 'function') return undefined
  if (kind !== 'promised') return { start: op.end - 1, end: op.end }
  const { start, end } = op.user?.kind === 'entry' && op.detail.form === 'method' ? op.user : op
  const keyword = op.fn.file.text.slice(start, end).search(/\basync\b/)
  return { start: start + keyword, end: start + keyword + 'async'.length }
}

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Give the caller of a waterfall the result that it needs', level: 'error', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      dropped: '`{{event}}` is a waterfall: its caller gets what this listener returns. The result of this call is not returned, so the caller gets nothing. Return it.',
      empty: '`{{event}}` is a waterfall: its caller gets what this listener returns, and needs a value. Here it gets none. Return {{result}} to leave the result to the other listeners, or return one of your own.',
      misplaced: '`{{event}}` passes `next` as argument {{position}}. What is taken for it here is no function, so the rest of the waterfall never runs. Take `next` from parameter {{position}}.',
      promised: 'The caller of `{{event}}` uses the result at once, and gets a promise in its place. {{advice}}',
      unyielded: 'The caller of `{{event}}` gets only what this generator yields, so the items of this stream never reach it. Write `yield* next()`.',
      returnIt: 'Return the result.',
      callNext: 'Return `next()`.',
      moveNext: 'Make it parameter {{position}}.',
      removeAsync: 'Remove `async`.',
      yieldIt: 'Pass the stream on with `yield*`.',
    },
  },
  find: link => listenerFaultsOf(link).map(fault => ({
    site: fault.site,
    mark: markOf(fault),
    messageId: fault.kind,
    data: {
      event: fault.listener.event,
      // Calling it again would run the other listeners twice.
      result: fault.kind === 'empty' && fault.next === undefined ? 'what `next()` gives' : '`next()`',
      position: fault.listener.nextAt.map(index => index + 1).join(' or '),
      advice: fault.listener.event === 'llm/stream'
        ? 'Return the stream from a plain function, or write an `async function*` with `yield* next()`.'
        : 'Make the listener synchronous.',
    },
    remedies: file => ({ suggest: [{ messageId: REMEDIES[fault.kind], fix: repairListener(file, fault) }] }),
  })),
})
