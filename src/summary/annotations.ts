// Reads TypeScript's annotations as data, so that the analysis needs no type checker for them.
import { keyOf, literalString, type Node, type NodeOf } from '../syntax/ast.js'
import type { Builder } from './builder.js'
import type { Type } from './vocabulary.js'

const PRIMITIVE: Type = { kind: 'primitive' }
const NOTHING: Type = { kind: 'nothing' }
const SAME_TYPE = /^(?:Pick|Omit|Readonly|Partial|Required|NonNullable)$/
const LIST_TYPE = /^(?:Readonly)?(?:Array|Set|Map)$|^Iterable$/

export function typeOf(builder: Builder, node: Node | null | undefined): Type | undefined {
  switch (node?.type) {
    case 'TSTypeAnnotation':
    case 'TSTypeOperator':
      return typeOf(builder, node.typeAnnotation)
    case 'TSNumberKeyword':
    case 'TSStringKeyword':
    case 'TSBooleanKeyword':
    case 'TSBigIntKeyword':
    case 'TSSymbolKeyword':
    case 'TSLiteralType':
      return PRIMITIVE
    case 'TSVoidKeyword':
    case 'TSUndefinedKeyword':
    case 'TSNullKeyword':
      return NOTHING
    case 'TSArrayType':
      return { kind: 'list', of: typeOf(builder, node.elementType) }
    case 'TSFunctionType':
      return signatureOf(builder, node, false)
    case 'TSTypeLiteral':
      return membersOf(builder, node.members)
    case 'TSIntersectionType':
      return { kind: 'all', parts: node.types.map(part => typeOf(builder, part)) }
    case 'TSUnionType':
      return unionOf(builder, node.types)
    case 'TSTypeReference':
      return typeNamed(builder, node.typeName, node.typeArguments?.params)
    case 'TSImportType':
      return importedType(builder, node)
    default:
      return undefined
  }
}

function unionOf(builder: Builder, members: Node[]): Type | undefined {
  const present = members.filter(({ type }) => type !== 'TSUndefinedKeyword' && type !== 'TSNullKeyword')
  const types = present.map(member => typeOf(builder, member))
  const type = types.every(each => each === types[0]) ? types[0] : undefined
  return present.length < members.length ? { kind: 'optional', of: type } : type
}

function importedType({ file }: Builder, { source, qualifier }: NodeOf<'TSImportType'>): Type | undefined {
  const specifier = literalString(source)
  if (specifier === undefined || qualifier?.type !== 'Identifier') return undefined
  file.specifiers.add(specifier)
  return { kind: 'imported', file, specifier, name: qualifier.name }
}

/** A name in a type, or after `extends`. */
export function typeNamed(builder: Builder, name: Node, typeArguments: Node[] = []): Type | undefined {
  const { file, typeParameters } = builder
  if (name.type === 'TSQualifiedName' || name.type === 'MemberExpression') {
    const [left, right] = name.type === 'TSQualifiedName' ? [name.left, name.right] : [name.object, name.property]
    return left.type === 'Identifier' && right.type === 'Identifier'
      ? { kind: 'named', file, name: right.name, qualifier: left.name }
      : undefined
  }
  if (name.type !== 'Identifier') return undefined
  if (typeParameters.has(name.name)) return typeParameters.get(name.name)
  if (typeArguments.length > 0) {
    if (SAME_TYPE.test(name.name)) return typeOf(builder, typeArguments[0])
    if (name.name === 'Promise' || name.name === 'PromiseLike') return { kind: 'promise', of: typeOf(builder, typeArguments[0]) }
    if (LIST_TYPE.test(name.name)) return { kind: 'list', of: typeOf(builder, typeArguments.at(-1)) }
  }
  return { kind: 'named', file, name: name.name }
}

export function signatureOf(builder: Builder, node: { returnType?: Node, async?: boolean }, isMethod: boolean): Type {
  return {
    kind: 'function',
    returns: typeOf(builder, node.returnType) ?? (node.async ? { kind: 'promise', of: undefined } : undefined),
    isMethod,
  }
}

/** The type of a parameter or a property, with its `?`. */
export function declaredTypeOf(builder: Builder, node: { typeAnnotation?: Node, optional?: boolean }): Type | undefined {
  const type = typeOf(builder, node.typeAnnotation)
  return node.optional ? { kind: 'optional', of: type } : type
}

function membersOf(builder: Builder, nodes: Node[]): Type {
  const members = new Map<string, Type | undefined>()
  for (const node of nodes) {
    const key = keyOf(node)
    if (key === undefined) continue
    if (node.type === 'TSMethodSignature') members.set(key, signatureOf(builder, node, true))
    else if (node.type === 'TSPropertySignature') members.set(key, declaredTypeOf(builder, node))
  }
  return { kind: 'members', members, isOpen: nodes.some(node => keyOf(node) === undefined) }
}

/** They stay in scope until the caller sets `typeParameters` back. */
export function declareTypeParameters(builder: Builder, declaration: NodeOf<'TSTypeParameterDeclaration'> | null | undefined): void {
  if (!declaration) return
  const constraints = declaration.params.map(({ name, constraint }) => [name.name, typeOf(builder, constraint)] as const)
  builder.typeParameters = new Map([...builder.typeParameters, ...constraints])
}

export function declareType(builder: Builder, node: NodeOf<'TSInterfaceDeclaration' | 'TSTypeAliasDeclaration'>): void {
  const { file, typeParameters } = builder
  declareTypeParameters(builder, node.typeParameters)
  if (node.type === 'TSTypeAliasDeclaration') {
    file.types.set(node.id.name, typeOf(builder, node.typeAnnotation))
  } else {
    const bases = node.extends.map(base => typeNamed(builder, base.expression, base.typeArguments?.params))
    const earlier = file.types.get(node.id.name)
    file.types.set(node.id.name, { kind: 'all', parts: [membersOf(builder, node.body.body), ...bases, ...earlier ? [earlier] : []] })
  }
  builder.typeParameters = typeParameters
}
