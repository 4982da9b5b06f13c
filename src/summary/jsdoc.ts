// The types that JSDoc gives in a JavaScript file.
import { createRequire } from 'node:module'
import type * as CommentParser from 'comment-parser'
import { endOf, type Doc, type Span } from './builder.js'
import type { FileSummary, Type } from './vocabulary.js'

export type Comment = Span & { value: string }

const GIVES_TYPES = /@(?:param|type|typedef|import)\s*\{/
const OPTIONAL_MARKS = /^[?!]|[?=]$|\|\s*(?:undefined|null)\b|\b(?:undefined|null)\s*\|/g
const IMPORT_TYPE = /^import\(\s*['"]([^'"]+)['"]\s*\)\.(\w+)$/
/** Space, and comments that are no JSDoc. */
const SPACE = /(?:\s+|\/\/.*|\/\*(?!\*)[^]*?\*\/)*/y

let parser: typeof CommentParser | undefined

function typeWritten(file: FileSummary, written: string, isOptional = false): Type | undefined {
  const bare = written.replace(OPTIONAL_MARKS, '').trim()
  if (isOptional || bare !== written.trim()) return { kind: 'optional', of: typeWritten(file, bare) }
  const [, specifier, name] = IMPORT_TYPE.exec(bare) ?? []
  if (specifier && name) {
    file.specifiers.add(specifier)
    return { kind: 'imported', file, specifier, name }
  }
  if (/^(?:string|number|boolean)$/.test(bare)) return { kind: 'primitive' }
  return /^\w+$/.test(bare) ? { kind: 'named', file, name: bare } : undefined
}

/** `@import { Context as Host } from 'cordis'`. */
function declareImports(file: FileSummary, { type, name, description }: CommentParser.Spec): void {
  const specifier = /['"]([^'"]+)['"]/.exec(`${name} ${description}`)?.[1]
  if (specifier === undefined) return
  file.specifiers.add(specifier)
  for (const [imported = '', local = imported] of type.split(',').map(each => each.trim().split(/\s+as\s+/))) {
    file.types.set(local, { kind: 'imported', file, specifier, name: imported })
  }
}

/** Each comment's types, by the position of the code that follows it. The types that it declares go into the file. */
export function docsOf(file: FileSummary, comments: readonly Comment[]): Map<number, Doc> {
  const docs = new Map<number, Doc>()
  for (const comment of comments.filter(({ value }) => value.startsWith('*') && GIVES_TYPES.test(value))) {
    // Loaded on first use, to keep the plugin's import short.
    parser ??= createRequire(import.meta.url)('comment-parser') as typeof CommentParser
    const doc: Doc = { parameters: new Map() }
    for (const tag of parser.parse(`/*${comment.value}*/`).flatMap(block => block.tags)) {
      if (tag.tag === 'param') doc.parameters.set(tag.name, typeWritten(file, tag.type, tag.optional))
      else if (tag.tag === 'type') doc.type = typeWritten(file, tag.type)
      else if (tag.tag === 'typedef') file.types.set(tag.name, typeWritten(file, tag.type))
      else if (tag.tag === 'import') declareImports(file, tag)
    }
    SPACE.lastIndex = endOf(comment)
    SPACE.test(file.text)
    docs.set(SPACE.lastIndex, doc)
  }
  return docs
}
