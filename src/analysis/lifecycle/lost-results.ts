// What is lost when Cordis drops the result of a plugin.
import type { FileModel } from '../file-model.js'
import { receiverOf, type Node } from '../syntax/ast.js'
import { originsOf } from '../syntax/origins.js'
import { calleeOf, elementsOf, functionOf } from '../syntax/resolve.js'
import { declaredKindOf } from '../values/context-evidence.js'
import { shapeOf } from '../values/shapes.js'
import { disposerOf, valueOf } from '../values/value-of.js'
import { doesOwnWork, isAlsoRegistered, isDeclaredFunction, mayBeHeld } from './held-cleanups.js'

export function lossOf(file: FileModel, result: Node): 'cleanup' | 'promise' | undefined {
  if (originsOf(file, result).some(origin => isLostCleanup(file, origin))) return 'cleanup'
  return file.runsOnly('cordis-4') && isLostPromise(file, result) ? 'promise' : undefined
}

function isLostCleanup(file: FileModel, origin: Node): boolean {
  if (isAlsoRegistered(file, origin)) return false
  const value = valueOf(file, origin)
  if (value) return value.kind === 'disposer' && value.origin === 'untied'
  const fn = functionOf(file, origin)
  if (fn) return doesOwnWork(file, fn)
  if (origin.type === 'ArrayExpression') {
    const elements = (elementsOf(file, origin) ?? []).flatMap(element => originsOf(file, element))
    return elements.some(element => element.type !== 'ArrayExpression' && isLostCleanup(file, element))
  }
  if (origin.type === 'CallExpression' && calleeOf(file, origin)?.generator) return true
  const bound = receiverOf(origin, 'bind')
  if (bound) return !valueOf(file, bound)
  const isForeign = origin.type === 'CallExpression' ? !mayBeHeld(file, origin) : isDeclaredFunction(file, origin)
  return isForeign && shapeOf(file, origin) === 'function'
}

function isLostPromise(file: FileModel, result: Node): boolean {
  if (shapeOf(file, result) !== 'promise' || (valueOf(file, result)?.kind ?? declaredKindOf(file, result)) === 'fiber') return false
  return !isTiedResult(file, result) && !isSettled(result)
}

function isTiedResult(file: FileModel, result: Node): boolean {
  if (disposerOf(file, result)) return true
  if (valueOf(file, result) || !mayBeHeld(file, result)) return false
  return originsOf(file, result).every(origin => origin.type === 'CallExpression' && valueOf(file, origin.callee))
}

/** `Promise.resolve()`. */
function isSettled(result: Node): boolean {
  return result.type === 'CallExpression' && !!receiverOf(result, 'resolve') && result.arguments.length === 0
}
