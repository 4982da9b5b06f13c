import type { FileModel } from '../file-model.js'
import { carriersOf, isDropped } from '../lifecycle/flow.js'
import { ancestorsOf, argumentOf, parentOf, wrapped, type Call, type Node } from '../syntax/ast.js'
import { declarationOf } from '../syntax/slots.js'
import type { Rewrite } from './edits.js'

/** Whether the parent takes the result for the record that it is, and not for a promise. */
function usesRecord(file: FileModel, parent: Node): boolean {
  if (parent.type === 'AwaitExpression') return !isDropped(file, parent)
  return parent.type === 'MemberExpression' && !['then', 'catch', 'finally'].includes(file.textOf(parent.property))
}

/** Turns `registry.delete(plugin)` into a promise of the end of its teardown. */
export function waitForFibers(file: FileModel, call: Call): Rewrite | undefined {
  const deleted = declarationOf(file, argumentOf(call, 0))
  // A plugin that waits for its own end would wait for ever.
  if (deleted && [...ancestorsOf(call)].includes(deleted)) return undefined
  const isRecordUsed = carriersOf(file, call).some(carrier => usesRecord(file, parentOf(carrier)))
  if (isRecordUsed || wrapped(call).type !== 'CallExpression') return undefined
  return fixer => [
    fixer.insertTextBefore(call, 'Promise.allSettled([...('),
    fixer.insertTextAfter(call, '?.fibers ?? [])].map(fiber => fiber.await()))'),
  ]
}
