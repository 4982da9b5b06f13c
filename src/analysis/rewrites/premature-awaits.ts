// Remedies for an `await` that waits for nothing.
import type { FileModel } from '../file-model.js'
import { parentOf, unwrap, wrapped, type Call, type Node } from '../syntax/ast.js'
import { standsInBlock, statementAfter, type Rewrite } from './edits.js'

/** Names and dots only, so that writing it a second time does nothing twice. */
const PLAIN_REFERENCE = /^[\w$.#]+$/

export function callDisposer(disposer: Node): Rewrite | undefined {
  return wrapped(disposer) === disposer ? fixer => fixer.insertTextAfter(disposer, '()') : undefined
}

export function emitInParallel(emit: Call): Rewrite | undefined {
  const callee = unwrap(emit.callee)
  return callee.type === 'MemberExpression' && !callee.computed ? fixer => fixer.replaceText(callee.property, 'parallel') : undefined
}

export function waitForRestart(file: FileModel, update: Call, fiber: Node): Rewrite | undefined {
  const statement = parentOf(parentOf(update))
  const name = file.textOf(fiber)
  if (statement.type !== 'ExpressionStatement' || !standsInBlock(statement) || !PLAIN_REFERENCE.test(name)) return undefined
  return fixer => fixer.insertTextAfter(statement, statementAfter(file, statement, `await ${name}.await()`))
}
