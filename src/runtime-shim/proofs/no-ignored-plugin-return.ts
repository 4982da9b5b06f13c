import { tickAroundUnload } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const noIgnoredPluginReturn: Proof = [
  {
    title: 'A returned disposer',
    fault: 'The disposer is dropped, so the timer still fires after unload.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function poll(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const timer = setInterval(poll, 1000)
        return () => clearInterval(timer)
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
    title: 'A returned promise',
    fault: 'The plugin counts as loaded while it is still connecting.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function connect(): Promise<void>
      declare function serve(ctx: Context): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        return start(ctx)
      }

      async function start(ctx: Context) {
        await connect()
        serve(ctx)
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        await connect()
        serve(ctx)
      }
    `,
    showsFault: trace => trace.has('load-', 'connect-'),
    didItsJob: trace => trace.has('connect-', 'serve', 'load-'),
  },
]
