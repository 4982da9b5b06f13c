import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const noWrappedRawDispose: Proof = [
  {
    title: 'A wrapped scope',
    fault: 'The store closes while `flush` is still writing to it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { createScope } from '@deepseek-ai/dsh-scope'
      declare function flush(): Promise<void>
      declare function closeStore(): Promise<void>
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const scope = createScope(ctx, {})
          scope.ctx.effect(() => closeStore)
          yield () => scope.rawDispose()
          yield flush
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const scope = createScope(ctx, {})
          scope.ctx.effect(() => closeStore)
          yield scope.rawDispose
          yield flush
        })
      }
    `,
    showsFault: trace => trace.has('closeStore+', 'flush-'),
    didItsJob: trace => trace.has('flush-', 'closeStore+', 'closeStore-', 'unload-'),
  },
  {
    title: 'A wrapper that drops the promise',
    fault: 'The store closes during `flush`. The remedy makes the chain wait for the store, so it is a suggestion and no fix.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function flush(): Promise<void>
      declare function closeStore(): Promise<void>
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const stop = ctx.effect(() => closeStore)
          yield () => void stop()
          yield flush
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          yield ctx.effect(() => closeStore)
          yield flush
        })
      }
    `,
    showsFault: trace => trace.has('closeStore+', 'flush-'),
    didItsJob: trace => trace.has('flush-', 'closeStore+', 'closeStore-', 'unload-'),
  },
  {
    title: 'A wrapped listener',
    fault: 'The listener is gone before the last job ends, so `record` never runs.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'job/done'(): void } }
      declare function finishJob(): Promise<void>
      declare function record(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const off = ctx.on('job/done', record)
          yield () => { off() }
          yield () => finishJob().then(() => ctx.emit('job/done'))
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          yield ctx.on('job/done', record)
          yield () => finishJob().then(() => ctx.emit('job/done'))
        })
      }
    `,
    showsFault: trace => trace.has('finishJob-') && !trace.has('record'),
    didItsJob: trace => trace.has('finishJob-', 'record', 'unload-'),
  },
  {
    title: 'A scope\'s `dispose`',
    fault: '`dispose` is itself a wrapper of `rawDispose`, so the store closes during `flush`.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { createScope } from '@deepseek-ai/dsh-scope'
      declare function flush(): Promise<void>
      declare function closeStore(): Promise<void>
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const scope = createScope(ctx, {})
          scope.ctx.effect(() => closeStore)
          yield scope.dispose
          yield flush
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const scope = createScope(ctx, {})
          scope.ctx.effect(() => closeStore)
          yield scope.rawDispose
          yield flush
        })
      }
    `,
    showsFault: trace => trace.has('closeStore+', 'flush-'),
    didItsJob: trace => trace.has('flush-', 'closeStore+', 'closeStore-', 'unload-'),
  },
  {
    title: 'A wrapper that does more',
    fault: 'The store closes while `flush` is still writing to it, and before the wrapper has announced it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function flush(): Promise<void>
      declare function announce(): void
      declare function closeStore(): Promise<void>

      const store = (ctx: Context) => { ctx.effect(() => closeStore) }
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const fiber = ctx.plugin(store)
          yield async () => {
            announce()
            await fiber.dispose()
          }
          yield flush
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const fiber = ctx.plugin(store)
          yield fiber.dispose
          yield announce
          yield flush
        })
      }
    `,
    showsFault: trace => trace.has('closeStore+', 'flush-'),
    didItsJob: trace => trace.has('flush-', 'announce', 'closeStore+', 'closeStore-', 'unload-'),
  },
  {
    title: 'A wrapper in an async generator',
    fault: 'The store closes during `flush`. Unwrapping is not enough here: the generator must be synchronous too.',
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
          yield () => fiber.dispose()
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
    title: 'A disposer typed as a method',
    fault: 'The store closes during `flush`. A method might need its `this`, so the remedy is only suggested.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { createScope } from '@deepseek-ai/dsh-scope'
      declare function flush(): Promise<void>
      declare function closeStore(): Promise<void>

      interface Store { rawDispose(): unknown }

      export function apply(ctx: Context) {
        const scope = createScope(ctx, {})
        scope.ctx.effect(() => closeStore)
        closeAfterFlush(ctx, scope)
      }
    `,
    wrong: ts`
      export function closeAfterFlush(ctx: Context, store: Store) {
        ctx.effect(function* () {
          yield () => store.rawDispose()
          yield flush
        })
      }
    `,
    right: ts`
      export function closeAfterFlush(ctx: Context, store: Store) {
        ctx.effect(function* () {
          yield store.rawDispose
          yield flush
        })
      }
    `,
    showsFault: trace => trace.has('closeStore+', 'flush-'),
    didItsJob: trace => trace.has('flush-', 'closeStore+', 'closeStore-', 'unload-'),
  },
]
