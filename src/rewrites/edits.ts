// Builds replacement text in the style of the file, and says when a replacement would not be safe.
import type { TSESLint } from '@typescript-eslint/utils'
import { contains, enclosingFunction, parentOf, unwrap, wrapped, type Node } from '../syntax/ast.js'
import type { OpenFile } from './open-file.js'

export type Fixer = TSESLint.RuleFixer
export type Fix = TSESLint.RuleFix
export type Rewrite = (fixer: Fixer) => Fix | Fix[]

/** A suggestion, whose `fix` is missing where it would not be safe. */
export interface Remedy<MessageId extends string> {
  messageId: MessageId
  data?: Record<string, unknown>
  fix?: Rewrite
  /** It only adds the missing teardown, so `--fix` applies it too. */
  isSafe?: boolean
}

/** What to write, in a sentence and where possible as an edit. Both come from one place, so they cannot disagree. */
export interface Repair {
  advice: string
  fix?: Rewrite
  isSafe?: boolean
}

export interface Remedies<MessageId extends string> {
  fix?: Rewrite
  /** The best first. */
  suggest?: Remedy<MessageId>[]
  /** More data for the report's own message. */
  data?: Record<string, unknown>
}

export function remediesOf<MessageId extends string>(messageId: MessageId, ...repairs: [Repair, ...Repair[]]): Remedies<MessageId> {
  const data = { advice: repairs.map(({ advice }, index) => index === 0 ? advice : advice.replace(/^\w/, first => `Or ${first.toLowerCase()}`)).join(' ') }
  return { data, suggest: repairs.map(({ advice, ...repair }) => ({ messageId, data: { advice }, ...repair })) }
}

/** How many statements decide whether a file uses semicolons. */
const SEMICOLON_SAMPLE = 5
/** How far to look for the white space around a statement, so that a minified line stays cheap. */
const WHITESPACE_WINDOW = 200

/** A line break and the indentation of the line on which `node` starts. */
export function newlineAt(file: OpenFile, node: Node): string {
  const { text } = file.sourceCode
  const lineStart = text.lastIndexOf('\n', node.range[0]) + 1
  const lineBreak = text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n'
  return lineBreak + /^[ \t]*/.exec(text.slice(lineStart, node.range[0]))![0]
}

/** One level of the file's indentation: by how much `statement` stands deeper than its block. */
export function indentStepAt(file: OpenFile, statement: Node): string {
  return newlineAt(file, statement).slice(newlineAt(file, statement.parent!).length) || '  '
}

export function semicolonOf(file: OpenFile): string {
  // Code without semicolons still has them between the statements of one line.
  const endsLineWithSemicolon = (statement: Node): boolean => {
    const next = file.sourceCode.getTokenAfter(statement)
    return file.textOf(statement).endsWith(';') && (next?.loc.start.line !== statement.loc.end.line || next.value === '}')
  }
  return file.statements.slice(0, SEMICOLON_SAMPLE).some(endsLineWithSemicolon) ? ';' : ''
}

/** A string literal with the file's quotes. The text must need no escapes. */
export function quoted(file: OpenFile, text: string): string {
  return `${file.quote}${text}${file.quote}`
}

/** Whether statements can be put before and after this one. */
export function standsInBlock(statement: Node): boolean {
  return /^(?:BlockStatement|SwitchCase|Program)$/.test(statement.parent?.type ?? '')
}

/** Whether a comment that speaks of the next line stands above it. Nothing may be put between the two. */
export function hasDirective(file: OpenFile, statement: Node): boolean {
  return file.sourceCode.getCommentsBefore(statement).some(({ value }) => /@ts-|-next-line/.test(value))
}

/** Whether an expression would mean something else inside a new arrow function. */
export function needsItsFunction(file: OpenFile, node: Node): boolean {
  return file.within(node, 'AwaitExpression', 'YieldExpression').some(inner => enclosingFunction(inner) === enclosingFunction(node))
}

