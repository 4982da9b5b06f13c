import type { CordisContext, Mounted } from './cordis.js'

export interface Scope<Context> {
  ctx: Context
  /** The Fiber's own disposer, which an effect can adopt. */
  rawDispose: () => unknown
  /** Gives every caller one promise of the whole teardown. */
  dispose(): Promise<void>
}

function scope(): void {}

/**
 * The lifetime half of `createScope` from `@deepseek-ai/dsh-scope`, for any Cordis 4.
 * The original's other arguments, a key and a parent, only route events and own nothing.
 */
export function createScope<Context extends object>(ctx: Context): Scope<Context> {
  if (!('fiber' in ctx)) throw new Error('@deepseek-ai/dsh-scope needs Cordis 4')
  const fiber = (ctx as unknown as CordisContext).plugin(scope) as Mounted & { await(): Promise<unknown> }
  let teardown: Promise<void> | undefined
  const tearDown = async (): Promise<void> => {
    await fiber.dispose()
    // The disposer returns at once if someone else has called it already.
    await fiber.await()
  }
  return { ctx: fiber.ctx as unknown as Context, rawDispose: fiber.dispose, dispose: () => teardown ??= tearDown() }
}
