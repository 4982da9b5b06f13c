// Sees what the plugin leaves registered on services that the author gave.
import { EventEmitter } from 'node:events'
import type { Ledger } from '../watch/ledger.js'
import type { Origin } from '../watch/origins.js'
import { watchPatches } from '../watch/patches.js'
import { holdRegistration, isCallback, RETURN_DISPOSER, type Bindings } from './registrations.js'

/** Methods that, by their name, keep what they are given. */
const KEEPS = /^(?:register|subscribe|on|once|add|listen|watch|observe|tap|use|hook|attach|set|push|define|mount)(?![a-z])/
const SHARED_PROTOTYPES: readonly unknown[] = [null, Object.prototype, Function.prototype, EventEmitter.prototype, EventTarget.prototype]
const MAX_VISITS = 100_000

interface Call {
  path: string
  args: unknown[]
  /** Another call may have undone it, as `off` and `unregister` do. */
  mayBeUndone: boolean
}

export class RealServices {
  /** Where the plugin handed a callback to a service. */
  readonly handovers: Origin[] = []
  readonly #watched = new WeakSet<object>()

  constructor(private readonly ledger: Ledger, private readonly bindings: Bindings) {}

  /** `isProvided` tells whether this is still the service of that name. */
  watch(path: string, service: object, isProvided: () => boolean): void {
    if (this.#watched.has(service)) return
    this.#watched.add(service)
    const calls: Call[] = []
    for (const [key, value] of membersOf(service)) {
      const member = `${path}.${key}`
      if (typeof value === 'function' && !/^(?:[A-Z]|constructor$)/.test(key)) {
        this.ledger.wrap(service, key, (proceed, args) => {
          return this.#call({ path: member, args, mayBeUndone: false }, () => proceed(args), { service, calls, isProvided })
        })
        watchPatches(this.ledger, service, key, member)
      } else if (value instanceof Object && [...this.bindings.keys()].some(known => known.startsWith(`${member}.`))) {
        this.watch(member, value, isProvided)
      }
    }
  }

  #call(call: Call, proceed: () => unknown, owner: { service: object, calls: Call[], isProvided(): boolean }): unknown {
    const { ledger } = this
    const { path, args } = call
    const scope = ledger.origins.scope
    if (scope?.owner !== 'plugin' || scope.service) return proceed()
    for (const earlier of owner.calls) {
      earlier.mayBeUndone ||= scope.cleanup !== undefined || (earlier.path !== path && args.some(value => earlier.args.includes(value)))
    }
    const origin = ledger.origins.here(scope)
    const effects = ledger.effects
    const result = ledger.origins.within({ ...origin, scope: { ...scope, service: owner.service } }, proceed)

    const binding = this.bindings.get(path)
    const callback = args.find(isCallback)
    if (callback) this.handovers.push(origin)
    const mayKeep = !binding && ledger.effects === effects && callback !== undefined && KEEPS.test(path.split('.').at(-1)!)
    if (binding !== 'untied' && !mayKeep) return result
    owner.calls.push(call)
    const isKept = (): boolean => callback !== undefined && holds(owner.service, callback)
    if (typeof result !== 'function') {
      const advice = 'Take it off the service in the cleanup of a `ctx.effect`.'
      holdRegistration(ledger, origin, path, { advice, isAlive: () => owner.isProvided() && isKept(), release() {} })
      return result
    }
    let isDisposed = false
    // A service may return the callback itself, as a decorator does.
    const isDisposer = !args.includes(result)
    holdRegistration(ledger, origin, path, {
      advice: RETURN_DISPOSER,
      isAlive: () => owner.isProvided() && !isDisposed && (binding === 'untied' || (isDisposer && !call.mayBeUndone) || isKept()),
      release: () => void (isDisposer && (result as () => unknown)()),
    })
    return !isDisposer ? result : new Proxy(result, {
      apply(dispose, self: unknown, values: unknown[]): unknown {
        isDisposed = true
        return Reflect.apply(dispose, self, values)
      },
    })
  }
}

/** Without calling a getter. */
function membersOf(service: object): Map<string, unknown> {
  const members = new Map<string, unknown>()
  for (let owner: unknown = service; !SHARED_PROTOTYPES.includes(owner); owner = Object.getPrototypeOf(owner)) {
    for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) if (!members.has(key)) members.set(key, value)
  }
  return members
}

/** Whether the service's state leads to a value. Contexts and Fibers are not entered, as they lead to everything. */
function holds(service: object, value: unknown): boolean {
  const reached = new Set<unknown>([service])
  for (const node of reached) {
    if (node === value) return true
    if (reached.size > MAX_VISITS) return false
    if (node !== service && (typeof node !== 'object' || node === null || Symbol.for('cordis.is') in node || isFiber(node))) continue
    if (ArrayBuffer.isView(node)) continue
    if (node instanceof Map || node instanceof Set) for (const entry of node.entries()) reached.add(entry[0]).add(entry[1])
    for (const member of Object.values(Object.getOwnPropertyDescriptors(node))) reached.add(member.value)
  }
  return false
}

function isFiber(node: object): boolean {
  return 'uid' in node && 'runtime' in node
}
