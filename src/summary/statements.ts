// Summarises statements, and the regions into which they divide a function.
import { exitOf, lastNameOf, literalString, type Node, type NodeOf } from '../syntax/ast.js'
import { declaredTypeOf, declareType, signatureOf } from './annotations.js'
import { endOf, startOf, type Builder } from './builder.js'
import { docTypeOf, entryOp, returnOp } from './functions.js'
import { declarationIn, hoistNames, hoistVariables } from './hoisting.js'
import { readExport, readImport } from './modules.js'
import { regionsOf } from './ops.js'
import { assign, declarePattern } from './patterns.js'
import type { Attempt, Op, Region } from './vocabulary.js'

/** Reads the statements of a block, in the current scope. */
export function statements(builder: Builder, nodes: readonly Node[]): void {
  const { region } = builder
  hoistNames(builder, nodes)
  for (const node of nodes) if (node.type === 'ImportDeclaration') readImport(builder, node)
  for (const node of nodes) {
    const declaration = declarationIn(node)
    if (declaration.type !== 'FunctionDeclaration' || !declaration.id) continue
    builder.doc = undefined
    builder.noteDoc(node)
    assign(builder, declaration, declaration.id, builder.expression(declaration), 'function')
  }
  for (const node of nodes) {
    builder.doc = undefined
    builder.noteDoc(node)
    if (node.type !== 'IfStatement') statement(builder, node)
    else enterRest(builder, node, readIf(builder, node), { start: endOf(node), end: endOf(nodes.at(-1)!) })
  }
  builder.region = region
}

/** What follows `if (test) return` runs only while the test fails. */
function enterRest(
  builder: Builder,
  { consequent, alternate }: NodeOf<'IfStatement'>,
  test: Op,
  rest: { start: number; end: number },
): void {
  const [leavesIfTrue, leavesIfFalse] = [!!exitOf(consequent), !!alternate && !!exitOf(alternate)]
  if (leavesIfTrue !== leavesIfFalse) builder.enter('guarded', rest, test, leavesIfFalse)
}

function block(builder: Builder, node: Node): void {
  builder.inScope(() => statements(builder, node.type === 'BlockStatement' ? node.body : [node]))
}

function testOp(builder: Builder, node: Node): Op {
  return builder.emit('test', node, builder.expression(node)).subject
}

function readIf(builder: Builder, node: NodeOf<'IfStatement'>): Op {
  const test = testOp(builder, node.test)
  for (const [arm, when] of [[node.consequent, true], [node.alternate, false]] as const) {
    if (arm) builder.inRegion(builder.enter('branch', arm, test, when, exitOf(arm)), () => block(builder, arm))
  }
  return test
}

function leavesLoop(builder: Builder, { label }: NodeOf<'BreakStatement'>): boolean {
  return !!label || regionsOf(builder).find(({ kind }) => kind === 'loop' || kind === 'case')?.kind === 'loop'
}

function statement(builder: Builder, node: Node): void {
  switch (node.type) {
    case 'ExpressionStatement':
      return void builder.expression(node.expression)
    case 'VariableDeclaration':
      return readVariables(builder, node)
    case 'ReturnStatement':
      return returnOp(builder, node, node.argument ? builder.expression(node.argument) : builder.literal(node, undefined))
    case 'ThrowStatement':
      return void builder.emit('throw', node, builder.expression(node.argument))
    case 'BreakStatement':
      return void (leavesLoop(builder, node) && builder.emit('break', node, undefined, node.label?.name))
    case 'BlockStatement':
      return block(builder, node)
    case 'LabeledStatement':
    case 'WithStatement':
      return block(builder, node.body)
    case 'TryStatement':
      return readTry(builder, node)
    case 'SwitchStatement':
      return builder.inScope(() => readSwitch(builder, node))
    case 'ForStatement':
    case 'WhileStatement':
    case 'DoWhileStatement':
      return builder.inScope(() => readLoop(builder, node))
    case 'ForOfStatement':
    case 'ForInStatement':
      return builder.inScope(() => readIteration(builder, node))
    case 'ClassDeclaration':
      return void (node.id && assign(builder, node, node.id, node.declare ? globalOp(builder, node.id) : builder.expression(node), 'class'))
    case 'ExportNamedDeclaration':
    case 'ExportDefaultDeclaration':
      if (node.declaration) statement(builder, node.declaration)
      return readExport(builder, node)
    case 'ExportAllDeclaration':
      return readExport(builder, node)
    default:
      return readTypeScript(builder, node)
  }
}

/** What is only declared is taken to be the global of that name. */
function globalOp(builder: Builder, name: NodeOf<'Identifier'>): Op {
  return builder.emit('global', name, undefined, name.name)
}

function readVariables(builder: Builder, node: NodeOf<'VariableDeclaration'>): void {
  for (const declarator of node.declarations) {
    const { id, init } = declarator
    const variable = id.type === 'Identifier' ? builder.lookUp(id.name) : undefined
    if (variable) variable.type ??= declaredTypeOf(builder, id) ?? docTypeOf(builder)
    const missing = (): Op => node.declare && id.type === 'Identifier' ? globalOp(builder, id) : builder.literal(id, undefined)
    assign(
      builder,
      node.kind.endsWith('using') ? node : declarator,
      id,
      init ? builder.expression(init, variable?.name) : missing(),
      node.kind,
    )
  }
}

