// Every edit is an insertion, so that nothing which the user wrote is lost or laid out anew.
import type { DiagnosticWithLocation, Node, NodeArray, SourceFile } from 'typescript'
import { ts } from '../typescript.js'

export interface Insertion {
  at: number
  text: string
}

/** What to do with one file. Without insertions it stays as it is. */
export interface Change {
  summary: string
  insertions?: Insertion[]
}

export function insert(text: string, insertions: Insertion[]): string {
  const lastFirst = insertions.toReversed().sort((a, b) => b.at - a.at)
  const lineEnd = /\r?\n/.exec(text)?.[0] ?? '\n'
  return lastFirst.reduce((result, { at, text }) => result.slice(0, at) + text.replaceAll('\n', lineEnd) + result.slice(at), text)
}

/** Reads a script, or JSON with comments. Throws the first syntax error. */
export function parseFile(path: string, text: string): SourceFile {
  const file = /\.jsonc?$/.test(path) ? ts.parseJsonText(path, text) : ts.createSourceFile(path, text, ts.ScriptTarget.Latest)
  const [error] = (file as SourceFile & { parseDiagnostics: DiagnosticWithLocation[] }).parseDiagnostics
  if (!error) return file
  const { line } = file.getLineAndCharacterOfPosition(error.start)
  throw new Error(`syntax error on line ${line + 1}: ${ts.flattenDiagnosticMessageText(error.messageText, ' ')}`)
}

/** One level of the file's indentation. */
export function indentOf({ text }: SourceFile): string {
  return /^[ \t]+(?=[^\s*])/m.exec(text)?.[0] ?? '  '
}

/** Adds an entry at the end of an array, an object or a list of arguments, laid out as the others are. */
export function append(file: SourceFile, owner: Node, items: NodeArray<Node>, entry: string): Insertion[] {
  const { text } = file
  const last = items.at(-1)
  const inside = text.slice(items.end, owner.end - 1)
  const isObject = ts.isObjectLiteralExpression(owner)
  const opener = items.pos - 1
  const isOnOwnLine = last ? items.some(item => text.slice(item.pos, item.getStart(file)).includes('\n')) : inside.includes('\n')
  const opensUp = !last && isObject && text.trim().includes('\n')

  if (!isOnOwnLine && !opensUp) {
    const flat = entry.replace(/\n\s*/g, ' ')
    return [last ? { at: last.end, text: `, ${flat}` } : { at: items.pos, text: isObject ? ` ${flat} ` : flat }]
  }
  const margin = last ? marginAt(text, last.getStart(file)) : marginAt(text, opener) + indentOf(file)
  const lines = `\n${entry}`.replaceAll('\n', `\n${margin}`)
  // After the comments that follow the last entry, since they belong to it.
  const at = items.end + inside.trimEnd().length
  if (!last) return [{ at, text: isOnOwnLine ? lines : `${lines}\n${marginAt(text, opener)}` }]
  return items.hasTrailingComma ? [{ at, text: `${lines},` }] : [{ at: last.end, text: ',' }, { at, text: lines }]
}

function marginAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))![0]
}
