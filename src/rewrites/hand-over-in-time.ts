// Closes the distance between an acquisition and the handover of its disposer.
import { gapsBefore } from '../model/gaps.js'
import { shapeAt } from '../model/shapes.js'
import { beside } from '../model/sites.js'
import { waitersOf } from '../model/waiters.js'
import type { Site } from '../package/values.js'
import { opsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { actionOf, contains, objectOf, parentOf, stepsOf, type Node } from '../syntax/ast.js'
import {
  addAfter, indentStepAt, needsItsFunction, newlineAt, removeStatement, semicolonOf, statementOf, type Repair, type Rewrite,
} from './edits.js'
import type { OpenFile } from './open-file.js'
import { mayBeNarrowed } from './safety.js'

/** The two statements, where they stand in one block and the second does nothing but hand over. */
function statementsOf(file: OpenFile, acquired: Op, handover: Op): [Node, Node] | undefined {
  const [start, end] = [acquired, handover].map(op => op.fn === handover.fn && file.has(op) ? file.nodeAt(op) : undefined)
  if (!start || !end || parentOf(end).type !== 'ExpressionStatement' || acquired.region?.kind === 'loop') return undefined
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
  return fixer => [addAfter(file, fixer, first, text), removeStatement(file, fixer, second)]
}

/** Moves `const timer = …` into the `ctx.effect(() => () => …)` that follows it, unless other code uses the variable. */
function moveIntoEffect(file: OpenFile, acquired: Op, handover: Op): Rewrite | undefined {
  const [first, second] = statementsOf(file, acquired, handover) ?? []
  const effect = file.nodeAt(handover, 'CallExpression')?.arguments[0]
  if (!first || !second || effect?.type !== 'ArrowFunctionExpression' || effect.body.type === 'BlockStatement') return undefined
  const { sourceCode } = file
  if (sourceCode.getTokenAfter(first, { includeComments: true })?.range[0] !== second.range[0] || needsItsFunction(file, first))
    return undefined
  const isUsedElsewhere = sourceCode.getDeclaredVariables(first)
    .some(({ references }) => references.some(({ identifier }) => !contains(first, identifier) && !contains(effect, identifier)))
  const newline = newlineAt(file, effect)
  const texts = [file.textOf(first).replaceAll(newlineAt(file, first), newline), `return ${file.textOf(effect.body)}${semicolonOf(file)}`]
  if (isUsedElsewhere || texts.some(text => /`[^`]*\n/.test(text)) || sourceCode.getTokenBefore(effect.body)?.value !== '=>')
    return undefined
  const unit = newline.includes('\t') ? '\t' : indentStepAt(file, second)
  const block = `{${texts.map(text => `${newline}${unit}${text.replaceAll('\n', `\n${unit}`)}`).join('')}${newline}}`
  return fixer => [fixer.removeRange([first.range[0], second.range[0]]), fixer.replaceText(effect.body, block)]
}

export function acquireInEffect(file: OpenFile, acquired: Op, handover: Op): Repair {
  const fix = file.isTypeScript && mayBeNarrowed(acquired) ? undefined : moveIntoEffect(file, acquired, handover)
  // Whatever else the statement does would move too.
  const isAlone = acquired.user?.kind === 'write' && acquired.user.key === 'const'
  return { advice: 'Acquire it inside `ctx.effect`, and return its disposer from there.', fix, isSafe: !!fix && isAlone }
}

/** Has the `ctx.effect(() => () => …)` that follows `const handle = await open()` come before the wait, and take the promise. */
export function handOverPromise(file: OpenFile, site: Site, handover: Op): Repair | undefined {
  const acquired = site.op
  const [first, second] = statementsOf(file, acquired, handover) ?? []
  const effect = file.nodeAt(handover, 'CallExpression')?.arguments[0]
  const cleanup = effect?.type === 'ArrowFunctionExpression' && !effect.async ? effect.body : undefined
  const [declarator, ...others] = first?.type === 'VariableDeclaration' && first.kind === 'const' ? first.declarations : []
  if (!first || !second || cleanup?.type !== 'ArrowFunctionExpression' || cleanup.params.length > 0 || others.length > 0) return undefined
  const { id, init } = declarator ?? {}
  if (id?.type !== 'Identifier' || init?.type !== 'AwaitExpression' || init.argument !== file.nodeAt(acquired)) return undefined
  const isDeclaredBetween = (name: Node): boolean => !!file.lookUp(file.textOf(name), name)?.defs
    .some(({ node }) => node.range[0] >= first.range[1] && node.range[1] <= second.range[0])
  // On a way that leaves before the effect, the handle has another fate.
  if (acquired.region !== handover.region || acquired.fn.ops.slice(acquired.index, handover.index).some(({ kind }) => kind === 'return'))
    return undefined
  const { sourceCode } = file
  if (file.within(second, 'Identifier').some(isDeclaredBetween) || sourceCode.getCommentsBefore(second).length > 0) return undefined

  const [name, newline, end] = [file.claimName('opening'), newlineAt(file, first), semicolonOf(file)]
  const open = sourceCode.getFirstToken(cleanup, ({ value }) => value === '(')!
  const slice = (from: number, to: number): string => sourceCode.text.slice(from, to)
  const taker = slice(cleanup.range[0], open.range[1]) + file.textOf(id) + slice(open.range[1], cleanup.range[1])
  const moved = `${slice(second.range[0], cleanup.range[0])}() => ${name}.then(${taker}, () => {})`
    + slice(cleanup.range[1], second.range[1])
  // `await` also takes what has no `then`.
  const isPromise = shapeAt(file.link, site) === 'promise'
  const promise = isPromise ? file.textOf(init.argument) : `Promise.resolve(${file.textOf(init.argument)})`
  // After an earlier wait the effect may throw, so it comes first. Its cleanup then fails too if the acquisition throws at once.
  const followsWait = gapsBefore(file.link, beside(site, acquired)).length > 0
  const statements = [`const ${name} = ${promise}${end}`, moved]
  // Where unload does not wait for this code, the handle would now close under the work that follows.
  const isCutShort = opsOf(acquired.fn, 'await').some(({ index }) => index > acquired.user!.index && index < handover.index)
    && waitersOf(file.link, site.frame).some(({ kind }) => kind !== 'plugin')
  const [step, ...more] = stepsOf(cleanup)
  const release = more.length === 0 && step ? actionOf(step) : undefined
  return {
    advice: `Keep the promise as \`${name}\`, and before the wait give that effect the cleanup \`() => ${name}.then(${id.name} => …)\`.`,
    // Anything else in the cleanup would run a moment later than it did.
    isSafe: !followsWait && !isCutShort && release?.type === 'CallExpression'
      && file.textOf(objectOf(release.callee) ?? release) === id.name,
    fix: fixer => [
      fixer.insertTextBefore(first, (followsWait ? statements.toReversed() : statements).map(text => text + newline).join('')),
      fixer.replaceText(init.argument, name),
      removeStatement(file, fixer, second),
    ],
  }
}
