// Reads type annotations and JSDoc as syntax, for when no type checker runs.
import { CORE_TYPES, type TypeKind } from '../../cordis/api.js'
import { familyOf, isCorePackage, packageNameOf, SCOPE_PACKAGE } from '../../cordis/packages.js'
import { escapeName } from '../../project/code-text.js'
import { question, type FileModel, type Question } from '../file-model.js'
import { ancestorsOf, isClass, isFunction, keyOf, lastNameOf, literalString, unwrap, type Node } from '../syntax/ast.js'
import { classOfThis, elementsByKey, resolve } from '../syntax/resolve.js'
import { importOf, onlySourceOf, variableOf } from '../syntax/variables.js'
import type { Shape } from './shapes.js'

/** What a type says a value is; `foreign` when it is clearly not Cordis. */
export type DeclaredKind = TypeKind | 'foreign'

const SAME_TYPE = /^(?:Pick|Omit|Readonly|Partial|Required|NonNullable)$/
const PRIMITIVE_TYPE = /^TS(?:Number|String|Boolean|BigInt|Symbol)Keyword$|^TSLiteralType$/
const NOTHING_TYPE = /^TS(?:Void|Undefined|Null)Keyword$/
const PLATFORM_CONTEXT = /^(?:\w*AudioContext|\w*RenderingContext\w*)$/
const JSDOC_TYPE_TAG = /@type\s*\{([^}]+)\}/
/** `import('module').Name` */
const JSDOC_IMPORT_TYPE = /^import\(\s*['"]([^'"]+)['"]\s*\)\.(\w+)/
/** A comment above one of these is not about a function inside it. */
const ENDS_JSDOC_SEARCH = /^(?:BlockStatement|Program|ClassBody|ObjectExpression)$/

function annotationOn(node: Node | undefined): Node | undefined {
  const annotation = node && 'typeAnnotation' in node ? node.typeAnnotation : undefined
  return annotation?.type === 'TSTypeAnnotation' ? annotation.typeAnnotation : undefined
}

/** The type written for an expression, or the signature of a declared function or method. */
export const declaredTypeOf: Question<Node, Node | undefined> = question(undefined, (file, expression) => {
  const node = unwrap(expression)
  if (node.type === 'Identifier') return declaredTypeOfName(file, node)
  if (node.type === 'MemberExpression') {
    const object = unwrap(node.object)
    return memberTypeOf(file, object.type === 'ThisExpression' ? classOfThis(object) : declaredTypeOf(file, object), keyOf(node))
  }
  return node.type === 'CallExpression' ? returnTypeOf(file, node.callee) : undefined
})

function declaredTypeOfName(file: FileModel, name: Node): Node | undefined {
  const definition = variableOf(file, name)?.definitions.at(-1)
  const declaration = definition?.isParameter ? undefined : definition?.node
  if (isFunction(declaration) || declaration?.type === 'TSDeclareFunction') return declaration
  const written = annotationOn(definition?.name)
  if (written) return written
  const source = onlySourceOf(file, name)
  if (source?.kind !== 'value' && source?.kind !== 'parameter') return undefined
  const whole = source.kind === 'value' ? declaredTypeOf(file, source.node) : annotationOn(source.node)
  return source.keys.reduce((type, key) => memberTypeOf(file, type, key), whole)
}

function returnTypeOf(file: FileModel, fn: Node): Node | undefined {
  const [signature] = partsOf(file, declaredTypeOf(file, fn) ?? resolve(file, fn))
  return signature && 'returnType' in signature ? signature.returnType?.typeAnnotation : undefined
}

