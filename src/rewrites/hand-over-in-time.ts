// Closes the distance between an acquisition and the handover of its disposer.
import type { Op } from '../summary/vocabulary.js'
import { contains, parentOf, type Node } from '../syntax/ast.js'
import { needsItsFunction, newlineAt, removeStatement, semicolonOf, statementAfter, statementOf, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** The two statements, where they stand in one block and the second does nothing but hand over. */
function statementsOf(file: OpenFile, acquired: Op, handover: Op): [Node, Node] | undefined {
  const [start, end] = [acquired, handover].map(op => op.fn === handover.fn && file.has(op) ? file.nodeAt(op) : undefined)
  if (
    !start
    || !end
    || parentOf(end).type !== 'ExpressionStatement'
    || (acquired.region !== undefined && acquired.region.kind !== 'guarded')
  )
    return undefined
  const [first, second] = [statementOf(start), statementOf(end)]
  const arePlain = /^(?:VariableDeclaration|ExpressionStatement)$/.test(first.type) && second === parentOf(end)
  return arePlain && first.parent === second.parent ? [first, second] : undefined
}

/** Moves a `ctx.effect(() => () => …)` or a `yield` up, unless it uses something that is set on the way. */
export function handOverAtOnce(file: OpenFile, acquired: Op, handover: Op): Rewrite | undefined {
  const [first, second] = statementsOf(file, acquired, handover) ?? []
  if (!first || !second || file.sourceCode.getCommentsInside(second).length > 0) return undefined
  const isBetween = ({ range }: Node): boolean => range[0] >= first.range[1] && range[1] <= second.range[0]
  const [body] = handover.operands
  const doesMore = body?.kind === 'function' && body.detail.ops.some(({ kind }) => kind === 'call' || kind === 'new')
  const usesLater = file.within(second, 'ThisExpression').length > 0 || file.within(second, 'Identifier')
    .some(name => file.lookUp(name.name, name)?.references.some(reference => reference.isWrite() && isBetween(reference.identifier)))
  // Passing another handover would change the order of the cleanups.
  const passesHandover = handover.fn.ops.slice(acquired.index, handover.index)
    .some(op => op.kind === 'yield' || (op.kind === 'get' && op.key === 'effect' && op.start < second.range[0]))
  const isLiteral =
    handover.kind === 'yield' ? handover.subject?.kind !== 'call' : body?.kind === 'function' || handover.operands.length === 2
  if (doesMore || usesLater || passesHandover || !isLiteral) return undefined
  const text = file.textOf(second).replace(/;$/, '')
  return fixer => [fixer.insertTextAfter(first, statementAfter(file, first, text)), removeStatement(file, fixer, second)]
}

/** Moves `const timer = …` into the `ctx.effect(() => () => …)` that follows it, unless other code uses the variable. */
export function acquireInEffect(file: OpenFile, acquired: Op, handover: Op): Rewrite | undefined {
  const [first, second] = statementsOf(file, acquired, handover) ?? []
  const effect = file.nodeAt(handover, 'CallExpression')?.arguments[0]
  if (!first || !second || effect?.type !== 'ArrowFunctionExpression' || effect.body.type === 'BlockStatement') return undefined
  const { sourceCode } = file
  if (sourceCode.getTokenAfter(first, { includeComments: true })?.range[0] !== second.range[0] || needsItsFunction(file, first))
    return undefined
  const isUsedElsewhere = sourceCode.getDeclaredVariables(first)
    .some(({ references }) => references.some(({ identifier }) => !contains(first, identifier) && !contains(effect, identifier)))
  const texts = [file.textOf(first), `return ${file.textOf(effect.body)}${semicolonOf(file)}`]
  if (isUsedElsewhere || texts.some(text => /`[^`]*\n/.test(text)) || sourceCode.getTokenBefore(effect.body)?.value !== '=>')
    return undefined
  const newline = newlineAt(file, second)
  const unit = newline.includes('\t') ? '\t' : '  '
  const block = `{${texts.map(text => `${newline}${unit}${text.replaceAll('\n', `\n${unit}`)}`).join('')}${newline}}`
  return fixer => [fixer.removeRange([first.range[0], second.range[0]]), fixer.replaceText(effect.body, block)]
}