function readTry(builder: Builder, node: NodeOf<'TryStatement'>): void {
  const attempt: Attempt = { start: startOf(node), end: endOf(node) }
  const part = (kind: Region['kind'], body: Node, parameter?: Node | null): Region => {
    const region = builder.enter(kind, body, undefined, undefined, exitOf(body), attempt)
    builder.inRegion(region, () => builder.inScope(() => {
      if (parameter) {
        declarePattern(builder, parameter, 'let')
        assign(builder, parameter, parameter, builder.emit('unknown', parameter), 'let')
      }
      block(builder, body)
    }))
    return region
  }
  builder.fn.attempts.push(attempt)
  attempt.block = part('try', node.block)
  if (node.handler) attempt.handler = part('catch', node.handler.body, node.handler.param)
  if (node.finalizer) attempt.finalizer = part('finally', node.finalizer)
}

function readSwitch(builder: Builder, node: NodeOf<'SwitchStatement'>): void {
  const test = testOp(builder, node.discriminant)
  hoistNames(builder, node.cases.flatMap(({ consequent }) => consequent))
  for (const branch of node.cases) {
    if (branch.test) testOp(builder, branch.test)
    builder.inRegion(builder.enter('case', branch, test, undefined, exitOf(branch)), () => {
      // A region is found by its operations, and a lone `break` has none.
      if (branch.consequent.length === 1 && exitOf(branch) === 'break') builder.literal(branch, undefined)
      statements(builder, branch.consequent)
    })
  }
}

function readLoop(builder: Builder, node: NodeOf<'ForStatement' | 'WhileStatement' | 'DoWhileStatement'>): void {
  const { init, update } = node.type === 'ForStatement' ? node : { init: null, update: null }
  if (init?.type === 'VariableDeclaration') statements(builder, [init])
  else if (init) builder.expression(init)
  const loop = builder.enter('loop', node, undefined, true)
  builder.inRegion(loop, () => {
    loop.test = node.test ? testOp(builder, node.test) : builder.literal(node, true)
    block(builder, node.body)
    if (update) builder.expression(update)
  })
}

function readIteration(builder: Builder, node: NodeOf<'ForOfStatement' | 'ForInStatement'>): void {
  const { left } = node
  const collection = builder.expression(node.right)
  builder.inRegion(builder.enter('loop', node, collection), () => {
    let value: Op = node.type === 'ForOfStatement'
      ? builder.emit('element', left, collection)
      : builder.emit('compute', left, undefined, 'in', undefined, [collection])
    if (node.type === 'ForOfStatement' && node.await) value = builder.emit('await', left, value)
    hoistNames(builder, [left])
    if (left.type === 'VariableDeclaration') assign(builder, left, left.declarations[0].id, value, left.kind)
    else assign(builder, left, left, value, '=')
    block(builder, node.body)
  })
}

function readTypeScript(builder: Builder, node: Node): void {
  switch (node.type) {
    case 'TSInterfaceDeclaration':
    case 'TSTypeAliasDeclaration':
      return declareType(builder, node)
    case 'TSDeclareFunction': {
      // An overload only adds to the function that follows it.
      if (!node.id || builder.lookUp(node.id.name)!.writes.length > 0) return
      const value = globalOp(builder, node.id)
      value.type = signatureOf(builder, node, false)
      return void assign(builder, node, node.id, value, 'function')
    }
    case 'TSEnumDeclaration': {
      const entries = node.body.members.map(member => {
        const value = member.initializer ? builder.expression(member.initializer) : builder.emit('compute', member, undefined, 'enum')
        return entryOp(builder, member, lastNameOf(member.id) ?? literalString(member.id) ?? '', value, { isStatic: false })
      })
      return void assign(builder, node, node.id, builder.emit('object', node, undefined, undefined, undefined, entries), 'class')
    }
    case 'TSModuleDeclaration':
      return readNamespace(builder, node)
    case 'TSImportEqualsDeclaration': {
      const { moduleReference: source } = node
      const specifier = source.type === 'TSExternalModuleReference' ? source.expression.value : undefined
      return void assign(
        builder,
        node,
        node.id,
        specifier ? builder.import(node, specifier, 'namespace') : builder.emit('unknown', node),
        'import',
      )
    }
    case 'TSExportAssignment':
      builder.file.replacesExports = true
      return void builder.set(node, builder.emit('global', node, undefined, 'module'), 'exports', builder.expression(node.expression))
  }
}

function readNamespace(builder: Builder, { id, body, declare }: NodeOf<'TSModuleDeclaration'>): void {
  if (id.type === 'Literal') builder.file.specifiers.add(id.value)
  if (declare || !body || id.type !== 'Identifier') return
  const [outer, variable] = [builder.namespace, builder.lookUp(id.name)!]
  if (variable.writes.length === 0) builder.write(id, variable, builder.emit('object', id), 'class')
  builder.namespace = variable
  builder.inScope(() => {
    hoistVariables(builder, body.body)
    statements(builder, body.body)
  })
  builder.namespace = outer
}
