// Runs a frame: all of it the first time, and after that only the operations whose inputs have changed.
import { isInvocation } from '../summary/ops.js'
import type { Fn, Op } from '../summary/vocabulary.js'
import { evaluate, freshWriteOf } from './evaluate.js'
import { refined } from './foreign.js'
import type { Link } from './link.js'
import { mapPerLink } from './per-link.js'
import { areSame, NONE, withEntry, type Frame, type Values } from './values.js'

/** A longer result is held to the limits of a cell. */
const MAX_UNCHECKED = 12

/** Once a function has spent its budget, a longer result escapes. Bundled libraries would otherwise take minutes. */
const MAX_WHEN_SPENT = 4

const dependentsByFn = mapPerLink<Fn, (number[] | undefined)[]>()

/** The operations whose results `op` takes straight from its frame. */
function inputsOf(op: Op): readonly Op[] {
  if (op.kind === 'read') return freshWriteOf(op) ? op.detail.writes : op.operands
  const inputs = op.subject ? [op.subject, ...op.operands] : [...op.operands]
  if (isInvocation(op) && op.subject.kind === 'get') inputs.push(...inputsOf(op.subject))
  for (const operand of op.operands) if (operand.kind === 'entry' && operand.key === undefined) inputs.push(...operand.operands)
  return inputs
}

function dependentsIn(link: Link, fn: Fn): (number[] | undefined)[] {
  let dependents = dependentsByFn(link).get(fn)
  if (dependents) return dependents
  dependentsByFn(link).set(fn, dependents = new Array<number[] | undefined>(fn.ops.length))
  for (const op of fn.ops) for (const { index } of inputsOf(op)) dependents[index] = withEntry(dependents[index], op.index)
  return dependents
}

function refinedAll(link: Link, op: Op, values: Values): Values {
  let result = values
  for (let index = 0; index < values.length; index++) {
    const value = values[index]!
    const meant = value.kind === 'foreign' ? refined(link, op, value) : value
    if (meant !== value) result = result.with(index, meant)
  }
  return result === values || result.length === 1 ? result : [...new Set(result)]
}

function resultOf(link: Link, frame: Frame, op: Op): Values {
  const site = frame.running = { frame, op }
  let result = evaluate(link, site)
  if (op.type || op.usedAsContext) result = refinedAll(link, op, result)
  frame.budget.left -= 1 + result.length + (frame.callsAt[op.index]?.length ?? 0)
  if (frame.budget.left < 0 && result.length > MAX_WHEN_SPENT) {
    link.escape(site, result)
    return link.unknowns
  }
  return result.length > MAX_UNCHECKED && op.kind !== 'read' ? link.joined(site, NONE, result) : result
}

function runAgain(link: Link, frame: Frame, stale: readonly Op[]): void {
  const { values, fn } = frame
  const dependents = dependentsIn(link, fn)
  const isDue = new Uint8Array(fn.ops.length)
  for (const { index } of stale) isDue[index] = 1
  for (let index = isDue.indexOf(1); index >= 0; index = isDue.indexOf(1, index + 1)) {
    const result = resultOf(link, frame, fn.ops[index]!)
    if (areSame(result, values[index]!)) continue
    values[index] = result
    const users = dependents[index]
    if (users) for (const user of users) isDue[user] = 1
  }
}

export function run(link: Link, frame: Frame): void {
  const { values, fn, stale } = frame
  frame.stale = undefined
  if (stale && frame.hasRun) {
    runAgain(link, frame, stale)
  } else {
    frame.hasRun = true
    for (const op of fn.ops) values[op.index] = resultOf(link, frame, op)
    if (fn.fallsOff && !fn.isGenerator && fn.form !== 'module') link.add(frame.callers[0]!, frame.result, link.undefined)
  }
  frame.running = undefined
}
