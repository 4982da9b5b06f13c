import { question, type FileModel, type Question } from '../file-model.js'
import { pluginAt } from '../lifecycle/plugins.js'
import { isBefore, isClass, isFunction, lastNameOf, type Node } from '../syntax/ast.js'
import { lookUp } from '../syntax/bindings.js'
import { resolve } from '../syntax/resolve.js'
import { declarationOf, slotsOf, type Slot } from '../syntax/slots.js'
import { cordisCalls } from '../values/calls.js'
import type { Owner } from '../values/owners.js'
import { newlineAt, removeStatement, semicolonOf, type Rewrite } from './edits.js'

const ownersThatMount: Question<void, Set<Owner>> = question(new Set(), file => new Set(cordisCalls(file, ['plugin']).map(({ owner }) => owner)))

export function addToInject(file: FileModel, owner: Owner, service: string): Rewrite | undefined {
  const plugin = owner.kind === 'plugin' || owner.kind === 'caller' ? pluginAt(file, owner.node) : undefined
  // The service may come from a plugin that this one mounts, and it would then wait for its own child.
  if (!plugin || ownersThatMount(file).has(owner)) return undefined
  const lists = [...plugin.mounts.flatMap(({ dependencies }) => dependencies ?? []), ...plugin.holders.flatMap(holder => slotsOf(file, holder, 'inject')).flatMap(({ value }) => value ?? [])]
  const list = lists[0] && resolve(file, lists[0])
  if (list?.type === 'ArrayExpression') {
    const last = list.elements.at(-1)
    const quote = last && file.textOf(last).startsWith('"') ? '"' : '\''
    return fixer => last ? fixer.insertTextAfter(last, `, ${quote}${service}${quote}`) : fixer.insertTextAfter(file.sourceCode.getFirstToken(list)!, `'${service}'`)
  }
  const program = file.sourceCode.ast
  const site = slotsOf(file, program, 'apply').find(({ value }) => declarationOf(file, value) === plugin.node)?.site
  if (list || site?.type !== 'ExportNamedDeclaration' || lookUp(file, 'inject', site) || slotsOf(file, program, 'default').length > 0) return undefined
  // Above the comment that belongs to `apply`, but after the imports.
  const anchor = file.sourceCode.getCommentsBefore(site).findLast(comment => comment.loc.end.line === site.loc.start.line - 1 && comment.value.startsWith('*')) ?? site
  return fixer => fixer.insertTextBefore(anchor, `export const inject = ['${service}']${semicolonOf(file)}${newlineAt(file, site).repeat(2)}`)
}

/** Drops a default export that only repeats `apply`, or gives it the list. */
export function exposeInject(file: FileModel, { site, value, holder }: Slot, named: Slot): Rewrite | undefined {
  if (site.type !== 'ExportDefaultDeclaration' || !value || file.package.aliasesOf('default').length > 0) return undefined
  const target: Node = resolve(file, value)
  if (slotsOf(file, holder, 'apply').some(apply => declarationOf(file, apply.value) === target)) return fixer => removeStatement(file, fixer, site)
  if (isFunction(value) && value.id?.name === 'apply') return fixer => fixer.replaceTextRange([site.range[0], value.range[0]], 'export ')
  if (named.site.type !== 'ExportNamedDeclaration' || !isBefore(named.site, target) || lastNameOf(value) === 'inject') return undefined
  if (isClass(target) && !target.superClass?.type.startsWith('Call')) {
    return fixer => fixer.insertTextAfter(file.sourceCode.getFirstToken(target.body)!, `${newlineAt(file, target)}  static inject = inject;`)
  }
  return target.type === 'ObjectExpression' && slotsOf(file, target, 'apply').length > 0 ? fixer => fixer.insertTextAfter(file.sourceCode.getFirstToken(target)!, ' inject,') : undefined
}
