// Follows a value backwards, to the expressions that may have made it.
import { question, type FileModel, type Question } from '../file-model.js'
import { argumentOf, branchesOf, callTaking, isNullish, keyOf, receiverOf, unwrap, type Fn, type Node } from './ast.js'
import { calleeOf, elementsOf, propertyOf, propertySources, resolve, returnsOf } from './resolve.js'
import { sourcesOf, variableOf, type Source } from './variables.js'

/** The collection whose elements an inline callback is called with. */
export function iteratedBy(fn: Fn): Node | undefined {
  const call = callTaking(fn)
  return call && argumentOf(call, 0) === fn ? receiverOf(call, 'forEach', 'map', 'flatMap') : undefined
}

/** Everything that this file gives to a variable or a field. */
export function sourcesOfReference(file: FileModel, node: Node): Source[] {
  const variable = variableOf(file, node)
  if (variable) return sourcesOf(file, variable)
  if (node.type !== 'MemberExpression') return []
  const key = keyOf(node)
  return key === undefined ? [] : propertySources(file, node.object, key)
}

/** The collection from which a loop's variable or a callback's first parameter is taken. */
function collectionOf(source: Source): Node | undefined {
  if (source.kind === 'element') return source.node
  return source.kind === 'parameter' && source.index === 0 ? iteratedBy(source.fn) : undefined
}

export function nodesOfSource(file: FileModel, source: Source): Node[] | undefined {
  if (source.kind === 'opaque') return undefined
  const collection = collectionOf(source)
  const nodes = source.kind === 'value' ? [source.node] : collection && elementsOf(file, collection)
  return source.keys.reduce((objects, key) => objects && allOf(objects.map(object => propertiesOf(file, object, key))), nodes)
}

function propertiesOf(file: FileModel, object: Node, key: string): Node[] | undefined {
  return allOf(originsOf(file, object).map(origin => {
    const property = propertyOf(file, origin, key)
    return property && [property]
  }))
}

function allOf(lists: (Node[] | undefined)[]): Node[] | undefined {
  return lists.length > 0 && lists.every(list => list !== undefined) ? lists.flat() : undefined
}

/** The results of a call of a local function; of an async one only when the call is `awaited`. */
export function resultsOf(file: FileModel, node: Node, awaited: boolean): Node[] | undefined {
  const callee = node.type === 'CallExpression' ? calleeOf(file, node) : undefined
  return callee && !callee.generator && (awaited || !callee.async) ? returnsOf(file, callee) : undefined
}

/** One step back: the expressions whose value `node` takes. Undefined where it makes its own, or where some are unknown. */
export function alternativesOf(file: FileModel, node: Node): Node[] | undefined {
  switch (node.type) {
    case 'ConditionalExpression':
    case 'LogicalExpression':
    case 'SequenceExpression':
      return branchesOf(node)
    case 'AssignmentExpression':
      return node.operator === '=' ? [node.right] : undefined
    case 'MemberExpression':
    case 'Identifier':
      if (node.type === 'MemberExpression' && keyOf(node) === undefined) return elementsOf(file, node.object)
      return allOf(sourcesOfReference(file, node).map(source => nodesOfSource(file, source)))
    case 'CallExpression': {
      const collection = receiverOf(node, 'pop', 'shift', 'at')
      return collection ? elementsOf(file, collection) : resultsOf(file, node, false)
    }
    default:
      return undefined
  }
}

const knownOriginsOf: Question<Node, Node[] | undefined> = question(undefined, (file, node) => {
  const alternatives = node.type === 'AwaitExpression'
    ? resultsOf(file, resolve(file, node.argument), true) ?? [node.argument]
    : alternativesOf(file, node)
  return alternatives ? [...new Set(alternatives.filter(each => !isNullish(each)).flatMap(each => originsOf(file, each)))] : [node]
})

/** All the way back, through `await` too. `null` and `undefined` are left out. */
export function originsOf(file: FileModel, node: Node): Node[] {
  return knownOriginsOf(file, unwrap(node)) ?? [unwrap(node)]
}
