import type { FileModel } from '../file-model.js'
import type { EarlyCleanup } from '../lifecycle/early-cleanups.js'
import { returnerOf } from '../syntax/ast.js'
import { disposerOf } from '../values/value-of.js'
import { needsItsFunction, wrapInArrow, type Rewrite } from './edits.js'

/** Hands over a function in place of a cleanup that runs at once. */
export function deferCleanup(file: FileModel, { node, deferred }: EarlyCleanup): Rewrite | undefined {
  if (needsItsFunction(file, deferred)) return undefined
  const isPlainCall = node.type === 'CallExpression' && node.arguments.length === 0 && !node.optional
  // A disposer is handed over as it is, since a wrapper could not be adopted.
  if (isPlainCall && (node === deferred || returnerOf(node) === deferred) && disposerOf(file, node.callee)?.isExact) {
    return fixer => fixer.replaceText(node, file.textOf(node.callee))
  }
  return fixer => wrapInArrow(fixer, deferred)
}
