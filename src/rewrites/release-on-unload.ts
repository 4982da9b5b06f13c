import { ELEMENT, TIMEOUT } from '../cordis/resources.js'
import { releaseTextOf } from '../model/labels.js'
import type { Leak } from '../model/leaks.js'
import { isFunction, objectOf, parentOf, type Invocation, type Node } from '../syntax/ast.js'
import { lifetimeContextAt } from './contexts.js'
import { freshName, newlineAt, semicolonOf, standsInBlock, statementAfter, type Fix, type Fixer, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** The call that starts a resource, its statement, and the context whose effect is to end it. */
interface Place {
  call: Invocation
  statement: Node
  context: string
}

/** Follows the statement that starts a resource with an effect that ends it. */
export function releaseOnUnload(file: OpenFile, leak: Leak): Rewrite | undefined {
  const [call, context] = [
    file.nodeAt(leak.site.op, 'CallExpression', 'NewExpression'),
    lifetimeContextAt(file, leak.site, () => undefined),
  ]
  if (!call || !context || leak.isLoop || leak.nearMiss || leak.sort === 'subscription') return undefined
  const parent = parentOf(call)
  const statement = parent.type === 'VariableDeclarator' ? parent.parent : parent
  if (!['ExpressionStatement', 'VariableDeclaration'].includes(statement.type) || !standsInBlock(statement)) return undefined
  const place = { call, statement, context }
  return leak.sort === 'listener' ? removeListener(file, place) : closeHandle(file, leak, place)
}

function appendEffect(file: OpenFile, fixer: Fixer, { statement, context }: Place, release: string): Fix {
  return fixer.insertTextAfter(statement, statementAfter(file, statement, `${context}.effect(() => () => { ${release} })`))
}

function removeListener(file: OpenFile, place: Place): Rewrite | undefined {
  const { statement, call } = place
  const [event, listener, options] = call.arguments
  if (parentOf(call) !== statement || event?.type !== 'Literal' || !listener || (options && options.type !== 'Literal')) return undefined
  const target = objectOf(call.callee)
  if (target && file.within(target, 'CallExpression').length > 0) return undefined
  const remover = file.textOf(call.callee).endsWith('addEventListener') ? 'removeEventListener' : 'off'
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

/** The variable that takes the handle, the server of `server.listen()`, or the element of `append(element)`. */
function holderOf({ kind, site, call: maker }: Leak, call: Invocation): Node | undefined {
  const parent = parentOf(call)
  if (kind === ELEMENT) return call.arguments[0]
  return site !== maker && parent.type !== 'VariableDeclarator'
    ? objectOf(call.callee)
    : parent.type === 'VariableDeclarator'
      ? parent.id
      : undefined
}

function closeHandle(file: OpenFile, leak: Leak, place: Place): Rewrite | undefined {
  const { kind } = leak
  const { call } = place
  if (kind!.methods.length === 0) return undefined
  const holder = holderOf(leak, call)
  if (holder?.type === 'Identifier') {
    const isFixed = file.lookUp(holder.name, holder)?.references.every(reference => !reference.isWrite() || reference.init)
    return isFixed ? fixer => appendEffect(file, fixer, place, releaseTextOf(leak, holder.name)) : undefined
  }
  if (parentOf(call) !== place.statement || (leak.site !== leak.call && kind!.noun !== 'server')) return undefined
  const name = freshName(file, kind === TIMEOUT || kind!.noun === 'interval' ? 'timer' : kind!.noun)
  return fixer => [fixer.insertTextBefore(place.statement, `const ${name} = `), appendEffect(file, fixer, place, releaseTextOf(leak, name))]
}
