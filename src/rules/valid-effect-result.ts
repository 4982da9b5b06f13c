import { bodiesOf, generatorsOf, handoversOf, resultsOf, type Body, type Handover } from '../model/bodies.js'
import { cleanupsRunAtSetUp } from '../model/early-cleanups.js'
import { isResultReadElsewhere } from '../model/lost-results.js'
import { isUnseenAt, shapeAt, type Shape } from '../model/shapes.js'
import { beside, closuresIn, onlyOf, sourceOf, valuesAt } from '../model/sites.js'
import type { Link } from '../package/link.js'
import type { Site } from '../package/values.js'
import { dropResult } from '../rewrites/plugin-result.js'
import { onlyValueOf } from '../summary/ops.js'
import { createRule, type Finding } from './support/create-rule.js'

const INVALID_SHAPES: [Shape, string][] = [
  ['object', 'An object'],
  ['primitive', 'A number, string or boolean'],
  ['array', 'An array'],
  ['iterable', 'An iterable'],
  ['promise', 'A promise'],
]

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Return or yield only what Cordis accepts as an effect', level: 'error', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      returned: '{{what}} is not a valid result here: Cordis throws "Invalid effect" and the plugin fails. Return a disposer function, or nothing.',
      yielded: '{{what}} cannot be yielded: Cordis throws "Invalid effect" and the plugin fails. Yield a disposer function.',
      drop: 'Hand nothing to Cordis.',
    },
  },
  find(link) {
    // Cleanup that runs too soon is another rule's, whatever it gives.
    const early = new Set(
      cleanupsRunAtSetUp(link).flatMap(({ site, deferred }) => [
        deferred,
        site.op.fn === deferred.fn ? undefined : site.op.fn,
        ...(site.op === deferred ? closuresIn(valuesAt(site)).map(({ fn }) => fn) : []),
      ]),
    )
    return bodiesOf(link)
      .filter(body => !early.has(body.frame.fn) && !isOnPurpose(link, body) && !(body.kind === 'plugin' && isResultReadElsewhere(body)))
      .flatMap(body => [
        ...[...new Set([body.frame, ...generatorsOf(link, body)])]
          .flatMap(frame => resultsOf(link, frame))
          .filter(({ step }) => !step.detail),
        ...handoversOf(link, body.frame).filter(({ listed }) => listed === 'always'),
      ])
      .filter(({ op }) => !early.has(op))
      .flatMap(handover => findingsOf(link, handover))
  },
})

/** A test of this very error makes it on purpose. */
function isOnPurpose(link: Link, { frame: { fn: { file } } }: Body): boolean {
  return link.surroundings.isTest(file) && file.text.includes('Invalid effect')
}

/** A flag that is assigned again may be true by now. */
function mayBeFalse(guard: Site): boolean {
  const [{ op }, source] = [guard, sourceOf(guard).op]
  if (source.kind === 'compute') return source === op || /^[!=<>]/.test(source.key)
  return op.kind === 'read' && !!onlyValueOf(op.detail) && valuesAt(guard).some(value => value.kind === 'constant' && value.value === false)
}

function findingsOf(link: Link, handover: Handover): Finding<'returned' | 'yielded' | 'drop'>[] {
  const { op, step, listed, frame: { fn } } = handover
  const findingAt = (site: Site, what: string): Finding<'returned' | 'yielded' | 'drop'> => ({
    site,
    messageId: step.kind === 'yield' ? 'yielded' : 'returned',
    data: { what: onlyOf(valuesAt(site))?.kind === 'fiber' ? 'A Fiber' : what },
    remedies: file => ({ suggest: [{ messageId: 'drop', fix: site === handover ? dropResult(file, handover) : undefined }] }),
  })
  // A plain function may also return a list of disposers, or a promise of one.
  const isWhole = !listed && step.kind === 'return' && !fn.isGenerator && !fn.isAsync
  const isInvalid = (shapeOf: (isAwaited: boolean) => Shape | undefined, shape: Shape): boolean => {
    if (isWhole && ['array', 'iterable'].includes(shapeOf(false) ?? '')) return false
    return shapeOf(isWhole || (fn.isAsync && !listed)) === shape
  }
  const known = INVALID_SHAPES.find(([shape]) => isInvalid(isAwaited => shapeAt(link, handover, isAwaited), shape))
  if (known) return [findingAt(handover, known[1])]
  // `enabled && disposer` is `false` when it is not the disposer.
  const guard = op.user?.kind === 'either' && op.user.key === '&&' ? beside(handover, op.user.operands[0]!) : undefined
  if (guard && mayBeFalse(guard)) return [findingAt(guard, 'The `false` of `&&`')]
  const isDoubtful = shapeAt(link, handover, true) === undefined && isUnseenAt(handover)
  return (isDoubtful ? INVALID_SHAPES : []).map(([shape, what]) => ({
    ...findingAt(handover, what), ifTypes: types => isInvalid(isAwaited => types.shapeOf(op, isAwaited), shape),
  }))
}
