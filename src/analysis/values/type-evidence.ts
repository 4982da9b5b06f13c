// The only module that asks the type checker. It uses methods and names, never enum values,
// because the program may come from any copy of TypeScript.
import type ts from 'typescript'
import { CORE_TYPES } from '../../cordis/api.js'
import { isCorePackage, SCOPE_PACKAGE } from '../../cordis/packages.js'
import { manifestOf } from '../../project/manifest.js'
import { question, type FileModel, type Question } from '../file-model.js'
import type { Node } from '../syntax/ast.js'
import type { DeclaredKind } from './annotations.js'
import type { Shape } from './shapes.js'

interface Typed {
  program: ts.Program
  checker: ts.TypeChecker
  type: ts.Type
}

/** Members that tell the Cordis types apart, the most telling first. */
const PROBES = ['isolate', 'dispose', 'delete', 'on', 'plugin', 'emit', 'registry', 'provide', 'get', 'update', 'effect', 'inject']
const PRIMITIVES = ['number', 'string', 'boolean', 'bigint', 'symbol']
const NOTHINGS = ['void', 'undefined', 'null']
/** How the checker names the members `[Symbol.iterator]` and `[Symbol.asyncIterator]`. */
const ITERATOR_MEMBER = /^__@(?:asyncI|i)terator\b/

function typed(file: FileModel, node: Node): Typed | undefined {
  const { program, esTreeNodeToTSNodeMap } = file.sourceCode.parserServices ?? {}
  const tsNode = program && esTreeNodeToTSNodeMap?.get(node)
  if (!program || !tsNode) return undefined
  const checker = program.getTypeChecker()
  return { program, checker, type: checker.getTypeAtLocation(tsNode) }
}

const packageNames = new WeakMap<ts.SourceFile, string>()

/** The nearest manifest names the package, both in node_modules and where `paths` map it to source. */
function packageOf(declaration: ts.Declaration): string {
  const source = declaration.getSourceFile()
  if (!packageNames.has(source)) packageNames.set(source, manifestOf(source.fileName)?.name ?? '')
  return packageNames.get(source)!
}

function isInCore(declaration: ts.Declaration): boolean {
  return isCorePackage(packageOf(declaration))
}

function coreHoldersOf(type: ts.Type, member: string): string[] {
  return (type.getProperty(member)?.declarations ?? [])
    .filter(isInCore)
    .map(({ parent }) => (parent as ts.NamedDeclaration).name?.getText() ?? '')
}

/** What the type says an expression is. */
export const kindOfType: Question<Node, DeclaredKind | undefined> = question(undefined, (file, node) => {
  const found = typed(file, node)
  if (!found) return undefined
  const { checker, program } = found
  const type = checker.getApparentType(checker.getNonNullableType(found.type))
  if (type.getProperty('rawDispose')?.declarations?.some(declaration => packageOf(declaration) === SCOPE_PACKAGE)) return 'scope'
  for (const member of PROBES) {
    const kind = coreHoldersOf(type, member).map(holder => CORE_TYPES.get(holder)).find(Boolean)
    // A context takes `effect` from Fiber.
    if (kind) return member === 'effect' ? 'context' : kind
  }
  return isForeign(program, type) ? 'foreign' : undefined
})

/** A class or interface of the platform, or any class that is not Cordis's. */
function isForeign(program: ts.Program, type: ts.Type): boolean {
  const declared = (type as Partial<ts.TypeReference>).target ?? type
  const declarations = declared.getSymbol()?.declarations ?? []
  const isInPlatform = (declaration: ts.Declaration): boolean => program.isSourceFileDefaultLibrary(declaration.getSourceFile())
  return (declared.isClassOrInterface() && declarations.some(isInPlatform)) || (declared.isClass() && !declarations.some(isInCore))
}

/** Whether the type of a class expression makes instances of Cordis's `Service`. */
export function isServiceType(file: FileModel, node: Node): boolean {
  const found = typed(file, node)
  const prototype = found?.type.getProperty('prototype')
  if (!found || !prototype) return false
  const instance = found.checker.getTypeOfSymbol(prototype)
  return ['ctx', 'name'].some(member => coreHoldersOf(instance, member).includes('Service'))
}

/** The name under which a core package exports the class that `node` refers to. */
export function coreClassOfType(file: FileModel, node: Node): string | undefined {
  const symbol = typed(file, node)?.type.getSymbol()
  return symbol?.declarations?.some(isInCore) ? symbol.name : undefined
}

/** Whether a member is declared with method syntax, and so may need its `this`. */
export function isMethodType(file: FileModel, object: Node, member: string): boolean {
  return typed(file, object)?.type.getProperty(member)?.declarations?.some(declaration => 'parameters' in declaration) ?? false
}

export function typeLacks(file: FileModel, node: Node, member: string): boolean {
  const type = typed(file, node)?.type
  return !!type && type.getProperties().length > 0 && !type.getProperty(member) && !type.getStringIndexType()
}

export function mayBeNullishType(file: FileModel, node: Node): boolean {
  const found = typed(file, node)
  return !!found && found.type.isUnion() && found.checker.getNonNullableType(found.type) !== found.type
}

export function stringOfType(file: FileModel, node: Node): string | undefined {
  const type = typed(file, node)?.type
  return type?.isStringLiteral() ? type.value : undefined
}

/** The shape of an expression's type, or of what it resolves to. `null` and `undefined` in a union are left out. */
export function shapeOfType(file: FileModel, node: Node, awaited: boolean): Shape | undefined {
  const found = typed(file, node)
  const type = found && (awaited ? found.checker.getAwaitedType(found.type) : found.type)
  return found && type && shapeOfUnion(found.checker, type)
}

export function resultShapeOfType(file: FileModel, fn: Node): Shape | undefined {
  const found = typed(file, fn)
  const signature = found?.type.getCallSignatures()[0]
  return found && signature && shapeOfUnion(found.checker, signature.getReturnType())
}

function shapeOfUnion(checker: ts.TypeChecker, type: ts.Type): Shape | undefined {
  const isPresent = (member: ts.Type): boolean => member !== checker.getUndefinedType() && member !== checker.getNullType()
  const members = type.isUnion() ? type.types.filter(isPresent) : [type]
  const shapes = new Set(members.map(member => shapeOfMember(checker, member)))
  // `?.` adds an `undefined` of its own, while `void | Promise<void>` really may be either.
  if (shapes.size > 1 && !members.includes(checker.getVoidType())) shapes.delete('nothing')
  return shapes.size === 1 ? [...shapes][0] : undefined
}

function shapeOfMember(checker: ts.TypeChecker, type: ts.Type): Shape | undefined {
  if (type.getCallSignatures().length > 0 || type.getConstructSignatures().length > 0) return 'function'
  if (type.getProperty('then')) return 'promise'
  if (checker.isArrayType(type) || checker.isTupleType(type)) return 'array'
  if (!type.getSymbol() && !type.isIntersection()) {
    const name = checker.typeToString(checker.getBaseTypeOfLiteralType(type))
    if (PRIMITIVES.includes(name)) return 'primitive'
    return NOTHINGS.includes(name) ? 'nothing' : undefined
  }
  const members = type.getProperties().map(({ name }) => name)
  if (members.some(name => ITERATOR_MEMBER.test(name))) return 'iterable'
  return members.length > 0 && !members.includes('bind') && !type.isIntersection() ? 'object' : undefined
}
