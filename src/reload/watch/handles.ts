// What each kind of Node's resources means to a plugin, by the type that async_hooks gives it.
import { clearImmediate, clearTimeout } from 'node:timers'
import type { Held, Ledger } from './ledger.js'
import type { Origin } from './origins.js'

/** A timer this short only puts work off for a moment. It is waited for, and counts only if others keep following it. */
export const BRIEF_DELAY = 10
/** For what closes within a few turns of the event loop. */
const CLOSING = 100
/** For what needs another thread, process or peer to end. */
export const ENDING = 2000

const TIMER_MODULES = /^node:(?:internal\/)?timers/
const CONNECTION_POOLS = /^node:_http_agent|[\\/]undici[\\/]/

/** The members of Node's resources that are read here. */
export interface Resource {
  _destroyed?: boolean
  _idleTimeout?: number
  _repeat?: unknown
  pid?: number
  hasRef?(): boolean | undefined
  close?(): void
  destroy?(): void
  kill?(signal: number): void
  stop?(): void
  stopThread?(): void
}

export function heldOf(type: string, resource: Resource, origin: Origin, ledger: Ledger): Held | undefined {
  const handle = (what: string, release: string, rest?: Partial<Held>): Held => ({
    kind: 'handle',
    origin,
    rule: 'no-unowned-resource',
    grace: CLOSING,
    describe: () => what,
    advice: `Call \`${release}\` in the cleanup of a \`ctx.effect\`.`,
    maker: () => ledger.requesterOf(origin),
    isAlive: () => true,
    release: () => close(resource),
    ...rest,
  })
  const timer = (): Partial<Held> => ({ maker: () => ledger.callerOf(origin, TIMER_MODULES), isAlive: () => !resource._destroyed })

  switch (type) {
    case 'Timeout': {
      const delay = resource._idleTimeout ?? 0
      const common = { ...timer(), delay, release: () => clearTimeout(resource as NodeJS.Timeout) }
      if (resource._repeat) return handle('this interval is still running', 'clearInterval', { ...common, kind: 'interval', grace: 0 })
      const grace = delay <= BRIEF_DELAY ? CLOSING : 0
      return handle(`this timer (${delay} ms) is still pending`, 'clearTimeout', { ...common, kind: 'timer', grace })
    }
    case 'Immediate':
      return handle('this `setImmediate` loop is still running', 'clearImmediate', {
        ...timer(), kind: 'timer', delay: 0, release: () => clearImmediate(resource as NodeJS.Immediate),
      })
    case 'TCPSERVERWRAP':
    case 'PIPESERVERWRAP':
      return handle('this server is still listening', 'server.close()', { kind: 'server' })
    case 'TCPWRAP':
    case 'PIPEWRAP':
      return handle('this connection is still open', 'socket.destroy()', {
        grace: ENDING,
        maker: () => isNodesSocket(resource, ledger, origin) ? 'node' : ledger.requesterOf(origin),
      })
    case 'UDPWRAP':
      return handle('this UDP socket is still open', 'socket.close()')
    case 'FSEVENTWRAP':
      return handle('this file watcher is still open', 'watcher.close()')
    case 'STATWATCHER':
      return handle('this file is still being watched', 'unwatchFile')
    case 'PROCESSWRAP':
      return handle('this child process is still running', 'child.kill()', {
        kind: 'child', grace: ENDING, release: () => resource.kill?.(9),
      })
    case 'WORKER':
      return handle('this worker is still running', 'worker.terminate()', { grace: ENDING, release: () => resource.stopThread?.() })
    case 'MESSAGEPORT':
      return handle('this message channel is still open', 'close()', {
        maker: () => ledger.callerOf(origin, /^node:internal\/worker\/io/),
        isAlive: () => resource.hasRef?.() === true,
      })
    default:
      return undefined
  }
}

/** A standard stream, a child's pipe, or a connection that a pool keeps idle for the next request. */
function isNodesSocket(resource: Resource, { origins }: Ledger, origin: Origin): boolean {
  if (origins.callsOf(origin).some(({ file }) => /^node:internal\/(?:child_process|bootstrap\/switches)/.test(file))) return true
  return !resource.hasRef?.() && origins.callsOf(origin).some(({ file }) => CONNECTION_POOLS.test(file))
}

/** Goes through the server, socket or watcher that owns the handle, so that it learns of it. */
function close(resource: Resource): void {
  const key = Object.getOwnPropertySymbols(resource).find(symbol => symbol.description === 'owner_symbol')
  const owner = (key && Reflect.get(resource, key) as Resource | undefined) ?? resource
  if (owner.destroy) owner.destroy()
  else if (owner.stop) owner.stop()
  else (owner.close ? owner : resource).close?.()
}
