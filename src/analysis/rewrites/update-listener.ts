// The two remedies for a prepended `internal/update` listener.
import type { FileModel } from '../file-model.js'
import { argumentOf, callOf, callTaking, enclosingFunction, isFunction, objectOf, parametersOf, parentOf, returnerOf, type Call, type Fn, type Node } from '../syntax/ast.js'
import { lookUp } from '../syntax/bindings.js'
import { variableOf } from '../syntax/variables.js'
import { declaredTypeOf } from '../values/annotations.js'
import { methodOf } from '../values/calls.js'
import { declaredKindOf } from '../values/context-evidence.js'
import { contextTextOf, freshName, needsItsFunction, newlineAt, semicolonOf, standsInBlock, statementOf, type Rewrite } from './edits.js'

/** Without `prepend`, a local listener would pile up over restarts unless an effect removes it. */
export function appendListener(file: FileModel, call: Call): Rewrite | undefined {
  const context = contextTextOf(file, call)
  if (!context || needsItsFunction(file, call)) return undefined
  const returner = returnerOf(call)
  const effect = returner && callTaking(returner)
  const isTied = parentOf(call).type === 'YieldExpression' || (!!effect && methodOf(file, effect)?.name === 'effect')
  const comma = file.sourceCode.getTokenAfter(call.arguments[1]!, token => token.value === ',')!
  return fixer => [
    ...isTied ? [] : [fixer.insertTextBefore(call, `${context}.effect(() => `)],
    fixer.replaceTextRange([comma.range[0], call.range[1]], isTied ? ')' : '))'),
  ]
}

/** `next` is the last argument, whose place differs between releases. */
function nextOf(file: FileModel, fn: Fn): string {
  const last = parametersOf(fn).at(-1)
  const variable = last && variableOf(file, last)
  return variable && variable.reads.some(callOf) ? variable.name : 'arguments[arguments.length - 1]'
}

function outerThisIn(file: FileModel, listener: Node): Node[] {
  const bindsThis = (node: Node): Node | undefined => {
    let fn = enclosingFunction(node)
    while (fn?.type === 'ArrowFunctionExpression') fn = enclosingFunction(fn)
    return fn
  }
  return file.syntax.within(listener, 'ThisExpression').filter(node => bindsThis(node) === bindsThis(listener))
}

/** A global listener sees every plugin's update. It needs its own `this` to tell them apart, so it must be a `function`. */
export function listenGlobally(file: FileModel, call: Call): Rewrite | undefined {
  const [written, listener, options] = [contextTextOf(file, call), argumentOf(call, 1), call.arguments[2]]
  const statement = statementOf(call)
  const isOnce = methodOf(file, call)?.name === 'once'
  if (!written || !listener || !options || needsItsFunction(file, call) || /\b(?:super|arguments)\b/.test(file.textOf(listener))) return undefined
  if (isOnce && (parentOf(call) !== statement || statement.type !== 'ExpressionStatement')) return undefined

  const outerThis = outerThisIn(file, listener)
  const self = outerThis.length > 0 || /^this\b/.test(written) ? freshName(file, 'self') : undefined
  if (self && (!standsInBlock(statement) || statement.parent?.type === 'Program' || outerThisIn(file, call).some(node => !outerThisIn(file, statement).includes(node)))) return undefined
  const textOf = (node: Node): string => outerThis.filter(({ range }) => node.range[0] <= range[0] && range[1] <= node.range[1])
    .reduceRight((text, { range }) => text.slice(0, range[0] - node.range[0]) + self + text.slice(range[1] - node.range[0]), file.textOf(node))

  const fn = isFunction(listener) ? listener : undefined
  // The guard names the context, which a parameter or a local of the listener must not hide.
  if (fn && lookUp(file, written.split('.')[0]!, fn.body)?.scope === fn) return undefined
  const [end, newline] = [semicolonOf(file), newlineAt(file, statement)]
  const off = isOnce ? freshName(file, 'off') : undefined
  const guard = [
    `if (this.ctx.fiber !== ${self ? written.replace(/^this\b/, self) : written}.fiber) return ${fn ? nextOf(file, fn) : 'arguments[arguments.length - 1]'}()${end}`,
    ...off ? [`${off}()${end}`] : [],
  ].map(line => `${newline}  ${line}`).join('')
  const rest = !fn ? `${newline}  return Reflect.apply(${textOf(listener)}, this, arguments)${end}${newline}`
    : fn.body.type !== 'BlockStatement' ? `${newline}  return ${textOf(fn.body)}${end}${newline}`
      : textOf(fn.body).slice(1, -1).replace(/^[ \t]*(\S.*?)[ \t]*$/, (_, line: string) => `${newline}  ${line}${newline}`).replace(/^[ \t]*(?=\S)/, `${newline}  `).replace(/^(?=\s*[([`])/, end ? '' : ';')
  const parameters = fn?.params.map(parameter => file.textOf(parameter)) ?? []
  const receiver = objectOf(call.callee) ?? call
  const isUntyped = file.isTypeScript && declaredTypeOf(file, receiver) !== undefined && !declaredKindOf(file, receiver) && !parameters[0]?.startsWith('this')
  const head = `${fn?.async ? 'async ' : ''}function ${fn?.id?.name ?? ''}(${[...isUntyped ? ['this: any'] : [], ...parameters].join(', ')})`
  return fixer => [
    fixer.insertTextBefore(statement, `${self ? `const ${self} = this${end}${newline}` : ''}${off ? `const ${off} = ` : ''}`),
    // Only the context's own `on` gives the listener's `this` a type.
    fixer.replaceText(call.callee, `${written}.on`),
    fixer.replaceText(listener, `${head} {${guard}${rest}}`),
    fixer.replaceText(options, '{ global: true, prepend: true }'),
  ]
}
