// Who waits for the promise of a function, and so whether unload does.
import { PROMISE_COMBINATORS } from '../cordis/platform.js'
import { dropsResult } from '../package/cordis-calls.js'
import type { Link } from '../package/link.js'
import type { Call, Frame, Site } from '../package/values.js'
import { receiverOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { question, siteQuestion, type Question } from './question.js'
import { fiberSettingUp, mayBeReachedByUnload } from './reach.js'
import { isStartHook, roleOf } from './roles.js'
import { beside, platformCalleeAt, sitesOf } from './sites.js'
import { endOfChain, useOf } from './uses.js'

/** Nothing stands for what may wait: unload itself, or code that is out of sight. */
export type Waiter =
  /** Unload waits for the body of a `plugin` on Cordis 4. It does not for a `start-up`, which is a body, `ready` or `start` on Cordis 3. */
  | { kind: 'plugin' | 'start-up' | 'handler' | 'nobody' }
  /** An async effect that is not awaited. Only its own disposers wait for it. */
  | { kind: 'effect', call: Call }

const NOBODY: Waiter[] = [{ kind: 'nobody' }]
/** A helper that is called from everywhere has no more to tell after this many. */
const MAX_WAITERS = 8

/** A promise that is kept is detached if only handlers and methods wait for it. */
function waitersOfKept(link: Link, site: Site, reads: Op[]): Waiter[] {
  const readers = reads.filter(read => useOf(read).kind !== 'tested').flatMap(read => sitesOf(link, read))
  if (readers.some(reader => mayBeReachedByUnload(link, reader) || (useOf(reader.op).kind === 'passed' && reader.frame !== site.frame)))
    return []
  const ownReaders = readers.filter(({ frame }) => frame === site.frame || fiberSettingUp(link, frame))
  const waiters = ownReaders.map(reader => waitersAt(link, reader))
  return waiters.find(each => each.length === 0 || each.some(({ kind }) => kind !== 'nobody')) ?? NOBODY
}

/** Who waits for the promise that a site gives. */
export const waitersAt: Question<Site, Waiter[]> = siteQuestion([], (link, site) => {
  const use = useOf(endOfChain(site.op))
  switch (use.kind) {
    case 'dropped':
      return NOBODY
    case 'awaited':
    case 'returned':
      return waitersOf(link, site.frame)
    case 'listed':
      return waitersAt(link, beside(site, use.user))
    case 'passed':
      return PROMISE_COMBINATORS.test(platformCalleeAt(beside(site, use.user))) ? waitersAt(link, beside(site, use.user)) : []
    case 'variable':
      return waitersOfKept(link, site, use.variable.reads)
    case 'field':
      return use.user.key === undefined
        ? []
        : waitersOfKept(
            link,
            site,
            link.files.flatMap(({ members }) => members.get(use.user.key!) ?? []),
          )
    default:
      return []
  }
})

/** Who waits for the function that a call runs. */
export function waitersOfCall(link: Link, call: Call): Waiter[] {
  const { how, op, frame } = call
  const role = roleOf(link, call)
  if (role === 'mount') return [{ kind: dropsResult(link, call.callee, call) ? 'start-up' : 'plugin' }]
  if (how === 'effect') return useOf(op).kind === 'awaited' ? waitersOf(link, frame) : [{ kind: 'effect', call }]
  if (role === 'handler' || role === 'listener') return [{ kind: 'handler' }]
  if (isStartHook(link, call)) return [{ kind: 'start-up' }]
  if (how === 'callback' && (role === 'timer' || role === 'later')) {
    const promises = frame.callers.filter(each => each.how === 'iterate' && each.op.kind === 'new')
    return promises.length > 0 ? promises.flatMap(each => waitersAt(link, beside(each, each.op))) : NOBODY
  }
  if (role !== 'now' && role !== 'later') return []
  return how === 'iterate' && receiverOf(op, 'forEach') ? NOBODY : waitersAt(link, beside(call, op))
}

export const waitersOf: Question<Frame, Waiter[]> = question([], (link, { callers }) =>
  [...new Set(callers.flatMap(call => waitersOfCall(link, call)))].slice(0, MAX_WAITERS))
