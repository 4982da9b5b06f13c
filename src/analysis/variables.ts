import type { TSESLint } from '@typescript-eslint/utils'
import {
  argumentOf, contains, enclosingFunction, isBefore, isFunction, isNullish, keyOf, lastNameOf, literalString, parametersOf, unwrap, wrapped,
  type Class, type Fn, type Identifier, type Node,
} from './ast.js'
import { question, type FileModel, type Question } from './file-model.js'

export type Variable = TSESLint.Scope.Variable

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

/** The variable that an identifier names, unless it is a global. */
export const variableOf: Question<Node, Variable | undefined> = question(undefined, (file, node) => node.type === 'Identifier' ? lookUp(file, node.name, node) : undefined)

export function lookUp(file: FileModel, name: string, place: Node): Variable | undefined {
  for (let scope: TSESLint.Scope.Scope | null = file.sourceCode.getScope(place); scope; scope = scope.upper) {
    const variable = scope.set.get(name)
    if (variable) return variable.defs.length > 0 ? variable : undefined
  }
  return undefined
}

/** Whether a name means at `place` what it means where it is written. */
export function isSameNameAt(file: FileModel, name: Node, place: Node): boolean {
  return name.type === 'Identifier' && lookUp(file, name.name, place) === variableOf(file, name)
}

/** The variables that a function or class declaration binds to its own name. A class has an outer and an inner one. */
export function variablesNaming(file: FileModel, node: Fn | Class): Variable[] {
  return node.id ? file.sourceCode.getDeclaredVariables(node).filter(({ identifiers }) => identifiers.includes(node.id!)) : []
}

export function readsOf(variable: Variable): Identifier[] {
  return variable.references
    .filter(reference => reference.isRead())
    .map(reference => reference.identifier as Identifier)
    .filter(({ parent }) => !/^TS(?:TypeQuery|TypeReference|QualifiedName)$/.test(parent.type))
}

/** Every value that a variable is given, without `null` and `undefined`. */
export const sourcesOf: Question<Variable, Source[]> = question([OPAQUE], (_file, variable) => {
  const sources = variable.defs.flatMap((definition): Source[] => {
    const node = definition.node as Node
    if (definition.type === 'Parameter') return [sourceOfTarget(definition.name)]
    if (definition.type === 'Variable') return definition.parent.declare ? [OPAQUE] : []
    if (definition.type === 'Type') return []
    if (node.type === 'TSDeclareFunction' && variable.defs.length > 1) return []
    if (node.type === 'TSModuleDeclaration' && variable.defs.length > 1) return []
    return /^(?:FunctionName|ClassName|TSEnumName)$/.test(definition.type) ? [{ kind: 'value', node, keys: [] }] : [OPAQUE]
  })
  const targets = new Set(variable.references.filter(reference => reference.isWrite()).map(({ identifier }) => identifier as Node))
  for (const { type, name } of variable.defs) if (type === 'Parameter') targets.delete(name)
  return [...sources, ...[...targets].map(sourceOfTarget)].filter(source => source.kind !== 'value' || !isNullish(source.node))
})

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
  if (node.type === 'AwaitExpression') return node.argument.type === 'ImportExpression' ? moduleNamed(node.argument.source) : undefined
  if (node.type === 'CallExpression') return lastNameOf(node.callee) === 'require' ? moduleNamed(argumentOf(node, 0)) : undefined
  if (node.type !== 'Identifier') return undefined
  const definition = variableOf(file, node)?.defs[0]
  if (!definition || (definition.type === 'Variable' && definition.parent.declare)) return exportOf({ module: 'globalThis', keys: [] }, [node.name])
  if (definition.type === 'ImportBinding') {
    const { node: specifier, parent } = definition
    if (parent.type !== 'ImportDeclaration') return parent.moduleReference.type === 'TSExternalModuleReference' ? moduleNamed(parent.moduleReference.expression) : undefined
    return exportOf(moduleNamed(parent.source), specifier.type === 'ImportSpecifier' ? [lastNameOf(specifier.imported) ?? '?'] : [])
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
  return imported && [...['globalThis', 'timers'].includes(imported.module) ? [] : [imported.module], ...imported.keys].join('.')
}

export function isExported(variable: Variable): boolean {
  return variable.defs.some(({ node, parent }) => (parent ?? node).parent?.type === 'ExportNamedDeclaration')
}

/** Whether a name has its one and only value by the time that `moment` runs. */
export function isSettledAt(file: FileModel, name: Node, moment: Node): boolean {
  const variable = variableOf(file, name)
  const [definition, ...others] = variable?.defs ?? []
  if (!variable || !definition || others.length > 0) return false
  if (variable.references.some(reference => reference.isWrite() && reference.identifier !== definition.name)) return false
  if (definition.type === 'Parameter') return !('optional' in definition.name && definition.name.optional)
  if (definition.type !== 'Variable') return false
  const { node: declarator, parent: declaration } = definition
  const block = declaration.parent.type === 'ExportNamedDeclaration' ? declaration.parent.parent : declaration.parent
  if (block.type === 'ForOfStatement') return declaration.kind !== 'var'
  if (declaration.declare) return true
  if (!declarator.init || !isBefore(declarator, moment) || !contains(block, moment) || !/^(?:BlockStatement|Program|SwitchCase)$/.test(block.type)) return false
  return (declaration.kind !== 'var' || variable.scope.block === (enclosingFunction(block) ?? block)) && !mayRunEarlier(file, moment, declarator)
}

/** A function declaration is hoisted, so it can be called above the place where it is written. */
function mayRunEarlier(file: FileModel, moment: Node, declarator: Node): boolean {
  for (let fn = enclosingFunction(moment); fn && !contains(fn, declarator); fn = enclosingFunction(fn)) {
    if (fn.type === 'FunctionDeclaration' && variablesNaming(file, fn).flatMap(readsOf).some(read => read.range[0] < declarator.range[1])) return true
  }
  return false
}
