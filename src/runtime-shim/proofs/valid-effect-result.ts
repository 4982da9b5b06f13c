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
  {
    title: 'A service method that returns an object',
    fault: '`settings.register` ends with the plugin by itself, and returns a handle that is no disposer.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import type { SettingsNamespace } from '@deepseek-ai/dsh-settings'
      import Schema from '@deepseek-ai/schemastery'

      export const inject = ['settings']
      const notes = 'notes' as SettingsNamespace
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => ctx.settings.register(notes, Schema.object({})))
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.settings.register(notes, Schema.object({}))
      }
    `,
    modules: { '@deepseek-ai/schemastery': { object: () => ({}) } },
    async drive(host) {
      const register = (): object => {
        host.mark('register')
        return { get() {}, watch() {}, update() {}, replace() {} }
      }
      // dsh runs on Cordis 4 only, so on Cordis 3 nothing provides this service.
      if (host.runtime.major === 4) await host.provide('settings', { register })
      await host.load()
    },
    showsFault: trace => trace.threw('Invalid effect'),
    didItsJob: trace => trace.has('register'),
  },
]
