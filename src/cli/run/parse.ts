import { createRequire } from 'node:module'
// The build bundles the parser, so that it uses this package's TypeScript wherever a package manager puts things.
import * as parser from '@typescript-eslint/parser'
import type { TSESLint } from '@typescript-eslint/utils'
import type { DiagnosticWithLocation, Program, SourceFile } from 'typescript'
import { ParseError } from '../../syntax/parse.js'
import { causeOf } from '../terminal.js'
import { ts } from '../typescript.js'

/** Octal literals and escapes, which sloppy mode allows. */
const ONLY_IN_STRICT_MODE = new Set([1121, 1487, 1488, 1489])

/** TypeScript's account of a syntax error, which names what was expected and is what an editor shows. */
export function explainSyntaxError(path: string, text: string, found: ParseError): ParseError {
  if (!found.message.startsWith('syntax error')) return found
  const options = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone }
  const file = ts.createSourceFile(path, text.replace(/^\uFEFF/, ''), options)
  const { parseDiagnostics } = file as SourceFile & { parseDiagnostics: DiagnosticWithLocation[] }
  const error = parseDiagnostics.find(({ code }) => !ONLY_IN_STRICT_MODE.has(code))
  if (!error) return found
  const { line, character } = file.getLineAndCharacterOfPosition(error.start)
  return new ParseError(`syntax error: ${ts.flattenDiagnosticMessageText(error.messageText, ' ')}`, line + 1, character + 1)
}

type Parsed = ReturnType<typeof parser.parseForESLint>

/** The tree for ESLint. Throws a `ParseError`. */
export function parse(text: string, options: TSESLint.ParserOptions, program: Program | undefined): Parsed {
  let parsed: Parsed
  try {
    parsed = parser.parseForESLint(text, options)
  } catch (error) {
    parsed = parseAsScript(text, options.filePath!) ?? refuse(error)
  }
  // A project that also runs these rules under oxlint should need only one comment.
  for (const comment of parsed.ast.comments) comment.value = comment.value.replace(/^(\s*)oxlint-(?=disable|enable)/, '$1eslint-')
  // The rules find their way in a program by position, so the parser need not touch it, which would have it built.
  return program ? { ...parsed, services: { ...parsed.services, program } as Parsed['services'] } : parsed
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
