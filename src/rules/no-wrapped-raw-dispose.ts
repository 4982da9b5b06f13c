import { chainedHandoversOf, obstacleTo, races, type Placed } from '../model/adoption.js'
import { riskOfAdopting, type Risk } from '../model/fix-risks.js'
import { exactLabelOf, exactNameOf, placeOf } from '../model/labels.js'
import { sitesOf } from '../model/sites.js'
import { instabilityAt, isSharedTeardown, wrapperAt, type Forward, type Wrapper } from '../model/wrappers.js'
import type { Remedies } from '../rewrites/edits.js'
import type { OpenFile } from '../rewrites/open-file.js'
import { replaceWrapper } from '../rewrites/replace-wrapper.js'
import { splitWrapper } from '../rewrites/split-wrapper.js'
import { createRule, type Finding } from './support/create-rule.js'

const RISKS: Record<Risk | 'shared', string> = {
  shared: '`dispose()` is called elsewhere too, and `rawDispose` would not wait for a teardown that has begun there',
  method: 'it may be a method that needs its `this`',
  replaced: 'it is replaced later, and the effect would dispose the old one',
  dropsPromise: 'the earlier yields would then wait for a promise that the wrapper drops',
  awaited: 'an async generator or a plugin body runs this generator too, and will not adopt it',
  laterThrows: 'a later yield can throw, and would then cut it off',
  laterLoops: 'a later yield loops, and unload would hang if only this disposer ends that loop',
  laterWaits: 'a later yield waits for something that it did not start, and unload would hang if only this disposer ends that',
}

export default createRule({
  meta: {
    type: 'problem',
    docs: {
      description: 'Yield the exact disposer from an effect generator, not a wrapper around it',
      level: 'error',
      affects: 'cordis-4',
    },
    fixable: 'code',
    hasSuggestions: true,
    schema: [],
    messages: {
      wrapped: 'This wrapper leaves `{{exact}}`{{origin}} on the fiber, where it runs concurrently with the other cleanups. Yield {{it}} itself.',
      unadoptable: 'This wrapper leaves `{{exact}}`{{origin}} on its fiber, where it runs concurrently with the other cleanups. Yield {{it}} itself, from a synchronous `ctx.effect(function* () { … })` on the context that made it.',
      yieldExact: 'Yield `{{exact}}` itself. Check first: {{risk}}.',
      split: 'Yield `{{exact}}` on its own, beside the rest of this cleanup.',
    },
  },
  find: link => chainedHandoversOf(link).flatMap((placed): Finding<'wrapped' | 'unadoptable' | 'yieldExact' | 'split'>[] => {
    const wrapper = wrapperAt(link, placed.handover)
    const forward = wrapper?.forwards.find(each => races(link, placed, wrapper, each))
    if (!wrapper || !forward) return []
    const [{ op }, named] = [placed.handover, exactNameOf(forward)]
    const origin = named.fn.file === op.fn.file ? '' : ` (${placeOf(named, op)})`
    const exact = exactLabelOf(forward)
    // Its name in another file means nothing here.
    const finding = { site: placed.handover, data: { exact, origin, it: origin ? 'that disposer' : `\`${exact}\`` } }
    if (obstacleTo(placed, forward.disposer)) return [{ ...finding, messageId: 'unadoptable' }]
    return [{ ...finding, messageId: 'wrapped', remedies: (file: OpenFile) => remediesOf(file, placed, wrapper, forward) }]
  }),
})

function remediesOf(file: OpenFile, placed: Placed, wrapper: Wrapper, forward: Forward): Remedies<'yieldExact' | 'split'> {
  const { link, types } = file
  const { op } = forward.target
  // The rewrite changes the code for every caller, so it has to be right for each.
  const runs = sitesOf(link, placed.handover.op).map(site => ({ site, wrapper: wrapperAt(link, site) }))
  const instabilities = runs.flatMap(run =>
    run.wrapper?.forwards.filter(({ target }) => target.op === op).map(each => instabilityAt(link, each, run.site)) ?? [])
  const isAlike = runs.every(run => run.wrapper?.fn === wrapper.fn && run.wrapper?.forwards.some(({ target }) => target.op === op))
  if (instabilities.includes('missing') || (op.kind === 'get' && types?.mayBeNullish(op.subject))) return {}
  const isMethod = op.kind === 'get' && op.key === 'rawDispose' && !types?.kindOf(op.subject) && types?.isMethod(op.subject, op.key)
  const risk = isMethod || !isAlike
    ? 'method'
    : riskOfAdopting(link, placed, forward, instabilities.find(Boolean))
      ?? (isSharedTeardown(link, forward, placed.body.call.via) ? 'shared' : undefined)
  if (!wrapper.onlyForwards) {
    return {
      suggest: [
        { messageId: 'split', fix: risk && risk !== 'dropsPromise' ? undefined : splitWrapper(file, placed.handover, wrapper, forward) },
      ],
    }
  }
  const fix = replaceWrapper(file, placed.handover.op, forward)
  return risk ? { suggest: [{ messageId: 'yieldExact', data: { risk: RISKS[risk] }, fix }] } : { fix }
}
