// The parser of the standalone config. Other rules may be layered on that, so it gives all that typescript-eslint's parser does.
import { createRequire } from 'node:module'
// The build bundles the parser, so that it uses this package's TypeScript wherever a package manager puts things.
import * as parser from '@typescript-eslint/parser'
import type { TSESLint } from '@typescript-eslint/utils'
import { ParseError } from '../../syntax/parse.js'
import { causeOf } from '../terminal.js'
import { readOxlintDirectives } from './directives.js'

type Parsed = ReturnType<typeof parser.parseForESLint>

/** The tree for ESLint. Throws a `ParseError`. */
export function parse(text: string, options: TSESLint.ParserOptions): Parsed {
  let parsed: Parsed
  try {
    parsed = parser.parseForESLint(text, options)
  } catch (error) {
    parsed = parseAsScript(text, options.filePath!) ?? refuse(error)
  }
  readOxlintDirectives(parsed.ast.comments)
  return parsed
}

/** TypeScript refuses what only sloppy mode allows, such as `"\033[0m"`. ESLint's own parser takes it. */
function parseAsScript(text: string, path: string): Parsed | undefined {
  if (!/\.(?:c?js|jsx)$/i.test(path)) return undefined
  const requireAsEslint = createRequire(createRequire(import.meta.url).resolve('eslint'))
  const espree = requireAsEslint('espree') as { parse: (text: string, options: object) => object }
  const options = { ecmaVersion: 'latest', sourceType: 'commonjs', ecmaFeatures: { jsx: true } }
  try {
    return { ast: espree.parse(text, { ...options, range: true, loc: true, tokens: true, comment: true }) } as Parsed
  } catch (error) {
    if (error instanceof SyntaxError) return undefined
    return refuse(error)
  }
}

function refuse(error: unknown): never {
  const { lineNumber, column } = error as { lineNumber?: number, column?: number }
  if (lineNumber === undefined) throw new ParseError(causeOf(error))
  throw new ParseError(`syntax error: ${causeOf(error)}`, lineNumber, (column ?? 0) + 1)
}
