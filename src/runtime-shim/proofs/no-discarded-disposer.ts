import { enableTwice } from '../drives.js'
import type { Host } from '../host.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'
import { routeTable } from './stand-ins.js'

async function enableTwiceInDsh(host: Host): Promise<void> {
  // dsh runs on Cordis 4 only, so on Cordis 3 nothing provides this service.
  if (host.runtime.major === 4) await host.provide('webServer', routeTable(host))
  await enableTwice(host)
}

export const noDiscardedDisposer: Proof = [
  {
    title: 'A dsh route',
    fault: 'The route outlives the plugin, which then cannot be enabled again.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import type {} from '@deepseek-ai/dsh-host-webserver'

      export const inject = ['webServer']
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.webServer.register({ kind: 'exact', path: '/status', handler() {} })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/status', handler() {} }))
      }
    `,
    drive: enableTwiceInDsh,
    showsFault: trace => trace.threw('duplicate'),
    didItsJob: trace => trace.has('add /status', 'remove /status', 'add /status'),
  },
  {
    title: 'A service named in the settings',
    fault: 'The same happens with any service that does not tie a registration to its caller.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' {
        interface Context { routes: { register(route: { path: string }): () => void } }
      }

      export const inject = ['routes']
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.routes.register({ path: '/status' })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => ctx.routes.register({ path: '/status' }))
      }
    `,
    services: { routes: { untied: ['register'] } },
    async drive(host) {
      await host.provide('routes', routeTable(host))
      await enableTwice(host)
    },
    showsFault: trace => trace.threw('duplicate'),
    didItsJob: trace => trace.has('add /status', 'remove /status', 'add /status'),
  },
  {
    title: 'An effect that does not return it',
    fault: 'The effect has nothing to undo, so the route still outlives the plugin.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import type {} from '@deepseek-ai/dsh-host-webserver'

      export const inject = ['webServer']
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => {
          ctx.webServer.register({ kind: 'exact', path: '/status', handler() {} })
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => {
          return ctx.webServer.register({ kind: 'exact', path: '/status', handler() {} })
        })
      }
    `,
    drive: enableTwiceInDsh,
    showsFault: trace => trace.threw('duplicate'),
    didItsJob: trace => trace.has('add /status', 'remove /status', 'add /status'),
  },
  {
    title: 'A disposer that is stored and forgotten',
    fault: 'Nothing calls the stored disposer on unload, so the route outlives the plugin.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import type {} from '@deepseek-ai/dsh-host-webserver'

      export const inject = ['webServer']
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const disposers: (() => void)[] = []
        disposers.push(ctx.webServer.register({ kind: 'exact', path: '/status', handler() {} }))
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const disposers: (() => void)[] = []
        ctx.effect(() => () => disposers.forEach(dispose => dispose()))
        disposers.push(ctx.webServer.register({ kind: 'exact', path: '/status', handler() {} }))
      }
    `,
    drive: enableTwiceInDsh,
    showsFault: trace => trace.threw('duplicate'),
    didItsJob: trace => trace.has('add /status', 'remove /status', 'add /status'),
  },
  {
    title: 'A listener for `internal/update`',
    fault: 'A restart does not remove the listener, so the next update is handled twice.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function announce(): void

      function onUpdate(...args: any[]) {
        announce()
        // The place of next differs between releases.
        return args.find(arg => typeof arg === 'function')?.()
      }
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.on('internal/update', onUpdate)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => ctx.on('internal/update', onUpdate))
      }
    `,
    async drive(host) {
      await host.load({ level: 'info' })
      await host.restart()
      await host.act('update', () => host.mounted.update({ level: 'debug' }))
    },
    showsFault: trace => trace.count('announce') > 1,
    didItsJob: trace => trace.has('update+', 'announce'),
  },
]
