// Has detached work give up after a wait, if the plugin has unloaded meanwhile.
import { TIMEOUT } from '../cordis/resources.js'
import { acquisitionsOf } from '../model/acquisitions.js'
import { libraryAcquisitionsOf } from '../model/library-handles.js'
import { assignedAt } from '../model/places.js'
import { isLogging } from '../model/releases.js'
import { framesFrom, IN_SEQUENCE } from '../model/search.js'
import { targetsAt } from '../model/sites.js'
import { runsOnlyWhileLoaded } from '../model/unload-guards.js'
import { useOf } from '../model/uses.js'
import type { Link } from '../package/link.js'
import type { Call, Site } from '../package/values.js'
import { contains, isInvocation, opsOf, partsOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Fn, Op } from '../summary/vocabulary.js'
import { addAfter, statementOf, type Fix, type Fixer, type Repair } from './edits.js'
import type { OpenFile } from './open-file.js'
import { mayNotRepeat } from './safety.js'
import { atStartOf, flagFor } from './unload-flag.js'

/** How many calls deep a helper is read. */
const MAX_HELPERS = 2

const isOwnLocal = (op: Op): boolean => op.kind === 'write' && op.detail.fn === op.fn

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

/** Whether all that follows the wait starts resources, keeps their handles or logs, so that skipping it loses nothing else. */
function onlyStartsAfter(link: Link, { frame, op: wait }: Site): boolean {
  const starts = new Set(acquisitionsOf(link).flatMap(({ site, call }) => [site.op, call?.op]))
  const isStart = (op: Op): boolean => starts.has(op)
  const onlyStarts = (site: Site, depth: number): boolean => {
    const { op } = site
    if (op.kind === 'write' || op.kind === 'set') return isStart(assignedAt(site).op)
    if (!isInvocation(op)) return !['await', 'throw', 'delete', 'yield'].includes(op.kind)
    const targets = depth < MAX_HELPERS ? targetsAt(site) : []
    return isStart(op) || isLogging(op) || (!!receiverOf(op, 'push', 'add') && op.operands.every(isInvocation))
      || (targets.length > 0 && targets.every(target => target.fn.ops.every(each => isOwnLocal(each)
        || onlyStarts({ frame: target, op: each }, depth + 1))))
  }
  return wait.kind === 'await' && useOf(wait).kind === 'dropped'
    && frame.fn.ops.slice(wait.index + 1).every(op => onlyStarts({ frame, op }, 0))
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
  const acts = between.some(each => ['call', 'new', 'set', 'delete', 'write'].includes(each.kind) && !isOwnLocal(each))
  const text = file.textOf(guard)
  return isPlain && !acts && /^if\s*\([^()]*\)\s*return;?$/.test(text) ? text.replace(/;$/, '') : undefined
}

/** Whether what the wait brings may itself need a release, which the rest of the function would have seen to. */
function bringsHandle(link: Link, { frame, op }: Site): boolean {
  const work = framesFrom(targetsAt({ frame, op: op.subject! }), IN_SEQUENCE)
  return [...acquisitionsOf(link), ...libraryAcquisitionsOf(link)].some(({ site, kind }) =>
    kind !== TIMEOUT && (site.op === op.subject || work.has(site.frame)))
}

/** `late` is what must not happen after unload. Where that is the very thing that is waited for, leaving would lose it. */
export function leaveOnceUnloaded(file: OpenFile, wait: Site, late: Op): Omit<Repair, 'advice'> {
  const { link } = file
  const insert = file.has(wait.op) && wait.op !== late && !isCountedOn(wait) ? afterWait(file, wait) : undefined
  if (!insert) return {}
  const guard = ownGuardOf(file, wait)
  if (guard) return { isSafe: !bringsHandle(link, wait), fix: fixer => insert(fixer, guard) }
  const flag = flagFor(file, wait)
  if (!flag) return {}
  return {
    isSafe: onlyStartsAfter(link, wait) && !mayNotRepeat(link, late),
    fix: fixer => [...flag.declare(fixer), insert(fixer, `if (${flag.name}) return`)],
  }
}
