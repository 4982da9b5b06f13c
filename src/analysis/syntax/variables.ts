// What is known of a variable: the values that it is given, the module that it comes from, and when it is set.
import { question, type FileModel, type Question } from '../file-model.js'
import {
  argumentOf, contains, enclosingFunction, isBefore, isClass, isFunction, isNullish, keyOf, lastNameOf, literalString, parametersOf,
  unwrap, wrapped,
  type Class, type Fn, type Node, type NodeOf,
} from './ast.js'
import { lookUp, type Definition, type Variable } from './bindings.js'

/** Where a variable gets a value. `keys` are the properties that destructuring takes from it. */
export type Source =
  | { kind: 'value', node: Node, keys: string[] }
  | { kind: 'parameter', node: Node, keys: string[], fn: Fn, index: number }
  /** Each element of `node` in turn. */
  | { kind: 'element', node: Node, keys: string[] }
  | { kind: 'opaque' }

/** An export of a module; `keys` is empty for the module itself or its default export. */
export interface Imported {
  module: string
  keys: string[]
}

const OPAQUE: Source = { kind: 'opaque' }
const GLOBALS: Imported = { module: 'globalThis', keys: [] }
const STATEMENT_LISTS: ReadonlySet<string> = new Set(['BlockStatement', 'Program', 'SwitchCase'])

/** The variable that an identifier names, unless it is a global. */
export const variableOf: Question<Node, Variable | undefined> = question(undefined, (file, node) =>
  node.type === 'Identifier' ? lookUp(file, node.name, node) : undefined)

/** Whether a name means at `place` what it means where it is written. */
export function isSameNameAt(file: FileModel, name: Node, place: Node): boolean {
  return name.type === 'Identifier' && lookUp(file, name.name, place) === variableOf(file, name)
}

/** The places that use a function or class by its own name. */
export function readsOfName(file: FileModel, node: Fn | Class): Node[] {
  return (node.id && variableOf(file, node.id)?.reads) ?? []
}

/** The `const`, `let` or `var` of a variable that is declared once. */
export function declaratorOf(variable: Variable | undefined): NodeOf<'VariableDeclarator'> | undefined {
  const node = variable?.definitions.length === 1 ? variable.definitions[0]!.node : undefined
  return node?.type === 'VariableDeclarator' ? node : undefined
}

/** Every value that a variable is given, without `null` and `undefined`. */
export const sourcesOf: Question<Variable, Source[]> = question([OPAQUE], (_file, { definitions, writes }) => {
  const declared = definitions.flatMap(definition => sourcesOfDefinition(definition, definitions.length > 1))
  return [...declared, ...writes.map(sourceOfTarget)].filter(source => source.kind !== 'value' || !isNullish(source.node))
})

function sourcesOfDefinition({ name, node, isParameter }: Definition, hasOthers: boolean): Source[] {
  if (isParameter) return [sourceOfTarget(name)]
  if (node.type === 'VariableDeclarator') return node.parent.declare ? [OPAQUE] : []
  // Types, overloads and namespaces only add to another declaration.
  if (node.type === 'TSInterfaceDeclaration' || node.type === 'TSTypeAliasDeclaration') return []
  if (hasOthers && (node.type === 'TSDeclareFunction' || node.type === 'TSModuleDeclaration')) return []
  const isValue = isFunction(node) || isClass(node) || node.type === 'TSDeclareFunction' || node.type === 'TSEnumDeclaration'
  return isValue ? [{ kind: 'value', node, keys: [] }] : [OPAQUE]
}

/** What is assigned to a name, member or pattern. */
export function sourceOfTarget(target: Node): Source {
  const keys: string[] = []
  for (let node = wrapped(target); ;) {
    const parent = node.parent!
    if (parent.type === 'Property' && keyOf(parent) !== undefined) {
      keys.unshift(keyOf(parent)!)
      node = parent.parent
    } else if (parent.type === 'AssignmentPattern' || parent.type === 'TSParameterProperty') {
      node = parent
    } else if (isFunction(parent)) {
      const index = parametersOf(parent).findIndex(parameter => contains(node, parameter))
      return index < 0 ? OPAQUE : { kind: 'parameter', node: parametersOf(parent)[index]!, keys, fn: parent, index }
    } else if (parent.type === 'VariableDeclarator') {
      const loop = parent.parent.parent
      if (loop.type === 'ForOfStatement' && loop.left === parent.parent) return { kind: 'element', node: loop.right, keys }
      return parent.init ? { kind: 'value', node: parent.init, keys } : OPAQUE
    } else {
      const assigns = parent.type === 'AssignmentExpression' && ['=', '??=', '||='].includes(parent.operator)
      return assigns ? { kind: 'value', node: parent.right, keys } : OPAQUE
    }
  }
}

