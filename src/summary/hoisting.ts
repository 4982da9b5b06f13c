// Names that exist before the statement that declares them has run.
import type { Node } from '../syntax/ast.js'
import { endOf, type Builder } from './builder.js'
import { namesIn } from './patterns.js'

/** The declaration in `export const a = 1`, or the statement itself. */
export function declarationIn(statement: Node): Node {
  const isExport = statement.type === 'ExportNamedDeclaration' || statement.type === 'ExportDefaultDeclaration'
  return (isExport && statement.declaration) || statement
}

function statementsIn(node: Node): readonly (Node | null)[] {
  switch (node.type) {
    case 'BlockStatement': return node.body
    case 'IfStatement': return [node.consequent, node.alternate]
    case 'TryStatement': return [node.block, node.handler, node.finalizer]
    case 'SwitchStatement': return node.cases.flatMap(({ consequent }) => consequent)
    case 'ForStatement': return [node.init, node.body]
    case 'ForInStatement':
    case 'ForOfStatement': return [node.left, node.body]
    case 'WhileStatement':
    case 'DoWhileStatement':
    case 'LabeledStatement':
    case 'WithStatement':
    case 'CatchClause': return [node.body]
    default: return []
  }
}

/** Declares every `var` of a function. One inside a block may be read without having been given its value. */
export function hoistVariables(builder: Builder, statements: readonly (Node | null)[], isNested = false): void {
  for (const statement of statements) {
    if (!statement) continue
    const node = declarationIn(statement)
    if (node.type !== 'VariableDeclaration') hoistVariables(builder, statementsIn(node), true)
    else if (node.kind === 'var') {
      for (const name of node.declarations.flatMap(({ id }) => namesIn(id))) {
        const variable = builder.declare(name, 'var')
        if (isNested) builder.write(node, variable, builder.literal(node, undefined), 'var')
      }
    }
  }
}

/** Declares the names that a block's own statements bring. */
export function hoistNames(builder: Builder, statements: readonly Node[]): void {
  for (const statement of statements) {
    const node = declarationIn(statement)
    switch (node.type) {
      case 'VariableDeclaration':
        for (const name of node.kind === 'var' ? [] : node.declarations.flatMap(({ id }) => namesIn(id))) {
          builder.declare(name, node.kind === 'let' ? 'let' : 'const').scopeEnd = endOf(statements.at(-1)!)
        }
        break
      case 'FunctionDeclaration':
      case 'TSDeclareFunction':
        if (node.id) builder.declare(node.id.name, 'function')
        break
      case 'ClassDeclaration':
      case 'TSEnumDeclaration':
      case 'TSModuleDeclaration':
        if (node.id?.type === 'Identifier') builder.declare(node.id.name, 'class')
        break
      case 'TSImportEqualsDeclaration':
        builder.declare(node.id.name, 'import')
        break
      case 'ImportDeclaration':
        for (const { local } of node.specifiers) builder.declare(local.name, 'import')
    }
  }
}
