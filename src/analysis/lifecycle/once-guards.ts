// Tests of a flag that an earlier run has set.
import { question, type FileModel, type Question } from '../file-model.js'
import {
  ancestorsOf, argumentOf, contains, enclosingFunction, isBefore, lastNameOf, objectOf, rootOf, unwrap, type Fn, type Node,
} from '../syntax/ast.js'
import type { Variable } from '../syntax/bindings.js'
import { identityOf, type Identity } from '../syntax/identity.js'
import { declaratorOf, variableOf } from '../syntax/variables.js'

/** These ask the process or the page what is there already. */
const ASKS_THE_PLATFORM = /^(?:listenerCount|listeners|getElementById|querySelector)$/
const MAX_ALIASES = 4

/** An `if (flag) return`. */
interface Exit {
  statement: Node
  flags: Node[]
}

/** Whether the variables of a function outlast a reload. A global belongs to no function. */
type Survives = (home: Fn | undefined) => boolean

function stateOf(file: FileModel, node: Node): Identity {
  return variableOf(file, unwrap(node)) ?? identityOf(file, node)
}

const changedState: Question<void, Set<Identity>> = question(new Set(), file => new Set([
  ...file.syntax.all('AssignmentExpression').map(({ left }) => left),
  ...file.syntax.all('UpdateExpression').map(({ argument }) => argument),
  ...file.syntax.callsNamed('add', 'set', 'push', 'setAttribute').flatMap(call => objectOf(call.callee) ?? []),
  ...file.syntax.callsNamed('defineProperty', 'assign', 'set')
    .filter(call => ['Object', 'Reflect'].includes(lastNameOf(rootOf(call.callee)) ?? ''))
    .flatMap(call => argumentOf(call, 0) ?? []),
].map(target => stateOf(file, target))))

function asksThePlatform(node: Node): boolean {
  return node.type === 'MemberExpression' && ASKS_THE_PLATFORM.test(lastNameOf(node) ?? '')
}

/** The changing state that a test reads. */
const flagsIn: Question<Node, Node[]> = question([], (file, test) => file.syntax.within(test, 'Identifier', 'MemberExpression')
  .filter(node => node.type === 'MemberExpression' || node.parent.type !== 'MemberExpression' || node.parent.object === node)
  .filter(node => asksThePlatform(node) || changedState(file).has(stateOf(file, node))))

const exitsOf: Question<Node & { body: Node[] }, Exit[]> = question([], (file, block) => block.body.flatMap(statement => {
  if (statement.type !== 'IfStatement' || file.syntax.within(statement.consequent, 'ReturnStatement').length === 0) return []
  const flags = flagsIn(file, statement.test)
  return flags.length > 0 ? [{ statement, flags }] : []
}))

/** The flags by which `ancestor` decides whether `node` runs. */
function flagsGuarding(file: FileModel, ancestor: Node, node: Node): Node[] {
  switch (ancestor.type) {
    case 'IfStatement':
    case 'ConditionalExpression':
      return contains(ancestor.test, node) ? [] : flagsIn(file, ancestor.test)
    case 'LogicalExpression':
      return contains(ancestor.right, node) ? flagsIn(file, ancestor.left) : []
    case 'AssignmentExpression':
      return ['??=', '||='].includes(ancestor.operator) ? [ancestor.left] : []
    case 'BlockStatement':
      return exitsOf(file, ancestor).flatMap(({ statement, flags }) => isBefore(statement, node) ? flags : [])
    default:
      return []
  }
}

/** `const state = globalThis.state ??= {}` is a local name for `globalThis.state`. */
function aliasedBy(variable: Variable | undefined): Node | undefined {
  const initial = declaratorOf(variable)?.init
  const source = initial && unwrap(initial)
  if (source?.type === 'AssignmentExpression') return source.left
  return source?.type === 'MemberExpression' || source?.type === 'Identifier' ? source : undefined
}

/** Whether `node` runs only while a flag that survives a reload is unset. */
export function isGuardedByState(file: FileModel, node: Node, survives: Survives, fieldsSurvive = false): boolean {
  const isLasting = (flag: Node, depth: number): boolean => {
    const root = rootOf(flag)
    if (root.type !== 'Identifier') return root.type === 'ThisExpression' && fieldsSurvive
    const variable = variableOf(file, root)
    const aliased = aliasedBy(variable)
    if (aliased && depth < MAX_ALIASES && lastNameOf(aliased) !== 'undefined' && isLasting(aliased, depth + 1)) return true
    return survives(variable && enclosingFunction(variable.definitions[0]!.name))
  }
  const flags = [...ancestorsOf(node, enclosingFunction(node))].flatMap(ancestor => flagsGuarding(file, ancestor, node))
  return flags.some(flag => isLasting(flag, 0))
}
