import { NoVerdict } from '../report.js'
import { Fibers, type Context, type Mounted } from './fibers.js'
import { wrapMethod } from './ledger.js'
import type { Origin } from './origins.js'

type Disposer = () => unknown

/** What Cordis makes to run a plugin's body or an effect's. */
interface Runner {
  execute: unknown
  collect: (dispose: Disposer) => void
}

interface Fiber {
  uid: number | null
  state: number
  inject: Record<string, unknown>
  inertia?: Promise<void>
  runtime: { callback: unknown } | null
  dispose(): unknown
  restart(): Promise<unknown>
  _error?: unknown
  _runner?: Runner
  _execute?: unknown
  _disposables?: Iterable<Disposer>
  _hooks?: Record<string, Iterable<unknown> | undefined>
}

const PENDING = 0
const LOADING = 1
const ACTIVE = 2
const FAILED = 3
const UPDATE = 'internal/update'

export class Cordis4Fibers extends Fibers<Fiber> {
  #onNextFiber: ((fiber: Fiber) => void) | undefined

  start(): Promise<void> {
    const { root } = this
    const fiber = root.fiber as Fiber
    if (typeof fiber._execute !== 'function' || !fiber._disposables) {
      throw new NoVerdict('This Cordis is built differently from those that the reload check knows.')
    }
    this.#watch(fiber)
    root.on('internal/plugin', (child: Fiber) => {
      if (child.uid === null) return this.leave(child)
      if (this.meet(child)) this.#watch(child)
      this.#onNextFiber?.(child)
    }, { global: true })
    root.on('internal/status', (child: Fiber) => {
      if (child.state !== LOADING && child.state !== ACTIVE) this.leave(child)
    }, { global: true })
    this.#watchUpdateListeners()
    this.watchEvents(root.events as object, () => false)
    this.watchProviders('provide')
    return Promise.resolve()
  }

  stop(): unknown {
    return (this.root.fiber as Fiber).dispose()
  }

  provide(ctx: Context, name: string, service: unknown): void {
    (ctx.provide as (name: string, service: unknown) => void)(name, service)
  }

  async settle(): Promise<void> {
    for (;;) {
      const busy = [...this.mountedAt.keys()].flatMap(fiber => fiber.inertia ? [fiber.inertia] : [])
      if (busy.length === 0) return
      await Promise.allSettled(busy)
    }
  }

  mount(plugin: unknown, config: unknown, inject: readonly string[]): Mounted<Fiber> {
    let mounted: Fiber | undefined
    this.#onNextFiber = fiber => {
      this.#onNextFiber = undefined
      mounted = fiber
      for (const name of inject) fiber.inject[name] ??= null
    }
    const handle = this.root.plugin(plugin, config)
    return { fiber: mounted!, dispose: () => handle.dispose() }
  }

  stateOf(fiber: Fiber): 'waiting' | 'active' | 'failed' | 'other' {
    if (fiber.uid === null) return 'other'
    if (fiber.state === FAILED || fiber._error) return 'failed'
    return fiber.state === PENDING ? 'waiting' : fiber.state === ACTIVE ? 'active' : 'other'
  }

  errorOf(fiber: Fiber): unknown {
    return fiber._error
  }

  requiredBy(fiber: Fiber): string[] {
    return Object.keys(fiber.inject)
  }

  restartIfTelling(fiber: Fiber): Promise<unknown> | undefined {
    return [...fiber._hooks?.[UPDATE] ?? []].length > 0 ? fiber.restart().catch(() => {}) : undefined
  }

  protected isDisposed(fiber: Fiber): boolean {
    return fiber.uid === null
  }

  #watch(fiber: Fiber): void {
    const { origins } = this.ledger
    const collectBody = fiber._runner?.collect
    wrapMethod(fiber, '_execute', (proceed, args) => {
      const runner = args[0] as Runner
      const isBody = runner === fiber._runner
      const scope = origins.scope
      const origin = isBody ? fiber.runtime && this.enter(fiber) : scope && origins.here(scope)
      if (!origin) return proceed(args)
      runner.collect = this.#watchCollected(isBody ? collectBody! : runner.collect, origin)
      const task = { fn: isBody ? fiber.runtime?.callback : runner.execute, origin }
      // Whoever opens an effect can catch what its body throws at once. Only Cordis sees a rejection.
      if (isBody) return this.perform(task, 'set-up', () => proceed(args))
      const result = proceed(args)
      return this.perform(task, 'set-up', () => result)
    })
    wrapMethod(fiber, 'effect', (proceed, args) => {
      const dispose = proceed(args) as Disposer
      this.watchEffect(fiber, dispose, args[1], () => [...fiber._disposables!].includes(dispose))
      return dispose
    })
  }

  /** An effect's own disposer is left as it is: another effect adopts it by its identity. */
  #watchCollected(collect: Runner['collect'], origin: Origin): Runner['collect'] {
    return dispose => collect(Symbol.for('cordis.effect') in dispose ? dispose : this.watchCleanup(dispose, origin))
  }

  /** Some releases keep a local listener of this event on the Fiber, with no effect to take it off. */
  #watchUpdateListeners(): void {
    const { ledger } = this
    this.root.on('internal/listener', (event: unknown, listener: unknown) => {
      const scope = ledger.origins.scope
      if (event !== UPDATE || scope?.owner !== 'plugin' || !scope.run) return
      const fiber = scope.run.fiber as Fiber
      const origin = ledger.origins.here(scope)
      ledger.held.add({
        kind: 'listener',
        origin,
        rule: 'no-discarded-disposer',
        grace: 0,
        describe: () => `this "${UPDATE}" listener is still on the Fiber, so each restart adds one`,
        advice: 'Return its disposer from a `ctx.effect`.',
        maker: () => ledger.callerOf(origin),
        isAlive: () => fiber.uid !== null && [...fiber._hooks?.[UPDATE] ?? []].includes(listener),
        release() {},
      })
    }, { global: true, prepend: true })
  }
}
