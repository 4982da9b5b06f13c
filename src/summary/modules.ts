// Summarises imports and exports as reads of, and stores to, the modules' namespaces.
import { lastNameOf, literalString, type Node, type NodeOf } from '../syntax/ast.js'
import type { Builder, Span } from './builder.js'
import { namesIn } from './patterns.js'
import type { Op } from './vocabulary.js'

const nameOf = (node: Node): string => lastNameOf(node) ?? literalString(node) ?? ''

function importedOp(builder: Builder, span: Span, specifier: string, name: string): Op {
  if (name === 'default') return builder.import(span, specifier, 'default')
  const namespace = builder.import(span, specifier, 'namespace')
  return name === '*' ? namespace : builder.get(span, namespace, name)
}

export function readImport(builder: Builder, node: NodeOf<'ImportDeclaration'>): void {
  const { file } = builder
  const specifier = node.source.value
  file.isEsModule = true
  file.specifiers.add(specifier)
  if (node.specifiers.length === 0 && node.importKind !== 'type') builder.import(node, specifier, 'namespace')
  for (const each of node.specifiers) {
    const name = each.type === 'ImportSpecifier' ? nameOf(each.imported) : each.type === 'ImportDefaultSpecifier' ? 'default' : '*'
    file.types.set(each.local.name, { kind: 'imported', file, specifier, name })
    if (node.importKind === 'type' || ('importKind' in each && each.importKind === 'type')) continue
    builder.write(each, builder.lookUp(each.local.name)!, importedOp(builder, each, specifier, name), 'import')
  }
}

export function exportOp(builder: Builder, span: Span, name: string, value: Op): void {
  const { namespace } = builder
  builder.set(span, namespace ? builder.read(span, namespace) : builder.emit('exports', span), name, value, 'export')
}

function exportVariable(builder: Builder, span: Span, local: string, exported: string): void {
  const variable = builder.lookUp(local)
  if (!variable) return
  variable.isExported = true
  exportOp(builder, span, exported, builder.read(span, variable))
}

function declaredNamesOf(declaration: Node): string[] {
  if (declaration.type === 'VariableDeclaration') return declaration.declarations.flatMap(({ id }) => namesIn(id))
  return 'id' in declaration && declaration.type !== 'TSDeclareFunction' ? namesIn(declaration.id) : []
}

/** What a statement exports, once its declaration has been read. */
export function readExport(
  builder: Builder,
  node: NodeOf<'ExportNamedDeclaration' | 'ExportDefaultDeclaration' | 'ExportAllDeclaration'>,
): void {
  const { file } = builder
  file.isEsModule = true
  if (node.type === 'ExportDefaultDeclaration') {
    const { declaration } = node
    const [name] = declaration.type.endsWith('Declaration') ? declaredNamesOf(declaration) : []
    if (name) file.types.set('default', { kind: 'named', file, name })
    if (name) exportVariable(builder, node, name, 'default')
    else if (declaration.type !== 'TSDeclareFunction') exportOp(builder, node, 'default', builder.expression(declaration))
    return
  }
  const specifier = node.source?.value
  if (specifier !== undefined) file.specifiers.add(specifier)
  if (node.type === 'ExportAllDeclaration') return readStar(builder, node)
  for (const name of node.declaration ? declaredNamesOf(node.declaration) : []) exportVariable(builder, node, name, name)
  for (const each of node.specifiers) {
    const [name, exported] = [nameOf(each.local), nameOf(each.exported)]
    if (specifier !== undefined) file.types.set(exported, { kind: 'imported', file, specifier, name })
    else if (name !== exported) file.types.set(exported, { kind: 'named', file, name })
    if (node.exportKind === 'type' || each.exportKind === 'type') continue
    if (specifier === undefined) exportVariable(builder, each, name, exported)
    else exportOp(builder, each, exported, importedOp(builder, each, specifier, name))
  }
}

function readStar(builder: Builder, node: NodeOf<'ExportAllDeclaration'>): void {
  if (!node.exported) builder.file.stars.push(node.source.value)
  if (node.exportKind === 'type') return
  const namespace = builder.import(node, node.source.value, 'namespace')
  if (node.exported) exportOp(builder, node, nameOf(node.exported), namespace)
  else builder.emit('exports', node, undefined, undefined, undefined, [namespace])
}
