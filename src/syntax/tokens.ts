// The tokens of a text that has been parsed. Its tree settles all that a lexer would have to guess.
import type { TSESTree } from '@typescript-eslint/utils'
import type { Comment } from './parse.js'

export interface Token {
  type: string
  value: string
  range: [number, number]
}

/** The nodes that are one token each, whatever they hold. */
const WHOLE: Partial<Record<string, string>> = { TemplateElement: 'Template', JSXText: 'JSXText', JSXIdentifier: 'JSXIdentifier' }
const WORD_OR_PUNCTUATOR = /(#?(?:[\p{ID_Continue}$\u200C\u200D]|\\u\{\w+\}|\\)+)|\.{3}|=>|[=!]==?|\+\+|--|\?\.|(?:\*\*?|&&?|\|\|?|\?\?|<<?|>{1,3}|[-+/%^])=?|\S/gu

function typeOfWhole(node: TSESTree.Node): string | undefined {
  if (node.type !== 'Literal') return WHOLE[node.type]
  return 'regex' in node ? 'RegularExpression' : typeof node.value === 'string' ? 'String' : /^[\d.]/.test(node.raw) ? 'Numeric' : undefined
}

/** Keywords count as identifiers. No token crosses the edge of a node, which tells `A<B<C>>` from `a >> b`. */
export function tokensOf(text: string, nodes: readonly TSESTree.Node[], comments: readonly Comment[]): Token[] {
  const wholes = new Map<number, { type?: string, end: number }>(comments.map(({ start, end }) => [start, { end }]))
  const isEdge = new Uint8Array(text.length + 1)
  for (const node of nodes) {
    const [start, end] = node.range
    const type = typeOfWhole(node)
    if (type) wholes.set(start, { type, end })
    isEdge[start] = isEdge[end] = 1
  }
  for (const start of wholes.keys()) isEdge[start] = 1
  isEdge[text.length] = 1

  const tokens: Token[] = []
  for (let start = 0; start < text.length;) {
    const whole = wholes.get(start)
    const end = whole?.end ?? isEdge.indexOf(1, start + 1)
    const piece = text.slice(start, end)
    if (whole?.type) tokens.push({ type: whole.type, value: piece, range: [start, end] })
    for (const { 0: value, 1: word, index } of whole ? [] : piece.matchAll(WORD_OR_PUNCTUATOR))
      tokens.push({ type: word ? 'Identifier' : 'Punctuator', value, range: [start + index, start + index + value.length] })
    start = end
  }
  return tokens
}
