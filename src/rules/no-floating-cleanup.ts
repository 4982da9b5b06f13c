import { cleanupsOf } from '../model/bodies.js'
import { floatingWorkOf } from '../model/floating-work.js'
import { labelOf } from '../model/labels.js'
import { isLive } from '../model/liveness.js'
import { awaitInCleanup } from '../rewrites/await-in-cleanup.js'
import { createRule } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Return or await the async work that a disposer starts', level: 'warn', affects: 'cordis-4' },
    fixable: 'code',
    hasSuggestions: true,
    schema: [],
    messages: {
      floating: 'This disposer drops the promise of `{{call}}`, so unload ends, and a reload begins, while the cleanup is still running. Return or await it.',
      wait: 'Wait for the promise.',
    },
  },
  find: link => cleanupsOf(link).filter(call => isLive(link, call)).flatMap(({ target, fiber }) =>
    floatingWorkOf(link, target, fiber).map(({ site, start, isDoubtful }, _, all) => ({
      site,
      messageId: 'floating',
      data: { call: labelOf(start) },
      ifTypes: isDoubtful ? types => types.shapeOf(start) === 'promise' : undefined,
      remedies: file => ({
        suggest: [{ messageId: 'wait', ...awaitInCleanup(file, site, target, all.flatMap(each => each.isDoubtful ? [] : each.site)) }],
      }),
    }))),
})
