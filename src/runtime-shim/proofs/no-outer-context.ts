import { enableTwice } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const noOuterContext: Proof = [
  {
    title: 'A listener in `ctx.inject`',
    fault: 'After the dependency reloads once, each event is handled twice.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'job/done'(): void } }
      declare function record(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.inject(['database'], inner => {
          ctx.on('job/done', record)
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.inject(['database'], inner => {
          inner.on('job/done', record)
        })
      }
    `,
    async drive(host) {
      const database = await host.provide('database', {})
      await host.load()
      await host.act('remove database', database.dispose)
      await host.provide('database', {})
      await host.emit('job/done')
    },
    showsFault: trace => trace.count('record') > 1,
    didItsJob: trace => trace.has('emit job/done+', 'record'),
  },
  {
    title: 'An effect in a child plugin',
    fault: 'The child is gone and its timer still fires.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'watch/stop'(): void } }
      declare function poll(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const watcher = ctx.plugin((child: Context) => {
          const timer = setInterval(poll, 1000)
          ctx.effect(() => () => clearInterval(timer))
        })
        ctx.on('watch/stop', () => { watcher.dispose() })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const watcher = ctx.plugin((child: Context) => {
          const timer = setInterval(poll, 1000)
          child.effect(() => () => clearInterval(timer))
        })
        ctx.on('watch/stop', () => { watcher.dispose() })
      }
    `,
    async drive(host) {
      await host.load()
      await host.tick()
      await host.emit('watch/stop')
      await host.tick()
    },
    showsFault: trace => trace.has('emit watch/stop-', 'poll'),
    didItsJob: trace => trace.has('poll', 'emit watch/stop+', 'clearInterval'),
  },
  {
    title: 'A listener on `ctx.root`',
    fault: 'After one reload, each event is handled twice.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'job/done'(): void } }
      declare function record(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.root.on('job/done', record)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.on('job/done', record)
      }
    `,
    async drive(host) {
      await enableTwice(host)
      await host.emit('job/done')
    },
    showsFault: trace => trace.count('record') > 1,
    didItsJob: trace => trace.has('emit job/done+', 'record'),
  },
  {
    title: 'A view of the outer context',
    fault: '`extend()`, like Koishi\'s `guild()` and `platform()`, makes no new owner, so the listener piles up.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'job/done'(): void } }
      declare function record(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.inject(['database'], inner => {
          ctx.extend().on('job/done', record)
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.inject(['database'], inner => {
          inner.extend().on('job/done', record)
        })
      }
    `,
    async drive(host) {
      const database = await host.provide('database', {})
      await host.load()
      await host.act('remove database', database.dispose)
      await host.provide('database', {})
      await host.emit('job/done')
    },
    showsFault: trace => trace.count('record') > 1,
    didItsJob: trace => trace.has('emit job/done+', 'record'),
  },
  {
    title: 'A listener on an agent\'s context',
    fault: 'The agent outlives the plugin, and the listener still acts on it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' {
        interface Events { 'agent/created'(payload: { agent: { ctx: Context } }): void, 'job/done'(): void }
      }
      declare function record(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.on('agent/created', ({ agent }) => {
          agent.ctx.on('job/done', record)
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.on('agent/created', ({ agent }) => {
          ctx.effect(() => agent.ctx.on('job/done', record))
        })
      }
    `,
    async drive(host) {
      await host.load()
      await host.act('create agent', () => host.root.plugin((ctx: unknown) => { host.root.emit('agent/created', { agent: { ctx } }) }))
      await host.emit('job/done')
      await host.unload()
      await host.emit('job/done')
    },
    showsFault: trace => trace.has('unload-', 'record'),
    didItsJob: trace => trace.has('record', 'unload+'),
  },
]
