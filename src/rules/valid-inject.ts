import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { hidesInject } from '../analysis/lifecycle/hidden-inject.js'
import { isLegacyEntry } from '../analysis/lifecycle/inject.js'
import { pluginsOf } from '../analysis/lifecycle/plugins.js'
import { applicable } from '../analysis/rewrites/edits.js'
import { exposeInject, listRequired } from '../analysis/rewrites/inject-list.js'
import { argumentOf, type Node } from '../analysis/syntax/ast.js'
import { resolve } from '../analysis/syntax/resolve.js'
import { isWholeModule, slotsNamed, slotsOf, type Slot } from '../analysis/syntax/slots.js'
import { cordisCalls } from '../analysis/values/calls.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: { description: 'Declare `inject` in a form and a place that Cordis 4 reads', level: 'error', affects: 'cordis-4' },
    hasSuggestions: true,
    schema: [],
    messages: {
      legacy: 'Cordis 4 takes `required` and `optional` for the names of services and waits for them, so the plugin never starts. List the required services in an array, and read optional ones with `ctx.get()`.',
      hidden: 'The loader takes the default export and ignores the named `inject`, so the plugin does not wait for its services, and reading them throws "without inject". Remove the default export, or put `inject` on it.',
      list: 'List only the required services.',
      expose: 'Let the loader see `inject`.',
    },
  },
  trigger: /\binject\b/,
  create(context, file) {
    const hasLegacyForm = /\b(?:required|optional)\b/.test(file.sourceCode.text)
    for (const list of hasLegacyForm ? injectListsOf(file) : []) {
      const node = resolve(file, list)
      if (node.type !== 'ObjectExpression' || !node.properties.some(property => isLegacyEntry(file, property))) continue
      context.report({ node, messageId: 'legacy', suggest: applicable({ messageId: 'list', fix: listRequired(file, node) }) })
    }
    for (const slot of slotsNamed(file, 'default')) {
      const named = slotsOf(file, slot.holder, 'inject').find(({ isExport }) => isExport)
      if (!named || isWholeModule(slot) || !file.usesCordis || !hidesInject(file, slot, named)) continue
      const suggest = applicable({ messageId: 'expose', fix: exposeInject(file, slot, named) })
      context.report({ node: slot.site, loc: markOf(file, slot), messageId: 'hidden', suggest })
    }
  },
})

function injectListsOf(file: FileModel): Node[] {
  const holders = new Set(pluginsOf(file).flatMap(plugin => plugin.holders))
  return [
    ...slotsNamed(file, 'inject').filter(slot => holders.has(slot.holder) || (slot.isExport && file.usesCordis)).map(({ value }) => value),
    ...cordisCalls(file, ['inject']).map(({ call }) => argumentOf(call, 0)),
  ].filter(list => list !== undefined)
}

/** Of a declaration, which can be long, only `export default` is marked. */
function markOf(file: FileModel, { site, value }: Slot): Node['loc'] {
  if (site.type !== 'ExportDefaultDeclaration' || value?.type === 'Identifier') return site.loc
  const keyword = file.sourceCode.getFirstToken(site)!
  return { start: keyword.loc.start, end: file.sourceCode.getTokenAfter(keyword)!.loc.end }
}
