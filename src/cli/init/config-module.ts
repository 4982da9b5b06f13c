// A config that is a program is read, and never run.
import type { Expression, Node, SourceFile, Statement, StringLiteralLike } from 'typescript'
import { meta } from '../../meta.js'
import { ts } from '../typescript.js'
import type { Insertion } from './edits.js'

export interface ConfigModule {
  /** What follows `export default` or `module.exports =`. */
  exported: Expression
  isCommonJs: boolean
  quote: string
  /** A name for the plugin that the file does not use yet, and the line that brings it in. */
  name: string
  load: Insertion
}

export function loadsPlugin(file: SourceFile): boolean {
  return nodesOf(file).some(node => `${specifierOf(node)?.text}/`.startsWith(`${meta.name}/`))
}

export function readConfigModule(file: SourceFile): ConfigModule {
  const exports = file.statements.flatMap(statement => {
    const exported = exportOf(statement)
    return exported ? [{ statement, exported }] : []
  })
  const { statement, exported } = exports.at(-1) ?? {}
  if (!statement || !exported) throw new Error('it has no `export default` or `module.exports =` to add to')
  const isCommonJs = !ts.isExportAssignment(statement) || statement.isExportEquals === true

  const nodes = nodesOf(file)
  const taken = new Set(nodes.filter(ts.isIdentifier).map(({ text }) => text))
  let name = 'cordis'
  while (taken.has(name)) name += 'Plugin'
  const quote = nodes.find(ts.isStringLiteral)?.getText(file)[0] ?? '\''
  const source = quote + meta.name + quote
  const semicolon = statement.getText(file).endsWith(';') ? ';' : ''
  const line = (isCommonJs ? `const ${name} = require(${source})` : `import ${name} from ${source}`) + semicolon
  return { exported, isCommonJs, quote, name, load: afterImports(file, line) }
}

/** What an expression stands for, behind parentheses, type assertions and top-level constants. */
export function definitionOf(file: SourceFile, node: Expression): Expression {
  if (ts.isParenthesizedExpression(node) || ts.isAssertionExpression(node) || ts.isSatisfiesExpression(node)) {
    return definitionOf(file, node.expression)
  }
  if (!ts.isIdentifier(node)) return node
  const constant = file.statements.filter(ts.isVariableStatement)
    .flatMap(({ declarationList: list }) => list.flags & ts.NodeFlags.Const ? list.declarations : [])
    .find(({ name, end }) => ts.isIdentifier(name) && name.text === node.text && end <= node.pos)
  return constant?.initializer ? definitionOf(file, constant.initializer) : node
}

/** The module that a function comes from, for `name(…)` and `name.member(…)`. */
export function originOf(file: SourceFile, callee: Expression): string | undefined {
  const root = ts.isPropertyAccessExpression(callee) ? callee.expression : callee
  if (!ts.isIdentifier(root)) return specifierOf(root)?.text
  const loaded = file.statements.filter(isImport).map(nodesOf)
    .find(nodes => nodes.some(node => ts.isIdentifier(node) && node.text === root.text))
  return loaded?.map(specifierOf).find(Boolean)?.text
}

function exportOf(statement: Statement): Expression | undefined {
  if (ts.isExportAssignment(statement)) return statement.expression
  if (!ts.isExpressionStatement(statement) || !ts.isBinaryExpression(statement.expression)) return undefined
  const { left, operatorToken, right } = statement.expression
  const isModuleExports = ts.isPropertyAccessExpression(left) && left.name.text === 'exports'
    && ts.isIdentifier(left.expression) && left.expression.text === 'module'
  return isModuleExports && operatorToken.kind === ts.SyntaxKind.EqualsToken ? right : undefined
}

function afterImports(file: SourceFile, line: string): Insertion {
  const isDirective = (statement: Statement): boolean => ts.isExpressionStatement(statement) && ts.isStringLiteral(statement.expression)
  const bodyStart = file.statements.findIndex(statement => !isImport(statement) && !isDirective(statement))
  const last = file.statements[bodyStart - 1]
  if (!last) return { at: file.statements[0]!.getStart(file, true), text: `${line}\n\n` }
  const at = ts.getTrailingCommentRanges(file.text, last.end)?.at(-1)?.end ?? last.end
  const sharesLine = !file.text.slice(at, file.statements[bodyStart]!.getStart(file)).includes('\n')
  return { at, text: `\n${line}${sharesLine ? '\n' : ''}` }
}

/** An `import`, or variables that take a module or one of its members from `require`. */
function isImport(statement: Statement): boolean {
  if (!ts.isVariableStatement(statement)) return ts.isImportDeclaration(statement) || ts.isImportEqualsDeclaration(statement)
  return statement.declarationList.declarations.every(({ initializer: value }) =>
    value && specifierOf(ts.isPropertyAccessExpression(value) ? value.expression : value))
}

function specifierOf(node: Node): StringLiteralLike | undefined {
  let specifier: Node | undefined
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) specifier = node.moduleSpecifier
  else if (ts.isExternalModuleReference(node)) specifier = node.expression
  else if (ts.isCallExpression(node)) {
    const { expression: callee, arguments: [first] } = node
    if (callee.kind === ts.SyntaxKind.ImportKeyword || (ts.isIdentifier(callee) && callee.text === 'require')) specifier = first
  }
  return specifier && ts.isStringLiteralLike(specifier) ? specifier : undefined
}

function nodesOf(root: Node): Node[] {
  const nodes = [root]
  for (const node of nodes) node.forEachChild(child => void nodes.push(child))
  return nodes
}
