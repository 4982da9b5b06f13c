// The parts of Cordis that the shim calls, as structural types: the published declarations must not need Cordis.

/** A mounted plugin: a `Fiber` on Cordis 4, a `ForkScope` on Cordis 3. */
export interface Mounted {
  ctx: CordisContext
  dispose: () => unknown
  update(config: unknown): unknown
}

export interface CordisContext {
  plugin(plugin: unknown, config?: unknown): Mounted
  on(event: string, listener: (...args: unknown[]) => unknown): unknown
  emit(event: string, ...args: unknown[]): void
}

export interface Cordis4Context extends CordisContext {
  fiber: { restart(): unknown, inject: Record<string, unknown> }
  provide(name: string, value: unknown): unknown
  logger: { exporter(exporter: { export(message: { type: string, args: unknown[] }): void }): unknown }
}

export interface Cordis3Context extends CordisContext {
  runtime: { restart(): unknown, inject: Record<string, { required: boolean }> }
  get(name: string): unknown
  set(name: string, value: unknown): unknown
  lifecycle: { start(): Promise<void>, flush(): Promise<void>, _hooks: Record<string, unknown[]> }
}

export interface CordisModule {
  Context: new () => CordisContext
}
