import type { Cordis3Context, Cordis4Context, CordisContext, Mounted } from './cordis.js'
import type { Recorder } from './recorder.js'
import type { Runtime } from './runtime.js'
import type { Sandbox } from './sandbox.js'
import type { Trace } from './trace.js'

/** Plays the application around one plugin. Each action resolves when nothing is left to run. */
export class Host {
  readonly #sandbox: Sandbox
  readonly #recorder: Recorder
  #mounted: Mounted | undefined
  #hasStarted = false
  #awaited: string[] = []

  constructor(readonly runtime: Runtime, readonly root: CordisContext, sandbox: Sandbox, recorder: Recorder) {
    this.#sandbox = sandbox
    this.#recorder = recorder
  }

  get exports(): Record<string, unknown> {
    return this.#sandbox.exports
  }

  /** What has happened so far. */
  get trace(): Trace {
    return this.#recorder.trace
  }

  get mounted(): Mounted {
    if (!this.#mounted) throw new Error('The plugin has not been loaded.')
    return this.#mounted
  }

  /** The services for lack of which the plugin has not started once. @internal */
  get awaited(): readonly string[] {
    return this.#awaited
  }

  mark(label: string): void {
    this.#recorder.record('mark', label)
  }

  /** Starts a step that ends once nothing else can run. */
  hold(label: string): Promise<void> {
    return this.#recorder.hold(label)
  }

  /** Records `action` as a step that ends when its result settles, which may be before the work it began. */
  async act(label: string, action: () => unknown): Promise<void> {
    this.#recorder.record('start', label)
    // Not awaited: an action that never settles leaves its step open instead of hanging the run.
    void new Promise(resolve => resolve(action()))
      .catch(reason => this.#recorder.report('error', reason))
      .then(() => this.#recorder.record('end', label))
    await this.#recorder.settle()
  }

  /** Mounts the source as the Cordis loader does: its default export, else the whole module. */
  load(config?: unknown): Promise<void> {
    return this.act('load', () => {
      this.#mounted = this.root.plugin(this.exports.default ?? this.exports, config)
      this.#watchServices(this.#mounted.ctx)
      return this.runtime.major === 4 ? this.#mounted : (this.root as Cordis3Context).lifecycle.flush()
    })
  }

  unload(): Promise<void> {
    return this.act('unload', () => this.mounted.dispose())
  }

  restart(): Promise<void> {
    return this.act('restart', () => {
      const { ctx } = this.mounted
      return (this.runtime.major === 4 ? (ctx as Cordis4Context).fiber : (ctx as Cordis3Context).runtime).restart()
    })
  }

  /** Calls an exported function with the plugin's context. */
  call(name: string): Promise<void> {
    return this.act(name, () => (this.exports[name] as (ctx: CordisContext) => unknown)(this.mounted.ctx))
  }

  /** Mounts another plugin that provides a service. The root's own services would need no `inject`. */
  async provide(name: string, service: object): Promise<Mounted> {
    this.mark(`provide ${name}`)
    const provider = this.root.plugin((ctx: CordisContext) => {
      if (this.runtime.major === 4) (ctx as Cordis4Context).provide(name, service)
      else (ctx as Cordis3Context).set(name, service)
    })
    await this.#recorder.settle()
    return provider
  }

  emit(event: string): Promise<void> {
    return this.act(`emit ${event}`, () => this.root.emit(event))
  }

  /** Emits an event on the source's `process`. */
  signal(name: string): Promise<void> {
    return this.act(name, () => this.#sandbox.process.emit(name))
  }

  /** Fires each of the source's running intervals once. */
  tick(): Promise<void> {
    return this.act('tick', () => [...this.#sandbox.intervals.values()].forEach(callback => callback()))
  }

  #watchServices(ctx: CordisContext): void {
    const required = this.runtime.major === 4
      ? Object.keys((ctx as Cordis4Context).fiber.inject)
      : Object.entries((ctx as Cordis3Context).runtime.inject).flatMap(([name, { required }]) => required ? [name] : [])
    const update = (): void => {
      this.#awaited = this.#hasStarted ? [] : required.filter(name => (this.root as Cordis3Context).get(name) === undefined)
      this.#hasStarted = this.#awaited.length === 0
    }
    update()
    if (!this.#hasStarted) this.root.on('internal/service', update)
  }
}

export type Steps = Pick<Host, 'mark' | 'hold'>

export type Drive = (host: Host) => Promise<void>

export interface RunOptions {
  /**
   * What the source gets for an import, by specifier. Cordis and `createScope` are there already.
   * A function makes them anew for each run, and can record what is done with them.
   */
  modules?: Record<string, unknown> | ((steps: Steps) => Record<string, unknown>)
}
