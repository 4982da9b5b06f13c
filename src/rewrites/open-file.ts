// The file that a host is linting, for the rewrites: its tree, and the way from an operation to its node.
import type { TSESLint } from '@typescript-eslint/utils'
import type { Types } from '../model/types.js'
import type { Link } from '../package/link.js'
import { isTypeScript } from '../summary/summarise.js'
import type { FileSummary, Op } from '../summary/vocabulary.js'
import { unwrap, type Node, type NodeOf, type NodeType } from '../syntax/ast.js'
import { nodesAt, nodesIn } from '../syntax/walk.js'

export class OpenFile {
  private known: { words?: Set<string>, statements?: Node[], quote?: string } = {}

  constructor(
    readonly sourceCode: Readonly<TSESLint.SourceCode>,
    readonly summary: FileSummary,
    readonly link: Link,
    readonly types: Types | undefined,
  ) {}

  get isTypeScript(): boolean {
    return isTypeScript(this.summary.path)
  }

  /** A name that neither the file nor another rewrite of it uses. */
  claimName(wanted: string): string {
    const words = this.known.words ??= new Set(this.sourceCode.text.match(/(?<![\w$.])[\w$]+/g))
    let name = wanted
    for (let suffix = 2; words.has(name); suffix++) name = `${wanted}${suffix}`
    words.add(name)
    return name
  }

  /** The quote that most of the file's strings have. */
  get quote(): string {
    const count = (quote: string): number => this.within(this.sourceCode.ast, 'Literal')
      .filter(({ raw, parent }) => raw.startsWith(quote) && parent.type !== 'JSXAttribute').length
    return this.known.quote ??= count('"') > count('\'') ? '"' : '\''
  }

  /** The expression statements, which show the file's style. */
  get statements(): readonly Node[] {
    return this.known.statements ??= this.within(this.sourceCode.ast, 'ExpressionStatement')
  }

  textOf(node: Node): string {
    return this.sourceCode.getText(node)
  }

  /** Whether the operation is one of this file's. */
  has({ fn }: Op): boolean {
    return fn.file === this.summary
  }

  /** The innermost node that has exactly this range, or the innermost of `type`. Undefined where the host's tree has none. */
  nodeAt<T extends NodeType>({ start, end }: { start: number, end: number }, ...types: T[]): NodeOf<T> | undefined {
    const nodes = nodesAt(this.sourceCode.visitorKeys, this.sourceCode.ast, start, end)
    return (
      types.length > 0 ? nodes.findLast(node => types.includes(node.type as T)) : nodes.length > 0 ? unwrap(nodes.at(-1)!) : undefined
    ) as NodeOf<T> | undefined
  }

  /** The nodes that a function or a block itself runs, without those of functions inside it. */
  own<T extends NodeType>(root: Node, ...types: T[]): NodeOf<T>[] {
    return nodesIn(this.sourceCode.visitorKeys, root, types, true)
  }

  /** Every node of the given types in `root`, nested functions included. */
  within<T extends NodeType>(root: Node, ...types: T[]): NodeOf<T>[] {
    return nodesIn(this.sourceCode.visitorKeys, root, types, false)
  }

  /** The variable that a name means at `place`, unless it is a global. */
  lookUp(name: string, place: Node): TSESLint.Scope.Variable | undefined {
    for (let scope: TSESLint.Scope.Scope | null = this.sourceCode.getScope(place); scope; scope = scope.upper) {
      const variable = scope.set.get(name)
      if (variable?.defs.length) return variable
    }
    return undefined
  }
}
