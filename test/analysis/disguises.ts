// Edits that change how a program is written and nothing that it does.
import { parseForESLint } from '@typescript-eslint/parser'

export interface Edit { at: number, end: number, text: string }

const insert = (at: number, text: string): Edit => ({ at, end: at, text })

export function parse(source: string) {
  const { ast, scopeManager, visitorKeys } = parseForESLint(source, { range: true, tokens: true, sourceType: 'module' })
  const nodes = [ast]
  for (const node of nodes) {
    for (const key of visitorKeys[node.type] ?? []) {
      for (const child of [node[key]].flat().filter(Boolean)) nodes.push(Object.assign(child, { parent: node, role: key }))
    }
  }
  return { ast, scopeManager, nodes }
}

const EXPRESSION = /^(?:Identifier|Literal|(?:Member|Call|New|This|Object|Array|ArrowFunction|Function)Expression)$/
const VALUE_ROLES = ['object', 'callee', 'arguments', 'argument', 'init', 'right', 'elements', 'test']

/** Expressions that are read, outside optional chains and types, and not at the start of a statement. */
export function valuesIn({ nodes }: ReturnType<typeof parse>) {
  const starts = new Set(nodes.filter(({ type }) => type === 'ExpressionStatement').map(({ range }) => range[0]))
  const isExcluded = node => !!node && (/^(?:ChainExpression|Decorator|TSTypeAnnotation|\w+Pattern|RestElement|UpdateExpression)$/.test(node.type) || node.role === 'left' || isExcluded(node.parent))
  return nodes.filter(node => EXPRESSION.test(node.type) && VALUE_ROLES.includes(node.role) && !isExcluded(node.parent))
    .map(node => ({ node, guard: starts.has(node.range[0]) ? 'void ' : '' }))
    .filter(({ node, guard }) => !guard || node.parent.type === 'MemberExpression' || node.parent.type === 'CallExpression')
}

export function wrappings(source: string, before: string, after: string): Edit[][] {
  // After a parenthesis, a bracket on the next line would continue the expression.
  return valuesIn(parse(source)).filter(({ node }) => !/^\n\s*[[(]/.test(source.slice(node.range[1])))
    .map(({ node, guard }) => [insert(node.range[0], guard + before), insert(node.range[1], after)])
}

export function comments(source: string): Edit[][] {
  return parse(source).ast.tokens.filter(({ type }) => type !== 'Template').map(({ range }) => [insert(range[0], ' /* a note */ ')])
}

/** The names of what is exported, declared elsewhere or given a type in JSDoc are part of the program. */
export function renamings(source: string): Edit[][] {
  const { scopeManager } = parse(source)
  return scopeManager.scopes.filter(({ type }) => type !== 'class').flatMap(({ variables }) => variables)
    .filter(({ defs: [definition, ...others] }) => definition && others.length === 0 && /^(?:Variable|Parameter|FunctionName)$/.test(definition.type)
      && definition.node.type !== 'TSDeclareFunction' && !source.includes(`} ${definition.name.name}\n`) && (definition.type === 'Parameter' || !(definition.parent ?? definition.node).parent.type.startsWith('Export')))
    .map((variable, index) => [...new Set([...variable.identifiers, ...variable.references.map(({ identifier }) => identifier)])].map(({ name, parent, range: [at] }) => {
      const renamed = `变量${index}`
      const isShorthand = parent.shorthand || parent.parent?.shorthand && parent.type === 'AssignmentPattern'
      const text = isShorthand ? `${name}: ${renamed}` : parent.type === 'ExportSpecifier' && parent.exported.range[0] === at ? `${renamed} as ${name}` : renamed
      return { at, end: at + name.length, text }
    }))
}

export function applyEdits(source: string, edits: Edit[]): string {
  return edits.toSorted((a, b) => b.at - a.at).reduce((text, { at, end, text: replacement }) => text.slice(0, at) + replacement + text.slice(end), source)
}
