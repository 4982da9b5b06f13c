// Builds replacement text in the style of the file, and says when a replacement would not be safe.
import type { TSESLint } from '@typescript-eslint/utils'
import { question, type FileModel, type Question } from '../file-model.js'
import { pluginSettingUp } from '../lifecycle/set-up.js'
import {
  constructorOf, contains, enclosingFunction, isClass, objectOf, parametersOf, parentOf, unwrap, wrapped, type Call, type Class, type Fn,
  type Node,
} from '../syntax/ast.js'
import { lookUp } from '../syntax/bindings.js'
import { resolve } from '../syntax/resolve.js'
import { isExported, isSameNameAt, variableOf } from '../syntax/variables.js'
import { annotationLacks } from '../values/annotations.js'
import { typeLacks } from '../values/type-evidence.js'
import { valueOf } from '../values/value-of.js'

export type Fixer = TSESLint.RuleFixer
export type Fix = TSESLint.RuleFix
export type Rewrite = (fixer: Fixer) => Fix | Fix[]

/** A suggestion, whose `fix` is missing where it would not be safe. */
export interface Remedy<MessageId extends string> {
  messageId: MessageId
  data?: Record<string, unknown>
  fix: Rewrite | undefined
}

const MAX_LABEL_LENGTH = 60
const CUT_LABEL_LENGTH = 57
/** How many statements decide whether a file uses semicolons. */
const SEMICOLON_SAMPLE = 5
/** How far to look for the white space around a statement, so that a minified line stays cheap. */
const WHITESPACE_WINDOW = 200
/** How many members, calls and aliases may lie between a call and its context. */
const MAX_STEPS_TO_CONTEXT = 8

/** The remedies that have a fix, as a report's `suggest`. */
export function applicable<MessageId extends string>(...remedies: Remedy<MessageId>[]): TSESLint.SuggestionReportDescriptor<MessageId>[] {
  return remedies.flatMap(({ fix, ...message }) => fix ? [{ ...message, fix }] : [])
}

/** A short, one-line form of an expression, for a message. */
export function labelOf(file: FileModel, node: Node): string {
  const bare = unwrap(node)
  const callText = (call: Call): string => `${file.textOf(call.callee)}(${call.arguments.length > 0 ? '…' : ''})`
  const text = (bare.type === 'CallExpression' ? callText(bare) : file.textOf(bare)).replace(/\s+/g, ' ').replaceAll(' .', '.')
  return text.length > MAX_LABEL_LENGTH ? `${[...text].slice(0, CUT_LABEL_LENGTH).join('')}…` : text
}

/** A line break and the indentation of the line on which `node` starts. */
export function newlineAt(file: FileModel, node: Node): string {
  const { text } = file.sourceCode
  const lineStart = text.lastIndexOf('\n', node.range[0]) + 1
  const lineBreak = text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n'
  return lineBreak + /^[ \t]*/.exec(text.slice(lineStart, node.range[0]))![0]
}

const usesSemicolons: Question<void, boolean> = question(false, file =>
  file.syntax.all('ExpressionStatement').slice(0, SEMICOLON_SAMPLE).some(statement => file.textOf(statement).endsWith(';')))

export function semicolonOf(file: FileModel): string {
  return usesSemicolons(file) ? ';' : ''
}

/** Whether statements can be put before and after this one. */
export function standsInBlock(statement: Node): boolean {
  return /^(?:BlockStatement|SwitchCase|Program)$/.test(statement.parent?.type ?? '')
}

/** Whether an expression would mean something else inside a new arrow function. */
export function needsItsFunction(file: FileModel, node: Node): boolean {
  return file.syntax.within(node, 'AwaitExpression', 'YieldExpression').some(inner => enclosingFunction(inner) === enclosingFunction(node))
}

