import { createRule } from '../analysis/create-rule.js'
import type { FileModel } from '../analysis/file-model.js'
import { isLegacyEntry, namesIn } from '../analysis/lifecycle/inject.js'
import { pluginAt, pluginsOf } from '../analysis/lifecycle/plugins.js'
import { exposeInject } from '../analysis/rewrites/inject-list.js'
import { argumentOf, isClass, isFunction, keyOf, type Node } from '../analysis/syntax/ast.js'
import { resolve } from '../analysis/syntax/resolve.js'
import { holderIdentityOf, isWholeModule, slotsNamed, slotsOf, type Slot } from '../analysis/syntax/slots.js'
import { importOf } from '../analysis/syntax/variables.js'
import { cordisCalls } from '../analysis/values/calls.js'
import { shapeOf } from '../analysis/values/shapes.js'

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
      const required = node.properties.find(property => keyOf(property) === 'required')
      // Dropping an optional service that the code reads as a member would make that read throw.
      const optional = namesIn(file, node)?.filter(name => required?.type !== 'Property' || !namesIn(file, required.value)?.includes(name))
      const isPlain = optional?.every(name => file.syntax.membersNamed(name).length === 0) && node.properties.every(property => isLegacyEntry(file, property))
        && file.sourceCode.getCommentsInside(node).length === 0
      const text = required?.type === 'Property' ? file.textOf(required.value) : '[]'
      context.report({ node, messageId: 'legacy', suggest: isPlain ? [{ messageId: 'list', fix: fixer => fixer.replaceText(node, text) }] : [] })
    }
    for (const slot of slotsNamed(file, 'default')) {
      const named = slotsOf(file, slot.holder, 'inject').find(({ isExport }) => isExport)
      if (!named || isWholeModule(slot) || !file.usesCordis || !hidesInject(file, slot, named)) continue
      const fix = exposeInject(file, slot, named)
      const start = file.sourceCode.getFirstToken(slot.site)!
      const isLong = slot.site.type === 'ExportDefaultDeclaration' && slot.value?.type !== 'Identifier'
      const loc = isLong ? { start: start.loc.start, end: file.sourceCode.getTokenAfter(start)!.loc.end } : slot.site.loc
      context.report({ node: slot.site, loc, messageId: 'hidden', suggest: fix ? [{ messageId: 'expose', fix }] : [] })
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

/** Whether the default export certainly has no `inject`, in a module that is meant as a plugin. */
function isPluginWithoutInject(file: FileModel, { value, site, holder }: Slot): boolean {
  const source = site.type === 'ExportSpecifier' ? site.parent.source?.value : undefined
  const imported = source ?? (value && importOf(file, value)?.module)
  if (imported !== undefined) return !/\b[iI]nject\b|\bextends\s+(?!Service\b)|\bexport\s*(?:\*|\{[^}]*\}\s*from)/.test(file.package.moduleAt(imported)?.code ?? 'inject')
  const exported = value && resolve(file, value)
  if (!exported || slotsOf(file, holderIdentityOf(file, exported), 'inject').length > 0) return false
  const hasApply = [holder, exported].some(each => slotsOf(file, each, 'apply').length > 0)
  if (exported.type === 'ObjectExpression') return hasApply && exported.properties.every(property => keyOf(property) !== undefined)
  return (isFunction(exported) || isClass(exported)) && (hasApply || !!pluginAt(file, exported)) && !file.textOf(exported).includes('@Inject')
}

function hidesInject(file: FileModel, slot: Slot, named: Slot): boolean {
  if ((named.value && shapeOf(file, named.value) === 'function') || !isPluginWithoutInject(file, slot)) return false
  if (namesIn(file, named.value)?.every(service => file.package.patchMayInject(service))) return false
  // A module that is imported as a whole, and mounted by hand, never meets the loader.
  return !file.package.aliasesOf('inject').some(({ name, importer }) => name.includes('.') || /\binject\b[^]*\binject\b/.test(importer.code) && !/export\s*\{[^}]*\bdefault\b/.test(importer.code))
}
