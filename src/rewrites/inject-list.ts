// Remedies that change a plugin's `inject`.
import type { DefaultExport } from '../model/default-exports.js'
import { dependenciesOf, legacyKeysOf, listsOf, namesIn } from '../model/inject.js'
import type { ServiceRead } from '../model/service-reads.js'
import { cordisCalls, onlyOf } from '../model/sites.js'
import { memberOf } from '../package/members.js'
import { NONE, type Fiber, type List, type Obj } from '../package/values.js'
import { isClass, isFunction, keyOf, lastNameOf, type Node } from '../syntax/ast.js'
import { newlineAt, quoted, removeStatement, semicolonOf, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

export function addToInject(file: OpenFile, read: Pick<ServiceRead, 'service' | 'fiber'>): Rewrite | undefined {
  const { link } = file
  const { service } = read
  const fiber = read.fiber.kind === 'caller' ? read.fiber.parent : read.fiber
  // The service may come from a plugin that this one mounts, and it would then wait for its own child.
  if (fiber?.kind !== 'plugin' || cordisCalls(link, 'plugin').some(({ callee }) => callee.fiber === fiber)) return undefined
  const [written] = [...dependenciesOf(fiber) ?? NONE, ...[...fiber.holders].flatMap(holder => listsOf(link, holder))]
  if (!written) return exportInject(file, fiber, service)
  const list = written.kind === 'list' && file.has(written.site.op) ? file.nodeAt(written.site.op, 'ArrayExpression') : undefined
  if (!list) return undefined
  const last = list.elements.at(-1)
  if (!last) return insertAtStart(file, list, quoted(file, service))
  const quote = file.textOf(last).startsWith('"') ? '"' : '\''
  return fixer => fixer.insertTextAfter(last, `, ${quote}${service}${quote}`)
}

/** Inserts text after an opening bracket or brace. */
function insertAtStart(file: OpenFile, node: Node, text: string): Rewrite {
  return fixer => fixer.insertTextAfter(file.sourceCode.getFirstToken(node)!, text)
}

/** Gives a module that exports `apply` its first list. */
function exportInject(file: OpenFile, { holders }: Fiber, service: string): Rewrite | undefined {
  const module = file.link.modules.get(file.summary)!.namespace
  const exported = holders.has(module) && !module.members!.get('default')?.writers ? module.members!.get('apply')?.writers?.[0] : undefined
  const site = exported && file.nodeAt(exported.op, 'ExportNamedDeclaration')
  if (!site || file.lookUp('inject', site)) return undefined
  // Above the comment that belongs to `apply`, but after the imports.
  const docComment = file.sourceCode.getCommentsBefore(site)
    .findLast(comment => comment.loc.end.line === site.loc.start.line - 1 && comment.value.startsWith('*'))
  const declaration = `export const inject = [${quoted(file, service)}]${semicolonOf(file)}`
  return fixer => fixer.insertTextBefore(docComment ?? site, declaration + newlineAt(file, site).repeat(2))
}

/** Replaces `{ required, optional }` by the list of the required services. */
export function listRequired(file: OpenFile, list: List | Obj): Rewrite | undefined {
  const { link } = file
  const object = file.nodeAt(list.site.op, 'ObjectExpression')
  const optional = namesIn(link, list.members!.get('optional')?.values.length ? list.members!.get('optional')!.values : link.undefined)
  // Dropping an optional service that the code reads as a member would make that read throw.
  if (!object || !optional?.every(name => link.files.every(({ members }) => !members.has(name)))) return undefined
  if (!object.properties.every(property => legacyKeysOf(list).includes(keyOf(property) ?? ''))) return undefined
  if (file.sourceCode.getCommentsInside(object).length > 0) return undefined
  const required = object.properties.find(property => keyOf(property) === 'required')
  return fixer => fixer.replaceText(object, required?.type === 'Property' ? file.textOf(required.value) : '[]')
}

/** Drops a default export that only repeats `apply`, or gives it the list. */
export function exposeInject(file: OpenFile, { site: { op }, module, exported }: DefaultExport): Rewrite | undefined {
  const { link } = file
  const site = file.nodeAt(op, 'ExportDefaultDeclaration')
  const isImported = link.files.some(other =>
    [...other.loads].some(specifier => link.surroundings.resolve(other, specifier) === file.summary),
  )
  if (!site || isImported || !('site' in exported) || !file.has(exported.site.op)) return undefined
  const { declaration } = site
  if (onlyOf(memberOf(link, undefined, module, 'apply')) === exported) return fixer => removeStatement(file, fixer, site)
  if (isFunction(declaration) && declaration.id?.name === 'apply')
    return fixer => fixer.replaceTextRange([site.range[0], declaration.range[0]], 'export ')
  const [named, target] = [module.members!.get('inject')?.writers?.[0]?.op, file.nodeAt(exported.site.op)]
  if (
    !named
    || !target
    || !file.nodeAt(named, 'ExportNamedDeclaration')
    || named.end > target.range[0]
    || lastNameOf(declaration) === 'inject'
  )
    return undefined
  if (isClass(target) && !target.superClass?.type.startsWith('Call')) {
    return insertAtStart(file, target.body, `${newlineAt(file, target)}  static inject = inject;`)
  }
  return target.type === 'ObjectExpression' ? insertAtStart(file, target, ' inject,') : undefined
}
