import { loadAndUnload, tickAroundUnload } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const validEffectResult: Proof = [
  {
    title: 'A plugin that resolves to an object',
    fault: 'The plugin fails with "Invalid effect" and is torn down at once.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function connect(): Promise<void>
      declare function disconnect(): void
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        await connect()
        ctx.effect(() => disconnect)
        return { ready: true }
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        await connect()
        ctx.effect(() => disconnect)
      }
    `,
    showsFault: trace => trace.threw('Invalid effect'),
    didItsJob: trace => trace.has('connect-', 'unload+', 'disconnect'),
  },
  {
    title: 'An arrow function that returns a Fiber',
    fault: 'The callback fails with "Invalid effect", and takes the panel down with it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function closePanel(): void

      const panel = (ctx: Context) => { ctx.effect(() => closePanel) }
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.inject(['settings'], inner => inner.plugin(panel))
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.inject(['settings'], inner => { inner.plugin(panel) })
      }
    `,
    async drive(host) {
      await host.provide('settings', {})
      await loadAndUnload(host)
    },
    showsFault: trace => trace.threw('Invalid effect'),
    didItsJob: trace => trace.has('unload+', 'closePanel'),
  },
  {
    title: 'An effect that returns a timer',
    fault: 'The plugin fails with "Invalid effect", and nothing ever clears the timer.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function poll(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => setInterval(poll, 1000))
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => {
          const timer = setInterval(poll, 1000)
          return () => clearInterval(timer)
        })
      }
    `,
    drive: tickAroundUnload,
    showsFault: trace => trace.threw('Invalid effect'),
    didItsJob: trace => trace.has('poll', 'unload+', 'clearInterval'),
  },
  {
    title: 'A yielded Fiber',
    fault: 'The plugin fails with "Invalid effect" before the panel has opened.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function closePanel(): void

      const panel = (ctx: Context) => { ctx.effect(() => closePanel) }
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          yield ctx.plugin(panel)
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          yield ctx.plugin(panel).dispose
        })
      }
    `,
    showsFault: trace => trace.threw('Invalid effect'),
    didItsJob: trace => trace.has('unload+', 'closePanel'),
  },
]
