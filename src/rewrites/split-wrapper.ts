import type { OpenFile } from './open-file.js'
import type { Forward, Wrapper } from '../model/wrappers.js'
import type { Handover } from '../model/bodies.js'
import { actionOf, isFunction, stepsOf } from '../syntax/ast.js'
import { addAfter, newlineAt, removeStatement, semicolonOf, standsInBlock, type Rewrite } from './edits.js'

/** Takes the call of a disposer out of a cleanup that begins or ends with it, and yields the disposer in that place in the order. */
export function splitWrapper(file: OpenFile, handover: Handover, wrapper: Wrapper, forward: Forward): Rewrite | undefined {
  const [site, fn] = [file.nodeAt(handover.step, 'YieldExpression'), file.nodeAt(handover.op)]
  if (!isFunction(fn) || site?.argument !== fn || !forward.call || forward.call.op.fn !== wrapper.fn) return undefined
  const [statement, call] = [site.parent, file.nodeAt(forward.call.op, 'CallExpression')]
  if (statement.type !== 'ExpressionStatement' || !standsInBlock(statement)) return undefined
  const steps = stepsOf(fn)
  const step = [steps.at(-1), steps[0]].find(each => each && actionOf(each) === call)
  if (!step || steps.length < 2 || call?.arguments.length !== 0) return undefined
  // An early exit would have skipped the disposer, which a yield of its own cannot do.
  if (file.own(fn, 'ReturnStatement').some(exit => exit !== steps.at(-1))) return undefined
  const exact = `yield ${forward.exactText}`
  // Disposers run in reverse, so what the cleanup did last is yielded first.
  return fixer => [
    step === steps.at(-1)
      ? fixer.insertTextBefore(statement, exact + semicolonOf(file) + newlineAt(file, statement))
      : addAfter(file, fixer, statement, exact),
    removeStatement(file, fixer, step),
  ]
}
