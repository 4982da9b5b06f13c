// Remedies for an `await` that waits for nothing.
import { beside, presentAt } from '../model/sites.js'
import type { Site } from '../package/values.js'
import { receiverOf, textOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { contains, parentOf, unwrap, wrapped } from '../syntax/ast.js'
import { addAfter, standsInBlock, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** Names and dots only, so that writing it a second time does nothing twice. */
const PLAIN_REFERENCE = /^[\w$.#]+$/

export function callDisposer(file: OpenFile, op: Op): Rewrite | undefined {
  const disposer = file.nodeAt(op)
  return disposer && wrapped(disposer) === disposer ? fixer => fixer.insertTextAfter(disposer, '()') : undefined
}

function renameMethod(file: OpenFile, op: Op, name: string): Rewrite | undefined {
  const call = file.nodeAt(op, 'CallExpression')
  const callee = call && unwrap(call.callee)
  return callee?.type === 'MemberExpression' && !callee.computed ? fixer => fixer.replaceText(callee.property, name) : undefined
}

export function emitInParallel(file: OpenFile, op: Op): Rewrite | undefined {
  return renameMethod(file, op, 'parallel')
}

export function waitForRestart(file: OpenFile, op: Op, fiber: Op): Rewrite | undefined {
  const update = file.nodeAt(op, 'CallExpression')
  const statement = update && parentOf(parentOf(update))
  const name = textOf(fiber)
  if (statement?.type !== 'ExpressionStatement' || !standsInBlock(statement) || !PLAIN_REFERENCE.test(name)) return undefined
  return fixer => addAfter(file, fixer, statement, `await ${name}.await()`)
}

/** Names the promise of a `void stop()`, where the second call is in reach of that name. */
export function keepFirstPromise(file: OpenFile, first: Op, second: Op): Rewrite | undefined {
  const [call, again] = first.fn === second.fn ? [first, second].map(op => file.nodeAt(op, 'CallExpression')) : []
  if (!call || !again) return undefined
  const around = parentOf(call)
  const whole = around.type === 'UnaryExpression' && around.operator === 'void' ? around : call
  const statement = whole.parent
  if (statement.type !== 'ExpressionStatement' || !standsInBlock(statement) || !contains(statement.parent, again)) return undefined
  if (statement.range[0] !== whole.range[0]) return undefined
  const name = file.claimName('stopped')
  return fixer => [
    whole === call
      ? fixer.insertTextBefore(call, `const ${name} = `)
      : fixer.replaceText(file.sourceCode.getFirstToken(whole)!, `const ${name} =`),
    fixer.replaceText(again, name),
  ]
}

/** An object of the package's own may hold the `dispose` too, and has no `await`. */
export function joinFiber(file: OpenFile, site: Site): Rewrite | undefined {
  const { op } = site
  const holder = receiverOf(op, 'dispose')
  return holder && presentAt(beside(site, holder)).every(({ kind }) => kind === 'fiber') ? renameMethod(file, op, 'await') : undefined
}
