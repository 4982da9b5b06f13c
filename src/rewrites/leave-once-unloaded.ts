// Has detached work give up after a wait, if the plugin has unloaded meanwhile.
import { lifetimeAt } from '../model/contexts.js'
import { liveSitesOf } from '../model/liveness.js'
import { wayTo } from '../model/reach.js'
import { useOf } from '../model/uses.js'
import type { Call, Site } from '../package/values.js'
import { contains, opsOf } from '../summary/ops.js'
import type { Fn, Op } from '../summary/vocabulary.js'
import type { Node } from '../syntax/ast.js'
import { contextNamedAt } from './contexts.js'
import { addAfter, newlineAt, semicolonOf, statementOf, type Fix, type Fixer, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

const FLAG = 'unloaded'

/** Inserts statements at the top of a function. Undefined where its body is an expression, or is empty. */
function atStartOf(file: OpenFile, fn: Fn): ((fixer: Fixer, ...texts: string[]) => Fix) | undefined {
  const body = file.nodeAt(fn, 'FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression')?.body
  const first = body?.type === 'BlockStatement' ? body.body.find(each => !('directive' in each && each.directive)) : undefined
  if (!first || fn.form === 'constructor') return undefined
  const isOnOwnLine = ({ loc }: Pick<Node, 'loc'>): boolean => loc.start.line > body!.loc.start.line
  const end = /^[([`]/.test(file.textOf(first)) ? ';' : semicolonOf(file)
  const separator = isOnOwnLine(first) ? end + newlineAt(file, first) : '; '
  const top = file.sourceCode.getCommentsBefore(first).find(isOnOwnLine) ?? first
  return (fixer, ...texts) => fixer.insertTextBefore(top, texts.map(text => text + separator).join(''))
}

/** A flag that unload sets, made once for each load. One that an earlier rewrite has left is used again. */
function flagFor(file: OpenFile, { op }: Site): { name: string, declare: (fixer: Fixer) => Fix[] } | undefined {
  const { link } = file
  const context = contextNamedAt(file, op, site => lifetimeAt(link, site, undefined))
  const home = context?.variable?.kind === 'parameter' ? context.variable.fn : op.fn
  const insert = context && liveSitesOf(link, home.ops[0]!).every(site => wayTo(link, site)?.isSetUp) ? atStartOf(file, home) : undefined
  if (!insert) return undefined
  const text = file.summary.text.slice(home.start, home.end)
  const effectOf = (name: string): string => `${context!.text}.effect(() => () => { ${name} = true${semicolonOf(file)} })`
  // One in another function or block is out of reach, or belongs to an inner plugin.
  const [place, fn] = [file.nodeAt(op), file.nodeAt(home, 'FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression')]
  const isInReach = place && file.lookUp(FLAG, place)?.scope.block === fn
  if (isInReach && text.includes(effectOf(FLAG))) return { name: FLAG, declare: () => [] }
  const name = text.includes(FLAG) ? file.claimName(FLAG) : FLAG
  return { name, declare: fixer => [insert(fixer, `let ${name} = false`, effectOf(name))] }
}

function givesNothing(fn: Fn): boolean {
  return !fn.isGenerator && opsOf(fn, 'return').every(({ subject }) => subject.kind === 'literal' && subject.detail === undefined)
}

/** Inserts a statement where the code goes on: after the `await`, or at the top of the callback. */
function afterWait(file: OpenFile, wait: Site): ((fixer: Fixer, text: string) => Fix) | undefined {
  const { op, target } = wait as Partial<Call> & Site
  if (op.kind !== 'await') return target && contains(op, target.fn) && givesNothing(target.fn) ? atStartOf(file, target.fn) : undefined
  const node = givesNothing(op.fn) && ['dropped', 'variable'].includes(useOf(op).kind) ? file.nodeAt(op) : undefined
  const statement = node && statementOf(node)
  if (statement?.type !== 'ExpressionStatement' && statement?.type !== 'VariableDeclaration') return undefined
  return (fixer, text) => addAfter(file, fixer, statement, text)
}

/** Whether a caller goes on once the function has ended, or the rest of it sets state that outlasts the plugin. */
function isCountedOn({ frame, op }: Site): boolean {
  const setsModuleState = opsOf(op.fn, 'write').some(each => each.index > op.index && each.detail.fn.form === 'module')
  return setsModuleState || (op.kind === 'await' && frame.callers.some(call => call.how === 'call' && call.op.user?.kind === 'await'))
}

/** `late` is what must not happen after unload. Where that is the very thing that is waited for, leaving would lose it. */
export function leaveOnceUnloaded(file: OpenFile, wait: Site, late: Op): Rewrite | undefined {
  const insert = file.has(wait.op) && wait.op !== late && !isCountedOn(wait) ? afterWait(file, wait) : undefined
  const flag = insert && flagFor(file, wait)
  return flag && (fixer => [...flag.declare(fixer), insert(fixer, `if (${flag.name}) return`)])
}
