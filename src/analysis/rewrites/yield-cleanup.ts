// Turns a `finally` or a `using` in an effect's generator into a yielded disposer.
import type { FileModel } from '../file-model.js'
import { forwardTo, isReadableAt, mayNeedThis } from '../lifecycle/wrappers.js'
import { actionOf, type NodeOf } from '../syntax/ast.js'
import { shapeOf } from '../values/shapes.js'
import { continuesStatement, newlineAt, semicolonOf, standsInBlock, statementAfter, type Rewrite } from './edits.js'

/** Without a semicolon, such a line continues the one before it. */
const STARTS_WITH_BRACKET = /^[([`]/
/** Indenting its lines anew would change its value. */
const MULTILINE_TEMPLATE = /`[^`]*\n/

/** A single call is handed over so that Cordis can adopt it or wait for it. */
function disposerTextOf(file: FileModel, statement: NodeOf<'TryStatement'>): string {
  const finalizer = statement.finalizer!
  const [step, ...others] = finalizer.body
  const call = step && others.length === 0 && file.sourceCode.getCommentsInside(finalizer).length === 0 ? actionOf(step) : undefined
  const forward = call?.type === 'CallExpression' && call.arguments.length === 0 ? forwardTo(file, call.callee, call) : undefined
  if (forward && isReadableAt(file, forward, statement) && !mayNeedThis(file, forward)) return forward.exactText!
  const isAsync = file.syntax.ownIn(finalizer, 'AwaitExpression').length > 0 || /\bfor\s+await\b/.test(file.textOf(finalizer))
  if (call && !isAsync && shapeOf(file, call) === 'promise') return `() => ${file.textOf(call)}`
  return `${isAsync ? 'async ' : ''}() => ${file.textOf(finalizer)}`
}

/** Yields the `finally` block first, so that it runs last, as it was meant to. */
export function yieldFinalizer(file: FileModel, statement: NodeOf<'TryStatement'>): Rewrite | undefined {
  const { block, handler } = statement
  const finalizer = statement.finalizer!
  const { sourceCode } = file
  if (!standsInBlock(statement)) return undefined
  if (file.syntax.ownIn(finalizer, 'ReturnStatement', 'BreakStatement', 'ContinueStatement').length > 0) return undefined
  const newline = newlineAt(file, statement)
  const end = STARTS_WITH_BRACKET.test(file.textOf(block.body[0]!)) ? ';' : semicolonOf(file)
  const disposer = `yield ${disposerTextOf(file, statement)}${end}${newline}`
  const between = sourceCode.getTokensBetween(handler ?? block, finalizer, { includeComments: true })
  if (between.length > 1) return undefined
  if (handler) return fixer => [fixer.insertTextBefore(statement, disposer), fixer.removeRange([handler.range[1], finalizer.range[1]])]

  const inner = sourceCode.text.slice(block.range[0] + 1, block.range[1] - 1).trim()
  const rest = needsBraces(file, statement, inner) ? file.textOf(block) : inner.replaceAll(newlineAt(file, block.body[0]!), newline)
  return fixer => fixer.replaceText(statement, disposer + rest)
}

/** The `try` block stays a block where its names or its last line could clash with what is around it. */
function needsBraces(file: FileModel, statement: NodeOf<'TryStatement'>, inner: string): boolean {
  const { body } = statement.block
  if (body.some(({ type }) => type.endsWith('Declaration')) || continuesStatement(file, statement)) return true
  if (STARTS_WITH_BRACKET.test(inner) || MULTILINE_TEMPLATE.test(inner)) return true
  if (file.sourceCode.getCommentsAfter(body.at(-1)!).length > 0) return true
  return file.sourceCode.getTokenAfter(statement)!.loc.start.line === statement.loc.end.line
}

export function yieldUsing(file: FileModel, declaration: NodeOf<'VariableDeclaration'>): Rewrite | undefined {
  if (!standsInBlock(declaration) || declaration.declarations.length > 1) return undefined
  const { id } = declaration.declarations[0]
  const name = id.type === 'Identifier' ? id.name : ''
  // `await using` falls back on `Symbol.dispose`, and leaving that to it is the only exact translation.
  const disposer = declaration.kind === 'using'
    ? `() => { ${name}?.[Symbol.dispose]() }`
    : `async () => { await using _${name} = ${name} }`
  return fixer => [
    fixer.replaceTextRange([declaration.range[0], id.range[0]], 'const '),
    fixer.insertTextAfter(declaration, statementAfter(file, declaration, `yield ${disposer}`)),
  ]
}
