import { question, type FileModel, type Question } from '../file-model.js'
import { enclosingFunction, keyOf, type Node } from './ast.js'
import { classOfThis, resolve } from './resolve.js'
import { variableOf } from './variables.js'

/** A token that is the same for two expressions exactly when they name the same thing. */
export type Identity = object

const childrenOf: Question<Identity, Map<string, Identity> | undefined> = question(undefined, () => new Map())

export function memberIdentity(file: FileModel, holder: Identity, key: string): Identity {
  const children = childrenOf(file, holder)
  const child = children?.get(key) ?? {}
  children?.set(key, child)
  return child
}

const identityOfTarget: Question<Node, Identity | undefined> = question(undefined, (file, node) => {
  const program = file.sourceCode.ast
  if (node.type === 'Identifier') return variableOf(file, node) ?? memberIdentity(file, program, node.name)
  if (node.type === 'MemberExpression') return memberIdentity(file, identityOf(file, node.object), keyOf(node) ?? '[]')
  return node.type === 'ThisExpression' ? memberIdentity(file, classOfThis(node) ?? enclosingFunction(node) ?? program, 'this') : node
})

/** Sees through aliases. An object or function made in this file is identified by its node. */
export function identityOf(file: FileModel, node: Node): Identity {
  return identityOfTarget(file, resolve(file, node)) ?? node
}

export function isSameReference(file: FileModel, first: Node, second: Node): boolean {
  return identityOf(file, first) === identityOf(file, second)
}
