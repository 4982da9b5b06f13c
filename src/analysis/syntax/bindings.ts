// Resolves one name at a time. The host's scope analysis resolves them all, which under oxlint costs more than every rule together.
import { question, type FileModel, type Question } from '../file-model.js'
import { isFunction, wrapped, type Identifier, type Node } from './ast.js'

export interface Definition {
  name: Identifier
  /** The declarator, the function of a parameter, the import specifier, or the declaration itself. */
  node: Node
  isParameter: boolean
}

export interface Variable {
  name: string
  /** The function, block or program that it lives in. */
  scope: Node
  definitions: Definition[]
  /** Without its uses in types. */
  reads: Identifier[]
  /** Assignments and initialisers, without what a parameter is passed. */
  writes: Identifier[]
}

const DECLARES_ITS_ID: ReadonlySet<string> = new Set([
  'FunctionDeclaration', 'ClassDeclaration', 'TSDeclareFunction', 'TSEnumDeclaration', 'TSModuleDeclaration',
  'TSInterfaceDeclaration', 'TSTypeAliasDeclaration', 'TSImportEqualsDeclaration',
])
const NAMES_NO_VARIABLE: ReadonlySet<string> = new Set([
  'LabeledStatement', 'BreakStatement', 'ContinueStatement', 'MetaProperty', 'ExportAllDeclaration', 'ImportSpecifier', 'ImportAttribute',
  'TSTypeReference', 'TSTypeQuery', 'TSInterfaceHeritage', 'TSClassImplements', 'TSIndexSignature', 'TSNamespaceExportDeclaration',
])
const HOLDS_TARGETS: ReadonlySet<string> = new Set(['ArrayPattern', 'ObjectPattern', 'RestElement', 'TSParameterProperty'])
/** Where a `var` lives, besides functions. */
const HOISTING_SCOPES: ReadonlySet<string> = new Set(['Program', 'StaticBlock', 'TSModuleBlock'])

/** The whole pattern that a name is a target of, or the name itself. */
function patternAround(name: Identifier): Node {
  for (let node = wrapped(name); ;) {
    const parent = node.parent!
    if (parent.type === 'Property' && parent.value === node && parent.parent.type === 'ObjectPattern') node = parent.parent
    else if (parent.type === 'AssignmentPattern' ? parent.left === node : HOLDS_TARGETS.has(parent.type)) node = parent
    else return node
  }
}

function blockAround(statement: Node): Node {
  const parent = statement.parent!
  if (parent.type.startsWith('Export') || parent.type === 'LabeledStatement') return blockAround(parent)
  return parent.type === 'SwitchCase' || (parent.type === 'BlockStatement' && isFunction(parent.parent)) ? parent.parent : parent
}

function hoistingScopeOf(node: Node): Node {
  let scope = node
  while (!isFunction(scope) && !HOISTING_SCOPES.has(scope.type)) scope = scope.parent!
  return scope
}

function hasParameter(node: Node, pattern: Node): boolean {
  return 'params' in node && (node.params as Node[]).includes(pattern)
}

/** The scope in which a pattern declares its names, if it declares any. */
function scopeDeclaredBy(pattern: Node): Node | undefined {
  const parent = pattern.parent!
  if (parent.type === 'VariableDeclarator') {
    if (parent.id !== pattern) return undefined
    return parent.parent.kind === 'var' ? hoistingScopeOf(parent) : blockAround(parent.parent)
  }
  if (hasParameter(parent, pattern) || parent.type === 'CatchClause') return parent
  if (parent.type === 'TSTypeParameter') return parent.parent.parent
  if (parent.type.startsWith('Import') && 'local' in parent) return parent.local === pattern ? blockAround(parent.parent) : undefined
  if (!('id' in parent) || parent.id !== pattern) return undefined
  if (DECLARES_ITS_ID.has(parent.type)) return blockAround(parent)
  return parent.type === 'FunctionExpression' || parent.type === 'ClassExpression' ? parent : undefined
}

function isReference(name: Identifier): boolean {
  const { parent } = name
  if (parent.type === 'MemberExpression') return parent.object === name || parent.computed
  if (parent.type === 'ExportSpecifier') return parent.local === name && !parent.parent.source
  if (parent.type === 'TSQualifiedName') return parent.left === name
  if (parent.type === 'TSEnumMember') return parent.id !== name
  const isOnlyKey = 'key' in parent && parent.key === name && !('value' in parent && parent.value === name)
  if (isOnlyKey) return 'computed' in parent && parent.computed
  return !NAMES_NO_VARIABLE.has(parent.type)
}

function isLoopTarget(node: Node): boolean {
  return (node.parent?.type === 'ForOfStatement' || node.parent?.type === 'ForInStatement') && node.parent.left === node
}

function findIn(variables: Map<Node, Variable>, place: Node): Variable | undefined {
  for (let node: Node | undefined = place; node && variables.size > 0; node = node.parent) {
    const variable = variables.get(node)
    // The name of a function declaration stands inside it, and belongs outside.
    if (variable && !(node.type === 'FunctionDeclaration' && node.id === place)) return variable
  }
  return undefined
}

const variablesNamed: Question<string, Map<Node, Variable> | undefined> = question(undefined, (file, text) => {
  const variables = new Map<Node, Variable>()
  const uses: { name: Identifier, isRead: boolean, isWrite: boolean }[] = []
  for (const name of file.syntax.identifiersNamed(text).filter(each => isReference(each) || each.parent.type === 'ImportSpecifier')) {
    const pattern = patternAround(name)
    const node = pattern.parent!
    const scope = scopeDeclaredBy(pattern)
    if (scope) {
      const variable = variables.get(scope) ?? { name: text, scope, definitions: [], reads: [], writes: [] }
      variables.set(scope, variable)
      variable.definitions.push({ name, node, isParameter: scope === node && hasParameter(node, pattern) })
      if (node.type === 'VariableDeclarator' && (node.init ?? isLoopTarget(node.parent))) uses.push({ name, isRead: false, isWrite: true })
    } else if (node.type !== 'ImportSpecifier') {
      const isAssigned = (node.type === 'AssignmentExpression' && node.left === pattern) || isLoopTarget(pattern)
      const isUpdated = node.type === 'UpdateExpression' || (isAssigned && 'operator' in node && node.operator !== '=')
      uses.push({ name, isRead: !isAssigned || isUpdated, isWrite: isAssigned || isUpdated })
    }
  }
  for (const { name, isRead, isWrite } of uses) {
    const variable = findIn(variables, name)
    if (isRead) variable?.reads.push(name)
    if (isWrite) variable?.writes.push(name)
  }
  return variables
})

/** The variable that a name would mean at `place`, unless it is a global. */
export function lookUp(file: FileModel, name: string, place: Node): Variable | undefined {
  const variables = variablesNamed(file, name)
  return variables && findIn(variables, place)
}