/** What a type is made of: local aliases and interfaces opened, `null` and `undefined` left out. */
export const partsOf: Question<Node | undefined, Node[]> = question([], (file, type) => {
  if (!type) return []
  if (type.type === 'TSUnionType') {
    const present = type.types.filter(member => !/^TS(?:Undefined|Null)Keyword$/.test(member.type))
    return present.length === 1 ? partsOf(file, present[0]) : [type]
  }
  if (type.type === 'TSIntersectionType') return type.types.flatMap(member => partsOf(file, member))
  const name = typeNameOf(type)
  if (name?.type !== 'Identifier') return [type]
  const declaration = variableOf(file, name)?.definitions[0]?.node
  if (!declaration && SAME_TYPE.test(name.name)) return partsOf(file, typeArgumentOf(type))
  if (declaration?.type === 'TSTypeAliasDeclaration') return partsOf(file, declaration.typeAnnotation)
  if (declaration?.type === 'TSTypeParameter') return partsOf(file, declaration.constraint)
  if (declaration?.type === 'TSInterfaceDeclaration') {
    return [...new Set([declaration, ...declaration.extends.flatMap(base => partsOf(file, base))])]
  }
  return [isClass(declaration) ? declaration : type]
})

function typeNameOf(type: Node): Node | undefined {
  if (type.type === 'TSTypeReference') return type.typeName
  return type.type === 'TSInterfaceHeritage' ? type.expression : undefined
}

function membersOf(type: Node): Node[] | undefined {
  if (type.type === 'TSTypeLiteral') return type.members
  return type.type === 'TSInterfaceDeclaration' ? type.body.body : undefined
}

function typeArgumentOf(type: Node): Node | undefined {
  return 'typeArguments' in type ? type.typeArguments?.params[0] : undefined
}

function memberTypeOf(file: FileModel, type: Node | undefined, key: string | undefined): Node | undefined {
  if (key === undefined) return undefined
  for (const part of partsOf(file, type)) {
    const member = isClass(part) ? elementsByKey(file, part).get(key)?.[0] : membersOf(part)?.find(each => keyOf(each) === key)
    if (member?.type === 'TSMethodSignature') return member
    if (member?.type === 'MethodDefinition' || member?.type === 'TSAbstractMethodDefinition') {
      return member.kind === 'method' ? member.value : undefined
    }
    if (member) return annotationOn(member)
  }
  return undefined
}

/** Whether a hand-written type, wholly in this file, has no such member. */
export function annotationLacks(file: FileModel, node: Node, key: string): boolean {
  const type = declaredTypeOf(file, node)
  const parts = partsOf(file, type)
  const isClosed = (part: Node): boolean => membersOf(part)?.every(member => member.type !== 'TSIndexSignature') ?? false
  return parts.length > 0 && parts.every(isClosed) && !memberTypeOf(file, type, key)
}

function kindOfExport(module: string, name: string | undefined): TypeKind | undefined {
  const from = packageNameOf(module)
  if (isCorePackage(from)) return CORE_TYPES.get(name ?? '')
  if (from === SCOPE_PACKAGE) return name === 'Scope' ? 'scope' : undefined
  return familyOf(from) === 'dsh' && name === 'ClientContext' ? 'context' : undefined
}

function kindOfPart(file: FileModel, part: Node): DeclaredKind | undefined {
  if (isClass(part)) {
    if (!part.superClass) return 'foreign'
    const base = importOf(file, part.superClass)
    return base && kindOfExport(base.module, base.keys[0])
  }
  if (PRIMITIVE_TYPE.test(part.type) || part.type === 'TSArrayType') return 'foreign'
  if (part.type === 'TSImportType') {
    return kindOfExport(literalString(part.source) ?? '', part.qualifier ? file.textOf(part.qualifier) : undefined)
  }
  const name = typeNameOf(part)
  const imported = name && importOf(file, name.type === 'TSQualifiedName' ? name.left : name)
  if (!imported) return undefined
  if (imported.module === 'globalThis') return PLATFORM_CONTEXT.test(imported.keys.join()) ? 'foreign' : undefined
  return kindOfExport(imported.module, name.type === 'TSQualifiedName' ? name.right.name : imported.keys[0])
}

/** What an annotation, a cast or JSDoc says an expression is. */
export function kindOfAnnotation(file: FileModel, node: Node): DeclaredKind | undefined {
  const kinds = partsOf(file, declaredTypeOf(file, node)).map(part => kindOfPart(file, part))
  const { parent } = node
  const asserted = parent?.type === 'TSAsExpression' || parent?.type === 'TSTypeAssertion' ? parent.typeAnnotation : undefined
  const cast = partsOf(file, asserted).map(part => kindOfPart(file, part))
  return [...kinds, ...cast].find(kind => kind && kind !== 'foreign')
    ?? kinds.find(Boolean)
    ?? kindOfJsDoc(file, variableOf(file, node)?.definitions[0]?.name)
}

