import { contains, isBefore } from '../analysis/ast.js'
import { createRule } from '../analysis/create-rule.js'
import { generatorBodiesOf, generatorsOf } from '../analysis/effects.js'
import { handsOverContents, holdsCleanup } from '../analysis/finalizers.js'
import { yieldFinalizer, yieldUsing } from '../analysis/rewrites/yield-cleanup.js'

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
  trigger: /\bfinally\b|\busing\s/,
  create(context, file) {
    for (const fn of generatorBodiesOf(file).flatMap(body => generatorsOf(file, body.fn))) {
      const yields = file.syntax.own(fn, 'YieldExpression')
      for (const statement of file.syntax.own(fn, 'TryStatement')) {
        const { block, finalizer } = statement
        if (!finalizer || !yields.some(site => contains(block, site)) || yields.some(site => contains(finalizer, site))) continue
        if (!holdsCleanup(file, fn, statement)) continue
        const fix = yieldFinalizer(file, statement)
        context.report({ node: finalizer, messageId: 'finally', suggest: fix ? [{ messageId: 'yieldDisposer', fix }] : [] })
      }
      for (const declaration of file.syntax.own(fn, 'VariableDeclaration')) {
        if (!declaration.kind.endsWith('using') || !yields.some(site => isBefore(declaration, site) && contains(declaration.parent, site))) continue
        if (handsOverContents(file, declaration)) continue
        const fix = yieldUsing(file, declaration)
        context.report({ node: declaration, messageId: 'using', suggest: fix ? [{ messageId: 'yieldDisposer', fix }] : [] })
      }
    }
  },
})
