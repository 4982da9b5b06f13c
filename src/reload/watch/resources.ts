import { createHook } from 'node:async_hooks'
import { heldOf, type Resource } from './handles.js'
import type { Held, Ledger } from './ledger.js'
import { derive, type Origin, type Scope } from './origins.js'

/** One operation that ends with one callback. */
const REQUEST = /^(?:FSREQCALLBACK|FSREQPROMISE|FILEHANDLECLOSEREQ|GETADDRINFOREQWRAP|QUERYWRAP|TCPCONNECTWRAP|PIPECONNECTWRAP)$/
/** A stack costs microseconds, which a plugin that awaits a million times would feel. */
const STACKS_PER_SCOPE = 5000

/** Gives every asynchronous resource its origin, and enters those that can leak in the ledger. */
export class Resources {
  /** Reads, writes and look-ups that have not come back. */
  readonly requests = new Map<number, Origin>()
  /** Promises that cleanups made and that have not been settled. */
  readonly cleanupPromises = new Map<number, Origin>()
  /** Called when a child process has been started or has ended. */
  onChildren?: () => void
  /** The code that last began anything. Between two promises there is no current one. */
  lastActive: Origin | undefined
  readonly #open = new Map<number, { held: Held, resource: Resource }>()
  readonly #stacks = new WeakMap<Scope, number>()

  constructor(private readonly ledger: Ledger) {
    const hook = createHook({
      init: (id, type, trigger, resource) => this.#begin(id, type, trigger, resource),
      before: id => {
        this.requests.delete(id)
        const held = this.#open.get(id)?.held
        if (held?.kind === 'timer') held.hasFired = true
      },
      promiseResolve: id => this.cleanupPromises.delete(id),
      destroy: id => this.#end(id),
    }).enable()
    ledger.onClose(() => hook.disable())
  }

  get childPids(): number[] {
    return [...this.#open.values()].flatMap(({ held, resource }) => held.kind === 'child' ? resource.pid ?? [] : [])
  }

  /** Whether any timer or handle is left that could still settle a promise. */
  get canWake(): boolean {
    return [...this.#open.values()].some(({ held }) => held.isAlive())
  }

  #begin(id: number, type: string, trigger: number, resource: Resource): void {
    const { origins } = this.ledger
    const current = origins.current
    if (!current) return this.#accept(id, type, trigger, resource)
    this.lastActive = current
    const { scope } = current
    const isStep = type === 'PROMISE' || type === 'TickObject' || type === 'Microtask'
    if (type === 'CORDIS_SCOPE' || (isStep && !this.#takesStack(scope, type))) return origins.assign(resource, current)
    const origin = origins.here(scope)
    origins.assign(resource, origin)
    if (type === 'PROMISE' && scope.cleanup) this.cleanupPromises.set(id, origin)
    if (isStep) return
    if (REQUEST.test(type)) this.requests.set(id, origin)
    const held = heldOf(type, resource, origin, this.ledger)
    if (held) this.#enter(id, held, resource)
  }

  /** A connection that a server accepts comes from no code. It counts once the server itself has closed. */
  #accept(id: number, type: string, serverId: number, resource: Resource): void {
    const server = this.#open.get(serverId)?.held
    if (server?.kind !== 'server' || (type !== 'TCPWRAP' && type !== 'PIPEWRAP')) return
    const origin = derive(server.origin, server.origin.scope)
    this.ledger.origins.assign(resource, origin)
    this.#enter(id, {
      ...heldOf(type, resource, origin, this.ledger)!,
      describe: () => 'a connection that this server accepted is still open',
      isAlive: () => !this.#open.has(serverId),
    }, resource)
  }

  #takesStack(scope: Scope, type: string): boolean {
    if (scope.owner === 'host' || (scope.load === 0 && type === 'PROMISE')) return false
    const taken = this.#stacks.get(scope) ?? 0
    this.#stacks.set(scope, taken + 1)
    return taken < STACKS_PER_SCOPE
  }

  #enter(id: number, held: Held, resource: Resource): void {
    this.#open.set(id, { held, resource })
    this.ledger.held.add(held)
    // The process has no id yet.
    if (held.kind === 'child' && this.onChildren) process.nextTick(this.onChildren)
  }

  #end(id: number): void {
    this.requests.delete(id)
    this.cleanupPromises.delete(id)
    const held = this.#open.get(id)?.held
    if (!held) return
    this.#open.delete(id)
    this.ledger.held.delete(held)
    if (held.kind === 'child') this.onChildren?.()
  }
}
