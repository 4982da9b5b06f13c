import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const awaitDelete: Proof = [
  {
    title: 'Reloading a plugin',
    fault: 'The new store opens while the old one is still closing.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function openStore(): void
      declare function closeStore(): Promise<void>

      export function apply(ctx: Context) { ctx.plugin(store) }

      function store(ctx: Context) {
        openStore()
        ctx.effect(() => closeStore)
      }
    `,
    wrong: ts`
      export async function reload(ctx: Context) {
        await ctx.registry.delete(store)
        ctx.plugin(store)
      }
    `,
    right: ts`
      export async function reload(ctx: Context) {
        const fibers = [...(ctx.registry.get(store)?.fibers ?? [])]
        ctx.registry.delete(store)
        await Promise.allSettled(fibers.map(fiber => fiber.await()))
        ctx.plugin(store)
      }
    `,
    rightOnCordis3: ts`
      import type { Context } from 'cordis'
      declare function openStore(): void
      declare function closeStore(): Promise<void>

      export function apply(ctx: Context) { ctx.plugin(store) }

      // Cordis 3 keeps no promise of a teardown, so the plugin keeps its own.
      let closing: Promise<void> | undefined

      function store(ctx: Context) {
        openStore()
        ctx.effect(() => () => closing = closeStore())
      }

      export async function reload(ctx: Context) {
        ctx.registry.delete(store)
        await closing
        ctx.plugin(store)
      }
    `,
    async drive(host) {
      await host.load()
      await host.call('reload')
    },
    showsFault: trace => trace.has('reload+', 'openStore', 'closeStore-'),
    didItsJob: trace => trace.has('reload+', 'closeStore-', 'openStore'),
  },
  {
    title: 'Returned from a disposer',
    fault: 'The files are removed while the store is still closing.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function closeStore(): Promise<void>
      declare function removeFiles(): void

      const store = (ctx: Context) => { ctx.effect(() => closeStore) }
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.root.plugin(store)
        ctx.effect(function* () {
          yield removeFiles
          yield () => ctx.registry.delete(store)
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.root.plugin(store)
        ctx.effect(function* () {
          yield removeFiles
          yield async () => {
            const fibers = [...(ctx.registry.get(store)?.fibers ?? [])]
            ctx.registry.delete(store)
            await Promise.allSettled(fibers.map(fiber => fiber.await()))
          }
        })
      }
    `,
    showsFault: trace => trace.has('removeFiles', 'closeStore-'),
    didItsJob: trace => trace.has('closeStore-', 'removeFiles', 'unload-'),
  },
]
