// The tree that ESLint gets from `cordis-lint`: oxc's, as under oxlint. Loading TypeScript's parser would take longer than most runs.
import { analyze } from '@typescript-eslint/scope-manager'
import type { TSESLint, TSESTree } from '@typescript-eslint/utils'
import { visitorKeys } from '@typescript-eslint/visitor-keys'
import { LINE_BREAKS } from '../../syntax/lines.js'
import { parseSource } from '../../syntax/parse.js'
import { tokensOf } from '../../syntax/tokens.js'
import { everyNodeIn } from '../../syntax/walk.js'
import { readOxlintDirectives } from './directives.js'

interface Placed {
  start?: number
  end?: number
  range?: [number, number]
  loc?: TSESTree.SourceLocation
}

/** Gives the function that adds a `range` and a `loc` to a node, a token or a comment. */
function placerFor(text: string): (item: Placed) => void {
  const lineStarts = [0, ...Array.from(text.matchAll(LINE_BREAKS), ({ index, 0: ending }) => index + ending.length)]
  const lines = new Uint32Array(text.length + 1)
  for (const [index, start] of lineStarts.entries()) lines.fill(index + 1, start, lineStarts[index + 1])
  const positionOf = (offset: number): TSESTree.Position => ({ line: lines[offset]!, column: offset - lineStarts[lines[offset]! - 1]! })
  return item => {
    const [start, end] = item.range ??= [item.start!, item.end!]
    item.loc = { start: positionOf(start), end: positionOf(end) }
  }
}

/** Throws a `ParseError`. */
export function parseForESLint(text: string, { filePath }: TSESLint.ParserOptions): TSESLint.Parser.ParseResult {
  const { program, comments } = parseSource(filePath!, text)
  const keys = visitorKeys as TSESLint.SourceCode.VisitorKeys
  const nodes = everyNodeIn(keys, program)
  const place = placerFor(text)
  nodes.forEach(place)
  comments.forEach(place)
  const tokens = tokensOf(text, nodes, comments)
  tokens.forEach(place)
  readOxlintDirectives(comments)
  const ast = Object.assign(program, { tokens, comments })
  return { ast, visitorKeys: keys, scopeManager: analyze(ast, { sourceType: 'module', lib: [] }) }
}