const kindOfJsDoc: Question<Node | undefined, DeclaredKind | undefined> = question(undefined, (file, name) => {
  if (name?.type !== 'Identifier' || file.isTypeScript || !hasJsDoc(file)) return undefined
  const tag = new RegExp(String.raw`@param\s*\{([^}]+)\}\s*\[?${escapeName(name.name)}(?![\w$.])`)
  let written = JSDOC_TYPE_TAG.exec(commentsBefore(file, name.parent.type === 'VariableDeclarator' ? name.parent.parent : name))?.[1]
  for (const ancestor of isFunction(name.parent) ? ancestorsOf(name) : []) {
    if (written || ENDS_JSDOC_SEARCH.test(ancestor.type)) break
    written = tag.exec(commentsBefore(file, ancestor))?.[1]
  }
  return written === undefined ? undefined : kindOfJsDocType(file, written.trim())
})

/** `[name]`, or a type with `=`, `?`, `undefined` or `null`. */
export function isOptionalInJsDoc(file: FileModel, name: Node): boolean {
  if (!hasJsDoc(file)) return false
  const bracketedName = String.raw`[^}]*\}\s*\[`
  const optionalType = String.raw`[^}]*(?:[=?]|undefined|null)[^}]*\}\s*`
  const written = escapeName(lastNameOf(name) ?? '')
  return new RegExp(String.raw`@param\s*\{(?:${bracketedName}|${optionalType})${written}(?![\w$])`).test(file.sourceCode.text)
}

const hasJsDoc: Question<void, boolean> = question(false, file => /@(?:param|type)\b/.test(file.sourceCode.text))

function commentsBefore(file: FileModel, node: Node): string {
  return file.sourceCode.getCommentsBefore(node).map(({ value }) => value).join('\n')
}

function kindOfJsDocType(file: FileModel, written: string): DeclaredKind | undefined {
  const inline = JSDOC_IMPORT_TYPE.exec(written)
  if (inline) return kindOfExport(inline[1]!, inline[2])
  if (PLATFORM_CONTEXT.test(written) || /^(?:string|number|boolean)$/.test(written)) return 'foreign'
  if (!/^\w+$/.test(written)) return undefined
  const { text } = file.sourceCode
  const typedef = new RegExp(String.raw`@typedef\s*\{\s*(import\([^}]+)\}\s*${written}\b`).exec(text)
  if (typedef) return kindOfJsDocType(file, typedef[1]!)
  const imported = new RegExp(String.raw`import\s*\{[^}]*?\b(?:(\w+)\s+as\s+)?${written}\b[^}]*\}\s*from\s*['"]([^'"]+)['"]`).exec(text)
  return imported ? kindOfExport(imported[2]!, imported[1] ?? written) : undefined
}

/** The shape that an annotation promises for an expression, or for what it resolves to. */
export function shapeOfAnnotation(file: FileModel, node: Node, awaited: boolean): Shape | undefined {
  return shapeOfWrittenType(file, declaredTypeOf(file, node), awaited)
}

export function resultShapeOfAnnotation(file: FileModel, fn: Node): Shape | undefined {
  return shapeOfWrittenType(file, returnTypeOf(file, fn), false)
}

function shapeOfWrittenType(file: FileModel, type: Node | undefined, awaited: boolean): Shape | undefined {
  let [part] = partsOf(file, type)
  if (part?.type === 'TSTypeReference' && /^Promise(?:Like)?$/.test(lastNameOf(part.typeName) ?? '')) {
    if (!awaited) return 'promise'
    part = partsOf(file, typeArgumentOf(part))[0]
  }
  if (!part) return undefined
  if (part.type === 'TSFunctionType' || part.type === 'TSDeclareFunction' || part.type === 'TSMethodSignature') return 'function'
  if (PRIMITIVE_TYPE.test(part.type)) return 'primitive'
  return NOTHING_TYPE.test(part.type) ? 'nothing' : undefined
}
