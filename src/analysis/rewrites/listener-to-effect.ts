import type { FileModel } from '../file-model.js'
import { isDropped } from '../lifecycle/flow.js'
import { argumentOf, type Call } from '../syntax/ast.js'
import { lifetimeContextAt, needsItsFunction, type Rewrite } from './edits.js'

/** Turns `ctx.on('dispose', cleanup)` into `ctx.effect(() => cleanup)`. */
export function listenerToEffect(file: FileModel, call: Call): Rewrite | undefined {
  const context = lifetimeContextAt(file, call, call)
  const listener = argumentOf(call, 1)
  if (!context || !listener || call.arguments.length > 2 || needsItsFunction(file, call) || !isDropped(file, call)) return undefined
  const losesComments = file.sourceCode.getCommentsInside(call).length > file.sourceCode.getCommentsInside(listener).length
  return losesComments ? undefined : fixer => fixer.replaceText(call, `${context}.effect(() => ${file.textOf(listener)})`)
}
