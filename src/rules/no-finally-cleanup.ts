import { bodiesOf, generatorsOf } from '../model/bodies.js'
import { holdsCleanup, releasesEarly } from '../model/finalizers.js'
import type { Link } from '../package/link.js'
import type { Frame } from '../package/values.js'
import { yieldFinalizer, yieldUsing } from '../rewrites/yield-cleanup.js'
import { contains, opsOf } from '../summary/ops.js'
import { createRule, type Finding } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Do not put cleanup in `finally` or `using` around a yield of an effect', level: 'error', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      finally: 'Cordis runs the generator to its end during set-up, so this `finally` runs then, and not on unload. Yield the cleanup as a disposer.',
      using: 'Cordis runs the generator to its end during set-up, so this `using` releases its value then, and not on unload. Declare it with `const` and yield a disposer.',
      yieldDisposer: 'Yield the cleanup as a disposer.',
    },
  },
  find: link => bodiesOf(link).flatMap(body => generatorsOf(link, body)).flatMap(frame => findingsIn(link, frame)),
})

function findingsIn(link: Link, frame: Frame): Finding<'finally' | 'using' | 'yieldDisposer'>[] {
  const yields = opsOf(frame.fn, 'yield')
  const findings: ReturnType<typeof findingsIn> = []
  for (const attempt of frame.fn.attempts) {
    const { block, finalizer } = attempt
    const op = yields.find(each => contains(block!, each))
    if (!finalizer || !op || yields.some(each => contains(finalizer, each)) || !holdsCleanup(link, frame, attempt)) continue
    const remedies: Finding<'yieldDisposer'>['remedies'] = file => ({
      suggest: [{ messageId: 'yieldDisposer', fix: yieldFinalizer(file, frame, attempt) }],
    })
    findings.push({ site: { frame, op }, mark: finalizer, messageId: 'finally', remedies })
  }
  for (const op of opsOf(frame.fn, 'write').filter(({ key }) => key.endsWith('using'))) {
    const isAroundYield = yields.some(each => each.index > op.index && each.end <= op.detail.scopeEnd)
    if (!isAroundYield || !releasesEarly(link, frame, op)) continue
    findings.push({
      site: { frame, op },
      messageId: 'using',
      remedies: file => ({ suggest: [{ messageId: 'yieldDisposer', fix: yieldUsing(file, op) }] }),
    })
  }
  return findings
}
