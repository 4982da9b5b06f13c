// Walks a host's tree.
import type { TSESLint } from '@typescript-eslint/utils'
import { isFunction, type Node, type NodeOf, type NodeType } from './ast.js'

type VisitorKeys = TSESLint.SourceCode.VisitorKeys

function childrenOf(keys: VisitorKeys, node: Node): Node[] {
  return (keys[node.type] ?? [])
    .flatMap(key => (node as unknown as Record<string, Node | (Node | null)[] | null>)[key] ?? [])
    .filter(child => child !== null)
}

/** In no particular order. */
export function everyNodeIn(keys: VisitorKeys, root: Node): Node[] {
  const nodes = [root]
  for (const node of nodes) for (const child of childrenOf(keys, node)) nodes.push(child)
  return nodes
}

/** The nodes of these types in `root`, in source order. With `ownOnly`, none inside a function that `root` holds. */
export function nodesIn<T extends NodeType>(keys: VisitorKeys, root: Node, types: T[], ownOnly: boolean): NodeOf<T>[] {
  const found: Node[] = []
  for (const pending = [root]; pending.length > 0;) {
    const node = pending.pop()!
    if (types.includes(node.type as T)) found.push(node)
    if (node === root || !ownOnly || !isFunction(node)) pending.push(...childrenOf(keys, node).reverse())
  }
  return found as NodeOf<T>[]
}

/** The nodes that have exactly this range, outermost first. */
export function nodesAt(keys: VisitorKeys, root: Node, start: number, end: number): Node[] {
  const found: Node[] = []
  const holds = ({ range }: Node): boolean => range[0] <= start && end <= range[1]
  for (let node: Node | undefined = root; node; node = childHolding(keys, node, start, holds)) {
    if (node.range[0] === start && node.range[1] === end) found.push(node)
  }
  return found
}

/** A long list is searched by halves, as a file may have a report in each of its statements. */
function childHolding(keys: VisitorKeys, node: Node, start: number, holds: (child: Node) => boolean): Node | undefined {
  for (const key of (keys[node.type] ?? []).toReversed()) {
    const value = (node as unknown as Record<string, Node | (Node | null)[] | null>)[key]
    const child = Array.isArray(value) ? lastStartingBy(value, start) : value
    if (child && holds(child)) return child
  }
  return undefined
}

function lastStartingBy(nodes: (Node | null)[], start: number): Node | null | undefined {
  let [low, high] = [0, nodes.length]
  while (low < high) {
    const middle = (low + high) >> 1
    const node = nodes[middle]
    if (!node) return nodes.findLast(each => each && each.range[0] <= start)
    if (node.range[0] <= start) low = middle + 1
    else high = middle
  }
  return nodes[low - 1]
}
