// Tests of a flag that an earlier run has set.
import { question, type FileModel, type Question } from '../file-model.js'
import { ancestorsOf, argumentOf, contains, enclosingFunction, isBefore, lastNameOf, objectOf, rootOf, unwrap, type Fn, type Node } from '../syntax/ast.js'
import { identityOf, type Identity } from '../syntax/identity.js'
import { declaratorOf, variableOf } from '../syntax/variables.js'

/** These ask the process or the page what is there already. */
const ASKS_THE_PLATFORM = /^(?:listenerCount|listeners|getElementById|querySelector)$/

function stateOf(file: FileModel, node: Node): Identity {
  return variableOf(file, unwrap(node)) ?? identityOf(file, node)
}

const changedState: Question<void, Set<Identity>> = question(new Set(), file => new Set([
  ...file.syntax.all('AssignmentExpression').map(({ left }) => left),
  ...file.syntax.all('UpdateExpression').map(({ argument }) => argument),
  ...file.syntax.callsNamed('add', 'set', 'push', 'setAttribute').flatMap(call => objectOf(call.callee) ?? []),
  ...file.syntax.callsNamed('defineProperty', 'assign', 'set').flatMap(call => /^(?:Object|Reflect)$/.test(lastNameOf(rootOf(call.callee)) ?? '') ? argumentOf(call, 0) ?? [] : []),
].map(target => stateOf(file, target))))

/** The changing state that a test reads. */
const flagsIn: Question<Node, Node[]> = question([], (file, test) => file.syntax.within(test, 'Identifier', 'MemberExpression')
  .filter(node => node.type === 'MemberExpression' || node.parent.type !== 'MemberExpression' || node.parent.object === node)
  .filter(node => (node.type === 'MemberExpression' && ASKS_THE_PLATFORM.test(lastNameOf(node) ?? '')) || changedState(file).has(stateOf(file, node))))

/** Each `if (flag) return` of a block. */
const exitsOf: Question<Node & { body: Node[] }, { statement: Node, flags: Node[] }[]> = question([], (file, block) => block.body.flatMap(statement => {
  const flags = statement.type === 'IfStatement' && file.syntax.within(statement.consequent, 'ReturnStatement').length > 0 ? flagsIn(file, statement.test) : []
  return flags.length > 0 ? [{ statement, flags }] : []
}))

function flagsAround(file: FileModel, node: Node): Node[] {
  return [...ancestorsOf(node, enclosingFunction(node))].flatMap(ancestor => {
    if (ancestor.type === 'IfStatement' || ancestor.type === 'ConditionalExpression') return contains(ancestor.test, node) ? [] : flagsIn(file, ancestor.test)
    if (ancestor.type === 'LogicalExpression') return contains(ancestor.right, node) ? flagsIn(file, ancestor.left) : []
    if (ancestor.type === 'AssignmentExpression') return ['??=', '||='].includes(ancestor.operator) ? [ancestor.left] : []
    return ancestor.type === 'BlockStatement' ? exitsOf(file, ancestor).flatMap(({ statement, flags }) => isBefore(statement, node) ? flags : []) : []
  })
}

/**
 * Whether `node` runs only while a flag that survives a reload is unset.
 * `survives` is asked about the function that holds the flag's variable, which for a global is none.
 */
export function isGuardedByState(file: FileModel, node: Node, survives: (home: Fn | undefined) => boolean, fieldsSurvive = false): boolean {
  const isLasting = (flag: Node, depth: number): boolean => {
    const root = rootOf(flag)
    if (root.type !== 'Identifier') return root.type === 'ThisExpression' && fieldsSurvive
    const variable = variableOf(file, root)
    // `const state = globalThis.state ??= {}` is a local name for something that lasts.
    const initial = declaratorOf(variable)?.init
    const source = initial && unwrap(initial)
    const aliased = source?.type === 'AssignmentExpression' ? source.left : source?.type === 'MemberExpression' || source?.type === 'Identifier' ? source : undefined
    if (aliased && depth < 4 && lastNameOf(aliased) !== 'undefined' && isLasting(aliased, depth + 1)) return true
    return survives(variable && enclosingFunction(variable.definitions[0]!.name))
  }
  return flagsAround(file, node).some(flag => isLasting(flag, 0))
}