/** After a function body a line break ends a statement; after a name, a `(` or `[` on the next line continues it. */
export function continuesStatement(file: FileModel, node: Node): boolean {
  return /^[([`+\-/]/.test(file.sourceCode.getTokenAfter(node)?.value ?? '')
}

/** The text for a new statement that follows `statement`. */
export function statementAfter(file: FileModel, statement: Node, text: string): string {
  const next = file.sourceCode.getTokenAfter(statement)
  const sharesLine = next?.loc.start.line === statement.loc.end.line && next.value !== '}'
  return `${newlineAt(file, statement)}${text}${sharesLine || continuesStatement(file, statement) ? ';' : semicolonOf(file)}`
}

const wordsOf: Question<void, Set<string>> = question(new Set(), file => new Set(file.sourceCode.text.match(/(?<![\w$.])[\w$]+/g)))

/** A name that nothing in the file uses. */
export function freshName(file: FileModel, wanted: string): string {
  let name = wanted
  for (let suffix = 2; wordsOf(file).has(name); suffix++) name = `${wanted}${suffix}`
  return name
}

/** A home-made context type may not declare `effect`, and code that uses it would then not compile. */
function allowsEffect(file: FileModel, context: Node): boolean {
  return !file.isTypeScript || !(annotationLacks(file, context, 'effect') || typeLacks(file, context, 'effect'))
}

/** The name of a plugin's first parameter, unless something hides it at `place`. */
export function ownContextNameAt(file: FileModel, plugin: Fn | Class, place: Node): string | undefined {
  const fn = isClass(plugin) ? constructorOf(plugin) : plugin
  const parameter = fn && parametersOf(fn)[0]
  if (parameter?.type !== 'Identifier') return undefined
  const isVisible = lookUp(file, parameter.name, place)?.definitions[0]?.name === parameter
  return isVisible && allowsEffect(file, parameter) ? parameter.name : undefined
}

/** The comments in a node, in a form that can stand before an expression on the same line. */
function commentsIn(file: FileModel, node: Node, except?: Node): string {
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
export function replaceKeepingComments(file: FileModel, fixer: Fixer, node: Node, text: string, kept?: Node): Fix[] {
  const { sourceCode } = file
  const comments = commentsIn(file, node, kept)
  const needsSpace = /[\w$]/.test(sourceCode.text[node.range[0] - 1] ?? '')
  const replacement = fixer.replaceText(node, `${needsSpace ? ' ' : ''}${text}${continuesStatement(file, node) ? ';' : ''}`)
  return comments ? [fixer.insertTextBefore(statementOf(node), comments), replacement] : [replacement]
}

/** Removes a statement with its line, and leaves its comments. */
export function removeStatement(file: FileModel, fixer: Fixer, statement: Node): Fix {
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
export function removeIfOnlyUse(file: FileModel, fixer: Fixer, use: Node): Fix[] {
  const variable = variableOf(file, unwrap(use))
  const [definition, ...others] = variable?.definitions ?? []
  if (!variable || !definition || definition.isParameter || others.length > 0 || variable.reads.length > 1) return []
  if (variable.writes.some(write => write !== definition.name) || isExported(variable)) return []
  const { node } = definition
  const isSoleDeclarator = node.type === 'VariableDeclarator' && node.id === definition.name && node.parent.declarations.length === 1
  const statement = isSoleDeclarator ? node.parent : node
  const isUsedInType = file.textOf(variable.scope).includes(`typeof ${variable.name}`)
  return !isUsedInType && standsInBlock(statement) && !contains(statement, use) ? [removeStatement(file, fixer, statement)] : []
}

/** The context that a call on it, on one of its services or on its `events` starts from, if it can be written at `place`. */
export function contextTextOf(file: FileModel, call: Call, place: Node = call): string | undefined {
  let isWrittenHere = place === call
  for (let node: Node | undefined = unwrap(call.callee), steps = 0; node && steps < MAX_STEPS_TO_CONTEXT; steps++) {
    if (valueOf(file, node)?.kind === 'context') {
      return (isWrittenHere || isSameNameAt(file, node, place)) && allowsEffect(file, node) ? file.textOf(node) : undefined
    }
    const next: Node | undefined = objectOf(node.type === 'CallExpression' ? node.callee : node)
    const alias: Node | undefined = next ? undefined : aliasedBy(file, node)
    isWrittenHere &&= !alias
    node = next ?? alias
  }
  return undefined
}

/** The context for an effect that must end when the code at `place` is unloaded: inside an inner plugin, that one's. */
export function lifetimeContextAt(file: FileModel, call: Call, place: Node): string | undefined {
  const plugin = pluginSettingUp(file, place)
  const owner = valueOf(file, call.callee)?.owner
  const isOnOuterContext = plugin && owner && owner.kind !== 'child' && owner.node !== plugin.node
  return isOnOuterContext ? ownContextNameAt(file, plugin.node, place) : contextTextOf(file, call, place)
}

function aliasedBy(file: FileModel, node: Node): Node | undefined {
  const target = resolve(file, node)
  if (target !== node) return target
  const definition = variableOf(file, node)?.definitions[0]?.node
  return definition?.type === 'VariableDeclarator' && definition.init ? unwrap(definition.init) : undefined
}

/** Makes `node` the result of a new arrow function, between `before` and `after`. */
export function wrapInArrow(fixer: Fixer, node: Node, before = '', after = ''): Fix[] {
  const whole = wrapped(node)
  const needsParentheses = whole.type === 'SequenceExpression' || parentOf(node).type === 'TaggedTemplateExpression'
  const [open, close] = needsParentheses ? ['(', ')'] : ['', '']
  return [fixer.insertTextBefore(whole, `${before}() => ${open}`), fixer.insertTextAfter(whole, `${close}${after}`)]
}
