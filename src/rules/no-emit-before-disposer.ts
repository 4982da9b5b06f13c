import { bodiesOf, generatorsOf } from '../model/bodies.js'
import { earlyEmitOf } from '../model/early-emits.js'
import { lineOf } from '../model/labels.js'
import { cordisCalls } from '../model/sites.js'
import { emitLater } from '../rewrites/emit-later.js'
import { createRule } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Hand over the undo of a change before announcing it with `emit`', level: 'error', affects: 'all' },
    fixable: 'code',
    schema: [],
    messages: {
      emit: 'If a listener throws here, the effect never hands over its disposer, and the change on line {{line}} stays for good. Yield the undo before this `emit`, or emit after `ctx.effect` has returned.',
    },
  },
  find: link => (cordisCalls(link, 'emit').length > 0 ? bodiesOf(link) : [])
    .flatMap(body => [body.frame, ...generatorsOf(link, body)])
    .flatMap(frame => earlyEmitOf(link, frame) ?? [])
    .map(({ emit, change }) => ({
      site: emit,
      messageId: 'emit',
      data: { line: lineOf(change) },
      remedies: file => ({ fix: emitLater(file, emit.op) }),
    })),
})
