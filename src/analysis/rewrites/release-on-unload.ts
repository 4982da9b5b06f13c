import type { FileModel } from '../file-model.js'
import type { Resource } from '../lifecycle/resources.js'
import { pluginSettingUp } from '../lifecycle/set-up.js'
import { argumentOf, enclosingFunction, isFunction, objectOf, parentOf, unwrap } from '../syntax/ast.js'
import { onlySourceOf, platformNameOf } from '../syntax/variables.js'
import { freshName, newlineAt, ownContextNameAt, semicolonOf, standsInBlock, statementAfter, type Rewrite } from './edits.js'

/** Follows the statement that starts a resource with an effect that ends it. */
export function releaseOnUnload(file: FileModel, { kind, call, remover }: Resource): Rewrite | undefined {
  const plugin = pluginSettingUp(file, call)
  const context = plugin && enclosingFunction(call) && ownContextNameAt(file, plugin.node, call)
  const parent = parentOf(call)
  const statement = parent.type === 'VariableDeclarator' ? parent.parent : parent
  if (!context || !/^(?:ExpressionStatement|VariableDeclaration)$/.test(statement.type) || !standsInBlock(statement)) return undefined
  const [end, newline] = [semicolonOf(file), newlineAt(file, statement)]
  const effect = (release: string): string => statementAfter(file, statement, `${context}.effect(() => () => { ${release} })`)

  if (kind === 'listener') {
    const [event, listener, options] = call.arguments
    const target = objectOf(call.callee)
    if (parent !== statement || event?.type !== 'Literal' || !listener || (options && options.type !== 'Literal')) return undefined
    const remove = (name: string): string => effect(`${target ? `${file.textOf(target)}.` : ''}${remover}(${[file.textOf(event), name, ...options ? [options.raw] : []].join(', ')})`)
    if (listener.type === 'Identifier') return fixer => fixer.insertTextAfter(statement, remove(listener.name))
    // Moved out of the call, a listener's parameters would lose their types.
    if (!isFunction(listener) || (file.isTypeScript && listener.params.some(parameter => !('typeAnnotation' in parameter && parameter.typeAnnotation)))) return undefined
    const name = freshName(file, 'listener')
    return fixer => [fixer.insertTextBefore(statement, `const ${name} = ${file.textOf(listener)}${end}${newline}`), fixer.replaceText(listener, name), fixer.insertTextAfter(statement, remove(name))]
  }

  if (platformNameOf(file, call.callee) === 'fs.watchFile' || !argumentOf(call, 0)) return undefined
  const release = (handle: string): string => effect(kind === 'interval' ? `clearInterval(${handle})` : `${handle}.close()`)
  const named = parent.type === 'VariableDeclarator' ? parent.id : kind === 'server' ? unwrap(objectOf(call.callee) ?? call) : undefined
  if (named?.type === 'Identifier') return onlySourceOf(file, named) ? fixer => fixer.insertTextAfter(statement, release(named.name)) : undefined
  const name = freshName(file, kind === 'interval' ? 'timer' : kind)
  return parent === statement ? fixer => [fixer.insertTextBefore(statement, `const ${name} = `), fixer.insertTextAfter(statement, release(name))] : undefined
}
