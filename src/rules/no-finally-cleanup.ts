import { createRule } from '../analysis/create-rule.js'
import { generatorBodiesOf, generatorsOf } from '../analysis/lifecycle/effects.js'
import { handsOverContents, holdsCleanup } from '../analysis/lifecycle/finalizers.js'
import { applicable } from '../analysis/rewrites/edits.js'
import { yieldFinalizer, yieldUsing } from '../analysis/rewrites/yield-cleanup.js'
import { contains, firstAfter, type Node } from '../analysis/syntax/ast.js'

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
    const yieldsIn = (block: Node): boolean => file.syntax.ownIn(block, 'YieldExpression').length > 0
    for (const fn of generatorBodiesOf(file).flatMap(body => generatorsOf(file, body.fn))) {
      const yields = file.syntax.own(fn, 'YieldExpression')
      for (const statement of file.syntax.own(fn, 'TryStatement')) {
        const { block, finalizer } = statement
        if (!finalizer || !yieldsIn(block) || yieldsIn(finalizer)) continue
        if (!holdsCleanup(file, fn, statement)) continue
        const suggest = applicable({ messageId: 'yieldDisposer', fix: yieldFinalizer(file, statement) })
        context.report({ node: finalizer, messageId: 'finally', suggest })
      }
      for (const declaration of file.syntax.own(fn, 'VariableDeclaration')) {
        const next = declaration.kind.endsWith('using') ? firstAfter(yields, declaration) : undefined
        if (!next || !contains(declaration.parent, next) || handsOverContents(file, declaration)) continue
        const suggest = applicable({ messageId: 'yieldDisposer', fix: yieldUsing(file, declaration) })
        context.report({ node: declaration, messageId: 'using', suggest })
      }
    }
  },
})
