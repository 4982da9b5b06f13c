import { EventEmitter, getEventListeners } from 'node:events'
import { latched, type Held, type Ledger } from './ledger.js'

type Listener = (...args: unknown[]) => unknown

interface Addition {
  target: object
  event: unknown
  listener: unknown
}

/** The parts of Node through which a call of `on` or `once` passes. */
const PASSES_ON = /^node:(?:events|internal\/streams\/readable)$/
const STANDARD_STREAMS = ['process.stdin', 'process.stdout', 'process.stderr']

/** Enters the plugin's listeners on whatever outlives it: `process`, its streams, and any emitter that two loads have listened to. */
export function watchListeners(ledger: Ledger): void {
  const { origins } = ledger
  // Asked before the same function is added again, to learn whether it had been removed in between.
  const lastAdded = new WeakMap<object, () => boolean>()
  const loadsOf = new WeakMap<object, Set<number>>()

  const enter = ({ target, event, listener }: Addition, remove: string, isThere: () => boolean, release: () => void): void => {
    const scope = origins.scope
    if (scope?.owner !== 'plugin') return
    const origin = origins.here(scope)
    const loads = loadsOf.get(target) ?? new Set()
    if (scope.load > 0) loadsOf.set(target, loads.add(scope.load))
    const name = nameOf(target)
    const isAttached = latched(isThere)
    if (listener instanceof Object) lastAdded.set(listener, isAttached)
    const held: Held = {
      kind: 'listener',
      origin,
      rule: 'no-unowned-resource',
      grace: 0,
      describe: () => `this "${String(event)}" listener is still on ${name ? `\`${name}\`` : 'an emitter that outlives the plugin'}`,
      advice: `Call \`${remove}\` with the same function in the cleanup of a \`ctx.effect\`.`,
      // Node's readline listens to stdin for its caller.
      maker: () => ledger.callerOf(origin, name === 'process.stdin' ? /^node:(?!internal\/bootstrap|net|tty)/ : PASSES_ON),
      isAlive: () => isAttached() && (name !== undefined || (scope.load > 0 && loads.size > 1)),
      release,
    }
    ledger.held.add(held)
  }

  for (const method of ['on', 'addListener', 'prependListener']) {
    ledger.wrap(EventEmitter.prototype, method, (proceed, args, self) => {
      const emitter = self as EventEmitter
      const [event, listener] = args as [string, Listener]
      lastAdded.get(listener)?.()
      const result = proceed(args)
      const count = (): number => EventEmitter.prototype.rawListeners.call(emitter, event).filter(other => other === listener).length
      // The same function may have been added before, by another load or by the host.
      const position = origins.scope ? count() : 0
      enter({ target: emitter, event, listener }, 'off', () => count() >= position, () => emitter.removeListener(event, listener))
      return result
    })
  }

  ledger.wrap(EventTarget.prototype, 'addEventListener', (proceed, args, self) => {
    const target = self as EventTarget
    const [event, listener, options] = args as [string, Listener, { capture?: boolean }?]
    lastAdded.get(listener)?.()
    const result = proceed(args)
    const isAttached = (): boolean => getEventListeners(target, event).includes(listener)
    enter({ target, event, listener }, 'removeEventListener', isAttached, () => target.removeEventListener(event, listener, options))
    return result
  })
}

function nameOf(target: object): string | undefined {
  if (target === process) return 'process'
  // By descriptor: reading `process.stdin` would open it.
  const fd: unknown = Object.getOwnPropertyDescriptor(target, 'fd')?.value
  return typeof fd === 'number' ? STANDARD_STREAMS[fd] : undefined
}
