// Follows names, properties and elements to the one thing that they stand for, and values to their uses.
import { question, type FileModel, type Question } from '../file-model.js'
import {
  ancestorsOf, argumentOf, callTaking, classOfMethod, constructorOf, isClass, isFunction, isNullish, isWriteTarget, keyOf, lastNameOf,
  memberOn, methodCallOn, objectOf, parametersOf, parentOf, receiverOf, unwrap, wrapped,
  type Call, type Class, type Fn, type Member, type Node, type ObjectLiteral,
} from './ast.js'
import { pushTo } from './syntax-index.js'
import { onlySourceOf, platformNameOf, readsOfName, sourceOfTarget, variableOf, type Source } from './variables.js'

/** How many spreads within spreads are opened. The limit also ends a cycle. */
const MAX_SPREAD_DEPTH = 4

/** The expression or declaration that `node` stands for, through casts, aliases, fields and literal objects. */
export function resolve(file: FileModel, node: Node): Node {
  return follow(file, unwrap(node)) ?? unwrap(node)
}

const follow: Question<Node, Node | undefined> = question(undefined, (file, node) => {
  if (node.type === 'Identifier') return nodeOfSource(file, onlySourceOf(file, node))
  if (node.type === 'MemberExpression') return propertyOf(file, node.object, keyOf(node))
  const frozen = receiverOf(node, 'freeze') && node.type === 'CallExpression' ? argumentOf(node, 0) : undefined
  return frozen && resolve(file, frozen)
})

function nodeOfSource(file: FileModel, source: Source | undefined): Node | undefined {
  if (source?.kind === 'parameter') return source.keys.length === 0 && source.node.type === 'Identifier' ? source.node : undefined
  if (source?.kind !== 'value') return undefined
  return source.keys.reduce<Node | undefined>((object, key) => object && propertyOf(file, object, key), resolve(file, source.node))
}

/** The one value that a property of a local object, instance, class or enum has. */
export function propertyOf(file: FileModel, object: Node, key: string | undefined): Node | undefined {
  const sources = key === undefined ? [] : propertySources(file, object, key)
  return sources.length === 1 ? nodeOfSource(file, sources[0]) : undefined
}

/** Every value that this file gives to a property. Empty where the object is not made here. */
export function propertySources(file: FileModel, object: Node, key: string): Source[] {
  const holder = holderOf(file, object)
  if (!holder) return []
  const written = writesByHolder(file, key).get(holder) ?? []
  return [...declaredSources(file, holder, key), ...written].filter(source => source.kind !== 'value' || !isNullish(source.node))
}

/** The node that identifies an object made in this file. The instances of a class share its body. */
function holderOf(file: FileModel, object: Node): Node | undefined {
  const target = resolve(file, object)
  const cls = classOfInstance(file, target)
  if (cls) return cls.body
  const isHolder = isClass(target) || isFunction(target) || target.type === 'ObjectExpression' || target.type === 'TSEnumDeclaration'
  return isHolder ? target : undefined
}

function classOfInstance(file: FileModel, node: Node): Class | undefined {
  if (node.type === 'ThisExpression') return classOfThis(node)
  const cls = node.type === 'NewExpression' ? resolve(file, node.callee) : undefined
  return isClass(cls) ? cls : undefined
}

const writesByHolder: Question<string, Map<Node | undefined, Source[]>> = question(new Map(), (file, key) => {
  const writes = new Map<Node | undefined, Source[]>()
  for (const member of file.syntax.membersNamed(key).filter(isWriteTarget)) {
    pushTo(writes, holderOf(file, member.object), sourceOfTarget(member))
  }
  return writes
})

function asSources(node: Node | null | undefined): Source[] {
  return node ? [{ kind: 'value', node, keys: [] }] : []
}

