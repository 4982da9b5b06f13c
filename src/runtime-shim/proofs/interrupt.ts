import { setImmediate as idle } from 'node:timers/promises'

/** Starts one action of the host, and a second one while the first still waits at its first gate. */
export async function interrupt(action: () => Promise<void>, interruption: () => Promise<void>): Promise<void> {
  // Asked for before the action starts, so that it comes before the turn in which the action opens a gate.
  const waiting = idle()
  await Promise.all([action(), waiting.then(interruption)])
}
