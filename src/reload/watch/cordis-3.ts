import { setImmediate as turn, setTimeout as sleep } from 'node:timers/promises'
import { Fibers, type Context, type Mounted } from './fibers.js'
import { wrapMethod } from './ledger.js'
import type { Origin } from './origins.js'

type Disposer = () => unknown

/** Cordis 3 has one main scope for a plugin, in which its body runs, and a fork for each time that it is mounted. */
interface EffectScope {
  uid: number | null
  status: number
  isActive: boolean
  error?: unknown
  disposables: Disposer[]
  runtime: EffectScope & { plugin: unknown, isReusable?: boolean, inject: Record<string, { required: boolean }> }
  dispose(): unknown
}

interface Lifecycle {
  start(): Promise<void>
  stop(): Promise<void>
  flush(): Promise<void>
  _hooks: Record<string, unknown[]>
}

const FAILED = 3

export class Cordis3Fibers extends Fibers<EffectScope> {
  /** Where each cleanup was handed over. */
  readonly #given = new WeakMap<object, Origin>()

  get #lifecycle(): Lifecycle {
    return this.root.lifecycle as Lifecycle
  }

  async start(): Promise<void> {
    const { root } = this
    for (const main of (root.registry as { values(): Iterable<EffectScope> }).values()) this.#watchEffects(main)
    for (const event of ['internal/runtime', 'internal/fork']) {
      root.on(event, (scope: EffectScope) => {
        if (scope.uid !== null && this.meet(scope)) this.#watch(scope)
      }, { global: true })
    }
    root.on('internal/listener', (event: unknown, listener: Disposer) => {
      if (event === 'dispose') this.#noteGiven(listener)
    }, { global: true, prepend: true })
    // Cordis 3 would print each error that is in the report.
    this.#lifecycle._hooks['internal/error'] = []
    this.watchEvents(this.#lifecycle, event => event === 'dispose')
    this.watchProviders('set')
    await this.#lifecycle.start()
  }

  stop(): unknown {
    return this.#lifecycle.stop()
  }

  provide(ctx: Context, name: string, service: unknown): void {
    (ctx.set as (name: string, service: unknown) => void)(name, service)
  }

  /** Cordis 3 waits for no cleanup, and a plugin cannot make it. So the check does. */
  async settle(): Promise<void> {
    await this.#lifecycle.flush()
    await turn()
    while ([...this.cleanups].some(({ origin }) => origin.scope.owner === 'plugin')) await sleep(5, undefined, { ref: false })
  }

  mount(plugin: unknown, config: unknown): Mounted<EffectScope> {
    const fork = this.root.plugin(plugin, config) as EffectScope
    return { fiber: fork.runtime.isReusable ? fork : fork.runtime, dispose: () => fork.dispose() }
  }

  stateOf(scope: EffectScope): 'waiting' | 'active' | 'failed' | 'other' {
    if (scope.uid === null) return 'other'
    return scope.status === FAILED ? 'failed' : scope.isActive ? 'active' : 'waiting'
  }

  errorOf(scope: EffectScope): unknown {
    return scope.error
  }

  requiredBy({ runtime }: EffectScope): string[] {
    return Object.keys(runtime.inject).filter(name => runtime.inject[name]!.required)
  }

  restartIfTelling(): undefined {
    return undefined
  }

  protected isDisposed(scope: EffectScope): boolean {
    return scope.uid === null
  }

  protected override isSameFiber(one: object, other: object): boolean {
    return (one as EffectScope).runtime === (other as EffectScope).runtime
  }

  #watch(scope: EffectScope): void {
    let origin: Origin | undefined
    this.#watchEffects(scope)
    // The body, `ready` listeners and forks all start through this.
    wrapMethod(scope, 'ensure', (proceed, [callback]) => {
      const task = { fn: scope.runtime.plugin, origin: origin = this.enter(scope) }
      return proceed([() => this.perform(task, 'set-up', callback as Disposer)])
    })
    wrapMethod(scope, 'reset', (proceed, args) => {
      this.leave(scope)
      const isCordis = (dispose: Disposer): boolean => Symbol.for('cordis.static') in dispose
      scope.disposables = scope.disposables.map(dispose => {
        const given = this.#given.get(dispose) ?? origin
        return given && !isCordis(dispose) ? this.watchCleanup(dispose, given) : dispose
      })
      return proceed(args)
    })
  }

  #noteGiven(dispose: Disposer): void {
    const { origins } = this.ledger
    if (origins.scope) this.#given.set(dispose, origins.here(origins.scope))
  }

  #watchEffects(scope: EffectScope): void {
    for (const method of ['effect', 'collect']) {
      wrapMethod(scope, method, (proceed, args) => {
        const result = proceed(args)
        const dispose = scope.disposables.at(-1)!
        this.#noteGiven(dispose)
        this.watchEffect(scope, dispose, args[0], () => scope.disposables.includes(dispose))
        return result
      })
    }
  }
}
