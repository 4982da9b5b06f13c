// Remedies that change a plugin's `inject`.
import { question, type FileModel, type Question } from '../file-model.js'
import { isLegacyEntry, namesIn } from '../lifecycle/inject.js'
import { pluginAt, type Plugin } from '../lifecycle/plugins.js'
import { isBefore, isClass, isFunction, keyOf, lastNameOf, type Node, type ObjectLiteral } from '../syntax/ast.js'
import { lookUp } from '../syntax/bindings.js'
import { resolve } from '../syntax/resolve.js'
import { declarationOf, slotsOf, type Slot } from '../syntax/slots.js'
import { cordisCalls } from '../values/calls.js'
import type { Owner } from '../values/owners.js'
import { newlineAt, removeStatement, semicolonOf, type Rewrite } from './edits.js'

const ownersThatMount: Question<void, Set<Owner>> = question(new Set(), file =>
  new Set(cordisCalls(file, ['plugin']).map(({ owner }) => owner)))

export function addToInject(file: FileModel, owner: Owner, service: string): Rewrite | undefined {
  const plugin = owner.kind === 'plugin' || owner.kind === 'caller' ? pluginAt(file, owner.node) : undefined
  // The service may come from a plugin that this one mounts, and it would then wait for its own child.
  if (!plugin || ownersThatMount(file).has(owner)) return undefined
  const [written] = [
    ...plugin.mounts.flatMap(({ dependencies }) => dependencies ?? []),
    ...plugin.holders.flatMap(holder => slotsOf(file, holder, 'inject')).flatMap(({ value }) => value ?? []),
  ]
  if (!written) return exportInject(file, plugin, service)
  const list = resolve(file, written)
  if (list.type !== 'ArrayExpression') return undefined
  const last = list.elements.at(-1)
  if (!last) return insertAtStart(file, list, `'${service}'`)
  const quote = file.textOf(last).startsWith('"') ? '"' : '\''
  return fixer => fixer.insertTextAfter(last, `, ${quote}${service}${quote}`)
}

/** Inserts text after an opening bracket or brace. */
function insertAtStart(file: FileModel, node: Node, text: string): Rewrite {
  return fixer => fixer.insertTextAfter(file.sourceCode.getFirstToken(node)!, text)
}

/** Gives a module that exports `apply` its first list. */
function exportInject(file: FileModel, plugin: Plugin, service: string): Rewrite | undefined {
  const program = file.sourceCode.ast
  const site = slotsOf(file, program, 'apply').find(({ value }) => declarationOf(file, value) === plugin.node)?.site
  if (site?.type !== 'ExportNamedDeclaration') return undefined
  if (lookUp(file, 'inject', site) || slotsOf(file, program, 'default').length > 0) return undefined
  // Above the comment that belongs to `apply`, but after the imports.
  const docComment = file.sourceCode.getCommentsBefore(site)
    .findLast(comment => comment.loc.end.line === site.loc.start.line - 1 && comment.value.startsWith('*'))
  const declaration = `export const inject = ['${service}']${semicolonOf(file)}`
  return fixer => fixer.insertTextBefore(docComment ?? site, declaration + newlineAt(file, site).repeat(2))
}

/** Replaces `{ required, optional }` by the list of the required services. */
export function listRequired(file: FileModel, object: ObjectLiteral): Rewrite | undefined {
  const entry = object.properties.find(property => keyOf(property) === 'required')
  const required = entry?.type === 'Property' ? entry.value : undefined
  const optional = namesIn(file, object)?.filter(name => !required || !namesIn(file, required)?.includes(name))
  // Dropping an optional service that the code reads as a member would make that read throw.
  if (!optional?.every(name => file.syntax.membersNamed(name).length === 0)) return undefined
  if (!object.properties.every(property => isLegacyEntry(file, property))) return undefined
  if (file.sourceCode.getCommentsInside(object).length > 0) return undefined
  return fixer => fixer.replaceText(object, required ? file.textOf(required) : '[]')
}

/** Drops a default export that only repeats `apply`, or gives it the list. */
export function exposeInject(file: FileModel, { site, value, holder }: Slot, named: Slot): Rewrite | undefined {
  if (site.type !== 'ExportDefaultDeclaration' || !value || file.package.aliasesOf('default').length > 0) return undefined
  const target: Node = resolve(file, value)
  const repeatsApply = slotsOf(file, holder, 'apply').some(apply => declarationOf(file, apply.value) === target)
  if (repeatsApply) return fixer => removeStatement(file, fixer, site)
  if (isFunction(value) && value.id?.name === 'apply') return fixer => fixer.replaceTextRange([site.range[0], value.range[0]], 'export ')
  if (named.site.type !== 'ExportNamedDeclaration' || !isBefore(named.site, target) || lastNameOf(value) === 'inject') return undefined
  if (isClass(target) && !target.superClass?.type.startsWith('Call')) {
    return insertAtStart(file, target.body, `${newlineAt(file, target)}  static inject = inject;`)
  }
  const isPluginObject = target.type === 'ObjectExpression' && slotsOf(file, target, 'apply').length > 0
  return isPluginObject ? insertAtStart(file, target, ' inject,') : undefined
}
