import { question, type FileModel, type Question } from '../file-model.js'
import {
  ancestorsOf, argumentOf, callTaking, classOfMethod, constructorOf, isClass, isFunction, isNullish, isWriteTarget, keyOf, lastNameOf,
  memberOn, methodCallOn, objectOf, parametersOf, parentOf, receiverOf, unwrap, wrapped,
  type Call, type Class, type Fn, type Member, type Node, type ObjectLiteral,
} from './ast.js'
import { pushTo } from './syntax-index.js'
import { onlySourceOf, platformNameOf, readsOfName, sourceOfTarget, variableOf, type Source } from './variables.js'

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
  const cls = target.type === 'ThisExpression' ? classOfThis(target) : target.type === 'NewExpression' ? resolve(file, target.callee) : undefined
  if (isClass(cls)) return cls.body
  return isClass(target) || isFunction(target) || target.type === 'ObjectExpression' || target.type === 'TSEnumDeclaration' ? target : undefined
}

const writesByHolder: Question<string, Map<Node | undefined, Source[]>> = question(new Map(), (file, key) => {
  const writes = new Map<Node | undefined, Source[]>()
  for (const member of file.syntax.membersNamed(key).filter(isWriteTarget)) pushTo(writes, holderOf(file, member.object), sourceOfTarget(member))
  return writes
})

function declaredSources(file: FileModel, holder: Node, key: string): Source[] {
  const value = (node: Node | null | undefined): Source[] => node ? [{ kind: 'value', node, keys: [] }] : []
  if (holder.type === 'TSEnumDeclaration') return value(holder.body.members.find(({ id }) => lastNameOf(id) === key)?.initializer)
  if (holder.type === 'ObjectExpression') {
    const entry = entryOf(file, holder, key)
    return entry === 'unknown' ? [{ kind: 'opaque' }] : value(entry)
  }
  const cls = holder.type === 'ClassBody' ? holder.parent : holder
  for (const current of isClass(cls) ? localLineage(file, cls) : []) {
    const sources = (elementsByKey(file, current).get(key) ?? []).flatMap((member): Source[] => {
      if (member.type === 'Identifier') return holder === cls ? [] : [sourceOfTarget(member)]
      if (!('value' in member && 'static' in member) || member.static !== (holder === cls)) return []
      if (member.type === 'MethodDefinition' && member.kind !== 'method') return [{ kind: 'opaque' }]
      return member.value?.type === 'TSEmptyBodyFunctionExpression' ? [] : value(member.value)
    })
    if (sources.length > 0) return sources
  }
  return []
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
      const entry = spread.type === 'ObjectExpression' && depth < 4 ? entryOf(file, spread, key, depth + 1) : 'unknown'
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
  for (let current: Node | null = cls; isClass(current) && !lineage.has(current); current = current.superClass && resolve(file, current.superClass)) {
    lineage.add(current)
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
  return unbound ? functionOf(file, unbound) : isFunction(target) ? target : undefined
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
  const parent = parentOf(node)
  const named = isFunction(node) || isClass(node) ? readsOfName(file, node) : []
  let holders: Node[] = []
  if (parent.type === 'VariableDeclarator' || (parent.type === 'AssignmentExpression' && parent.right === wrapped(node))) {
    const target = unwrap(parent.type === 'VariableDeclarator' ? parent.id : parent.left)
    const variable = variableOf(file, target)
    if (variable) holders = variable.reads
    else if (target.type === 'MemberExpression') holders = fieldReads(file, classOfThis(objectOf(target)!), target)
  } else if (classOfMethod(node)) {
    holders = fieldReads(file, classOfMethod(node), parent)
  }
  return [...new Set([node, ...[...named, ...holders].flatMap(read => usesOf(file, read))])]
})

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
  const mapper = target.type === 'CallExpression' && receiverOf(target, 'map') && argumentOf(target, 0)
  const isEmptySet = target.type === 'NewExpression' && lastNameOf(target.callee) === 'Set' && target.arguments.length === 0
  const initial = isFunction(mapper || undefined) ? returnsOf(file, mapper as Fn) : target.type === 'ArrayExpression' ? target.elements : isEmptySet ? [] : undefined
  if (!initial) return undefined
  const uses = usesOf(file, target)
  const isFilledElsewhere = (use: Node): boolean => {
    const member = memberOn(use)
    return member ? member.computed && isWriteTarget(member) : callTaking(use) !== undefined && calleeOf(file, callTaking(use)!) !== undefined
  }
  if (uses.some(isFilledElsewhere)) return undefined
  const elements = new Set<Node>()
  for (const element of [...initial, ...uses.flatMap(use => methodCallOn(use, 'push', 'unshift', 'add')?.arguments ?? [])]) {
    const spread = element?.type === 'SpreadElement' ? elementsOf(file, element.argument) : element ? [element] : []
    if (!spread) return undefined
    for (const each of spread) elements.add(each)
  }
  return [...elements]
})
