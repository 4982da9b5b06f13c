import { chainedValuesOf } from '../model/adoption.js'
import { areDistinct } from '../model/fibers.js'
import { exactLabelOf } from '../model/labels.js'
import { beside, onlyOf, sitesIn, valuesAt } from '../model/sites.js'
import { carriersOf, isDropped, useOf } from '../model/uses.js'
import { instabilityAt, mayNeedThis, wrapperAt, type Forward } from '../model/wrappers.js'
import type { Link } from '../package/link.js'
import type { Frame, Site } from '../package/values.js'
import { replaceReturnedWrapper } from '../rewrites/replace-wrapper.js'
import { branchesOf } from '../summary/ops.js'
import { createRule } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'suggestion',
    docs: { description: 'Hand out the exact disposer, not a wrapper that forwards to it', level: 'strict', affects: 'all' },
    hasSuggestions: true,
    schema: [],
    messages: {
      wrapper: 'Whoever gets this wrapper cannot put `{{exact}}` in order: yielded into an effect, it stays on the fiber and runs concurrently. Return `{{exact}}` itself.',
      dropsPromise: 'This wrapper drops the promise of `{{exact}}`, so whoever gets it cannot wait for the cleanup, or put it in order. Return `{{exact}}` itself.',
      returnExact: 'Return `{{exact}}` itself.',
    },
  },
  // An async function would await the exact disposer, and resolve to another function.
  find: link => [...link.frames].flatMap(([fn, frames]) => fn.isAsync || fn.isGenerator ? [] : frames)
    .filter(({ result }) => result.values.some(({ kind }) => kind === 'closure' || kind === 'bound'))
    .flatMap(frame => sitesIn(frame, 'return').flatMap(({ op }) => branchesOf(op.subject)).map(op => ({ frame, op })))
    .flatMap(site => {
      const forward = soleForwardAt(link, site)
      // Where the package itself yields the wrapper, `no-wrapped-raw-dispose` says so there.
      if (
        !forward
        || chainedValuesOf(link).has(onlyOf(valuesAt(site)))
        || !handsOut(site.frame, forward)
        || instabilityAt(link, forward, site)
      )
        return []
      const dropsPromise = !!forward.call && isDropped(forward.call.op)
      // Cordis 3 has no order to lose.
      if (!link.runsOnly(site.op, 'cordis-4') && !(dropsPromise && forward.disposer.origin === 'effect')) return []
      return [
        {
          site,
          messageId: dropsPromise && forward.disposer.origin !== 'listener' ? 'dropsPromise' : 'wrapper',
          data: { exact: exactLabelOf(forward) },
          remedies: file => ({
            suggest: [
              { messageId: 'returnExact', fix: mayNeedThis(link, forward) ? undefined : replaceReturnedWrapper(file, site.op, forward) },
            ],
          }),
        },
      ]
    }),
})

/** Nothing composes what a plugin returns, or what a callback of React or another library returns. */
function handsOut({ callers }: Frame, { disposer }: Forward): boolean {
  return callers.every(({ how, fiber, callee }) => how === 'effect'
    ? !areDistinct(fiber!, disposer.fiber)
    : how !== 'mount' && !(callee.kind === 'closure' && useOf(callee.site.op).kind === 'passed'))
}

function soleForwardAt(link: Link, site: Site): Forward | undefined {
  const value = onlyOf(valuesAt(site))
  const isWrittenHere = (value?.kind === 'closure' || value?.kind === 'bound') && value.site.frame === site.frame
  // A function with members of its own is more than a wrapper.
  if (!isWrittenHere || carriersOf(value.site.op).some(op => op.user?.subject === op && (op.user.kind === 'get' || op.user.kind === 'set')))
    return undefined
  const wrapper = wrapperAt(link, beside(site, site.op))
  const forward = wrapper?.onlyForwards ? wrapper.forwards[0] : undefined
  // A general helper such as `once(fn)` is given other things too.
  return forward
    && (!forward.call || forward.call.op.fn === wrapper!.fn)
    && forward.disposer.call?.frame.fn !== site.frame.callers[0]?.frame.fn
    ? forward
    : undefined
}
