// Has detached work give up after a wait, if the plugin has unloaded meanwhile.
import { useOf } from '../model/uses.js'
import type { Call, Site } from '../package/values.js'
import { contains, opsOf } from '../summary/ops.js'
import type { Fn, Op } from '../summary/vocabulary.js'
import { addAfter, statementOf, type Fix, type Fixer, type Rewrite } from './edits.js'
import type { OpenFile } from './open-file.js'
import { atStartOf, flagFor } from './unload-flag.js'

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
