import { tickAroundUnload } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const noUnownedResource: Proof = [
  {
    title: 'An interval',
    fault: 'The timer still fires after unload.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function poll(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        setInterval(poll, 1000)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const timer = setInterval(poll, 1000)
        ctx.effect(() => () => clearInterval(timer))
      }
    `,
    drive: tickAroundUnload,
    showsFault: trace => trace.has('unload-', 'poll'),
    didItsJob: trace => trace.has('poll', 'unload+', 'clearInterval'),
  },
  {
    title: 'A `process` listener',
    fault: 'After one reload, each signal is handled twice.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function reopenLog(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        process.on('SIGHUP', reopenLog)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        process.on('SIGHUP', reopenLog)
        ctx.effect(() => () => process.off('SIGHUP', reopenLog))
      }
    `,
    async drive(host) {
      await host.load()
      await host.unload()
      await host.load()
      await host.signal('SIGHUP')
    },
    showsFault: trace => trace.count('reopenLog') > 1,
    didItsJob: trace => trace.has('SIGHUP+', 'reopenLog'),
  },
]
