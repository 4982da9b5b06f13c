import { ancestorsOf, contains, type Node } from './ast.js'

function lastStatementOf(statement: Node): Node | undefined {
  if (statement.type === 'BlockStatement') return statement.body.at(-1)
  return statement.type === 'SwitchCase' ? statement.consequent.at(-1) : statement
}

/** Whether a statement always ends by leaving its function, or with `orCase`, its `switch`. */
export function exits(statement: Node, orCase = false): boolean {
  const last = lastStatementOf(statement)
  if (last?.type === 'BlockStatement') return exits(last, orCase)
  return last?.type === 'ReturnStatement' || last?.type === 'ThrowStatement' || (orCase && last?.type === 'BreakStatement')
}

/** Whether running one of two nodes rules out the other, loops aside. */
export function areExclusive(one: Node, other: Node): boolean {
  const [first, second] = one.range[0] < other.range[0] ? [one, other] : [other, one]
  for (const ancestor of ancestorsOf(first)) {
    if (contains(ancestor, second)) return choosesBetween(ancestor, first, second)
    const isBlock = ancestor.type === 'BlockStatement' || ancestor.type === 'SwitchCase'
    if (isBlock && ancestor.parent.type !== 'ArrowFunctionExpression' && exits(ancestor)) return true
  }
  return false
}

/** Whether the innermost node around two others has them in different branches. */
function choosesBetween(fork: Node, first: Node, second: Node): boolean {
  if (fork.type === 'IfStatement' || fork.type === 'ConditionalExpression') {
    return !contains(fork.test, first) && contains(fork.consequent, first) && !contains(fork.consequent, second)
  }
  return fork.type === 'SwitchStatement' && fork.cases.some(branch => contains(branch, first) && exits(branch, true))
}
