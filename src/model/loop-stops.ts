// What would end a loop: the assignments that turn the flag which it tests, and the calls that abort its signal.
import type { Link } from '../package/link.js'
import type { Site, Value } from '../package/values.js'
import { regionsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { abortsOfSignal } from './foreign-calls.js'
import { partsTestedFor } from './once-guards.js'
import { optionOf, truthOfConstants } from './options.js'
import { entriesBehind } from './places.js'
import { mayBeReachedByUnload, writesOf } from './reach.js'
import { beside, birthFrameOf, onlyOf, valuesAt } from './sites.js'

export function allStops(lists: (Site[] | undefined)[]): Site[] | undefined {
  return lists.every(each => each !== undefined) ? lists.flat() : undefined
}

const isLiteral = (value: Value): boolean => value.kind === 'object' && value.form === 'literal'

/** A declaration, of a variable or a field. */
const isInitial = (op: Op): boolean => op.fn.form === 'fields' || (op.kind === 'write' && op.key !== '=')

/** What makes `test` stop being `when`. Undefined where anything else may. */
export function stopsOf(link: Link, site: Site, test: Op, when: boolean): Site[] | undefined {
  if (test.kind === 'literal') return !!test.detail === when ? [] : undefined
  if (test.kind === 'compute' && test.key === '!') return stopsOf(link, site, test.operands[0]!, !when)
  if (test.kind === 'either' && test.key === (when ? '&&' : '||'))
    return allStops(test.operands.map(operand => stopsOf(link, site, operand, when)))
  if (test.kind === 'get' && test.key === 'aborted' && !when && onlyOf(valuesAt(beside(site, test.subject)))?.kind === 'foreign')
    return abortsOfSignal(link, onlyOf(valuesAt(beside(site, test.subject))))
  const flag = beside(site, test)
  const values = valuesAt(flag)
  if ((test.kind !== 'read' && test.kind !== 'get') || values.length === 0 || values.some(({ kind }) => kind !== 'constant'))
    return undefined
  // `Object.assign`, or a new object in the place of the old, turns it without an assignment.
  const holders = test.kind === 'get' ? valuesAt(beside(site, test.subject)).filter(({ kind }) => kind === 'object') : []
  const mayBring = (source: Value): boolean => isLiteral(source) && optionOf(source, test.key ?? '')?.length !== 0
  if (holders.some(holder => (holders.length > 1 && isLiteral(holder)) || holder.inherits?.values.some(mayBring))) return undefined
  return writesOf(link, flag).filter(write => truthOfConstants(valuesAt(write)) !== when && !isInitial(write.op))
}

/** Undefined stands for stops that are out of sight. */
export function mayStopOnUnload(link: Link, stops: Site[] | undefined): boolean {
  return stops?.some(stop => mayBeReachedByUnload(link, stop)) ?? true
}

/** Whether a test on the way to the site, or a helper in that test, looks at something that unload may change. */
export function asksForUnload(link: Link, site: Site): boolean {
  return partsTestedFor(site).some(part => part.op.key === 'isConnected'
    || valuesAt(part).some(({ kind }) => kind === 'context' || kind === 'fiber')
    || (part.op.key === 'aborted' && mayStopOnUnload(link, stopsOf(link, part, part.op, false)))
    || writesOf(link, part).some(write => mayBeReachedByUnload(link, write)))
}

/** A declaration, or an assignment by the very function that makes the object. */
export function isFirstValue(site: Site): boolean {
  const { op, frame } = site
  if (op.kind !== 'set' || op.region || isInitial(op)) return isInitial(op)
  const isMadeHere = (holder: Value): boolean => holder.kind === 'object' && birthFrameOf(holder) === frame
  return op.fn.form === 'constructor' || valuesAt(beside(site, op.subject)).some(isMadeHere)
}

function startsAs(link: Link, site: Site, truth: boolean): boolean {
  const { op } = site
  if (op.kind === 'compute') return op.key === '!' && startsAs(link, beside(site, op.operands[0]!), !truth)
  if (op.key === 'aborted') return !truth
  const entries = entriesBehind(site).filter(entry => entry.op.kind === 'entry')
  const initial = [...entries, ...writesOf(link, site).filter(isFirstValue)]
  return initial.length > 0 && initial.every(each => truthOfConstants(valuesAt(each)) === truth)
}

/** For `if (stopped) close()`, what turns the flag. Undefined where the site waits for no flag. */
export function turnsAwaitedBy(link: Link, site: Site): Site[] | undefined {
  const branch = regionsOf(site.op).find(({ kind, test, when }) => kind === 'branch' && test && startsAs(link, beside(site, test), !when))
  return branch && stopsOf(link, site, branch.test!, !branch.when)
}
