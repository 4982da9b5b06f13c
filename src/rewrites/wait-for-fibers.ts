import { carriersOf, isDropped, useOf } from '../model/uses.js'
import { THEN } from '../package/promises.js'
import type { Op } from '../summary/vocabulary.js'
import { wrapped } from '../syntax/ast.js'
import type { Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** Whether the result is taken for the record that it is, and not for a promise. */
function isUsedAsRecord(carrier: Op): boolean {
  const use = useOf(carrier)
  return use.kind === 'awaited'
    ? !isDropped(use.user)
    : use.kind === 'tested' || (use.kind === 'member' && !THEN.includes(use.user.key ?? ''))
}

/** Turns `registry.delete(plugin)` into a promise of the end of its teardown. */
export function waitForFibers(file: OpenFile, op: Op): Rewrite | undefined {
  const call = file.nodeAt(op, 'CallExpression')
  if (!call || carriersOf(op).some(isUsedAsRecord) || wrapped(call).type !== 'CallExpression') return undefined
  const isUnawaited = carriersOf(op).map(useOf).every(({ kind }) => kind === 'dropped' || kind === 'variable')
  if (isUnawaited && !op.fn.isAsync) return undefined
  return fixer => [
    fixer.insertTextBefore(call, `${isUnawaited ? 'await ' : ''}Promise.allSettled([...(`),
    fixer.insertTextAfter(call, '?.fibers ?? [])].map(fiber => fiber.await()))'),
  ]
}
