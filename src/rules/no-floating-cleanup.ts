import { cleanupsOf } from '../model/bodies.js'
import { floatingWorkOf } from '../model/floating-work.js'
import { labelOf } from '../model/labels.js'
import { isLive } from '../model/liveness.js'
import { awaitInCleanup } from '../rewrites/await-in-cleanup.js'
import { receiverOf } from '../summary/ops.js'
import { createRule } from './support/create-rule.js'

const ADVICE = 'Return or await it.'
const FOR_EACH_ADVICE = '`forEach` waits for nothing: return the promises from `map`, and await `Promise.all` of that.'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Return or await the async work that a disposer starts', level: 'warn', affects: 'cordis-4' },
    fixable: 'code',
    hasSuggestions: true,
    schema: [],
    messages: {
      floating: 'This disposer drops the promise of `{{call}}`, so unload ends, and a reload begins, while the cleanup is still running. {{advice}}',
      wait: 'Wait for the promise.',
    },
  },
  find: link => cleanupsOf(link).filter(call => isLive(link, call)).flatMap(({ target, fiber }) =>
    floatingWorkOf(link, target, fiber).map(({ site, start, isDoubtful }, _, all) => ({
      site,
      messageId: 'floating',
      data: {
        call: labelOf(start),
        advice: [site, ...site.frame.callers].some(({ op }) => receiverOf(op, 'forEach')) ? FOR_EACH_ADVICE : ADVICE,
      },
      ifTypes: isDoubtful ? types => types.shapeOf(start) === 'promise' : undefined,
      remedies: file => ({
        suggest: [{ messageId: 'wait', ...awaitInCleanup(file, site, target, all.flatMap(each => each.isDoubtful ? [] : each.site)) }],
      }),
    }))),
})
