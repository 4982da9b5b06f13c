// Watches the Fibers of one root context. Only its own objects are wrapped, and every call goes on to the real Cordis.
import { types } from 'node:util'
import type { Ledger } from './ledger.js'
import { derive, type Origin, type Run, type Scope, type Task } from './origins.js'

/** The part of a context that the check calls, on Cordis 3 and 4. */
export interface Context {
  [member: string]: unknown
  plugin(plugin: unknown, config?: unknown): { dispose(): unknown }
  on(event: string, listener: (...args: never[]) => unknown, options?: object): unknown
  get(name: string, strict?: boolean): unknown
  effect(body: () => () => unknown): () => unknown
}

export interface FiberEvents {
  onFailure(reason: unknown, task: Task, during: 'set-up' | 'cleanup'): void
  /** One of the plugin's Fibers is about to start. */
  onStart(): void
}

export interface Mounted<Fiber = object> {
  fiber: Fiber
  dispose(): unknown
}

export interface Waiting {
  origin: Origin
  services: string[]
}

/** The service itself, behind the view that Cordis gives each caller. */
export function originalOf(service: object): object {
  return Reflect.get(service, Symbol.for('cordis.original')) as object | undefined ?? service
}

export abstract class Fibers<Fiber extends object = object> {
  /** The number of the load that is next or under way. */
  load = 0
  /** Asynchronous set-ups and cleanups that have not ended. */
  readonly setUps = new Set<Task>()
  readonly cleanups = new Set<Task>()
  /** The events that the plugin has listened to, and those of them that have reached it. */
  readonly listened = new Set<string>()
  readonly heard = new Set<string>()
  /** The services that others than the plugin provide. */
  readonly hostServices = new Set<string>()
  /** Where each Fiber was mounted, in that order. */
  protected readonly mountedAt = new Map<Fiber, Origin>()
  readonly #runs = new Map<object, Run>()

  constructor(readonly root: Context, protected readonly ledger: Ledger, protected readonly events: FiberEvents) {}

  abstract start(): Promise<void>
  abstract stop(): unknown
  abstract provide(ctx: Context, name: string, service: unknown): void
  /** Resolves when no Fiber is loading or unloading. */
  abstract settle(): Promise<void>
  /** Mounts a plugin with further services to wait for, as a patch file can give them. */
  abstract mount(plugin: unknown, config: unknown, inject: readonly string[]): Mounted<Fiber>
  abstract stateOf(fiber: Fiber): 'waiting' | 'active' | 'failed' | 'other'
  abstract errorOf(fiber: Fiber): unknown
  abstract requiredBy(fiber: Fiber): string[]
  /** Restarts the plugin if that would leave something behind that a fresh mount does not. */
  abstract restartIfTelling(fiber: Fiber): Promise<unknown> | undefined
  protected abstract isDisposed(fiber: Fiber): boolean

  /** The Fibers that have not started, with the services that they lack. */
  waiting(): Waiting[] {
    return [...this.mountedAt].filter(([fiber]) => this.stateOf(fiber) === 'waiting').map(([fiber, origin]) => (
      { origin, services: this.requiredBy(fiber).filter(name => this.root.get(name) === undefined) }
    ))
  }

  /** The Fibers that have failed, and where each was mounted. */
  failed(): { reason: unknown, origin: Origin }[] {
    return [...this.mountedAt].filter(([fiber]) => this.stateOf(fiber) === 'failed')
      .map(([fiber, origin]) => ({ reason: this.errorOf(fiber), origin }))
  }

  /** The services that the plugin or a child of it injects. */
  injected(): Set<string> {
    const own = [...this.mountedAt].filter(([fiber, { scope }]) => scope.owner === 'plugin' && !this.isDisposed(fiber))
    return new Set(own.flatMap(([fiber]) => this.requiredBy(fiber)))
  }

  hasStarted(fiber: Fiber): boolean {
    return this.#runs.has(fiber)
  }

  /** Notes a new Fiber. False if it is known. */
  protected meet(fiber: Fiber): boolean {
    const { origins } = this.ledger
    if (this.mountedAt.has(fiber)) return false
    this.mountedAt.set(fiber, origins.here(origins.scope ?? { owner: 'host', load: 0 }))
    return true
  }

