// Turns a `finally` or a `using` in an effect's generator into a yielded disposer.
import { shapeAt } from '../model/shapes.js'
import { beside, onlyOf, valuesAt } from '../model/sites.js'
import { forwardTo, instabilityAt, mayNeedThis } from '../model/wrappers.js'
import type { Frame } from '../package/values.js'
import { opsOf } from '../summary/ops.js'
import type { Attempt, Op } from '../summary/vocabulary.js'
import { actionOf, type NodeOf } from '../syntax/ast.js'
import { addAfter, continuesStatement, newlineAt, semicolonOf, standsInBlock, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

/** Without a semicolon, such a line continues the one before it. */
const STARTS_WITH_BRACKET = /^[([`]/
/** Indenting its lines anew would change its value. */
const MULTILINE_TEMPLATE = /`[^`]*\n/

/** A single call is handed over so that Cordis can adopt it or wait for it. */
function disposerTextOf(file: OpenFile, frame: Frame, statement: NodeOf<'TryStatement'>): string {
  const finalizer = statement.finalizer!
  const [step, ...others] = finalizer.body
  const call = step && others.length === 0 && file.sourceCode.getCommentsInside(finalizer).length === 0 ? actionOf(step) : undefined
  const op = opsOf(frame.fn, 'call').find(({ start, end }) => start === call?.range[0] && end === call?.range[1])
  const callee = op?.operands.length === 0 && !op.detail ? onlyOf(valuesAt({ frame, op: op.subject })) : undefined
  const forward = callee && forwardTo({ frame, op: op!.subject }, callee)
  const first = beside({ frame }, frame.fn.ops.find(({ start }) => start >= statement.range[0])!)
  if (forward && !instabilityAt(file.link, forward, first) && !mayNeedThis(file.link, forward)) return forward.exactText!
  const isAsync = file.own(finalizer, 'AwaitExpression').length > 0 || /\bfor\s+await\b/.test(file.textOf(finalizer))
  if (call && op && !isAsync && shapeAt(file.link, { frame, op }) === 'promise') return `() => ${file.textOf(call)}`
  return `${isAsync ? 'async ' : ''}() => ${file.textOf(finalizer)}`
}

/** Yields the `finally` block first, so that it runs last, as it was meant to. */
export function yieldFinalizer(file: OpenFile, frame: Frame, attempt: Attempt): Rewrite | undefined {
  const statement = file.nodeAt(attempt, 'TryStatement')
  if (!statement) return undefined
  const { block, handler } = statement
  const finalizer = statement.finalizer!
  const { sourceCode } = file
  if (!standsInBlock(statement)) return undefined
  if (file.own(finalizer, 'ReturnStatement', 'BreakStatement', 'ContinueStatement').length > 0) return undefined
  const newline = newlineAt(file, statement)
  const end = STARTS_WITH_BRACKET.test(file.textOf(block.body[0]!)) ? ';' : semicolonOf(file)
  const disposer = `yield ${disposerTextOf(file, frame, statement)}${end}${newline}`
  const between = sourceCode.getTokensBetween(handler ?? block, finalizer, { includeComments: true })
  if (between.length > 1) return undefined
  if (handler) return fixer => [fixer.insertTextBefore(statement, disposer), fixer.removeRange([handler.range[1], finalizer.range[1]])]

  const inner = sourceCode.text.slice(block.range[0] + 1, block.range[1] - 1).trim()
  const rest = needsBraces(file, statement, inner) ? file.textOf(block) : inner.replaceAll(newlineAt(file, block.body[0]!), newline)
  return fixer => fixer.replaceText(statement, disposer + rest)
}

/** The `try` block stays a block where its names or its last line could clash with what is around it. */
function needsBraces(file: OpenFile, statement: NodeOf<'TryStatement'>, inner: string): boolean {
  const { body } = statement.block
  if (body.some(({ type }) => type.endsWith('Declaration')) || continuesStatement(file, statement)) return true
  if (STARTS_WITH_BRACKET.test(inner) || MULTILINE_TEMPLATE.test(inner)) return true
  if (file.sourceCode.getCommentsAfter(body.at(-1)!).length > 0) return true
  return file.sourceCode.getTokenAfter(statement)!.loc.start.line === statement.loc.end.line
}

export function yieldUsing(file: OpenFile, op: Op): Rewrite | undefined {
  const declaration = file.nodeAt(op, 'VariableDeclaration')
  if (!declaration || !standsInBlock(declaration) || declaration.declarations.length > 1) return undefined
  const { id } = declaration.declarations[0]
  const name = id.type === 'Identifier' ? id.name : ''
  // `await using` falls back on `Symbol.dispose`, and leaving that to it is the only exact translation.
  const disposer = declaration.kind === 'using'
    ? `() => { ${name}?.[Symbol.dispose]() }`
    : `async () => { await using _${name} = ${name} }`
  return fixer => [
    fixer.replaceTextRange([declaration.range[0], id.range[0]], 'const '),
    addAfter(file, fixer, declaration, `yield ${disposer}`),
  ]
}
