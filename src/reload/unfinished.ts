// Finds the work that unload waits for in vain, and the work that it does not wait for.
import { basename } from 'node:path'
import type { Finding, Location } from './report.js'
import type { Rig } from './rig.js'
import type { Held, Ledger } from './watch/ledger.js'
import { authorsLineIn, type Origin, type Task } from './watch/origins.js'

export interface Floating {
  cleanup: Task
  finding: Finding
  /** False for a deadline that has since been cleared: the cleanup only guarded something that closed by itself. */
  isWork(): boolean
}

const FILE_SYSTEM = /^node:(?:fs|internal\/fs\/promises|internal\/util)$/

const DROPPED = [
  'no-floating-cleanup',
  'Unload has ended, and the work that this cleanup started is still running. Return or await its promise, or clear its timer.',
] as const
const ABANDONED = [
  'await-delete', 'Unload has ended, and this cleanup is still running. Whatever disposes its Fiber must wait for that.',
] as const

/** The cleanups that have work under way. To be asked when unload has ended, and every promise that can settle at once has. */
export function floatingCleanups({ ledger, resources, fibers }: Rig): Floating[] {
  const { origins } = ledger
  const found = new Map<Task, { location: Location, timer?: Held }>()
  const note = (origin: Origin, location: Location | undefined, timer?: Held): void => {
    const { owner, cleanup } = origin.scope
    if (owner === 'plugin' && cleanup && location && !found.has(cleanup)) found.set(cleanup, { location, timer })
  }

  // An async function that has not returned. Its promise is the first, and the line that called it dropped that.
  for (const origin of resources.cleanupPromises.values()) {
    const [callee, ...callers] = origins.callsOf(origin)
    if (callee?.owner === 'author' || callee?.owner === 'library') note(origin, authorsLineIn([...callers, callee]))
  }
  const outermost = (origin: Origin): Location | undefined => authorsLineIn(origins.callsOf(origin).toReversed())
  for (const origin of resources.requests.values()) {
    // Not through a stream, which flushes by itself when it is told to end.
    if (origin.scope.cleanup && ledger.callerOf(origin, FILE_SYSTEM) === 'author') note(origin, outermost(origin))
  }
  for (const held of ledger.held) {
    const { kind, origin } = held
    if (kind === 'timer' && origin.scope.cleanup && held.isAlive() && held.maker() !== 'node') note(origin, outermost(origin), held)
  }
  // A cleanup that did return its promise, to a Fiber that nothing waits for.
  for (const { task, location, isAuthors } of waitingAmong(fibers.cleanups, ledger)) {
    if (isAuthors) found.set(task, { location: location! })
  }

  return [...found].map(([cleanup, { location, timer }]) => {
    const [rule, message] = fibers.cleanups.has(cleanup) ? ABANDONED : DROPPED
    const isWork = (): boolean => !timer || timer.hasFired || timer.isAlive()
    return { cleanup, finding: { kind: 'floating-cleanup', rule, message, location }, isWork }
  })
}

/** Reports what the current step is waiting for. `limit` has passed; without one, nothing is left that could end the wait. */
export function reportUnending({ ledger, fibers, findings, standIns, options }: Rig, limit: number | undefined): void {
  const { kind, when } = findings.step
  const why = limit ? `which has not ended in ${limit / 1000} s` : 'and nothing is left that could settle its promise'
  const cleanups = waitingAmong(fibers.cleanups, ledger)
  const isUnloading = kind === 'unload' || kind === 'interrupt' || cleanups.length > 0
  const tasks = cleanups.some(({ isAuthors }) => isAuthors) ? cleanups : [...waitingAmong(fibers.setUps, ledger), ...cleanups]
  // Cordis's own cleanups of the Fibers above are waiting too, for the author's.
  const culprits = tasks.some(({ isAuthors }) => isAuthors) ? tasks.filter(({ isAuthors }) => isAuthors) : tasks.slice(-1)
  const [first] = culprits

  if (!isUnloading || !first || culprits.some(({ task }) => standIns.madeUp.has(task.origin.scope))) {
    const what = first ? `this ${first.task.origin.scope.cleanup ? 'cleanup' : 'set-up'}` : 'a promise'
    const names = [...standIns.names].join(', ')
    const message = [
      `The check got no further ${when}: it waits for ${what}, ${why}.`,
      ...names ? [`If that needs more than the stand-ins (${names}): ${options.remedies.service}`] : [],
      ...limit ? [`If it is only slow: ${options.remedies.timeout}`] : [],
    ].join(' ')
    return findings.block({ message, location: first?.location })
  }
  for (const { task, location } of culprits) {
    const given = ledger.origins.siteOf(task.origin)
    const isElsewhere = given && (given.file !== location?.file || given.line !== location.line)
    const what = (task.origin.scope.cleanup ? 'this cleanup' : 'the set-up of this effect')
      + (isElsewhere ? ` (given to Cordis at ${basename(given.file)}:${given.line})` : '')
    const subject = options.runtime.major === 4 ? 'Unload' : 'The teardown'
    findings.add({ kind: 'hang', message: `${subject} does not end: it waits for ${what}, ${why}.`, location })
  }
}

function waitingAmong(tasks: Set<Task>, { origins }: Ledger): { task: Task, isAuthors: boolean, location: Location | undefined }[] {
  return [...tasks].filter(({ origin }) => origin.scope.owner === 'plugin').map(task => {
    const written = origins.sources.locate(task.fn)
    return { task, isAuthors: written !== undefined, location: written ?? origins.siteOf(task.origin) }
  })
}
