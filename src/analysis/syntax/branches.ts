import { ancestorsOf, contains, type Node } from './ast.js'

/** Whether a statement always ends by leaving its function, or with `orCase`, its `switch`. */
export function exits(statement: Node, orCase = false): boolean {
  const last = statement.type === 'BlockStatement' ? statement.body.at(-1) : statement.type === 'SwitchCase' ? statement.consequent.at(-1) : statement
  if (last?.type === 'BlockStatement') return exits(last, orCase)
  return last?.type === 'ReturnStatement' || last?.type === 'ThrowStatement' || (orCase && last?.type === 'BreakStatement')
}

/** Whether running one of two nodes rules out the other, loops aside. */
export function areExclusive(one: Node, other: Node): boolean {
  const [first, second] = one.range[0] < other.range[0] ? [one, other] : [other, one]
  for (const ancestor of ancestorsOf(first)) {
    if (contains(ancestor, second)) {
      if (ancestor.type === 'IfStatement' || ancestor.type === 'ConditionalExpression') return !contains(ancestor.test, first) && contains(ancestor.consequent, first) && !contains(ancestor.consequent, second)
      return ancestor.type === 'SwitchStatement' && ancestor.cases.some(branch => contains(branch, first) && exits(branch, true))
    }
    if ((ancestor.type === 'BlockStatement' || ancestor.type === 'SwitchCase') && ancestor.parent.type !== 'ArrowFunctionExpression' && exits(ancestor)) return true
  }
  return false
}
