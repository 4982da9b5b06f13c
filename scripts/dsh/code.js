// What a package's JavaScript provides, and whether a method of one of its services opens an effect for its caller.
import { readFileSync } from 'node:fs'
import ts from 'typescript'

/** The nodes under `root`, without those inside the ones that `isClosed` picks. */
function nodesIn(root, isClosed = () => false) {
  const nodes = []
  const visit = node => {
    nodes.push(node)
    if (!isClosed(node)) ts.forEachChild(node, visit)
  }
  ts.forEachChild(root, visit)
  return nodes
}

export function readCode(files) {
  const code = { provided: [], accessors: [], classes: new Map() }
  for (const file of files) {
    const text = readFileSync(file, 'utf8')
    if (!/\bsuper\(|\.(?:provide|accessor)\(/.test(text)) continue
    const nodes = nodesIn(ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true))
    const constants = new Map(nodes
      .filter(node => ts.isVariableDeclaration(node) && node.initializer && ts.isStringLiteral(node.initializer))
      .map(node => [node.name.text, node.initializer.text]))
    const nameIn = node => (node && (ts.isStringLiteral(node) ? node.text : ts.isIdentifier(node) && constants.get(node.text))) || []
    for (const node of nodes) {
      if (ts.isClassLike(node)) code.classes.set((node.name ?? node.parent.name)?.text, node)
      if (!ts.isCallExpression(node)) continue
      const [first, second] = node.arguments
      const method = ts.isPropertyAccessExpression(node.expression) ? node.expression.name.text : undefined
      if (node.expression.kind === ts.SyntaxKind.SuperKeyword && /ctx$/i.test(first?.getText())) code.provided.push(nameIn(second))
      if (method === 'provide') code.provided.push(nameIn(first))
      if (method === 'accessor') code.accessors.push(nameIn(first))
    }
  }
  return { ...code, provided: code.provided.flat(), accessors: code.accessors.flat() }
}

/** `exact` where the method returns the effect itself, `tied` where it returns something else, else `unread`. */
export function bindingOf(classes, className, methodName) {
  const owner = classes.get(className)
  // Only in a Service is `this.ctx` the caller's context, and a plain class extends nothing.
  return owner?.heritageClauses ? bindingIn(owner, methodName, []) : 'unread'
}

function bindingIn(owner, methodName, callers) {
  const method = owner.members.find(member => ts.isMethodDeclaration(member) && member.name.text === methodName)
  if (!method || callers.includes(method)) return 'unread'
  const nodes = nodesIn(method, ts.isFunctionLike)
  const variables = nodes.filter(ts.isVariableDeclaration)
  const valueOf = node => variables.find(variable => variable.name.getText() === node.getText())?.initializer ?? node
  const isCaller = node => valueOf(node).getText() === 'this.ctx'

  function bindingOfCall(call) {
    if (!ts.isCallExpression(call) || !ts.isPropertyAccessExpression(call.expression)) return 'unread'
    const { expression: receiver, name } = call.expression
    if (receiver.kind === ts.SyntaxKind.ThisKeyword) return bindingIn(owner, name.text, [...callers, method])
    // dsh's scoped layers take the context as an argument: `this.layers.effect(this.ctx, …)`.
    return name.text === 'effect' && [receiver, ...call.arguments.slice(0, 1)].some(isCaller) ? 'exact' : 'unread'
  }

  if (nodes.every(node => bindingOfCall(node) === 'unread')) return 'unread'
  const results = nodes.filter(ts.isReturnStatement).map(({ expression }) => expression && bindingOfCall(valueOf(expression)))
  const isAsync = ts.getCombinedModifierFlags(method) & ts.ModifierFlags.Async
  return !isAsync && results.length > 0 && results.every(binding => binding === 'exact') ? 'exact' : 'tied'
}
