// Has detached work give up after a wait, if the plugin has unloaded meanwhile.
import type { Holding } from '../model/holdings.js'
import { isFirstValue } from '../model/loop-stops.js'
import { mayNotRepeat } from '../model/next-load.js'
import { truthOfConstants } from '../model/options.js'
import { isReachedByUnload, writesOf } from '../model/reach.js'
import { beside, valuesAt } from '../model/sites.js'
import { onlyStartsAfter, owesNothingAfter } from '../model/skippable-work.js'
import { runsOnlyWhileLoaded } from '../model/unload-guards.js'
import { useOf } from '../model/uses.js'
import type { Link } from '../package/link.js'
import type { Call, Site } from '../package/values.js'
import { contains, opsOf, partsOf, regionsOf, writesOwnVariable } from '../summary/ops.js'
import type { Fn, Op } from '../summary/vocabulary.js'
import { addAfter, statementOf, type Fix, type Fixer, type Repair } from './edits.js'
import type { OpenFile } from './open-file.js'
import { atStartOf, flagFor } from './unload-flag.js'

interface Leaving extends Omit<Repair, 'advice'> {
  /** The function's own test, where the rewrite repeats that. */
  guard?: string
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
  const goesOn = ({ how, op: { user } }: Call): boolean => how === 'call' && (user?.kind === 'await' || user?.key === 'then')
  return setsModuleState || (op.kind === 'await' && frame.callers.some(goesOn))
}

/** A flag that other code turns the same way as unload is a switch, which may be turned back. */
function isTurnedOnlyByUnload(link: Link, flag: Site): boolean {
  const writes = writesOf(link, flag).filter(write => !isFirstValue(write))
  const ends = writes.filter(write => isReachedByUnload(link, write))
  const truthOf = (write: Site): boolean | undefined => truthOfConstants(valuesAt(write))
  return writes.every(write => ends.some(({ op }) => op === write.op)
    || ends.every(end => truthOf(write) !== undefined && truthOf(end) === !truthOf(write)))
}

/** The `if (this.closed) return` with which the function starts, where nothing is done between that and the wait. */
function ownGuardOf(file: OpenFile, wait: Site): string | undefined {
  const { op } = wait
  const { test } = regionsOf(op).find(region => region.kind === 'guarded' && runsOnlyWhileLoaded(file.link, wait, region)) ?? {}
  const guard = test && file.nodeAt(test)?.parent
  if (guard?.type !== 'IfStatement' || guard.alternate || op.kind !== 'await') return undefined
  // The next load may set a module's flag back, and TypeScript remembers what a comparison has ruled out.
  const isPlain = partsOf(test!).every(part => part.kind === 'this' || part.kind === 'get' || part.key === '!'
    || (part.kind === 'read' && part.detail.fn.form !== 'module'))
  const between = op.fn.ops.filter(each => each.start >= guard.range[1] && each.index < op.subject.index)
  const acts = between.some(each => ['call', 'new', 'set', 'delete', 'write'].includes(each.kind) && !writesOwnVariable(each))
  const text = file.textOf(guard)
  const isFinal = partsOf(test!).every(part => isTurnedOnlyByUnload(file.link, beside(wait, part)))
  return isPlain && isFinal && !acts && /^if\s*\([^()]*\)\s*return;?$/.test(text) ? text.replace(/;$/, '') : undefined
}

/** `late` is what must not happen after unload. Where that is the very thing that is waited for, leaving would lose it. */
export function leaveOnceUnloaded(file: OpenFile, wait: Site, late: Op, holding?: Holding): Leaving {
  const { link } = file
  const insert = file.has(wait.op) && wait.op !== late && !isCountedOn(wait) ? afterWait(file, wait) : undefined
  if (!insert) return {}
  const guard = ownGuardOf(file, wait)
  if (guard) return { guard, isSafe: onlyStartsAfter(link, wait) || owesNothingAfter(link, wait), fix: fixer => insert(fixer, guard) }
  const flag = flagFor(file, wait, holding)
  if (!flag) return {}
  return {
    isSafe: !flag.isField && onlyStartsAfter(link, wait) && !mayNotRepeat(link, late, flag.owner),
    fix: fixer => [...flag.declare(fixer), insert(fixer, `if (${flag.name}) return`)],
  }
}
