// How messages name code and places.
import { dirname } from 'node:path'
import { routeFrom } from '../project/paths.js'
import { isInvocation, textOf } from '../summary/ops.js'
import type { FileSummary, Op } from '../summary/vocabulary.js'
import { LINE_BREAKS } from '../syntax/lines.js'
import { sourceOf } from './sites.js'
import type { Forward } from './wrappers.js'

const MAX_LABEL_LENGTH = 60
const CUT_LABEL_LENGTH = 57
/** A quoted string, whose spaces count, or the space around a dot, or any other. */
const STRING_OR_SPACE = /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|\s*(\??\.)\s*|\s+/g

const lineStarts = new WeakMap<FileSummary, number[]>()

/** The text on one line. */
export function oneLine(text: string): string {
  return text.replace(STRING_OR_SPACE, (_, string?: string, dot?: string) => string ?? dot ?? ' ')
}

/** A short form of an expression. */
export function labelOf(op: Op): string {
  // That of a class's field is not written out.
  if (op.kind === 'this') return 'this'
  const text = oneLine(
    isInvocation(op) ? `${op.kind === 'new' ? 'new ' : ''}${textOf(op.subject)}(${op.operands.length > 0 ? '…' : ''})` : textOf(op),
  )
  return text.length > MAX_LABEL_LENGTH ? `${[...text].slice(0, CUT_LABEL_LENGTH).join('')}…` : text
}

/** What an assignment assigns to. */
export function labelOfPlace(op: Op): string {
  return op.kind === 'write' ? op.detail.name : `${labelOf(op.subject!)}${op.key ? `.${op.key}` : `[${labelOf(op.operands.at(-1)!)}]`}`
}

export function lineOf({ fn: { file }, start }: Op): number {
  if (!lineStarts.has(file)) lineStarts.set(file, Array.from(file.text.matchAll(LINE_BREAKS), ({ index }) => index))
  const breaks = lineStarts.get(file)!
  let [low, high] = [0, breaks.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (breaks[middle]! < start) low = middle + 1
    else high = middle
  }
  return low + 1
}

/** `line 12`, or for another file than that of `from`, `../index.ts:12`. */
export function placeOf(op: Op, from: Op): string {
  const [{ path }, own] = [op.fn.file, from.fn.file]
  return path === own.path ? `line ${lineOf(op)}` : `${routeFrom(dirname(own.path), path)}:${lineOf(op)}`
}

/** Where the exact disposer that a wrapper calls is named: by the wrapper, or by the caller that has passed it. */
export function exactNameOf({ target }: Forward): Op {
  const source = target.op.kind === 'read' && target.op.detail.kind === 'parameter' ? sourceOf(target).op : undefined
  return source?.kind === 'get' ? source : target.op
}

export function exactLabelOf(forward: Forward): string {
  const named = exactNameOf(forward)
  return named === forward.target.op ? oneLine(forward.exactText ?? 'scope.rawDispose') : labelOf(named)
}
