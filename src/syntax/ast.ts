// Questions that a node and its neighbours answer, without knowing what any name means.
import type { TSESTree } from '@typescript-eslint/utils'

export type Node = TSESTree.Node
export type Identifier = TSESTree.Identifier
export type Call = TSESTree.CallExpression
export type Invocation = Call | TSESTree.NewExpression
export type Member = TSESTree.MemberExpression
export type ObjectLiteral = TSESTree.ObjectExpression
export type Fn = TSESTree.FunctionDeclaration | TSESTree.FunctionExpression | TSESTree.ArrowFunctionExpression
export type Class = TSESTree.ClassDeclaration | TSESTree.ClassExpression
export type NodeType = `${Node['type']}`
export type NodeOf<T extends NodeType> = Node extends infer N ? N extends Node ? `${N['type']}` extends T ? N : never : never : never

/** Syntax that leaves a value as it is. */
const TRANSPARENT: ReadonlySet<string> = new Set([
  'TSAsExpression', 'TSSatisfiesExpression', 'TSNonNullExpression', 'TSTypeAssertion', 'TSInstantiationExpression', 'ChainExpression',
])

export function unwrap(node: Node): Node {
  while (TRANSPARENT.has(node.type)) node = (node as TSESTree.ChainExpression).expression
  return node
}

/** The node together with the casts around it. */
export function wrapped(node: Node): Node {
  while (node.parent && TRANSPARENT.has(node.parent.type)) node = node.parent
  return node
}

/** What takes the node's value, seen through casts. */
export function parentOf(node: Node): Node {
  return wrapped(node).parent ?? node
}

export function isFunction(node: Node | null | undefined): node is Fn {
  return node?.type === 'ArrowFunctionExpression' || node?.type === 'FunctionExpression' || node?.type === 'FunctionDeclaration'
}

export function isClass(node: Node | null | undefined): node is Class {
  return node?.type === 'ClassDeclaration' || node?.type === 'ClassExpression'
}

export function isLoop(node: Node): boolean {
  return /^(?:For|ForIn|ForOf|While|DoWhile)Statement$/.test(node.type)
}

/** The nodes around `node`, innermost first, up to but without `limit`. */
export function* ancestorsOf(node: Node, limit?: Node): Generator<Node> {
  for (let current = node.parent; current && current !== limit; current = current.parent) yield current
}

export function enclosingFunction(node: Node): Fn | undefined {
  for (let current = node.parent; current; current = current.parent) {
    if (isFunction(current)) return current
  }
  return undefined
}

export function contains(outer: Node, inner: Node): boolean {
  return outer.range[0] <= inner.range[0] && inner.range[1] <= outer.range[1]
}

export function literalString(node: Node | null | undefined): string | undefined {
  const bare = node && unwrap(node)
  if (bare?.type === 'Literal') return typeof bare.value === 'string' ? bare.value : undefined
  if (bare?.type !== 'TemplateLiteral' || bare.expressions.length > 0) return undefined
  return bare.quasis[0]?.value.cooked ?? undefined
}

function keyNodeOf(node: Node): Node | undefined {
  if (node.type === 'MemberExpression') return node.property
  return 'key' in node ? node.key : undefined
}

/** The name of a member, property or class element, where it is written out. */
export function keyOf(node: Node): string | undefined {
  const key = keyNodeOf(node)
  if (!key) return undefined
  if (key.type === 'PrivateIdentifier') return `#${key.name}`
  return key.type === 'Identifier' && !('computed' in node && node.computed) ? key.name : literalString(key)
}

/** `a.b` and `b` both give `b`. */
export function lastNameOf(node: Node): string | undefined {
  const bare = unwrap(node)
  if (bare.type === 'Identifier') return bare.name
  return bare.type === 'MemberExpression' ? keyOf(bare) : undefined
}

/** The `a` of `a.b`. */
export function objectOf(node: Node): Node | undefined {
  const bare = unwrap(node)
  return bare.type === 'MemberExpression' ? unwrap(bare.object) : undefined
}

/** The `a` of `a.b.c`. */
export function rootOf(node: Node): Node {
  let root = unwrap(node)
  while (root.type === 'MemberExpression') root = unwrap(root.object)
  return root
}

