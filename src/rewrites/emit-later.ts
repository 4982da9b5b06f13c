// Moves an `emit` behind the handover of the undo.
import type { Op } from '../summary/vocabulary.js'
import { contains, enclosingFunction, parentOf, stepsOf, type Fn, type Node } from '../syntax/ast.js'
import { addAfter, newlineAt, removeStatement, semicolonOf, standsInBlock, statementOf, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'
import { mayBeNarrowed } from './safety.js'

function usesVariablesOf(file: OpenFile, node: Node, fn: Fn): boolean {
  return file.within(node, 'Identifier').some(name => file.lookUp(name.name, name)?.defs.some(({ node: each }) => contains(fn, each)))
}

/** Only where nothing but that handover stands between, so that set-up keeps its order. */
export function emitLater(file: OpenFile, op: Op): Rewrite | undefined {
  const call = file.nodeAt(op, 'CallExpression')
  const [fn, statement] = [call && enclosingFunction(call), call && parentOf(call)]
  if (!fn || fn.async || statement?.type !== 'ExpressionStatement' || statement.parent !== fn.body) return undefined
  const [next, ...rest] = stepsOf(fn).slice(stepsOf(fn).indexOf(statement) + 1)
  const text = file.textOf(statement.expression)
  const moveAfter = (anchor: Node, more = ''): Rewrite => fixer =>
    [removeStatement(file, fixer, statement), addAfter(file, fixer, anchor, text + more)]
  const undo = next?.type === 'ReturnStatement' ? next : next?.type === 'ExpressionStatement' && next.expression
  if (!undo || (undo.type !== 'ReturnStatement' && undo.type !== 'YieldExpression') || file.sourceCode.getCommentsInside(statement)[0])
    return undefined
  if (!/^(?:Identifier|(?:Arrow)?FunctionExpression)$/.test(undo.argument?.type ?? '')) return undefined
  if (undo.type === 'YieldExpression') return moveAfter(next!)
  const [effect, outer] = [parentOf(fn), statementOf(parentOf(fn))]
  const isOwnStatement = parentOf(effect) === outer || (outer.type === 'VariableDeclaration' && outer.declarations[0] === parentOf(effect))
  const isMovable = fn.type === 'ArrowFunctionExpression' && rest.length === 0 && !usesVariablesOf(file, statement, fn)
  const isEffect = effect.type === 'CallExpression' && file.textOf(effect.callee).endsWith('.effect')
  if (file.isTypeScript && mayBeNarrowed(op)) return undefined
  if (!isEffect || !isMovable || !isOwnStatement || !standsInBlock(outer)) return undefined
  if (outer.type !== 'ReturnStatement') return /^(?:ExpressionStatement|VariableDeclaration)$/.test(outer.type) ? moveAfter(outer) : undefined
  const name = file.claimName('dispose')
  const ending = moveAfter(outer, `${semicolonOf(file)}${newlineAt(file, outer)}return ${name}`)
  return fixer => [fixer.replaceText(file.sourceCode.getFirstToken(outer)!, `const ${name} =`), ...[ending(fixer)].flat()]
}
