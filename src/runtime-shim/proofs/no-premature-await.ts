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
]
