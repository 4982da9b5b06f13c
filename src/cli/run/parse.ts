import type { TSESLint } from '@typescript-eslint/utils'
import type { DiagnosticWithLocation, SourceFile } from 'typescript'
import type { Types } from './programs.js'
import { causeOf } from '../terminal.js'
import { parser, ts } from '../typescript.js'

/** Says why a text could not be parsed, and where if that is known. Both numbers start at 1. */
export class ParseError extends Error {
  constructor(message: string, readonly line?: number, readonly column?: number) {
    super(message)
  }
}

/** Throws the first syntax error, at a fraction of the cost of a tree that rules can read. */
export function checkSyntax(path: string, text: string): void {
  const options = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone }
  const file = ts.createSourceFile(path, text.replace(/^\uFEFF/, ''), options)
  const [error] = (file as SourceFile & { parseDiagnostics: DiagnosticWithLocation[] }).parseDiagnostics
  if (!error) return
  const { line, character } = file.getLineAndCharacterOfPosition(error.start)
  throw new ParseError(`syntax error: ${ts.flattenDiagnosticMessageText(error.messageText, ' ')}`, line + 1, character + 1)
}

export function parse(text: string, options: TSESLint.ParserOptions, types: Types | undefined): ReturnType<typeof parser.parseForESLint> {
  try {
    const parsed = parser.parseForESLint(text, { ...options, programs: types ? [types(options.filePath!, text)] : null })
    // A project that also runs these rules under oxlint should need only one comment.
    for (const comment of parsed.ast.comments) comment.value = comment.value.replace(/^(\s*)oxlint-(?=disable|enable)/, '$1eslint-')
    return parsed
  } catch (error) {
    const { lineNumber, column } = error as { lineNumber?: number, column?: number }
    if (lineNumber === undefined) throw new ParseError(causeOf(error))
    throw new ParseError(`syntax error: ${causeOf(error)}`, lineNumber, (column ?? 0) + 1)
  }
}
