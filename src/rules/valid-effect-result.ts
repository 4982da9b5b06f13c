import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { cleanupsRunAtSetUp } from '../analysis/lifecycle/early-cleanups.js'
import { bodiesOf, handoversOf, type Body, type Handover } from '../analysis/lifecycle/effects.js'
import { dropResult } from '../analysis/rewrites/plugin-result.js'
import { parentOf, unwrap, type Node } from '../analysis/syntax/ast.js'
import { isResultReadElsewhere } from '../analysis/syntax/callers.js'
import { functionOf, resolve } from '../analysis/syntax/resolve.js'
import { shapeOf, type Shape } from '../analysis/values/shapes.js'
import { valueOf } from '../analysis/values/value-of.js'

const NAMES: Partial<Record<Shape, string>> = { object: 'An object', primitive: 'A number, string or boolean', array: 'An array', iterable: 'An iterable', promise: 'A promise' }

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
  create(context, file) {
    // A test of this very error makes it on purpose.
    if (file.sourceCode.text.includes('Invalid effect') && file.package.isTest) return
    // Cleanup that runs too soon is another rule's, whatever it gives.
    const early = new Set(cleanupsRunAtSetUp(file).map(({ deferred }) => functionOf(file, deferred) ?? deferred))
    for (const body of bodiesOf(file)) {
      for (const handover of handoversOf(file, body.fn)) {
        for (const { node, shape } of invalidParts(file, body, handover)) {
          if (early.has(body.fn) || early.has(node)) continue
          if (body.kind === 'plugin' && isResultReadElsewhere(file, body.fn)) continue
          const fix = node === handover.value ? dropResult(file, handover) : undefined
          context.report({
            node,
            messageId: handover.site.type === 'YieldExpression' ? 'yielded' : 'returned',
            data: { what: valueOf(file, node)?.kind === 'fiber' ? 'A Fiber' : NAMES[shape] },
            suggest: fix ? [{ messageId: 'drop', fix }] : [],
          })
        }
      }
    }
  },
})

function invalidParts(file: FileModel, { fn }: Body, { value }: Handover): { node: Node, shape: Shape }[] {
  const asDisposer = (node: Node, awaited: boolean): { node: Node, shape: Shape }[] => {
    const shape = shapeOf(file, node, awaited)
    return shape && shape in NAMES ? [{ node, shape }] : []
  }
  // `enabled && disposer` is `false` when it is not the disposer.
  const guard = parentOf(value)
  const falsy = guard.type === 'LogicalExpression' && guard.operator === '&&' && shapeOf(file, guard.left) === 'primitive' ? [{ node: unwrap(guard.left), shape: 'primitive' as const }] : []
  const own = (): { node: Node, shape: Shape }[] => {
    if (fn.generator || fn.async) return asDisposer(value, fn.async)
    const list = resolve(file, value)
    if (list.type === 'ArrayExpression') return list.elements.flatMap(element => element && element.type !== 'SpreadElement' ? asDisposer(unwrap(element), false) : [])
    const shape = shapeOf(file, value)
    return shape === 'array' || shape === 'iterable' ? [] : asDisposer(value, shape === 'promise')
  }
  const parts = own()
  return parts.length > 0 ? parts : falsy
}
