// Makes a waterfall listener hand on what `next()` gives.
import type { ListenerFault } from '../model/waterfall-listeners.js'
import { opsOf } from '../summary/ops.js'
import type { Fn as Summary } from '../summary/vocabulary.js'
import { isNullish, parametersOf, parentOf, wrapped, type Fn, type Node } from '../syntax/ast.js'
import { addAfter, type Fix, type Fixer, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'

type Fault<Kind> = ListenerFault & { kind: Kind }

/** A declared result type would have to change too, unless it already asks for a value. */
function functionAt(file: OpenFile, fn: Summary): Fn | undefined {
  const node = file.nodeAt(fn, 'ArrowFunctionExpression', 'FunctionExpression', 'FunctionDeclaration')
  return node?.returnType && /\bvoid\b/.test(file.textOf(node.returnType)) ? undefined : node
}

function lastStatementOf({ body }: Fn): Node | undefined {
  return body.type === 'BlockStatement' ? body.body.at(-1) : undefined
}

/** Whether the function ends right after the statement. */
function isLast(statement: Node, fn: Fn): boolean {
  const { parent } = statement
  if (parent === fn) return true
  if (parent?.type === 'BlockStatement') return parent.body.at(-1) === statement && isLast(parent, fn)
  return (parent?.type === 'IfStatement' || (parent?.type === 'TryStatement' && parent.block === statement)) && isLast(parent, fn)
}

function settledAt(file: OpenFile, { site }: ListenerFault): Node | undefined {
  const call = file.nodeAt(site.op, 'CallExpression')
  return call && wrapped(parentOf(call).type === 'AwaitExpression' ? parentOf(call) : call)
}

function returnDropped(file: OpenFile, fault: Fault<'dropped'>): Rewrite | undefined {
  const [fn, value] = [functionAt(file, fault.ending.frame.fn), settledAt(file, fault)]
  const user = value?.parent
  if (!fn || !user || fault.ending.op) return undefined
  if (user.type === 'ExpressionStatement' && isLast(user, fn)) return fixer => fixer.insertTextBefore(user, 'return ')
  const returning = (fixer: Fixer, name: string): Fix => {
    const last = lastStatementOf(fn)!
    return addAfter(file, fixer, last, `return ${name}`)
  }
  if (user.type === 'VariableDeclarator' && user.id.type === 'Identifier' && user.parent.parent === fn.body) {
    const { name } = user.id
    return fixer => returning(fixer, name)
  }
  if (user.type !== 'ExpressionStatement' || user.parent !== fn.body) return undefined
  const name = file.claimName('result')
  return fixer => [fixer.insertTextBefore(user, `const ${name} = `), returning(fixer, name)]
}

/** Puts parameters before the one at `index`, or after the last. */
function insertParameters(file: OpenFile, fixer: Fixer, fn: Fn, index: number, names: string[]): Fix {
  const parameters = parametersOf(fn)
  const [anchor, list] = [parameters[index] ?? parameters.at(-1), names.join(', ')]
  if (!anchor) return fixer.insertTextAfter(file.sourceCode.getFirstToken(fn, ({ value }) => value === '(')!, list)
  const text = index < parameters.length ? `${list}, ${file.textOf(anchor)}` : `${file.textOf(anchor)}, ${list}`
  return fixer.replaceText(anchor, file.sourceCode.getTokenAfter(anchor)!.value === '=>' ? `(${text})` : text)
}

function unusedNames(file: OpenFile, count: number): string[] {
  return Array.from({ length: count }, () => file.claimName('_argument'))
}

function callNext(file: OpenFile, { ending: { frame, op }, next }: Fault<'empty'>): Rewrite | undefined {
  const fn = functionAt(file, frame.fn)
  if (!fn || next === undefined || fn.params.length > frame.fn.parameters.length || opsOf(frame.fn, 'rest').length > 0) return undefined
  const isTaken = file.within(fn, 'Identifier').some(each => each.name === 'next')
  const name = typeof next !== 'number' ? next.variable!.name : isTaken ? '' : 'next'
  if (!name || frame.fn.variables.filter(each => each.name === name).length > 1) return undefined
  const added = typeof next === 'number' ? [...unusedNames(file, next - fn.params.length), name] : []
  const declaring = (fixer: Fixer): Fix[] => added.length > 0 ? [insertParameters(file, fixer, fn, fn.params.length, added)] : []
  const last = lastStatementOf(fn)
  if (!op) return last && (fixer => [...declaring(fixer), addAfter(file, fixer, last, `return ${name}()`)])
  const node = file.nodeAt(op)
  if (node?.type === 'ReturnStatement')
    return fixer => [...declaring(fixer), fixer.insertTextAfter(file.sourceCode.getFirstToken(node)!, ` ${name}()`)]
  const isPlain = node && node.type !== 'UnaryExpression' && isNullish(node)
  return isPlain ? fixer => [...declaring(fixer), fixer.replaceText(node, `${name}()`)] : undefined
}

function moveNext(file: OpenFile, { listener: { frame, nextAt, isInline }, parameter }: Fault<'misplaced'>): Rewrite | undefined {
  const [fn, { parameters }] = [functionAt(file, frame.fn), frame.fn]
  const missing = nextAt[0]! + 1 - parameters.length
  if (!fn || !isInline || nextAt.length > 1 || missing < 1 || parameter !== parameters.at(-1)) return undefined
  if (!parameter.variable?.reads.every(({ user }) => user?.kind === 'call')) return undefined
  const names = unusedNames(file, missing)
  return fixer => insertParameters(file, fixer, fn, parameters.length - 1, names)
}

function removeAsync(file: OpenFile, { listener: { frame, isInline } }: ListenerFault): Rewrite | undefined {
  const fn = functionAt(file, frame.fn)
  if (!fn?.async || fn.returnType || !isInline || opsOf(frame.fn, 'await').length > 0) return undefined
  const keyword = file.sourceCode.getFirstToken(fn)!
  return fixer => fixer.removeRange([keyword.range[0], file.sourceCode.getTokenAfter(keyword, { includeComments: true })!.range[0]])
}

function yieldStream(file: OpenFile, fault: ListenerFault): Rewrite | undefined {
  const value = settledAt(file, fault)
  const user = value?.parent
  if (user?.type === 'YieldExpression') return fixer => fixer.insertTextAfter(file.sourceCode.getFirstToken(user)!, '*')
  const isWhole = user?.type === 'ReturnStatement' || user?.type === 'ExpressionStatement'
  return isWhole && fault.listener.frame.fn.isAsync ? fixer => fixer.insertTextBefore(value!, 'yield* ') : undefined
}

export function repairListener(file: OpenFile, fault: ListenerFault): Rewrite | undefined {
  switch (fault.kind) {
    case 'dropped': return returnDropped(file, fault)
    case 'empty': return callNext(file, fault)
    case 'misplaced': return moveNext(file, fault)
    case 'promised': return removeAsync(file, fault)
    case 'unyielded': return yieldStream(file, fault)
  }
}
