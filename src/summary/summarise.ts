import type { Node } from '../syntax/ast.js'
import { Builder } from './builder.js'
import { markContexts } from './context-use.js'
import { expression } from './expressions.js'
import { hoistVariables } from './hoisting.js'
import { docsOf, type Comment } from './jsdoc.js'
import { statements } from './statements.js'
import type { FileSummary } from './vocabulary.js'

export interface Tree {
  program: { body: readonly Node[] }
  comments: readonly Comment[]
}

export function isTypeScript(path: string): boolean {
  return /\.[cm]?tsx?$/.test(path)
}

/** Turns a file's tree into plain data. It looks at nothing else, so the result holds for as long as the text does. */
export function summarise(path: string, text: string, tree: Tree): FileSummary {
  const { program } = tree
  const file: FileSummary = {
    path, text, functions: [], specifiers: new Set(), loads: new Set(), isEsModule: false, replacesExports: false, members: new Map(),
    types: new Map(), stars: [],
  }
  const builder = new Builder(file, { expression, statements })
  if (!isTypeScript(path)) builder.docs = docsOf(file, tree.comments)
  builder.inFunction({ start: 0, end: text.length }, 'module', undefined, () => {
    hoistVariables(builder, program.body)
    statements(builder, program.body)
  })
  markContexts(file)
  return file
}
