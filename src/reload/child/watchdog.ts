// A thread beside the plugin's, which still runs when the plugin loops for ever.
import { Session } from 'node:inspector'
import { Socket } from 'node:net'
import { BREAK_IN, WATCHDOG_FD } from '../job.js'
import { endProcessTree } from '../processes.js'

/** Only the main thread knows the children that left the group, and on a busy machine it needs time to end them. */
const GRACE_MS = 5000

/** The inspector interrupts whatever the main thread runs, so the function finds that code on its stack. */
function breakIn(isAbandoned: boolean): void {
  const session = new Session()
  session.connectToMainThread()
  session.post('Runtime.evaluate', { expression: `globalThis[Symbol.for('${BREAK_IN}')](${isAbandoned})` })
}

new Socket({ fd: WATCHDOG_FD }).on('data', () => breakIn(false)).on('error', () => {}).on('close', () => {
  breakIn(true)
  setTimeout(() => endProcessTree(process.pid), GRACE_MS)
})
