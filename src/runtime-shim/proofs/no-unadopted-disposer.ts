import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const noUnadoptedDisposer: Proof = [
  {
    title: 'In an async generator',
    fault: 'The store closes while `flush` is still writing to it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function flush(): Promise<void>
      declare function closeStore(): Promise<void>

      const store = (ctx: Context) => { ctx.effect(() => closeStore) }
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        await ctx.effect(async function* () {
          const fiber = ctx.plugin(store)
          await fiber
          yield fiber.dispose
          yield flush
        })
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        const fiber = ctx.plugin(store)
        await fiber
        ctx.effect(function* () {
          yield fiber.dispose
          yield flush
        })
      }
    `,
    showsFault: trace => trace.has('closeStore+', 'flush-'),
    didItsJob: trace => trace.has('flush-', 'closeStore+', 'closeStore-', 'unload-'),
  },
  {
    title: 'In a generator plugin',
    fault: 'A plugin body has no order: both cleanups start together.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function flush(): Promise<void>
      declare function closeStore(): Promise<void>

      const store = (ctx: Context) => { ctx.effect(() => closeStore) }
    `,
    wrong: ts`
      export function* apply(ctx: Context) {
        yield ctx.plugin(store).dispose
        yield flush
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          yield ctx.plugin(store).dispose
          yield flush
        })
      }
    `,
    showsFault: trace => trace.has('closeStore+', 'flush-'),
    didItsJob: trace => trace.has('flush-', 'closeStore+', 'closeStore-', 'unload-'),
  },
  {
    title: 'Made on another Fiber',
    fault: 'The plugin still holds the store, and closes it without waiting for the scope.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { createScope } from '@deepseek-ai/dsh-scope'
      declare function flush(): Promise<void>
      declare function closeStore(): Promise<void>

      const store = (ctx: Context) => { ctx.effect(() => closeStore) }
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const scope = createScope(ctx, {})
        scope.ctx.effect(function* () {
          yield ctx.plugin(store).dispose
          yield flush
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const scope = createScope(ctx, {})
        scope.ctx.effect(function* () {
          yield scope.ctx.plugin(store).dispose
          yield flush
        })
      }
    `,
    showsFault: trace => trace.has('closeStore+', 'flush-'),
    didItsJob: trace => trace.has('flush-', 'closeStore+', 'closeStore-', 'unload-'),
  },
  {
    title: 'An awaited disposer',
    fault: '`await` gives another function than the one that the fiber holds, so the store closes during `flush`.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function flush(): Promise<void>
      declare function closeStore(): Promise<void>
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        const stop = await ctx.effect(async () => closeStore)
        ctx.effect(function* () {
          yield stop
          yield flush
        })
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        const stop = ctx.effect(async () => closeStore)
        await stop
        ctx.effect(function* () {
          yield stop
          yield flush
        })
      }
    `,
    showsFault: trace => trace.has('closeStore+', 'flush-'),
    didItsJob: trace => trace.has('flush-', 'closeStore+', 'closeStore-', 'unload-'),
  },
  {
    title: 'In `[Service.init]`',
    fault: '`[Service.init]` is a plugin body too: both cleanups start together.',
    prelude: ts`
      import { Service, type Context } from '@deepseek-ai/cordis'
      declare function flush(): Promise<void>
      declare function closeStore(): Promise<void>

      const store = (ctx: Context) => { ctx.effect(() => closeStore) }
    `,
    wrong: ts`
      export default class Notes extends Service {
        constructor(ctx: Context) { super(ctx, 'notes') }
        * [Service.init]() {
          yield this.ctx.plugin(store).dispose
          yield flush
        }
      }
    `,
    right: ts`
      export default class Notes extends Service {
        constructor(ctx: Context) { super(ctx, 'notes') }
        [Service.init]() {
          const { ctx } = this
          ctx.effect(function* () {
            yield ctx.plugin(store).dispose
            yield flush
          })
        }
      }
    `,
    showsFault: trace => trace.has('closeStore+', 'flush-'),
    didItsJob: trace => trace.has('flush-', 'closeStore+', 'closeStore-', 'unload-'),
  },
]
