import { tickAroundUnload } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const noCleanupAtSetup: Proof = [
  {
    title: 'The cleanup is the body',
    fault: 'The timer is cleared during load, and never fires.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function poll(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const timer = setInterval(poll, 1000)
        ctx.effect(() => clearInterval(timer))
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const timer = setInterval(poll, 1000)
        ctx.effect(() => () => clearInterval(timer))
      }
    `,
    drive: tickAroundUnload,
    showsFault: trace => trace.has('clearInterval', 'load-'),
    didItsJob: trace => trace.has('poll', 'unload+', 'clearInterval'),
  },
  {
    title: 'A disposer is the body',
    fault: 'The listener is removed during load, and hears nothing.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'job/done'(): void } }
      declare function record(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const off = ctx.on('job/done', record)
        ctx.effect(off)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const off = ctx.on('job/done', record)
        ctx.effect(() => off)
      }
    `,
    async drive(host) {
      await host.load()
      await host.emit('job/done')
    },
    showsFault: trace => !trace.has('record'),
    didItsJob: trace => trace.has('emit job/done+', 'record'),
  },
  {
    title: 'A yielded call',
    fault: 'The lock is released during load, and `flush` later runs without it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function lock(): void
      declare function release(): void
      declare function flush(): Promise<void>
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          lock()
          yield release()
          yield flush
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          lock()
          yield () => release()
          yield flush
        })
      }
    `,
    showsFault: trace => trace.has('release', 'unload+'),
    didItsJob: trace => trace.has('lock', 'unload+', 'flush-', 'release'),
  },
]
