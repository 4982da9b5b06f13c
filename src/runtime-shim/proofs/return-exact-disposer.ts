import type { Mounted } from '../cordis.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const returnExactDisposer: Proof = [
  {
    title: 'A caller that composes',
    fault: 'The caller yields what it was given, and the store still closes during `flush`.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function flush(): Promise<void>
      declare function closeStore(): Promise<void>

      // In another package:
      export function compose(ctx: Context, open: (ctx: Context) => () => unknown) {
        ctx.effect(function* () {
          yield open(ctx)
          yield flush
        })
      }
    `,
    wrong: ts`
      export function openStore(ctx: Context) {
        const dispose = ctx.effect(() => closeStore)
        return () => dispose()
      }
    `,
    right: ts`
      export function openStore(ctx: Context) {
        return ctx.effect(() => closeStore)
      }
    `,
    async drive(host) {
      const { compose, openStore } = host.exports as Record<string, (...args: unknown[]) => void>
      let caller: Mounted
      await host.act('load', () => caller = host.root.plugin((ctx: unknown) => compose!(ctx, openStore)))
      await host.act('unload', () => caller.dispose())
    },
    showsFault: trace => trace.has('closeStore+', 'flush-'),
    didItsJob: trace => trace.has('flush-', 'closeStore+', 'closeStore-', 'unload-'),
  },
  {
    title: 'A caller that waits',
    fault: 'The caller awaits the disposer, and goes on while the store is still closing.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function closeStore(): Promise<void>
      declare function removeFiles(): void

      export async function apply(ctx: Context) {
        const close = openStore(ctx)
        await close()
        removeFiles()
      }
    `,
    wrong: ts`
      export function openStore(ctx: Context) {
        const dispose = ctx.effect(() => closeStore)
        return () => void dispose()
      }
    `,
    right: ts`
      export function openStore(ctx: Context) {
        return ctx.effect(() => closeStore)
      }
    `,
    showsFault: trace => trace.has('removeFiles', 'closeStore-'),
    didItsJob: trace => trace.has('closeStore-', 'removeFiles'),
  },
]
