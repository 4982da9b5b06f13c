// Remedies for an `await` that waits for nothing.
import { textOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { parentOf, unwrap, wrapped } from '../syntax/ast.js'
import { standsInBlock, statementAfter, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** Names and dots only, so that writing it a second time does nothing twice. */
const PLAIN_REFERENCE = /^[\w$.#]+$/

export function callDisposer(file: OpenFile, op: Op): Rewrite | undefined {
  const disposer = file.nodeAt(op)
  return disposer && wrapped(disposer) === disposer ? fixer => fixer.insertTextAfter(disposer, '()') : undefined
}

export function emitInParallel(file: OpenFile, op: Op): Rewrite | undefined {
  const emit = file.nodeAt(op, 'CallExpression')
  const callee = emit && unwrap(emit.callee)
  return callee?.type === 'MemberExpression' && !callee.computed ? fixer => fixer.replaceText(callee.property, 'parallel') : undefined
}

export function waitForRestart(file: OpenFile, op: Op, fiber: Op): Rewrite | undefined {
  const update = file.nodeAt(op, 'CallExpression')
  const statement = update && parentOf(parentOf(update))
  const name = textOf(fiber)
  if (statement?.type !== 'ExpressionStatement' || !standsInBlock(statement) || !PLAIN_REFERENCE.test(name)) return undefined
  return fixer => fixer.insertTextAfter(statement, statementAfter(file, statement, `await ${name}.await()`))
}
