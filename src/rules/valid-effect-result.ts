import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { cleanupsRunAtSetUp } from '../analysis/lifecycle/early-cleanups.js'
import { bodiesOf, handoversOf, type Body, type Handover } from '../analysis/lifecycle/effects.js'
import { applicable } from '../analysis/rewrites/edits.js'
import { dropResult } from '../analysis/rewrites/plugin-result.js'
import { parentOf, unwrap, type Node } from '../analysis/syntax/ast.js'
import { isResultReadElsewhere } from '../analysis/syntax/callers.js'
import { functionOf, resolve } from '../analysis/syntax/resolve.js'
import { shapeOf, type Shape } from '../analysis/values/shapes.js'
import { valueOf } from '../analysis/values/value-of.js'

const INVALID_SHAPES: Partial<Record<Shape, string>> = {
  object: 'An object',
  primitive: 'A number, string or boolean',
  array: 'An array',
  iterable: 'An iterable',
  promise: 'A promise',
}

interface InvalidPart {
  node: Node
  shape: Shape
}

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
    if (file.sourceCode.text.includes('Invalid effect') && file.isTest) return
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
            data: { what: valueOf(file, node)?.kind === 'fiber' ? 'A Fiber' : INVALID_SHAPES[shape] },
            suggest: applicable({ messageId: 'drop', fix }),
          })
        }
      }
    }
  },
})

function invalidParts(file: FileModel, { fn }: Body, { value }: Handover): InvalidPart[] {
  const parts = fn.generator || fn.async ? invalidAsDisposer(file, value, fn.async) : invalidAsResult(file, value)
  if (parts.length > 0) return parts
  // `enabled && disposer` is `false` when it is not the disposer.
  const guard = parentOf(value)
  const mayBeFalse = guard.type === 'LogicalExpression' && guard.operator === '&&' && shapeOf(file, guard.left) === 'primitive'
  return mayBeFalse ? [{ node: unwrap(guard.left), shape: 'primitive' }] : []
}

function invalidAsDisposer(file: FileModel, node: Node, isAwaited: boolean): InvalidPart[] {
  const shape = shapeOf(file, node, isAwaited)
  return shape && shape in INVALID_SHAPES ? [{ node, shape }] : []
}

/** A plain function may also return a list of disposers, or a promise of one. */
function invalidAsResult(file: FileModel, value: Node): InvalidPart[] {
  const list = resolve(file, value)
  if (list.type === 'ArrayExpression') {
    return list.elements.flatMap(each => each && each.type !== 'SpreadElement' ? invalidAsDisposer(file, unwrap(each), false) : [])
  }
  const shape = shapeOf(file, value)
  return shape === 'array' || shape === 'iterable' ? [] : invalidAsDisposer(file, value, shape === 'promise')
}
