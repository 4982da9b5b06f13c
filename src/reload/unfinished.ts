// Finds the work that unload waits for in vain, and the work that it does not wait for.
import { basename } from 'node:path'
import type { Finding, Location } from './report.js'
import type { Fibers } from './watch/fibers.js'
import type { Ledger } from './watch/ledger.js'
import { authorsLineIn, type Origin, type Task } from './watch/origins.js'
import type { Resources } from './watch/resources.js'

export interface Floating {
  cleanup: Task
  finding: Finding
}

/** The cleanups that have work under way. To be asked when unload has ended, and every promise that can settle at once has. */
export function floatingCleanups(ledger: Ledger, resources: Resources): Floating[] {
  const { origins } = ledger
  const found = new Map<Task, Location>()
  const note = (origin: Origin, location: Location | undefined): void => {
    const { owner, cleanup } = origin.scope
    if (owner === 'plugin' && cleanup && location && !found.has(cleanup)) found.set(cleanup, location)
  }

  // An async function that has not returned. Its promise is the first, and the line that called it dropped that.
  for (const origin of resources.cleanupPromises.values()) {
    const [callee, ...callers] = origins.callsOf(origin)
    if (callee?.owner === 'author' || callee?.owner === 'library') note(origin, authorsLineIn([...callers, callee]))
  }
  const timers = [...ledger.held].filter(held => held.kind === 'timer' && held.origin.scope.cleanup && held.isAlive())
  const requests = [...resources.requests.values()].filter(origin => origin.scope.cleanup)
  for (const origin of [
    ...timers.filter(held => held.maker() !== 'node').map(held => held.origin),
    // A stream that is told to end flushes by itself.
    ...requests.filter(request => ledger.callerOf(request, /^node:(?:fs|internal\/fs\/promises|internal\/util)$/) === 'author'),
  ]) note(origin, authorsLineIn(origins.callsOf(origin).toReversed()))

  const message = 'Unload has ended, and the work that this cleanup started is still running. Return or await its promise.'
  return [...found].map(([cleanup, location]) => (
    { cleanup, finding: { kind: 'floating-cleanup', rule: 'no-floating-cleanup', message, location } }
  ))
}

/** Where the author wrote a set-up or a cleanup, or else the line that handed it to Cordis. */
export function locateTask({ origins }: Ledger, { fn, origin }: Task): Location | undefined {
  return origins.sources.locate(fn) ?? origins.siteOf(origin)
}

/** What an unload is waiting for. `why` says how it is known not to end. */
export function hangsOf(ledger: Ledger, fibers: Fibers, why: string): Finding[] {
  const { origins } = ledger
  const ofPlugin = (tasks: Set<Task>): Task[] => [...tasks].filter(({ origin }) => origin.scope.owner === 'plugin')
  const suspects = [
    ...ofPlugin(fibers.cleanups).map(task => ({ task, what: 'this cleanup' })),
    ...ofPlugin(fibers.setUps).map(task => ({ task, what: 'the set-up of this effect' })),
  ].map(suspect => ({ ...suspect, written: origins.sources.locate(suspect.task.fn) }))
  // Cordis's own cleanups of the Fibers above are waiting too, for the author's.
  const authors = suspects.filter(({ written }) => written)
  return (authors.length > 0 ? authors : suspects.slice(-1)).map(({ task, what, written }) => {
    const given = origins.siteOf(task.origin)
    const where = written && given && (given.file !== written.file || given.line !== written.line)
      ? ` (given to Cordis at ${basename(given.file)}:${given.line})`
      : ''
    return { kind: 'hang', message: `Unload does not end: it waits for ${what}${where}, ${why}.`, location: written ?? given }
  })
}
