import type { DiagnosticWithLocation, SourceFile } from 'typescript'
import { ParseError } from '../../syntax/parse.js'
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
