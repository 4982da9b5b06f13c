import { outermostEffectOf, type Cleanup } from '../model/cleanup-order.js'
import type { Race } from '../model/racing-cleanups.js'
import { throwsOf } from '../model/throws.js'
import { receiverOf, textOf } from '../summary/ops.js'
import { wrapped, type Node } from '../syntax/ast.js'
import { addAfter, standsInBlock, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** The statement that does nothing but open the effect of a cleanup, with the text of its context. */
function openingOf(file: OpenFile, cleanup: Cleanup): { statement: Node, context: string } | undefined {
  const effect = outermostEffectOf(file.link, cleanup)
  const context = effect && file.has(effect.op) ? receiverOf(effect.op) : undefined
  const call = context && file.nodeAt(effect!.op, 'CallExpression')
  const statement = call && wrapped(call).parent
  const isPlain = statement?.type === 'ExpressionStatement' && standsInBlock(statement) && /^[\w$.#]+$/.test(textOf(context!))
  return isPlain ? { statement, context: textOf(context!) } : undefined
}

/** Has a third effect adopt two that are opened in one block. A cleanup that throws would then cut off the close. */
export function chainEffects(file: OpenFile, { user, closing: { cleanup: closer } }: Race): Rewrite | undefined {
  const [close, use] = [openingOf(file, closer), openingOf(file, user)]
  if (!close || !use || close.statement.parent !== use.statement.parent || close.context !== use.context) return undefined
  if (!file.link.runsOnly(user.op, 'cordis-4') || throwsOf(file.link, user.target).length > 0) return undefined
  const [closeName, useName] = [file.claimName('close'), file.claimName('finish')]
  const last = close.statement.range[0] > use.statement.range[0] ? close.statement : use.statement
  const chain = `${close.context}.effect(function* () { yield ${closeName}; yield ${useName} })`
  return fixer => [
    fixer.insertTextBefore(close.statement, `const ${closeName} = `),
    fixer.insertTextBefore(use.statement, `const ${useName} = `),
    addAfter(file, fixer, last, chain),
  ]
}
