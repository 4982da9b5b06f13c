// The two remedies for a prepended `internal/update` listener.
import type { CordisCall } from '../model/sites.js'
import { callsOfDisposer } from '../model/sites.js'
import { cordisKindOf } from '../package/declared-types.js'
import {
  argumentOf, callOf, contains, enclosingFunction, isFunction, parametersOf, parentOf, type Call, type Fn, type Node,
} from '../syntax/ast.js'
import { contextAt } from './contexts.js'
import { needsItsFunction, newlineAt, semicolonOf, standsInBlock, statementOf, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

const LAST_ARGUMENT = 'arguments[arguments.length - 1]'
const LEADING_THIS = /^this\b/
/** These would mean something else in a new `function`. */
const BOUND_TO_ITS_FUNCTION = /\b(?:super|arguments)\b/

/** Without `prepend`, a local listener would pile up over restarts unless an effect removes it. */
export function appendListener(file: OpenFile, listening: CordisCall): Rewrite | undefined {
  const [call, context] = [file.nodeAt(listening.op, 'CallExpression'), contextAt(file, listening)?.text]
  if (!call || !context || needsItsFunction(file, call)) return undefined
  const isTied = callsOfDisposer(file.link, listening.result!).some(({ how }) => how === 'cleanup')
  const comma = file.sourceCode.getTokenAfter(call.arguments[1]!, token => token.value === ',')!
  return fixer => [
    ...isTied ? [] : [fixer.insertTextBefore(call, `${context}.effect(() => `)],
    fixer.replaceTextRange([comma.range[0], call.range[1]], isTied ? ')' : '))'),
  ]
}

/** `next` is the last argument, whose place differs between releases. */
function nextOf(file: OpenFile, fn: Fn | undefined): string {
  const last = fn && parametersOf(fn).at(-1)
  const variable = last?.type === 'Identifier' ? file.lookUp(last.name, last) : undefined
  return variable?.references.some(({ identifier }) => callOf(identifier)) ? variable.name : LAST_ARGUMENT
}

function outerThisIn(file: OpenFile, listener: Node): Node[] {
  const bindsThis = (node: Node): Node | undefined => {
    let fn = enclosingFunction(node)
    while (fn?.type === 'ArrowFunctionExpression') fn = enclosingFunction(fn)
    return fn
  }
  return file.within(listener, 'ThisExpression').filter(node => bindsThis(node) === bindsThis(listener))
}

/** Whether `const self = this` can stand before the statement, and is then the `this` of the call. */
function canSaveThis(file: OpenFile, call: Call, statement: Node): boolean {
  if (!standsInBlock(statement) || statement.parent?.type === 'Program') return false
  return outerThisIn(file, call).every(node => outerThisIn(file, statement).includes(node))
}

/** The text of `node`, with `name` in the place of each of `uses`. */
function textReplacing(file: OpenFile, node: Node, uses: Node[], name: string): string {
  const [offset] = node.range
  return uses.filter(use => contains(node, use))
    .reduceRight((text, { range }) => text.slice(0, range[0] - offset) + name + text.slice(range[1] - offset), file.textOf(node))
}

/** The new listener up to its opening brace. */
function headOf(file: OpenFile, hasHomeMadeType: boolean, fn: Fn | undefined): string {
  const parameters = fn?.params.map(parameter => file.textOf(parameter)) ?? []
  if (hasHomeMadeType && !parameters[0]?.startsWith('this')) parameters.unshift('this: any')
  return `${fn?.async ? 'async ' : ''}function ${fn?.id?.name ?? ''}(${parameters.join(', ')})`
}

/** What the old listener did, as the statements that follow the guard. */
function restOf(file: OpenFile, listener: Node, newline: string, textOf: (node: Node) => string): string {
  const end = semicolonOf(file)
  if (!isFunction(listener)) return `${newline}  return Reflect.apply(${textOf(listener)}, this, arguments)${end}${newline}`
  if (listener.body.type !== 'BlockStatement') return `${newline}  return ${textOf(listener.body)}${end}${newline}`
  return textOf(listener.body).slice(1, -1)
    // A one-line body, or code on the line of the brace, moves to a line of its own.
    .replace(/^[ \t]*(\S.*?)[ \t]*$/, (_, line: string) => `${newline}  ${line}${newline}`)
    .replace(/^[ \t]*(?=\S)/, `${newline}  `)
    // A leading bracket would continue the guard.
    .replace(/^(?=\s*[([`])/, end ? '' : ';')
}

/** A global listener sees every plugin's update. It needs its own `this` to tell them apart, so it must be a `function`. */
export function listenGlobally(file: OpenFile, listening: CordisCall): Rewrite | undefined {
  const [call, name] = [file.nodeAt(listening.op, 'CallExpression'), contextAt(file, listening)]
  if (!call || !name) return undefined
  const [written, listener, options] = [name.text, argumentOf(call, 1), call.arguments[2]]
  const statement = statementOf(call)
  const isOnce = listening.callee.name === 'once'
  const hasHomeMadeType = file.isTypeScript && !written.startsWith('this.') && !cordisKindOf(file.link, name.type)
  if (!listener || !options) return undefined
  if (needsItsFunction(file, call) || BOUND_TO_ITS_FUNCTION.test(file.textOf(listener))) return undefined
  if (isOnce && (parentOf(call) !== statement || statement.type !== 'ExpressionStatement')) return undefined

  const outerThis = outerThisIn(file, listener)
  const self = outerThis.length > 0 || LEADING_THIS.test(written) ? file.claimName('self') : undefined
  if (self && !canSaveThis(file, call, statement)) return undefined

  const fn = isFunction(listener) ? listener : undefined
  // The guard names the context, which a parameter or a local of the listener must not hide.
  if (fn && file.lookUp(written.split('.')[0]!, fn.body)?.scope.block === fn) return undefined
  const [end, newline] = [semicolonOf(file), newlineAt(file, statement)]
  const off = isOnce ? file.claimName('off') : undefined
  const context = self ? written.replace(LEADING_THIS, self) : written
  const guard = `${newline}  if (this.ctx.fiber !== ${context}.fiber) return ${nextOf(file, fn)}()${end}`
  const removal = off ? `${newline}  ${off}()${end}` : ''
  const rest = restOf(file, listener, newline, node => self ? textReplacing(file, node, outerThis, self) : file.textOf(node))
  return fixer => [
    fixer.insertTextBefore(statement, `${self ? `const ${self} = this${end}${newline}` : ''}${off ? `const ${off} = ` : ''}`),
    // Only the context's own `on` gives the listener's `this` a type.
    fixer.replaceText(call.callee, `${written}.on`),
    fixer.replaceText(listener, `${headOf(file, hasHomeMadeType, fn)} {${guard}${removal}${rest}}`),
    fixer.replaceText(options, '{ global: true, prepend: true }'),
  ]
}
