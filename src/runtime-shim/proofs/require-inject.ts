import { loadBesideWebServer } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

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
]
