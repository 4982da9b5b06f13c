import { allBodiesOf, resultsOf, type Body, type Handover } from '../model/bodies.js'
import { isResultReadElsewhere, lossAt, mayBeLost, type Loss } from '../model/lost-results.js'
import type { Link } from '../package/link.js'
import { remediesOf } from '../rewrites/edits.js'
import { makeAsync, registerResult } from '../rewrites/plugin-result.js'
import { createRule, type Finding } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Do not return a disposer or a promise from a plugin whose result Cordis drops', level: 'error', affects: 'all' },
    fixable: 'code',
    hasSuggestions: true,
    schema: [],
    messages: {
      disposer: 'Cordis calls a plain `function` plugin with `new` and drops what it returns, so this cleanup never runs. {{advice}}',
      disposerOnCordis3: 'Cordis 3 drops what a plugin returns, so this cleanup never runs. {{advice}}',
      promise: 'Cordis calls a plain `function` plugin with `new` and drops this promise, so the plugin counts as loaded before it is, and a failure goes unnoticed. Make the function `async`.',
      register: '{{advice}}',
      makeAsync: 'Make the plugin `async`.',
    },
  },
  find: link => allBodiesOf(link).filter(body => body.dropsResult && !isResultReadElsewhere(body)).flatMap(body =>
    resultsOf(link, body.frame).flatMap(result => {
      const loss = lossAt(link, result)
      if (loss) return [findingOf(link, body, result, loss)]
      const doubts: Loss[] = !mayBeLost(link, result) ? [] : link.runsOnly(result.op, 'cordis-4') ? ['cleanup', 'promise'] : ['cleanup']
      return doubts.map((each): Finding<MessageId> => ({
        ...findingOf(link, body, result, each),
        ifTypes: types => types.shapeOf(result.op) === (each === 'cleanup' ? 'function' : 'promise') && types.kindOf(result.op) !== 'fiber',
      }))
    })),
})

type MessageId = 'disposer' | 'disposerOnCordis3' | 'promise' | 'register' | 'makeAsync'

function findingOf(link: Link, body: Body, result: Handover, loss: Loss): Finding<MessageId> {
  if (loss === 'promise')
    return {
      site: result,
      messageId: 'promise',
      remedies: file => ({ suggest: [{ messageId: 'makeAsync', fix: makeAsync(file, body.frame) }] }),
    }
  return {
    site: result,
    messageId: link.runsOnly(result.op, 'cordis-4') ? 'disposer' : 'disposerOnCordis3',
    remedies: file => remediesOf('register', registerResult(file, result)),
  }
}
