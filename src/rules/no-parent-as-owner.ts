import { createRule } from '../analysis/create-rule.js'
import { isTiedToParent, kinshipsOf } from '../analysis/lifecycle/kinship.js'
import { labelOf } from '../analysis/rewrites/edits.js'
import { isSameNameAt, isSettledAt } from '../analysis/syntax/variables.js'

export default createRule({
  meta: {
    type: 'suggestion',
    docs: { description: 'Create a child scope or agent on its parent\'s context', level: 'strict', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      outlives: '`{{option}}` does not make the parent an owner: the child belongs to `{{context}}`, and keeps running after its parent is disposed. Create it on the parent\'s `ctx`.',
      useParent: 'Create it on `{{parent}}.ctx`.',
    },
  },
  trigger: /\bparent(?:Agent)?\b/,
  create(context, file) {
    for (const kinship of kinshipsOf(file)) {
      const { call, option, contextNode, parentName } = kinship
      // A test builds such a tree to check its routing, and throws it away whole.
      if (!kinship.isElsewhere || file.isTest || isTiedToParent(file, kinship)) continue
      const isParentInReach = parentName && isSettledAt(file, parentName, call) && isSameNameAt(file, parentName, call)
      const parent = isParentInReach && kinship.isContextReplaceable ? file.textOf(parentName) : undefined
      context.report({
        node: option,
        messageId: 'outlives',
        data: { option: labelOf(file, option.key), context: labelOf(file, contextNode) },
        suggest: parent
          ? [{ messageId: 'useParent', data: { parent }, fix: fixer => fixer.replaceText(contextNode, `${parent}.ctx`) }]
          : [],
      })
    }
  },
})
