// The ways in which the check waits.
import { clearTimeout, setTimeout } from 'node:timers'
import { setImmediate as turn, setTimeout as sleep } from 'node:timers/promises'
import type { Rig } from './rig.js'
import { BRIEF_DELAY, ENDING } from './watch/handles.js'
import type { Held } from './watch/ledger.js'
import type { Origin } from './watch/origins.js'

/** How long the check waits for work that nothing else waits for, in milliseconds. */
const SETTLING = 250
const LATE = 1000

export type Ending = 'ended' | 'late' | 'stuck'

/** Waits for `work` until the limit, or until nothing is left that could end it. */
export function endingOf(work: Promise<unknown>, limit: number, { options, resources }: Rig): Promise<Ending> {
  let stop = (): void => {}
  return new Promise<Ending>((resolve, reject) => {
    const deadline = setTimeout(resolve, limit, 'late')
    // The host's event loop would go on for a timer that is unref'd.
    const onIdle = (): void => void setTimeout(resources.canWake ? () => {} : () => resolve('stuck'), 20)
    if (options.ownsProcess) {
      deadline.unref()
      process.on('beforeExit', onIdle)
    }
    stop = () => {
      clearTimeout(deadline)
      process.off('beforeExit', onIdle)
    }
    work.then(() => resolve('ended'), reject)
  }).finally(() => stop())
}

/** Lets everything run that needs no timer and no input, without a turn of the event loop. */
export async function drain(): Promise<void> {
  for (let round = 0; round < 20; round++) await new Promise(resolve => process.nextTick(resolve))
}

async function waitWhile(isBusy: () => boolean, limit: number): Promise<void> {
  const end = performance.now() + limit
  while (isBusy() && performance.now() < end) await sleep(1)
}

function timersOf({ ledger }: Rig, maxDelay: number): Held[] {
  return [...ledger.held].filter(held => held.delay !== undefined && held.delay <= maxDelay
    && held.origin.scope.owner === 'plugin' && held.isAlive() && held.maker() !== 'node')
}

/** Lets a load finish what it has put off for a moment. */
export async function finishLoading(rig: Rig): Promise<void> {
  const isPlugins = ({ scope }: Origin): boolean => scope.owner === 'plugin'
  await turn()
  await waitWhile(() => [...rig.resources.requests.values()].some(isPlugins)
    || [...rig.fibers.setUps].some(({ origin }) => isPlugins(origin))
    || timersOf(rig, BRIEF_DELAY).some(({ kind }) => kind === 'timer'), SETTLING)
}

/** Lets the work that cleanups did not wait for come to its end. */
export function finishCleanups(isFloating: () => boolean): Promise<void> {
  return waitWhile(isFloating, ENDING)
}

/** Lets each timer that is left and due soon fire once more, to see what it throws. */
export async function awaitLateWork(rig: Rig): Promise<void> {
  const delays = timersOf(rig, LATE).map(({ delay }) => delay!)
  await sleep(delays.reduce((longest, delay) => Math.max(longest, delay), 0) + BRIEF_DELAY)
  await finishLoading(rig)
}
