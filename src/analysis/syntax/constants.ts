import type { FileModel } from '../file-model.js'
import { stringOfType } from '../values/type-evidence.js'
import { literalString, parentOf, type Node } from './ast.js'
import { assignedTarget, propertySources, resolve, usesOf } from './resolve.js'

/** The string that an expression always is. */
export function constantString(file: FileModel, node: Node | undefined): string | undefined {
  if (!node) return undefined
  const target = resolve(file, node)
  return target.type === 'Identifier' || target.type === 'MemberExpression' ? stringOfType(file, node) : literalString(target)
}

/** Whether an expression is always truthy or always falsy. */
export function constantTruth(file: FileModel, node: Node): boolean | undefined {
  const target = resolve(file, node)
  // Minifiers write `!0` for `true`.
  if (target.type === 'UnaryExpression' && target.operator === '!' && target.argument.type === 'Literal') return !target.argument.value
  if (target.type === 'Identifier' && target.name === 'undefined') return false
  return target.type === 'Literal' ? Boolean(target.value) : undefined
}

/** Whether a key of a literal options object is set to something truthy. Undefined where that cannot be told. */
export function optionOf(file: FileModel, options: Node, key: string): boolean | undefined {
  const object = resolve(file, options)
  if (object.type !== 'ObjectExpression') return undefined
  const isAssignedTo = usesOf(file, object).some(use => assignedTarget(file, parentOf(use)) === use)
  if (isAssignedTo) return undefined
  const [source, ...others] = propertySources(file, options, key)
  if (!source) return false
  return source.kind === 'value' && others.length === 0 ? constantTruth(file, source.node) : undefined
}
