import { straysOf } from '../model/kinship.js'
import { labelOf } from '../model/labels.js'
import { createOnParent } from '../rewrites/inner-context.js'
import { createRule } from './support/create-rule.js'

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
  find: link => straysOf(link).map(stray => ({
    site: stray.option,
    messageId: 'outlives',
    data: { option: stray.option.op.key, context: labelOf(stray.context) },
    remedies: file => ({ suggest: [{ messageId: 'useParent', ...createOnParent(file, stray) }] }),
  })),
})
