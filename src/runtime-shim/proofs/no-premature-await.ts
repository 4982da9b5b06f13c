import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const noPrematureAwait: Proof = [
  {
    title: 'A disposer that is not called',
    fault: 'The lock is still held when the next step begins.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function unlock(): Promise<void>
      declare function handOver(): void
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        const release = ctx.effect(() => unlock)
        await release
        handOver()
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        const release = ctx.effect(() => unlock)
        await release()
        handOver()
      }
    `,
    showsFault: trace => trace.has('handOver', 'unlock-'),
    didItsJob: trace => trace.has('unlock-', 'handOver'),
  },
  {
    title: '`ctx.emit()`',
    fault: 'The backup starts while a listener is still saving.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'backup/before'(): Promise<void> } }
      declare function save(): Promise<void>
      declare function backUp(): void
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        ctx.on('backup/before', save)
        await ctx.emit('backup/before')
        backUp()
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        ctx.on('backup/before', save)
        await ctx.parallel('backup/before')
        backUp()
      }
    `,
    showsFault: trace => trace.has('backUp', 'save-'),
    didItsJob: trace => trace.has('save-', 'backUp'),
  },
  {
    title: '`fiber.update()`',
    fault: 'The query is sent before the client has reconnected.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function connect(url: string): Promise<void>
      declare function query(): void

      const client = (_: Context, config: { url: string }) => connect(config.url)
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        const fiber = ctx.plugin(client, { url: 'old' })
        await fiber
        await fiber.update({ url: 'new' })
        query()
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        const fiber = ctx.plugin(client, { url: 'old' })
        await fiber
        await fiber.update({ url: 'new' })
        await fiber.await()
        query()
      }
    `,
    rightOnCordis3: ts`
      import type { Context } from 'cordis'
      declare function connect(url: string): Promise<void>
      declare function query(): void

      // Cordis 3 cannot wait for an update, so the plugin keeps its own promise.
      let connecting: Promise<void> | undefined
      const client = (_: Context, config: { url: string }) => { connecting = connect(config.url) }

      export async function apply(ctx: Context) {
        const fork = ctx.plugin(client, { url: 'old' })
        await connecting
        fork.update({ url: 'new' })
        await connecting
        query()
      }
    `,
    showsFault: trace => trace.has('query', 'connect(new)-'),
    didItsJob: trace => trace.has('connect(new)-', 'query'),
  },
  {
    title: 'A second call of a disposer',
    fault: 'Only the first call gives the cleanup\'s promise, so the file is published before it is saved.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function save(): Promise<void>
      declare function publish(): void
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        const stop = ctx.effect(() => save)
        void stop()
        await stop()
        publish()
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        const stop = ctx.effect(() => save)
        const stopped = stop()
        await stopped
        publish()
      }
    `,
    showsFault: trace => trace.has('publish', 'save-'),
    didItsJob: trace => trace.has('save-', 'publish'),
  },
  {
    title: 'A second `fiber.dispose()`',
    fault: 'The child is already being disposed, so the second call waits for nothing.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function save(): Promise<void>
      declare function publish(): void

      const recorder = (ctx: Context) => { ctx.effect(() => save) }
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        const fiber = ctx.plugin(recorder)
        await fiber.await()
        void fiber.dispose()
        await fiber.dispose()
        publish()
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        const fiber = ctx.plugin(recorder)
        await fiber.await()
        void fiber.dispose()
        await fiber.await()
        publish()
      }
    `,
    showsFault: trace => trace.has('publish', 'save-'),
    didItsJob: trace => trace.has('save-', 'publish'),
  },
  {
    title: '`ctx.inject()`',
    fault: 'The service is not there yet, and the `await` does not wait for it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Context { broker: { url: string } } }
      declare function announce(url: string): void
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        let url = 'unknown'
        await ctx.inject(['broker'], inner => { url = inner.broker.url })
        announce(url)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.inject(['broker'], inner => { announce(inner.broker.url) })
      }
    `,
    async drive(host) {
      await host.load()
      await host.provide('broker', { url: 'broker.sock' })
    },
    showsFault: trace => trace.has('announce(unknown)'),
    didItsJob: trace => trace.has('announce(broker.sock)'),
  },
]
