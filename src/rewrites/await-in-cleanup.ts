import type { OpenFile } from './open-file.js'
import { enclosingFunction, parentOf, receiverOf, stepsOf, wrapped } from '../syntax/ast.js'
import type { Op } from '../summary/vocabulary.js'
import type { Rewrite } from './edits.js'

/** Makes a disposer wait for a promise that it drops. */
export function awaitInCleanup(file: OpenFile, op: Op): Rewrite | undefined {
  const call = file.nodeAt(op, 'CallExpression')
  const fn = call && enclosingFunction(call)
  if (!fn || receiverOf(call, 'forEach', 'map') || (fn.returnType && !fn.async)) return undefined
  const around = parentOf(call)
  const dropped = around.type === 'UnaryExpression' ? around : wrapped(call)
  const step = dropped === fn.body ? dropped : dropped.parent!
  if (step !== dropped && step.type !== 'ExpressionStatement') return undefined
  // The `void` before the call, or an empty range.
  const start = dropped === around ? file.sourceCode.getFirstToken(dropped, { skip: 1, includeComments: true })! : dropped
  const prefix: [number, number] = [dropped.range[0], start.range[0]]
  if (fn.async) return fixer => fixer.replaceTextRange(prefix, 'await ')
  if (step === dropped) return fixer => fixer.removeRange(prefix)
  const canReturn = stepsOf(fn).at(-1) === step && file.own(fn, 'ReturnStatement').length === 0
  if (canReturn) return fixer => fixer.replaceTextRange(prefix, 'return ')
  const holder = fn.parent
  const isMethod = holder.type === 'MethodDefinition' || (holder.type === 'Property' && holder.method)
  const head = isMethod && !holder.computed ? holder.key : fn
  return fixer => [fixer.insertTextBefore(head, 'async '), fixer.replaceTextRange(prefix, 'await ')]
}
