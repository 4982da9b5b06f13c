import { isDropped } from '../model/uses.js'
import type { Site } from '../package/values.js'
import { argumentOf } from '../syntax/ast.js'
import { lifetimeContextAt } from './contexts.js'
import { needsItsFunction, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** Turns `ctx.on('dispose', cleanup)` into `ctx.effect(() => cleanup)`. */
export function listenerToEffect(file: OpenFile, site: Site): Rewrite | undefined {
  const [call, context] = [file.nodeAt(site.op, 'CallExpression'), lifetimeContextAt(file, site)]
  const listener = call && argumentOf(call, 1)
  if (!context || !listener || call.arguments.length > 2 || needsItsFunction(file, call) || !isDropped(site.op)) return undefined
  const losesComments = file.sourceCode.getCommentsInside(call).length > file.sourceCode.getCommentsInside(listener).length
  return losesComments ? undefined : fixer => fixer.replaceText(call, `${context}.effect(() => ${file.textOf(listener)})`)
}
