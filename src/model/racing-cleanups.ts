// Cleanups that use what a concurrent cleanup closes.
import type { Link } from '../package/link.js'
import type { Site } from '../package/values.js'
import { cleanupsOf } from './bodies.js'
import { areConcurrent, cleanupsBefore, startsBefore, type Cleanup } from './cleanup-order.js'
import { closingsOf, framesOfCleanup, type Closing } from './closings.js'
import { isLive, isOnLivePath } from './liveness.js'
import { PauseFinder, signsOf } from './pauses.js'
import { groupBy, question, type Question } from './question.js'
import { awaitsBefore, isContinuation } from './sequence.js'
import { suspends } from './shapes.js'
import { joinsBefore, undrainedWorkOf } from './undrained-work.js'

export interface Race {
  /** The use comes after a `pause`, or its cleanup is started `later` than the close, or only waits to `drain` work that uses. */
  kind: 'pause' | 'later' | 'drain'
  site: Site
  user: Cleanup
  closing: Closing
}

/** Whether the close happens in the very call of its cleanup. */
function closesAtOnce(link: Link, { cleanup, site }: Closing): boolean {
  const frames = framesOfCleanup(link, cleanup)
  const sites = new Set([site])
  for (const { frame, op } of sites) {
    const callers = frame.callers.filter(call => frames.has(call.frame))
    if (awaitsBefore(op).length > 0 || callers.some(call => isContinuation(link, call))) return false
    for (const call of callers) sites.add(call)
  }
  return true
}

function raceOf(link: Link, closing: Closing, user: Cleanup, uses: Site[]): Race | undefined {
  const frames = framesOfCleanup(link, user)
  const closers = [closing.cleanup, ...cleanupsBefore(link, closing.cleanup)]
  const isImminent = closers.length === 1 && closing.cleanup.fiber === user.fiber && closesAtOnce(link, closing)
  const finder = new PauseFinder(link, closing, signsOf(closers.flatMap(each => [...framesOfCleanup(link, each)])), undefined, isImminent)
  const results = uses.map(use => ({ use, ...finder.search(use, call => frames.has(call.frame) && isOnLivePath(link, call)) }))
  const paused = results.find(({ pauses }) => pauses.length > 0)
  if (paused) return { kind: 'pause', site: paused.use, user, closing }
  const immediate = results.find(({ entered }) => entered.includes(user.target))
  if (!immediate) return undefined
  if (cleanupsBefore(link, user).some(({ target }) => suspends(link, target))) return { kind: 'pause', site: immediate.use, user, closing }
  return closesAtOnce(link, closing) && startsBefore(link, closing.cleanup, user)
    ? { kind: 'later', site: immediate.use, user, closing }
    : undefined
}

function racesWith(link: Link, closing: Closing, rivals: Closing[]): Race[] {
  return cleanupsOf(link).flatMap(user => {
    const uses = closing.uses.filter(use => framesOfCleanup(link, user).has(use.frame) && isOnLivePath(link, use))
    if (uses.length === 0 || !areConcurrent(link, user, closing.cleanup) || !isLive(link, user)) return []
    // Two cleanups that call one `stop()` do the same, and a closer that waits for something may be waiting for the other.
    const isSameClose = rivals.some(({ cleanup, site }) => cleanup === user && site.op === closing.site.op)
    return (!isSameClose && joinsBefore(link, closing).length === 0 && raceOf(link, closing, user, uses)) || []
  })
}

/** One for each cleanup that comes too late. */
export const racesOf: Question<void, Race[]> = question([], link => {
  const bySubject = groupBy(closingsOf(link), ({ subject }) => subject)
  const races = [
    ...closingsOf(link).flatMap(closing => racesWith(link, closing, bySubject.get(closing.subject)!)),
    ...undrainedWorkOf(link).flatMap(({ drain, closing }): Race[] =>
      drain ? [{ kind: 'drain', site: drain.site, user: drain.cleanup, closing }] : [],
    ),
  ]
  return [...groupBy(races, ({ user }) => user.target.fn).values()].map(([first]) => first!)
})
