import { isDropped } from '../model/uses.js'
import type { Site } from '../package/values.js'
import { argumentOf, isFunction } from '../syntax/ast.js'
import { lifetimeContextAt } from './contexts.js'
import { needsItsFunction, type Repair } from './edits.js'
import type { OpenFile } from './open-file.js'
import { mayNotRepeat } from './safety.js'

/** Turns `ctx.on('dispose', cleanup)` into `ctx.effect(() => cleanup)`. */
export function listenerToEffect(file: OpenFile, site: Site): Repair {
  const [call, context] = [file.nodeAt(site.op, 'CallExpression'), lifetimeContextAt(file, site)]
  const listener = call && argumentOf(call, 1)
  const advice = `Write \`${context ?? 'ctx'}.effect(() => cleanup)\`.`
  if (!context || !listener || call.arguments.length > 2 || needsItsFunction(file, call) || !isDropped(site.op)) return { advice }
  // Neither can be the body of an arrow as it stands.
  if (listener.type === 'ObjectExpression' || listener.type === 'SequenceExpression') return { advice }
  if (file.sourceCode.getCommentsInside(call).length > file.sourceCode.getCommentsInside(listener).length) return { advice }
  // A listener with parameters is meant for another event of that name, and `ctx.on?.(…)` for a host that may have no `effect` either.
  const isSafe = !(isFunction(listener) && listener.params.length > 0) && !call.optional && !mayNotRepeat(file.link, site.op)
  return { advice, isSafe, fix: fixer => fixer.replaceText(call, `${context}.effect(() => ${file.textOf(listener)})`) }
}
