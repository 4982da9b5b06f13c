// Plugins that also run on other hosts test for Cordis's methods. Their fallbacks never run on Cordis.
import { TIMERS } from '../../cordis/api.js'
import { question, type FileModel, type Question } from '../file-model.js'
import { actionOf, ancestorsOf, contains, isBefore, literalString, unwrap, type Node } from '../syntax/ast.js'
import { exits } from '../syntax/branches.js'
import { resolve } from '../syntax/resolve.js'
import { methodOf } from '../values/calls.js'
import { valueOf } from '../values/value-of.js'

const ALWAYS_PRESENT = ['effect', 'on', 'get', 'inject', 'plugin', 'provide', ...TIMERS]

function isAlwaysPresent(file: FileModel, node: Node): boolean {
  const value = valueOf(file, node)
  return value?.kind === 'context' || (value?.kind === 'method' && ALWAYS_PRESENT.includes(value.name))
}

/** What a test evaluates to when the plugin runs on Cordis. */
const truthOf: Question<Node, boolean | undefined> = question(undefined, (file, test) => {
  const node = resolve(file, test)
  if (node.type === 'UnaryExpression' && node.operator === '!') return negate(truthOf(file, node.argument))
  if (node.type === 'LogicalExpression' && node.operator !== '??') {
    const [left, right] = [truthOf(file, node.left), truthOf(file, node.right)]
    const decisive = node.operator === '||'
    if (left === decisive || right === decisive) return decisive
    return left === undefined ? undefined : right
  }
  if (node.type === 'BinaryExpression' && /^[!=]==?$/.test(node.operator)) {
    const sides = [node.left, node.right].map(unwrap)
    const probe = sides.find(side => side.type === 'UnaryExpression' && side.operator === 'typeof')
    if (probe?.type !== 'UnaryExpression') return undefined
    if (valueOf(file, probe.argument)?.kind !== 'method' || !isAlwaysPresent(file, probe.argument)) return undefined
    return sides.some(side => literalString(side) === 'function') === node.operator.startsWith('=')
  }
  return isAlwaysPresent(file, node) || undefined
})

function negate(truth: boolean | undefined): boolean | undefined {
  return truth === undefined ? undefined : !truth
}

/** The first statement of a block after which nothing runs. */
const exitOf: Question<Node & { body: Node[] }, Node | undefined> = question(undefined, (file, block) =>
  block.body.find(statement => statement.type === 'IfStatement' && exits(statement.consequent) && truthOf(file, statement.test) === true))

/** `try { ctx.effect(…) } catch { … }` is the same test in another form. */
function onlyProbes(file: FileModel, statements: Node[]): boolean {
  const isProbe = (action: Node): boolean =>
    action.type === 'CallExpression' && ['effect', 'on'].includes(methodOf(file, action)?.name ?? '')
  return statements.length > 0 && statements.map(actionOf).every(isProbe)
}

export function isDeadOnCordis(file: FileModel, node: Node): boolean {
  let isHoisted = false
  for (const ancestor of ancestorsOf(node)) {
    if (ancestor.type === 'IfStatement' || ancestor.type === 'ConditionalExpression') {
      if (!contains(ancestor.test, node) && truthOf(file, ancestor.test) === !contains(ancestor.consequent, node)) return true
    } else if (ancestor.type === 'LogicalExpression' && contains(ancestor.right, node)) {
      if (truthOf(file, ancestor.left) === (ancestor.operator !== '&&')) return true
    } else if (ancestor.type === 'CatchClause') {
      if (onlyProbes(file, ancestor.parent.block.body)) return true
    } else if (ancestor.type === 'BlockStatement' && !isHoisted) {
      const exit = exitOf(file, ancestor)
      if (exit && isBefore(exit, node)) return true
    }
    isHoisted = ancestor.type === 'FunctionDeclaration'
  }
  return false
}