function declaredSources(file: FileModel, holder: Node, key: string): Source[] {
  if (holder.type === 'TSEnumDeclaration') return asSources(holder.body.members.find(({ id }) => lastNameOf(id) === key)?.initializer)
  if (holder.type === 'ObjectExpression') {
    const entry = entryOf(file, holder, key)
    return entry === 'unknown' ? [{ kind: 'opaque' }] : asSources(entry)
  }
  const cls = holder.type === 'ClassBody' ? holder.parent : holder
  const isStatic = holder === cls
  for (const current of isClass(cls) ? localLineage(file, cls) : []) {
    const sources = (elementsByKey(file, current).get(key) ?? []).flatMap(member => sourcesOfClassElement(member, isStatic))
    if (sources.length > 0) return sources
  }
  return []
}

function sourcesOfClassElement(member: Node, isStatic: boolean): Source[] {
  if (member.type === 'Identifier') return isStatic ? [] : [sourceOfTarget(member)]
  if (!('value' in member && 'static' in member) || member.static !== isStatic) return []
  if (member.type === 'MethodDefinition' && member.kind !== 'method') return [{ kind: 'opaque' }]
  return member.value?.type === 'TSEmptyBodyFunctionExpression' ? [] : asSources(member.value)
}

/** The members of a class, with the constructor parameters that declare one. */
export const elementsByKey: Question<Class, Map<string | undefined, Node[]>> = question(new Map(), (_file, cls) => {
  const elements = new Map<string | undefined, Node[]>()
  for (const member of cls.body.body) pushTo(elements, keyOf(member), member)
  const constructor = constructorOf(cls)
  for (const parameter of constructor ? parametersOf(constructor) : []) {
    const declares = [parameter.parent, parameter.parent?.parent].some(parent => parent?.type === 'TSParameterProperty')
    if (declares) pushTo(elements, lastNameOf(parameter), parameter)
  }
  return elements
})

/** The value that an object literal gives to `key`; `unknown` where a spread, a getter or a computed key may decide. */
function entryOf(file: FileModel, object: ObjectLiteral, key: string, depth = 0): Node | 'unknown' | undefined {
  for (const property of object.properties.toReversed()) {
    if (property.type === 'SpreadElement') {
      const spread = resolve(file, property.argument)
      const entry = spread.type === 'ObjectExpression' && depth < MAX_SPREAD_DEPTH ? entryOf(file, spread, key, depth + 1) : 'unknown'
      if (entry) return entry
    } else if (keyOf(property) === undefined && property.computed) {
      return 'unknown'
    } else if (keyOf(property) === key) {
      return property.kind === 'init' ? property.value : 'unknown'
    }
  }
  return undefined
}

/** A class and those of its ancestors that this file declares. */
export function localLineage(file: FileModel, cls: Class): Class[] {
  const lineage = new Set<Class>()
  let current: Node | null = cls
  while (isClass(current) && !lineage.has(current)) {
    lineage.add(current)
    current = current.superClass && resolve(file, current.superClass)
  }
  return [...lineage]
}

/** The method or field in which `this` is an instance, seen through arrows and `.bind(this)`. */
export function memberOfThis(node: Node): Node | undefined {
  for (const ancestor of ancestorsOf(node)) {
    if (ancestor.type === 'MethodDefinition' || ancestor.type === 'PropertyDefinition') return ancestor.static ? undefined : ancestor
    if (!isFunction(ancestor) || ancestor.type === 'ArrowFunctionExpression' || classOfMethod(ancestor)) continue
    const binding = methodCallOn(ancestor, 'bind', 'call')
    if (!binding || argumentOf(binding, 0)?.type !== 'ThisExpression') return undefined
  }
  return undefined
}

export function classOfThis(node: Node): Class | undefined {
  const cls = memberOfThis(node)?.parent?.parent
  return isClass(cls) ? cls : undefined
}

/** The local function that `node` is, or is a bound copy of. */
export const functionOf: Question<Node, Fn | undefined> = question(undefined, (file, node) => {
  const target = resolve(file, node)
  const unbound = receiverOf(target, 'bind') ?? assignedTarget(file, target)
  if (unbound) return functionOf(file, unbound)
  return isFunction(target) ? target : undefined
})

/** The `a` of `Object.assign(a, …)`. */
export function assignedTarget(file: FileModel, node: Node): Node | undefined {
  const assigns = node.type === 'CallExpression' && receiverOf(node, 'assign') && platformNameOf(file, node.callee) === 'Object.assign'
  return assigns ? argumentOf(node, 0) : undefined
}

