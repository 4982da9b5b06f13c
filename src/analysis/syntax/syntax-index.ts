import type { TSESLint } from '@typescript-eslint/utils'
import {
  isFunction, keyOf, lastNameOf, receiverOf, unwrap,
  type Call, type Fn, type Identifier, type Member, type Node, type NodeOf, type NodeType,
} from './ast.js'

const TYPE_KEYS: ReadonlySet<string> = new Set([
  'typeAnnotation', 'typeArguments', 'superTypeArguments', 'returnType', 'constraint', 'default',
])
const TYPE_NODES: ReadonlySet<string> = new Set(['TSInterfaceDeclaration', 'TSTypeAliasDeclaration'])

export function pushTo<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const list = map.get(key)
  if (list) list.push(value)
  else map.set(key, [value])
}

let childKeys = { of: {}, byType: new Map<string, readonly string[]>() }

/** Where a node keeps its children, those that are only types aside. */
function childKeysOf(visitorKeys: TSESLint.SourceCode.VisitorKeys, type: string): readonly string[] {
  if (childKeys.of !== visitorKeys) childKeys = { of: visitorKeys, byType: new Map() }
  let keys = childKeys.byType.get(type)
  if (!keys) childKeys.byType.set(type, keys = TYPE_NODES.has(type) ? [] : (visitorKeys[type] ?? []).filter(key => !TYPE_KEYS.has(key)))
  return keys
}

/** The nodes of a file, found in one walk and listed in source order. */
export class SyntaxIndex {
  private readonly byType = new Map<string, Node[]>()
  private readonly byFunction = new Map<Fn, Node[]>()
  private readonly identifiers = new Map<string, Identifier[]>()
  private readonly members = new Map<string | undefined, Member[]>()
  private readonly calls = new Map<string | undefined, Call[]>()
  /** Local names that may stand for a member or an export, as `listen` does after `const { on: listen } = ctx`. */
  private readonly aliases = new Map<string | undefined, string[]>()

  constructor(private readonly sourceCode: Readonly<TSESLint.SourceCode>) {
    this.walk(sourceCode.ast, (node, owner) => {
      if (node.type === 'Identifier') return this.noteIdentifier(node)
      // A component's name in JSX is a read of it.
      if (node.type === 'JSXIdentifier' && /^JSX(?:Opening|Member)/.test(node.parent.type)) {
        return this.noteIdentifier(node as unknown as Identifier)
      }
      if (TYPE_NODES.has(node.type)) return this.noteIdentifier((node as NodeOf<'TSInterfaceDeclaration'>).id)
      pushTo(this.byType, node.type, node)
      if (owner) pushTo(this.byFunction, owner, node)
      if (node.type === 'MemberExpression') pushTo(this.members, keyOf(node), node)
      else if (node.type === 'CallExpression') pushTo(this.calls, lastNameOf(node.callee), node)
      else this.noteAlias(node)
    })
  }

  all<T extends NodeType>(type: T): readonly NodeOf<T>[] {
    return (this.byType.get(type) ?? []) as NodeOf<T>[]
  }

  /** The nodes that `fn` itself runs, without those of functions inside it. */
  own<T extends NodeType>(fn: Fn, ...types: T[]): NodeOf<T>[] {
    return (this.byFunction.get(fn) ?? []).filter(node => types.includes(node.type as T)) as NodeOf<T>[]
  }

  /** The same for a part of a function, such as one block. */
  ownIn<T extends NodeType>(part: Node, ...types: T[]): NodeOf<T>[] {
    const found: Node[] = []
    this.walk(part, (node, owner) => {
      if (!owner && types.includes(node.type as T)) found.push(node)
    })
    return found as NodeOf<T>[]
  }

  /** Every node of the given types in `root`, nested functions included. */
  within<T extends NodeType>(root: Node, ...types: T[]): NodeOf<T>[] {
    const found: Node[] = []
    this.walk(root, node => {
      if (types.includes(node.type as T)) found.push(node)
    })
    return found as NodeOf<T>[]
  }

  identifiersNamed(name: string): readonly Identifier[] {
    return this.identifiers.get(name) ?? []
  }

  membersNamed(name: string): readonly Member[] {
    return this.members.get(name) ?? []
  }

  /** The calls that may be of a function or method with one of these names. */
  callsNamed(...names: readonly string[]): readonly Call[] {
    const spellings = new Set<string>()
    for (const name of names) {
      if (this.calls.has(name)) spellings.add(name)
      for (const alias of this.aliases.get(name) ?? []) spellings.add(alias)
    }
    const lists = [...spellings].map(name => this.calls.get(name) ?? [])
    return lists.length === 1 ? lists[0]! : lists.flat().sort((a, b) => a.range[0] - b.range[0])
  }

  private noteIdentifier(node: Identifier): void {
    const { parent } = node
    if (parent.type === 'MemberExpression' && parent.object !== node && !parent.computed) return
    // Some parsers use one node for both sides of a shorthand.
    if (this.identifiers.get(node.name)?.at(-1) !== node) pushTo(this.identifiers, node.name, node)
  }

  private noteAlias(node: Node): void {
    if (node.type === 'ImportSpecifier') {
      const { imported, local } = node
      if (imported.type === 'Identifier' && imported.name !== local.name) pushTo(this.aliases, imported.name, local.name)
    } else if (node.type === 'Property') {
      const isRenamed = !node.shorthand && node.parent.type === 'ObjectPattern'
      if (isRenamed && node.value.type === 'Identifier') pushTo(this.aliases, keyOf(node), node.value.name)
    } else if (node.type === 'VariableDeclarator' && node.init && node.id.type === 'Identifier') {
      const name = lastNameOf(receiverOf(unwrap(node.init), 'bind') ?? node.init)
      if (name) pushTo(this.aliases, name, node.id.name)
    }
  }

  /** Keeps its own stack, so that deep nesting cannot overflow the real one. */
  private walk(root: Node, visit: (node: Node, owner: Fn | undefined) => void): void {
    const { visitorKeys } = this.sourceCode
    const nodes = [root]
    const owners: (Fn | undefined)[] = [undefined]
    while (nodes.length > 0) {
      const node = nodes.pop()!
      const owner = owners.pop()
      visit(node, owner)
      const keys = childKeysOf(visitorKeys, node.type)
      for (let index = keys.length - 1; index >= 0; index--) {
        const child = (node as unknown as Record<string, Node | (Node | null)[] | null>)[keys[index]!]
        if (!child) continue
        if (!Array.isArray(child)) nodes.push(child)
        else for (let at = child.length - 1; at >= 0; at--) if (child[at]) nodes.push(child[at]!)
      }
      const inner = isFunction(node) ? node : owner
      while (owners.length < nodes.length) owners.push(inner)
    }
  }
}
