// Remedies for what a plugin or an effect returns.
import type { FileModel } from '../file-model.js'
import { handoversOf, type Handover } from '../lifecycle/effects.js'
import { isFunction, parentOf, stepsOf, wrapped, type Fn, type Node } from '../syntax/ast.js'
import { shapeOf } from '../values/shapes.js'
import { valueOf } from '../values/value-of.js'
import { needsItsFunction, ownContextNameAt, removeStatement, wrapInArrow, type Rewrite } from './edits.js'

export function registerResult(file: FileModel, fn: Fn, value: Node): Rewrite | undefined {
  const context = ownContextNameAt(file, fn, value)
  if (!context || needsItsFunction(file, wrapped(value))) return undefined
  // Cordis 3 takes only a function from an effect.
  if (!file.runsOnly('cordis-4') && shapeOf(file, value) !== 'function') return undefined
  const [statement, whole] = [parentOf(value), wrapped(value)]
  const isOnlyReturn = statement.type === 'ReturnStatement' && stepsOf(fn).at(-1) === statement && handoversOf(file, fn).length === 1
  const dropsKeyword = isOnlyReturn && !fn.returnType
    && file.sourceCode.getTokenBefore(whole, { includeComments: true })?.value === 'return'
  if (!dropsKeyword) return fixer => wrapInArrow(fixer, value, `${context}.effect(`, ')')
  return fixer => [
    fixer.replaceTextRange([statement.range[0], whole.range[0]], `${context}.effect(() => `),
    fixer.insertTextAfter(whole, ')'),
  ]
}

/** Cordis then checks what the promise resolves to, so one that may give something invalid is awaited, not returned. */
export function makeAsync(file: FileModel, fn: Fn): Rewrite | undefined {
  const resolvesValidly = ({ value }: Handover): boolean => ['nothing', 'function'].includes(shapeOf(file, value, true) ?? '')
  const [doubtful, ...others] = handoversOf(file, fn).filter(handover => !resolvesValidly(handover))
  if (others.length > 0 || (fn.returnType && !/^:\s*Promise<void>$/.test(file.textOf(fn.returnType)))) return undefined
  if (!doubtful) return fixer => fixer.insertTextBefore(fn, 'async ')
  const { site, value } = doubtful
  if (stepsOf(fn).at(-1) !== site || parentOf(value) !== site) return undefined
  return fixer => [fixer.insertTextBefore(fn, 'async '), fixer.replaceText(file.sourceCode.getFirstToken(site)!, 'await')]
}

function hasNoEffect(file: FileModel, node: Node): boolean {
  if (node.type !== 'Literal' && node.type !== 'ObjectExpression') return false
  const actions = file.syntax.within(
    node, 'CallExpression', 'NewExpression', 'AwaitExpression', 'AssignmentExpression', 'UpdateExpression',
    'FunctionExpression', 'ArrowFunctionExpression',
  )
  return actions.length === 0 && !/dispose|close|stop/i.test(file.textOf(node))
}

/** Only where nothing is lost with the result: a Fiber is held by its parent, and plain data by no one. */
export function dropResult(file: FileModel, { value, site }: Handover): Rewrite | undefined {
  const isFiber = valueOf(file, value)?.kind === 'fiber'
  const whole = wrapped(value)
  const fn = site.type === 'ReturnStatement' ? site.parent.parent : site.parent
  if (isFunction(fn) && fn.returnType) return undefined
  if (site.type === 'ReturnStatement' && site.argument === whole) {
    const isLast = isFunction(fn) && stepsOf(fn).at(-1) === site
    if (isFiber && value.type === 'CallExpression') {
      const keyword = file.sourceCode.getFirstToken(site)!
      const dropsKeyword = isLast && file.sourceCode.getTokenAfter(keyword)!.value !== '('
      return fixer => dropsKeyword ? fixer.removeRange([site.range[0], whole.range[0]]) : fixer.insertTextAfter(keyword, ' void')
    }
    if (!hasNoEffect(file, value)) return undefined
    return fixer => isLast ? removeStatement(file, fixer, site) : fixer.replaceText(whole, 'undefined')
  }
  if (!isFiber || !isFunction(fn) || fn.body !== whole || file.sourceCode.getTokenBefore(whole)!.value !== '=>') return undefined
  return fixer => [fixer.insertTextBefore(whole, '{ '), fixer.insertTextAfter(whole, ' }')]
}
