// Remedies for what a plugin or an effect returns.
import { resultsOf, type Handover } from '../model/bodies.js'
import { fiberSettingUp } from '../model/reach.js'
import { shapeAt } from '../model/shapes.js'
import { closuresIn, onlyOf, valuesAt } from '../model/sites.js'
import type { Frame } from '../package/values.js'
import { enclosingFunction, isFunction, parentOf, stepsOf, wrapped, type Node } from '../syntax/ast.js'
import { lifetimeContextAt } from './contexts.js'
import { needsItsFunction, removeStatement, wrapInArrow, type Repair, type Rewrite } from './edits.js'
import { canBeRevived } from './first-run.js'
import type { OpenFile } from './open-file.js'
import { mayBeNarrowed, runsOnEachLoad } from './safety.js'

export function registerResult(file: OpenFile, result: Handover): Repair {
  const { link } = file
  const context = lifetimeContextAt(file, result, () => undefined)
  const isPlain = shapeAt(link, result) === 'function' && !(file.isTypeScript && result.op.kind !== 'function' && mayBeNarrowed(result.op))
  const [cleanups, fiber] = [closuresIn(valuesAt(result)).flatMap(({ frames }) => frames), fiberSettingUp(link, result.frame)]
  return {
    advice: `Register it: \`${context ?? 'ctx'}.effect(() => cleanup)\`.`,
    fix: context === undefined ? undefined : wrapResult(file, result, context),
    isSafe: isPlain && runsOnEachLoad(link, result.op, false) && cleanups.every(frame => canBeRevived(link, frame, fiber)),
  }
}

function wrapResult(file: OpenFile, result: Handover, context: string): Rewrite | undefined {
  const [{ link }, value] = [file, file.nodeAt(result.op)]
  if (!value || needsItsFunction(file, wrapped(value))) return undefined
  // Cordis 3 takes only a function from an effect.
  if (!link.runsOnly(result.op, 'cordis-4') && shapeAt(link, result) !== 'function') return undefined
  const [statement, whole, fn] = [parentOf(value), wrapped(value), enclosingFunction(value)!]
  const isOnlyReturn =
    statement.type === 'ReturnStatement' && stepsOf(fn).at(-1) === statement && resultsOf(link, result.frame).length === 1
  const dropsKeyword = isOnlyReturn && !fn.returnType
    && file.sourceCode.getTokenBefore(whole, { includeComments: true })?.value === 'return'
  if (!dropsKeyword) return fixer => wrapInArrow(fixer, value, `${context}.effect(`, ')')
  return fixer => [
    fixer.replaceTextRange([statement.range[0], whole.range[0]], `${context}.effect(() => `),
    fixer.insertTextAfter(whole, ')'),
  ]
}

/** Cordis then checks what the promise resolves to, so one that may give something invalid is awaited, not returned. */
export function makeAsync(file: OpenFile, frame: Frame): Rewrite | undefined {
  const fn = file.nodeAt(frame.fn, 'FunctionDeclaration', 'FunctionExpression')
  const [doubtful, ...others] = resultsOf(file.link, frame).filter(
    result => !['nothing', 'function'].includes(shapeAt(file.link, result, true) ?? ''),
  )
  if (!fn || others.length > 0 || (fn.returnType && !/^:\s*Promise<void>$/.test(file.textOf(fn.returnType)))) return undefined
  if (!doubtful) return fixer => fixer.insertTextBefore(fn, 'async ')
  const site = file.nodeAt(doubtful.step, 'ReturnStatement')
  if (!site || stepsOf(fn).at(-1) !== site || doubtful.step.subject !== doubtful.op) return undefined
  return fixer => [fixer.insertTextBefore(fn, 'async '), fixer.replaceText(file.sourceCode.getFirstToken(site)!, 'await')]
}

function hasNoEffect(file: OpenFile, node: Node): boolean {
  if (node.type !== 'Literal' && node.type !== 'ObjectExpression') return false
  const actions = file.within(
    node, 'CallExpression', 'NewExpression', 'AwaitExpression', 'AssignmentExpression', 'UpdateExpression',
    'FunctionExpression', 'ArrowFunctionExpression',
  )
  return actions.length === 0 && !/dispose|close|stop/i.test(file.textOf(node))
}

/** Only where nothing is lost with the result: a Fiber is held by its parent, and plain data by no one. */
export function dropResult(file: OpenFile, result: Handover): Rewrite | undefined {
  const value = file.nodeAt(result.op)
  const fn = value && enclosingFunction(value)
  if (!value || !isFunction(fn) || fn.returnType) return undefined
  const isFiber = onlyOf(valuesAt(result))?.kind === 'fiber'
  const [whole, site] = [wrapped(value), parentOf(value)]
  if (site.type === 'ReturnStatement') {
    const isLast = stepsOf(fn).at(-1) === site
    if (isFiber && value.type === 'CallExpression') {
      const keyword = file.sourceCode.getFirstToken(site)!
      const dropsKeyword = isLast && file.sourceCode.getTokenAfter(keyword)!.value !== '('
      return fixer => dropsKeyword ? fixer.removeRange([site.range[0], whole.range[0]]) : fixer.insertTextAfter(keyword, ' void')
    }
    if (!hasNoEffect(file, value)) return undefined
    return fixer => isLast ? removeStatement(file, fixer, site) : fixer.replaceText(whole, 'undefined')
  }
  if (!isFiber || fn.body !== whole || file.sourceCode.getTokenBefore(whole)!.value !== '=>') return undefined
  return fixer => [fixer.insertTextBefore(whole, '{ '), fixer.insertTextAfter(whole, ' }')]
}