/** After a function body a line break ends a statement; after a name, a `(` or `[` on the next line continues it. */
export function continuesStatement(file: OpenFile, node: Node): boolean {
  return /^[([`+\-/]/.test(file.sourceCode.getTokenAfter(node)?.value ?? '')
}

/** Where a statement ends to the eye. A `;` that opens the next line belongs to it only for the parser. */
export function endOf(file: OpenFile, statement: Node): number {
  const [before, last] = file.sourceCode.getLastTokens(statement, 2)
  return last?.value === ';' && last.loc.start.line > before!.loc.end.line ? before!.range[1] : statement.range[1]
}

/** Adds a statement after another, and after the comment on that one's line. One that ends with a block gets no semicolon. */
export function addAfter(file: OpenFile, fixer: Fixer, statement: Node, text: string, endsWithBlock = false): Fix {
  const { sourceCode } = file
  const [end, next] = [endOf(file, statement), sourceCode.getTokenAfter(statement)]
  const isEnded = end < statement.range[1]
  const last = sourceCode.getLastToken(statement, isEnded ? 1 : 0)!
  const isOnLine = ({ loc }: Pick<Node, 'loc'>): boolean => loc.start.line === last.loc.end.line
  const sharesLine = !!next && isOnLine(next)
  const needsSemicolon = !isEnded && ((sharesLine && next.value !== '}') || continuesStatement(file, statement))
  const place = sharesLine ? end : sourceCode.getCommentsAfter(last).findLast(isOnLine)?.range[1] ?? end
  const semicolon = endsWithBlock ? '' : needsSemicolon ? ';' : semicolonOf(file)
  return fixer.insertTextAfterRange([place, place], newlineAt(file, statement) + text + semicolon)
}

/** Puts statements before another, each on its own line. */
export function addBefore(file: OpenFile, fixer: Fixer, statement: Node, ...texts: string[]): Fix {
  const end = /^[([`]/.test(file.textOf(statement)) ? ';' : semicolonOf(file)
  return fixer.insertTextBefore(statement, texts.map(text => text + end + newlineAt(file, statement)).join(''))
}

/** The comments in a node, in a form that can stand before an expression on the same line. */
function commentsIn(file: OpenFile, node: Node, except?: Node): string {
  return file.sourceCode.getCommentsInside(node).filter(comment => !except || !contains(except, comment as unknown as Node))
    .map(comment => `${file.sourceCode.text.slice(...comment.range)}${newlineAt(file, node)}`).join('')
}

/** The statement that a `yield` or `return` is, or the nearest one around it. */
export function statementOf(node: Node): Node {
  let statement = node
  while (statement.parent && !standsInBlock(statement)) statement = statement.parent
  return statement
}

/** Replaces an expression. Comments in it move above its statement, where a line break cannot end a `yield` or `return`. */
export function replaceKeepingComments(file: OpenFile, fixer: Fixer, node: Node, text: string, kept?: Node): Fix[] {
  const { sourceCode } = file
  const comments = commentsIn(file, node, kept)
  const needsSpace = /[\w$]/.test(sourceCode.text[node.range[0] - 1] ?? '')
  const replacement = fixer.replaceText(node, `${needsSpace ? ' ' : ''}${text}${continuesStatement(file, node) ? ';' : ''}`)
  return comments ? [fixer.insertTextBefore(statementOf(node), comments), replacement] : [replacement]
}

/** Removes a statement with its line, and leaves its comments. */
export function removeStatement(file: OpenFile, fixer: Fixer, statement: Node): Fix {
  const { sourceCode } = file
  const comments = commentsIn(file, statement)
  const guard = continuesStatement(file, statement) && sourceCode.getTokenBefore(statement)?.value !== ';' ? ';' : ''
  if (comments || guard) return fixer.replaceText(statement, comments + guard)
  const [start, end] = statement.range
  const before = /(?:\r?\n)?[ \t]*$/.exec(sourceCode.text.slice(Math.max(0, start - WHITESPACE_WINDOW), start))![0]
  const endsLine = /^[ \t]*(?:\r?\n|$)/.test(sourceCode.text.slice(end, end + WHITESPACE_WINDOW))
  return fixer.removeRange([endsLine ? start - before.length : start, end])
}

/** Removes the declaration of a local function whose one use is being replaced, as it would be an unused variable. */
export function removeIfOnlyUse(file: OpenFile, fixer: Fixer, use: Node): Fix[] {
  const name = unwrap(use)
  const variable = name.type === 'Identifier' ? file.lookUp(name.name, name) : undefined
  const [definition, ...others] = variable?.defs ?? []
  if (!variable || !definition || definition.type === 'Parameter' || others.length > 0) return []
  if (variable.references.some(({ identifier, init }) => identifier !== name && !init)) return []
  const { node } = definition
  const isSoleDeclarator = node.type === 'VariableDeclarator' && node.id === definition.name && node.parent.declarations.length === 1
  const statement = isSoleDeclarator ? node.parent : node
  const isImport = statement.type.startsWith('Import')
  return !isImport && standsInBlock(statement) && !contains(statement, use) ? [removeStatement(file, fixer, statement)] : []
}

/** Makes `node` the result of a new arrow function, between `before` and `after`. */
export function wrapInArrow(fixer: Fixer, node: Node, before = '', after = ''): Fix[] {
  const whole = wrapped(node)
  const needsParentheses = whole.type === 'SequenceExpression' || parentOf(node).type === 'TaggedTemplateExpression'
  const [open, close] = needsParentheses ? ['(', ')'] : ['', '']
  const { type, range } = whole.parent!
  const space = type === 'ReturnStatement' && range[0] + 'return'.length === whole.range[0] ? ' ' : ''
  return [fixer.insertTextBefore(whole, `${space}${before}() => ${open}`), fixer.insertTextAfter(whole, `${close}${after}`)]
}

/** The text of neighbouring statements, one level deeper from the second line on. Lines within a string stay as they are. */
export function indented(file: OpenFile, statements: Node[], step: string): string {
  const start = statements[0]!.range[0]
  const texts = statements.flatMap(statement => file.within(statement, 'TemplateLiteral', 'Literal'))
  return file.sourceCode.text.slice(start, endOf(file, statements.at(-1)!)).replace(/\n(?![\r\n])/g, (lineBreak, offset: number) =>
    texts.some(({ range }) => range[0] < start + offset && start + offset < range[1]) ? lineBreak : lineBreak + step)
}

/** A block of these statements, for the place of `statement`. */
export function blockAt(file: OpenFile, statement: Node, ...texts: string[]): string {
  const [newline, step] = [newlineAt(file, statement), indentStepAt(file, statement)]
  const startsLine = file.sourceCode.getTokenBefore(statement)?.loc.end.line !== statement.loc.start.line
  if (!startsLine) return `{ ${texts.map(text => text.replace(/;$/, '')).join('; ')}${semicolonOf(file)} }`
  return `{${texts.map(text => newline + step + text).join('')}${newline}}`
}

/** A `catch` clause that runs `release` and throws again, for the place of `statement`. */
export function rethrowingCatchAt(file: OpenFile, statement: Node, release: string): string {
  const [error, end] = [/\berror\b/.test(release) ? 'cause' : 'error', semicolonOf(file)]
  return `catch (${error}) ${blockAt(file, statement, release + end, `throw ${error}${end}`)}`
}