/** The local function that a call runs. */
export function calleeOf(file: FileModel, call: Call): Fn | undefined {
  return functionOf(file, receiverOf(call, 'call') ?? call.callee)
}

/** The places that read the value of `node`: itself, and the reads of each variable or field that is given it. */
export const usesOf: Question<Node, Node[]> = question([], (file, node) => {
  const named = isFunction(node) || isClass(node) ? readsOfName(file, node) : []
  const reads = [...named, ...readsOfHolder(file, node)]
  return [...new Set([node, ...reads.flatMap(read => usesOf(file, read))])]
})

/** The reads of the variable or field that is given `node`. */
function readsOfHolder(file: FileModel, node: Node): Node[] {
  const parent = parentOf(node)
  if (parent.type === 'VariableDeclarator') return readsOfTarget(file, unwrap(parent.id))
  if (parent.type === 'AssignmentExpression' && parent.right === wrapped(node)) return readsOfTarget(file, unwrap(parent.left))
  return fieldReads(file, classOfMethod(node), parent)
}

function readsOfTarget(file: FileModel, target: Node): Node[] {
  if (target.type === 'MemberExpression') return fieldReads(file, classOfThis(unwrap(target.object)), target)
  return variableOf(file, target)?.reads ?? []
}

function fieldReads(file: FileModel, cls: Class | undefined, field: Node): Member[] {
  const key = keyOf(field)
  return cls && key !== undefined ? readsByClass(file, key).get(cls) ?? [] : []
}

const readsByClass: Question<string, Map<Class | undefined, Member[]>> = question(new Map(), (file, key) => {
  const reads = new Map<Class | undefined, Member[]>()
  for (const member of file.syntax.membersNamed(key)) {
    if (objectOf(member)?.type === 'ThisExpression' && !isWriteTarget(member)) pushTo(reads, classOfThis(member), member)
  }
  return reads
})

/** What a function returns: its expression body, or the argument of each `return`. */
export function returnsOf(file: FileModel, fn: Fn): Node[] {
  if (fn.body.type !== 'BlockStatement') return [fn.body]
  return file.syntax.own(fn, 'ReturnStatement').flatMap(({ argument }) => argument ?? [])
}

/** The expressions that a local array or set holds. Undefined where something unknown may fill it. */
export const elementsOf: Question<Node, Node[] | undefined> = question(undefined, (file, collection) => {
  const target = resolve(file, collection)
  const reordered = receiverOf(target, 'reverse', 'toReversed', 'splice', 'slice', 'filter', 'values')
  if (reordered) return elementsOf(file, reordered)
  const initial = initialElementsOf(file, target)
  if (!initial) return undefined
  const uses = usesOf(file, target)
  if (uses.some(use => mayFillUnseen(file, use))) return undefined
  const added = uses.flatMap(use => methodCallOn(use, 'push', 'unshift', 'add')?.arguments ?? [])
  const elements = new Set<Node>()
  for (const element of [...initial, ...added]) {
    const spread = element.type === 'SpreadElement' ? elementsOf(file, element.argument) : [element]
    if (!spread) return undefined
    for (const each of spread) elements.add(each)
  }
  return [...elements]
})

function initialElementsOf(file: FileModel, collection: Node): Node[] | undefined {
  if (collection.type === 'ArrayExpression') return collection.elements.filter(element => element !== null)
  if (collection.type === 'NewExpression') {
    return lastNameOf(collection.callee) === 'Set' && collection.arguments.length === 0 ? [] : undefined
  }
  const mapper = collection.type === 'CallExpression' && receiverOf(collection, 'map') ? argumentOf(collection, 0) : undefined
  return isFunction(mapper) ? returnsOf(file, mapper) : undefined
}

/** Whether a use of a collection writes to an index, or hands it to a local function. */
function mayFillUnseen(file: FileModel, use: Node): boolean {
  const member = memberOn(use)
  if (member) return member.computed && isWriteTarget(member)
  const call = callTaking(use)
  return call !== undefined && calleeOf(file, call) !== undefined
}