/** The `a.b` around an `a`. */
export function memberOn(node: Node): Member | undefined {
  const parent = parentOf(node)
  return parent.type === 'MemberExpression' && parent.object === wrapped(node) ? parent : undefined
}

/** The `f()` around an `f`. */
export function callOf(node: Node): Call | undefined {
  const parent = parentOf(node)
  return parent.type === 'CallExpression' && parent.callee === wrapped(node) ? parent : undefined
}

/** An argument without its casts, unless a spread hides its position. */
export function argumentOf(call: Invocation, index: number): Node | undefined {
  const argument = call.arguments[index]
  return argument && !call.arguments.slice(0, index + 1).some(({ type }) => type === 'SpreadElement') ? unwrap(argument) : undefined
}

/** The `a` of `a.name()`, where `node` is such a call. */
export function receiverOf(node: Node, ...names: readonly string[]): Node | undefined {
  return node.type === 'CallExpression' && names.includes(lastNameOf(node.callee) ?? '') ? objectOf(node.callee) : undefined
}

/** Parameters without TypeScript's `this`, defaults and property modifiers. */
export function parametersOf(fn: Fn): Node[] {
  return fn.params
    .map(parameter => parameter.type === 'TSParameterProperty' ? parameter.parameter : parameter)
    .map(parameter => parameter.type === 'AssignmentPattern' ? parameter.left : parameter)
    .filter(parameter => parameter.type !== 'Identifier' || parameter.name !== 'this')
}

export function isNullish(node: Node): boolean {
  const bare = unwrap(node)
  if (bare.type === 'Literal') return bare.raw === 'null'
  return bare.type === 'Identifier' ? bare.name === 'undefined' : bare.type === 'UnaryExpression' && bare.operator === 'void'
}

/** The expressions that `node` may evaluate to: the arms of `?:`, `??` and `||`, the right of `&&` and `,`. */
export function branchesOf(node: Node): Node[] {
  const branches: Node[] = []
  for (const pending = [node]; pending.length > 0;) {
    const next = unwrap(pending.pop()!)
    if (next.type === 'ConditionalExpression') pending.push(next.alternate, next.consequent)
    else if (next.type === 'LogicalExpression') pending.push(next.right, ...next.operator === '&&' ? [] : [next.left])
    else if (next.type === 'SequenceExpression') pending.push(next.expressions.at(-1)!)
    else branches.push(next)
  }
  return branches
}

/** What a function does at its top level: its statements, or its expression body. */
export function stepsOf(fn: Fn): Node[] {
  return fn.body.type === 'BlockStatement' ? fn.body.body.filter(({ type }) => type !== 'EmptyStatement') : [fn.body]
}

/** The expression that a statement evaluates, without `return`, `await` and `void`. */
export function actionOf(step: Node): Node {
  const node = unwrap(step)
  if (node.type === 'ExpressionStatement') return actionOf(node.expression)
  const isVoid = node.type === 'UnaryExpression' && node.operator === 'void'
  const passesOn = isVoid || node.type === 'ReturnStatement' || node.type === 'AwaitExpression'
  return passesOn && node.argument ? actionOf(node.argument) : node
}

/** How a statement always ends, if not by going on to the next. */
export function exitOf(statement: Node): 'return' | 'throw' | 'break' | undefined {
  switch (statement.type) {
    case 'BlockStatement':
    case 'SwitchCase': {
      const last = (statement.type === 'SwitchCase' ? statement.consequent : statement.body).findLast(
        ({ type }) => type !== 'FunctionDeclaration',
      )
      return last && exitOf(last)
    }
    case 'IfStatement': {
      const first = statement.alternate && exitOf(statement.consequent)
      const second = first ? exitOf(statement.alternate!) : undefined
      return first === second || second === 'break' ? second : second && (first === 'break' ? first : 'return')
    }
    case 'TryStatement': {
      const exit = exitOf(statement.block)
      return exit && (!statement.handler || exitOf(statement.handler.body)) ? exit : undefined
    }
    case 'ReturnStatement': return 'return'
    case 'ThrowStatement': return 'throw'
    case 'BreakStatement':
    case 'ContinueStatement': return 'break'
    default: return undefined
  }
}
