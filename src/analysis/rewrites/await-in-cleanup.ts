import type { FileModel } from '../file-model.js'
import { enclosingFunction, parentOf, stepsOf, wrapped, type Call, type Fn } from '../syntax/ast.js'
import type { Rewrite } from './edits.js'

/** Makes a disposer wait for a promise that it drops. */
export function awaitInCleanup(file: FileModel, fn: Fn, call: Call): Rewrite | undefined {
  const around = parentOf(call)
  const dropped = around.type === 'UnaryExpression' ? around : wrapped(call)
  const step = dropped === fn.body ? dropped : dropped.parent!
  if (enclosingFunction(call) !== fn || (step !== dropped && step.type !== 'ExpressionStatement') || (fn.returnType && !fn.async)) return undefined
  const keyword = file.sourceCode.getFirstToken(dropped)!
  const prefix: [number, number] = [dropped.range[0], dropped === around ? file.sourceCode.getTokenAfter(keyword, { includeComments: true })!.range[0] : dropped.range[0]]
  if (fn.async) return fixer => fixer.replaceTextRange(prefix, 'await ')
  if (step === dropped) return fixer => fixer.removeRange(prefix)
  if (stepsOf(fn).at(-1) === step && file.syntax.own(fn, 'ReturnStatement').length === 0) return fixer => fixer.replaceTextRange(prefix, 'return ')
  const holder = fn.parent
  const isMethod = holder.type === 'MethodDefinition' || (holder.type === 'Property' && holder.method)
  return fixer => [fixer.insertTextBefore(isMethod && !holder.computed ? holder.key : fn, 'async '), fixer.replaceTextRange(prefix, 'await ')]
}
