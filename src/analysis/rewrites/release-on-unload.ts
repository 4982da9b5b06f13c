import type { FileModel } from '../file-model.js'
import type { Resource } from '../lifecycle/resources.js'
import { pluginSettingUp } from '../lifecycle/set-up.js'
import { argumentOf, enclosingFunction, isFunction, objectOf, parentOf, type Node } from '../syntax/ast.js'
import { onlySourceOf, platformNameOf } from '../syntax/variables.js'
import {
  freshName, newlineAt, ownContextNameAt, semicolonOf, standsInBlock, statementAfter, type Fix, type Fixer, type Rewrite,
} from './edits.js'

/** The statement that starts a resource, and the context whose effect is to end it. */
interface Place {
  statement: Node
  context: string
}

/** Follows the statement that starts a resource with an effect that ends it. */
export function releaseOnUnload(file: FileModel, resource: Resource): Rewrite | undefined {
  const { call } = resource
  const plugin = pluginSettingUp(file, call)
  const context = plugin && enclosingFunction(call) && ownContextNameAt(file, plugin.node, call)
  const parent = parentOf(call)
  const statement = parent.type === 'VariableDeclarator' ? parent.parent : parent
  if (!context || !['ExpressionStatement', 'VariableDeclaration'].includes(statement.type) || !standsInBlock(statement)) return undefined
  const place = { statement, context }
  return resource.kind === 'listener' ? removeListener(file, resource, place) : closeHandle(file, resource, place)
}

function appendEffect(file: FileModel, fixer: Fixer, { statement, context }: Place, release: string): Fix {
  return fixer.insertTextAfter(statement, statementAfter(file, statement, `${context}.effect(() => () => { ${release} })`))
}

function removeListener(file: FileModel, { call, remover }: Resource, place: Place): Rewrite | undefined {
  const { statement } = place
  const [event, listener, options] = call.arguments
  if (parentOf(call) !== statement || event?.type !== 'Literal' || !listener || (options && options.type !== 'Literal')) return undefined
  const target = objectOf(call.callee)
  const callee = target ? `${file.textOf(target)}.${remover}` : remover
  const removal = (name: string): string => `${callee}(${file.textOf(event)}, ${name}${options ? `, ${options.raw}` : ''})`
  if (listener.type === 'Identifier') return fixer => appendEffect(file, fixer, place, removal(listener.name))
  if (!isFunction(listener)) return undefined
  // Moved out of the call, a listener's parameters would lose their types.
  if (file.isTypeScript && !listener.params.every(parameter => 'typeAnnotation' in parameter && parameter.typeAnnotation)) return undefined
  const name = freshName(file, 'listener')
  return fixer => [
    fixer.insertTextBefore(statement, `const ${name} = ${file.textOf(listener)}${semicolonOf(file)}${newlineAt(file, statement)}`),
    fixer.replaceText(listener, name),
    appendEffect(file, fixer, place, removal(name)),
  ]
}

/** The variable that takes the handle, or the server of `server.listen()`. */
function holderOf({ kind, call }: Resource): Node | undefined {
  const parent = parentOf(call)
  if (parent.type === 'VariableDeclarator') return parent.id
  return kind === 'server' ? objectOf(call.callee) : undefined
}

function closeHandle(file: FileModel, resource: Resource, place: Place): Rewrite | undefined {
  const { kind, call } = resource
  if (platformNameOf(file, call.callee) === 'fs.watchFile' || !argumentOf(call, 0)) return undefined
  const release = (handle: string): string => kind === 'interval' ? `clearInterval(${handle})` : `${handle}.close()`
  const holder = holderOf(resource)
  if (holder?.type === 'Identifier') {
    return onlySourceOf(file, holder) ? fixer => appendEffect(file, fixer, place, release(holder.name)) : undefined
  }
  if (parentOf(call) !== place.statement) return undefined
  const name = freshName(file, kind === 'interval' ? 'timer' : kind)
  return fixer => [fixer.insertTextBefore(place.statement, `const ${name} = `), appendEffect(file, fixer, place, release(name))]
}