  /** The origin of the code that a Fiber runs at its start. */
  protected enter(fiber: Fiber): Origin {
    const mounted = this.mountedAt.get(fiber)!
    let run = this.#runs.get(fiber)
    if (!run || run.isOver) this.#runs.set(fiber, run = { fiber, isOver: false, isDisposed: () => this.isDisposed(fiber) })
    if (mounted.scope.owner === 'plugin') this.events.onStart()
    return derive(mounted, { owner: mounted.scope.owner, load: this.load, run })
  }

  protected leave(fiber: Fiber): void {
    const run = this.#runs.get(fiber)
    if (run) run.isOver = true
  }

  /** Calls a set-up or a cleanup in its scope, and sees how it ends. The result is passed on untouched, so Cordis's timing is. */
  protected perform(task: Task, during: 'set-up' | 'cleanup', action: () => unknown): unknown {
    const pending = during === 'set-up' ? this.setUps : this.cleanups
    const fail = (reason: unknown): void => this.events.onFailure(reason, task, during)
    try {
      const result = this.ledger.origins.within(task.origin, action)
      if (types.isPromise(result)) {
        pending.add(task)
        this.ledger.origins.within(OUTSIDE, () => void result.then(undefined, fail).then(() => pending.delete(task)))
      }
      return result
    } catch (reason) {
      fail(reason)
      throw reason
    }
  }

  protected watchCleanup(cleanup: () => unknown, origin: Origin): () => unknown {
    return () => {
      const scope: Scope = { ...origin.scope }
      scope.cleanup = { fn: cleanup, origin: derive(origin, scope) }
      return this.perform(scope.cleanup, 'cleanup', cleanup)
    }
  }

  /** Enters an effect that the plugin opens on another Fiber than the one that is running. */
  protected watchEffect(fiber: Fiber, dispose: () => unknown, label: unknown, isHeld: () => boolean): void {
    const { ledger } = this
    ledger.effects++
    const scope = ledger.origins.scope
    if (scope?.owner !== 'plugin' || !scope.run || this.isSameFiber(scope.run.fiber, fiber)) return
    const origin = ledger.origins.here(scope)
    const what = typeof label === 'string' && label !== 'anonymous' ? `\`${label}\`` : 'effect'
    ledger.held.add({
      kind: 'effect',
      origin,
      rule: 'no-outer-context',
      grace: 0,
      describe: () => `this ${what} is still in force, on a context that outlives the code that made it`,
      advice: 'Register it on the context that this code was given.',
      maker: () => ledger.callerOf(origin),
      isAlive: isHeld,
      release: () => void dispose(),
    })
  }

  protected isSameFiber(one: object, other: object): boolean {
    return one === other
  }

  /** Has each listener run in the scope that registered it, whoever emits the event. */
  protected watchEvents(service: object, isCleanup: (event: unknown) => boolean): void {
    const { origins } = this.ledger
    this.ledger.wrap(originalOf(service), 'on', (proceed, args) => {
      const [event, listener, ...rest] = args
      const scope = origins.scope
      if (!scope || typeof listener !== 'function' || isCleanup(event)) return proceed(args)
      const origin = origins.here(scope)
      const name = String(event)
      if (scope.owner === 'plugin') this.listened.add(name)
      const scoped = new Proxy(listener, {
        apply: (_, self: unknown, values: unknown[]): unknown => {
          if (scope.owner === 'plugin') this.heard.add(name)
          return origins.within(origin, (): unknown => Reflect.apply(listener, self, values))
        },
      })
      return proceed([event, scoped, ...rest])
    })
  }

  protected watchProviders(method: 'provide' | 'set'): void {
    this.ledger.wrap(originalOf(this.root.reflect as object), method, (proceed, args) => {
      if (this.ledger.origins.scope?.owner === 'host') this.hostServices.add(String(args[0]))
      return proceed(args)
    })
  }
}

/** For the check's own promises, which must not count as the plugin's. */
const OUTSIDE: Origin = { scope: { owner: 'host', load: 0 }, depth: 0 }
