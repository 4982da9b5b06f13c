import type { FileModel } from '../file-model.js'
import type { Forward, Wrapper } from '../lifecycle/wrappers.js'
import { actionOf, isFunction, stepsOf, type Node } from '../syntax/ast.js'
import { newlineAt, removeStatement, semicolonOf, standsInBlock, statementAfter, type Rewrite } from './edits.js'

/** Takes the call of a disposer out of a cleanup that begins or ends with it, and yields the disposer in that place in the order. */
export function splitWrapper(file: FileModel, site: Node, { node: fn }: Wrapper, forward: Forward): Rewrite | undefined {
  const statement = site.parent!
  if (!isFunction(fn) || site.type !== 'YieldExpression' || site.argument !== fn) return undefined
  if (statement.type !== 'ExpressionStatement' || !standsInBlock(statement)) return undefined
  const steps = stepsOf(fn)
  const step = [steps.at(-1), steps[0]].find(each => each && actionOf(each) === forward.call)
  if (!step || steps.length < 2 || forward.call?.arguments.length !== 0) return undefined
  // An early exit would have skipped the disposer, which a yield of its own cannot do.
  if (file.syntax.own(fn, 'ReturnStatement').some(exit => exit !== steps.at(-1))) return undefined
  const exact = `yield ${forward.exactText}`
  // Disposers run in reverse, so what the cleanup did last is yielded first.
  return fixer => [
    step === steps.at(-1)
      ? fixer.insertTextBefore(statement, exact + semicolonOf(file) + newlineAt(file, statement))
      : fixer.insertTextAfter(statement, statementAfter(file, statement, exact)),
    removeStatement(file, fixer, step),
  ]
}
