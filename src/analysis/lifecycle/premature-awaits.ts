// Tells an `await` that waits for nothing from one that only looks so.
import type { FileModel } from '../file-model.js'
import { argumentOf, enclosingFunction, isBefore, receiverOf, unwrap, type Call, type Node } from '../syntax/ast.js'
import { isSameReference } from '../syntax/identity.js'
import { functionOf, resolve } from '../syntax/resolve.js'
import { importOf } from '../syntax/variables.js'
import { shapeOf } from '../values/shapes.js'
import { valueOf } from '../values/value-of.js'
import { handoversOf } from './effects.js'
import { invocationsOfValue } from './flow.js'

export function isUncalledDisposer(file: FileModel, node: Node): boolean {
  const value = valueOf(file, node)
  if (value?.kind !== 'disposer') return value?.kind === 'scope-dispose'
  // On Cordis 3 only the disposer of an effect gives a promise of its cleanup.
  if (value.origin !== 'effect' && !file.runsOnly('cordis-4')) return false
  if (invocationsOfValue(file, resolve(file, node)).some(call => isBefore(node, call))) return false
  if (value.origin !== 'effect') return value.origin !== 'tied' || value.isExact
  // Awaiting the disposer of an async effect waits for its set-up, which is a valid idiom.
  const argument = value.call && argumentOf(value.call, 0)
  const body = argument && functionOf(file, argument)
  return !!body && !body.async && (body.generator || handoversOf(file, body).every(({ value: result }) => isCleanup(file, result)))
}

function isCleanup(file: FileModel, result: Node): boolean {
  const shape = shapeOf(file, result)
  return shape ? ['function', 'array', 'nothing'].includes(shape) : !!importOf(file, result)
}

/** Whether the code after an `update()` waits for its Fiber. */
export function waitsForRestart(file: FileModel, update: Call, fiber: Node): boolean {
  const scope = enclosingFunction(update) ?? file.sourceCode.ast
  return file.syntax.within(scope, 'CallExpression', 'AwaitExpression').filter(node => isBefore(update, node)).some(node => {
    if (node.type === 'CallExpression') return !!receiverOf(node, 'await')
    const awaited = unwrap(node.argument)
    return (awaited.type === 'CallExpression' ? awaited.arguments : [awaited]).some(each => isSameReference(file, each, fiber))
  })
}
