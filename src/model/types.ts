// The only module that asks the type checker. It uses methods and names, never enum values,
// because the program may come from any copy of TypeScript.
import type ts from 'typescript'
import { CORE_TYPES, type TypeKind } from '../cordis/api.js'
import { isCorePackage, SCOPE_PACKAGE } from '../cordis/packages.js'
import { manifestOf } from '../project/manifest.js'
import type { Op } from '../summary/vocabulary.js'
import type { Shape } from './shapes.js'

/** What the checker says of an operation's result. Each answer is undefined, or false, where it does not know. */
export interface Types {
  kindOf(op: Op): TypeKind | undefined
  /** `null` and `undefined` in a union are left out. */
  shapeOf(op: Op, isAwaited?: boolean): Shape | undefined
  mayBeNullish(op: Op): boolean
  /** Whether a member is declared with method syntax, and so may need its `this`. */
  isMethod(holder: Op, key: string): boolean
  lacks(holder: Op, key: string): boolean
}

/** Members that tell the Cordis types apart, the most telling first. */
const PROBES = ['isolate', 'dispose', 'delete', 'on', 'plugin', 'emit', 'registry', 'provide', 'get', 'update', 'effect', 'inject']
const PRIMITIVES = ['number', 'string', 'boolean', 'bigint', 'symbol']
const NOTHINGS = ['void', 'undefined', 'null']
/** How the checker names the members `[Symbol.iterator]` and `[Symbol.asyncIterator]`. */
const ITERATOR_MEMBER = /^__@(?:asyncI|i)terator\b/

const packageNames = new WeakMap<ts.SourceFile, string>()

/** The nearest manifest names the package, both in node_modules and where `paths` map it to source. */
function packageOf(declaration: ts.Declaration): string {
  const source = declaration.getSourceFile()
  if (!packageNames.has(source)) packageNames.set(source, manifestOf(source.fileName)?.name ?? '')
  return packageNames.get(source)!
}

/** The outermost node that lies within the operation. */
function nodeOf(program: ts.Program, { fn: { file }, start, end }: Op): ts.Node | undefined {
  const source = program.getSourceFile(file.path)
  if (source?.text.length !== file.text.length) return undefined
  let node: ts.Node | undefined = source
  let found: ts.Node | undefined
  while (node) {
    if (node.end === end && node.getStart(source) === start) found = node
    node = node.forEachChild(child => child.pos <= start && end <= child.end ? child : undefined)
  }
  return found
}

function kindOfType(checker: ts.TypeChecker, written: ts.Type): TypeKind | undefined {
  const type = checker.getApparentType(checker.getNonNullableType(written))
  if (type.getProperty('rawDispose')?.declarations?.some(declaration => packageOf(declaration) === SCOPE_PACKAGE)) return 'scope'
  for (const member of PROBES) {
    const kind = (type.getProperty(member)?.declarations ?? []).filter(declaration => isCorePackage(packageOf(declaration)))
      .map(({ parent }) => CORE_TYPES.get((parent as ts.NamedDeclaration).name?.getText() ?? '')).find(Boolean)
    // A context takes `effect` from Fiber.
    if (kind) return member === 'effect' ? 'context' : kind
  }
  return undefined
}

function shapeOfUnion(checker: ts.TypeChecker, type: ts.Type): Shape | undefined {
  const isPresent = (member: ts.Type): boolean => member !== checker.getUndefinedType() && member !== checker.getNullType()
  const members = type.isUnion() ? type.types.filter(isPresent) : [type]
  const shapes = new Set(members.map(member => shapeOfMember(checker, member)))
  // An exact optional member has an `undefined` of its own, while `void | Promise<void>` really may be either.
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

export function typesOf(program: ts.Program): Types {
  function ask<T>(op: Op, answer: (type: ts.Type, checker: ts.TypeChecker) => T): T | undefined {
    const node = nodeOf(program, op)
    return node && answer(program.getTypeChecker().getTypeAtLocation(node), program.getTypeChecker())
  }
  return {
    kindOf: op => ask(op, (type, checker) => kindOfType(checker, type)),
    shapeOf: (op, isAwaited) => ask(op, (type, checker) => {
      const settled = isAwaited ? checker.getAwaitedType(type) : type
      return settled && shapeOfUnion(checker, settled)
    }),
    mayBeNullish: op => !!ask(op, (type, checker) => type.isUnion() && checker.getNonNullableType(type) !== type),
    isMethod: (holder, key) => !!ask(holder, type => type.getProperty(key)?.declarations?.some(declaration => 'parameters' in declaration)),
    lacks: (holder, key) => !!ask(holder, type => type.getProperties().length > 0 && !type.getProperty(key) && !type.getStringIndexType()),
  }
}
