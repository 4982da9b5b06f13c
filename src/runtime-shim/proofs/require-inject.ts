import type { Cordis4Context } from '../cordis.js'
import { loadBesideWebServer } from '../drives.js'
import type { Host } from '../host.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'
import { routeTable } from './stand-ins.js'

type Provider = Cordis4Context & { mixin(service: string, members: string[]): void }

/** Like the timer plugin, it mixes a method of its service into every context. */
async function loadBesideTimer(host: Host): Promise<void> {
  if (host.runtime.major === 4) {
    await host.act('provide timer', () => host.root.plugin((ctx: Provider) => {
      ctx.provide('timer', { interval: () => host.mark('interval') })
      ctx.mixin('timer', ['interval'])
    }))
  }
  await host.load()
}

/** As in dsh, `remote` is a Service, and each of its namespaces is another service with a dotted name. */
async function loadBesideRemote(host: Host): Promise<void> {
  if (host.runtime.major === 4) {
    const { Service } = host.runtime.module as unknown as { Service: new (ctx: Provider, name: string) => object }
    await host.act('provide remote', () => host.root.plugin((ctx: Provider) => { new Service(ctx, 'remote') }))
    await host.provide('remote.notes', { list: () => host.mark('list') })
  }
  await host.load()
}

export const requireInject: Proof = [
  {
    title: 'A required service',
    fault: 'The read throws, although the service is there.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import type {} from '@deepseek-ai/dsh-host-webserver'
      declare function serve(server: object): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        serve(ctx.webServer)
      }
    `,
    right: ts`
      export const inject = ['webServer']

      export function apply(ctx: Context) {
        serve(ctx.webServer)
      }
    `,
    drive: loadBesideWebServer,
    showsFault: trace => trace.threw('without inject'),
    didItsJob: trace => trace.has('serve'),
  },
  {
    title: 'A feature test',
    fault: 'Testing for the service is a read too, and throws.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import type {} from '@deepseek-ai/dsh-host-webserver'
      declare function showLink(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        if (ctx.webServer) showLink()
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        if (ctx.get('webServer')) showLink()
      }
    `,
    drive: loadBesideWebServer,
    showsFault: trace => trace.threw('without inject'),
    didItsJob: trace => trace.has('showLink'),
  },
  {
    title: 'An optional registration',
    fault: 'The test throws. With `ctx.get`, the route would be added only if the server loaded first.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import type {} from '@deepseek-ai/dsh-host-webserver'
      declare function respond(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        if (ctx.webServer) ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/status', handler: respond }))
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.inject(['webServer'], web => {
          web.effect(() => web.webServer.register({ kind: 'exact', path: '/status', handler: respond }))
        })
      }
    `,
    async drive(host) {
      await host.load()
      await host.provide('webServer', routeTable(host))
    },
    showsFault: trace => trace.threw('without inject'),
    didItsJob: trace => trace.has('add /status'),
  },
  {
    title: 'The outer context',
    fault: 'Only the context that the callback is given has the service.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import type {} from '@deepseek-ai/dsh-host-webserver'
      declare function serve(server: object): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.inject(['webServer'], inner => { serve(ctx.webServer) })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.inject(['webServer'], inner => { serve(inner.webServer) })
      }
    `,
    drive: loadBesideWebServer,
    showsFault: trace => trace.threw('without inject'),
    didItsJob: trace => trace.has('serve'),
  },
  {
    title: '`ctx.config`',
    fault: 'Cordis 4 has no such member, so it looks for a service of that name and throws.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function greet(text: string): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        greet(ctx.config.greeting)
      }
    `,
    right: ts`
      export function apply(ctx: Context, config: { greeting: string }) {
        greet(config.greeting)
      }
    `,
    drive: host => host.load({ greeting: 'hello' }),
    showsFault: trace => trace.threw('without inject'),
    didItsJob: trace => trace.has('greet(hello)'),
  },
  {
    title: '`ctx.off()`',
    fault: 'There is no `off`: `ctx.on` returns the function that removes the listener.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'job/done'(): void, 'job/mute'(): void } }
      declare function record(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.on('job/done', record)
        ctx.on('job/mute', () => { ctx.off('job/done', record) })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const off = ctx.on('job/done', record)
        ctx.on('job/mute', () => { off() })
      }
    `,
    async drive(host) {
      await host.load()
      for (const event of ['job/done', 'job/mute', 'job/done']) await host.emit(event)
    },
    showsFault: trace => trace.threw('without inject'),
    didItsJob: trace => trace.count('record') === 1,
  },
  {
    title: 'A timer method',
    fault: '`ctx.interval` is a method of the `timer` service, and reads it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import type {} from '@deepseek-ai/cordis-plugin-timer'
      declare function poll(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.interval(poll, 1000)
      }
    `,
    right: ts`
      export const inject = ['timer']

      export function apply(ctx: Context) {
        ctx.interval(poll, 1000)
      }
    `,
    drive: loadBesideTimer,
    showsFault: trace => trace.threw('without inject'),
    didItsJob: trace => trace.has('interval'),
  },
  {
    title: 'A dotted name',
    fault: 'Each namespace of `remote` is a service of its own.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Context { remote: { notes: { list(): void } } } }
    `,
    wrong: ts`
      export const inject = ['remote']

      export function apply(ctx: Context) {
        ctx.remote.notes.list()
      }
    `,
    right: ts`
      export const inject = ['remote', 'remote.notes']

      export function apply(ctx: Context) {
        ctx.remote.notes.list()
      }
    `,
    drive: loadBesideRemote,
    showsFault: trace => trace.threw('without inject'),
    didItsJob: trace => trace.has('list'),
  },
  {
    title: 'The service of a child',
    fault: 'A plugin cannot read what its child provides, and would wait for ever if it injected it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Context { scores: Map<string, number> } }
      declare function show(scores: object): void

      const store = (ctx: Context) => { ctx.provide('scores', new Map()) }
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        await ctx.plugin(store)
        show(ctx.scores)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.plugin(store)
        ctx.inject(['scores'], inner => { show(inner.scores) })
      }
    `,
    showsFault: trace => trace.threw('without inject'),
    didItsJob: trace => trace.has('show'),
  },
]