/** The source of an identifier that has just one. */
export function onlySourceOf(file: FileModel, node: Node): Source | undefined {
  const variable = variableOf(file, node)
  const sources = variable && sourcesOf(file, variable)
  return sources?.length === 1 ? sources[0] : undefined
}

/** Which module an expression comes from, through `import`, `require`, aliases and destructuring. Globals come from `globalThis`. */
export const importOf: Question<Node, Imported | undefined> = question(undefined, (file, expression) => {
  const node = unwrap(expression)
  if (node.type === 'MemberExpression') return exportOf(importOf(file, node.object), [keyOf(node) ?? '?'])
  if (node.type === 'AwaitExpression') {
    const awaited = unwrap(node.argument)
    return awaited.type === 'ImportExpression' ? moduleNamed(awaited.source) : undefined
  }
  if (node.type === 'CallExpression') return lastNameOf(node.callee) === 'require' ? moduleNamed(argumentOf(node, 0)) : undefined
  if (node.type !== 'Identifier') return undefined
  const declaration = variableOf(file, node)?.definitions[0]?.node
  if (!declaration || (declaration.type === 'VariableDeclarator' && declaration.parent.declare)) return exportOf(GLOBALS, [node.name])
  if (declaration.type === 'TSImportEqualsDeclaration') {
    const reference = declaration.moduleReference
    return reference.type === 'TSExternalModuleReference' ? moduleNamed(reference.expression) : undefined
  }
  if (declaration.parent?.type === 'ImportDeclaration') {
    const keys = declaration.type === 'ImportSpecifier' ? [lastNameOf(declaration.imported) ?? '?'] : []
    return exportOf(moduleNamed(declaration.parent.source), keys)
  }
  const source = onlySourceOf(file, node)
  return source?.kind === 'value' ? exportOf(importOf(file, source.node), source.keys) : undefined
})

function moduleNamed(specifier: Node | undefined): Imported | undefined {
  const name = literalString(specifier)
  return name === undefined ? undefined : { module: name.replace(/^node:/, ''), keys: [] }
}

function exportOf(imported: Imported | undefined, keys: string[]): Imported | undefined {
  if (!imported) return undefined
  const all = [...imported.keys, ...keys]
  const self = imported.module === 'globalThis' ? ['globalThis', 'window', 'self', 'global'] : ['default']
  return { module: imported.module, keys: self.includes(all[0] ?? '') ? all.slice(1) : all }
}

/** `fs.watch` for an import and `setInterval` for a global, however the file spells it. */
export function platformNameOf(file: FileModel, node: Node): string | undefined {
  const imported = importOf(file, node)
  if (!imported) return undefined
  const { module, keys } = imported
  return (module === 'globalThis' || module === 'timers' ? keys : [module, ...keys]).join('.')
}

export function isExported({ definitions }: Variable): boolean {
  return definitions.some(({ node, isParameter }) => {
    const declaration = node.type === 'VariableDeclarator' ? node.parent : node
    return !isParameter && declaration.parent?.type === 'ExportNamedDeclaration'
  })
}

/** Whether a name has its one and only value by the time that `moment` runs. */
export function isSettledAt(file: FileModel, name: Node, moment: Node): boolean {
  const variable = variableOf(file, name)
  const [definition, ...others] = variable?.definitions ?? []
  if (!variable || !definition || others.length > 0 || variable.writes.some(write => write !== definition.name)) return false
  if (definition.isParameter) return !definition.name.optional
  const declarator = declaratorOf(variable)
  if (!declarator) return false
  const declaration = declarator.parent
  const block = declaration.parent.type === 'ExportNamedDeclaration' ? declaration.parent.parent : declaration.parent
  if (block.type === 'ForOfStatement') return declaration.kind !== 'var'
  if (declaration.declare) return true
  if (!declarator.init || !isBefore(declarator, moment) || !contains(block, moment) || !STATEMENT_LISTS.has(block.type)) return false
  if (declaration.kind === 'var' && variable.scope !== (enclosingFunction(block) ?? block)) return false
  return !mayRunEarlier(file, moment, declarator)
}

/** A function declaration is hoisted, so it can be called above the place where it is written. */
function mayRunEarlier(file: FileModel, moment: Node, declarator: Node): boolean {
  for (let fn = enclosingFunction(moment); fn && !contains(fn, declarator); fn = enclosingFunction(fn)) {
    if (fn.type === 'FunctionDeclaration' && readsOfName(file, fn).some(read => read.range[0] < declarator.range[1])) return true
  }
  return false
}
