import { setImmediate as idle } from 'node:timers/promises'

/** What Cordis throws at set-up that goes on after such an unload. */
export const INACTIVE = 'cannot create effect on inactive context'

/** Starts one action of the host, and a second one while the first still waits at its first gate. */
export async function interrupt(action: () => Promise<void>, interruption: () => Promise<void>): Promise<void> {
  // Asked for before the action starts, so that it comes before the turn in which the action opens a gate.
  const waiting = idle()
  await Promise.all([action(), waiting.then(interruption)])
}
