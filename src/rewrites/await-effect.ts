import type { Turn } from '../model/sequence.js'
import type { Site } from '../package/values.js'
import { enclosingFunction, parentOf, wrapped } from '../syntax/ast.js'
import type { Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** Awaits an effect where it is opened, which helps only if the same function goes on to the read. */
export function awaitEffect(file: OpenFile, { frame, op }: Site, { site, path }: Turn): Rewrite | undefined {
  const call = file.nodeAt(op, 'CallExpression')
  const fn = call && enclosingFunction(call)
  if (!fn || (path[0] ?? site).frame !== frame) return undefined
  const around = parentOf(call)
  const whole = around.type === 'UnaryExpression' && around.operator === 'void' ? around : wrapped(call)
  if (whole.parent?.type !== 'ExpressionStatement') return undefined
  const wait: Rewrite = fixer => whole === around
    ? fixer.replaceText(file.sourceCode.getFirstToken(whole)!, 'await')
    : fixer.insertTextBefore(whole, 'await ')
  if (fn.async) return wait
  // Only Cordis is sure to wait for a function that becomes async. It would also begin to take a result that it now drops.
  const isPlugin = frame.callers.every(({ how }) => how === 'mount') && frame.fn.form !== 'constructor' && !fn.generator
  const type = fn.returnType?.typeAnnotation
  if (!isPlugin || file.own(fn, 'ReturnStatement').some(({ argument }) => argument) || (type && type.type !== 'TSVoidKeyword'))
    return undefined
  const holder = fn.parent
  const isMethod = holder.type === 'MethodDefinition' || (holder.type === 'Property' && holder.method)
  const head = !isMethod ? fn : holder.computed ? file.sourceCode.getTokenBefore(holder.key)! : holder.key
  return fixer => [fixer.insertTextBefore(head, 'async '), ...type ? [fixer.replaceText(type, 'Promise<void>')] : [], wait(fixer)].flat()
}
