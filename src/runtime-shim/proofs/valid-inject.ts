import { loadBesideWebServer } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const validInject: Proof = [
  {
    title: '`required` and `optional`',
    fault: 'The plugin waits for services named `required` and `optional`, and never starts.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import type {} from '@deepseek-ai/dsh-host-webserver'
      declare function serve(server: object): void
    `,
    wrong: ts`
      export const inject = { required: ['webServer'], optional: ['tools'] }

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
    showsFault: trace => !trace.has('serve') && trace.errors.every(message => message.includes('never became active')),
    didItsJob: trace => trace.has('serve'),
  },
  {
    title: 'A default export',
    fault: 'The loader takes the default export, which has no `inject`, so the read throws.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import type {} from '@deepseek-ai/dsh-host-webserver'
      declare function serve(server: object): void
    `,
    wrong: ts`
      export const inject = ['webServer']

      export default function apply(ctx: Context) {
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
    title: 'A package name',
    fault: 'No service has that name, so the plugin never starts.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function start(): void
    `,
    wrong: ts`
      export const inject = ['@deepseek-ai/dsh-host-webserver']

      export function apply(ctx: Context) {
        start()
      }
    `,
    right: ts`
      export const inject = ['webServer']

      export function apply(ctx: Context) {
        start()
      }
    `,
    drive: loadBesideWebServer,
    showsFault: trace => !trace.has('start') && trace.errors.every(message => message.includes('never became active')),
    didItsJob: trace => trace.has('start'),
  },
  {
    title: 'The plugin\'s own service',
    fault: 'The plugin waits for a service that only its own body provides, and never starts.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function start(): void
    `,
    wrong: ts`
      export const inject = ['bookmarks']

      export function apply(ctx: Context) {
        ctx.provide('bookmarks', { urls: [] })
        start()
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.provide('bookmarks', { urls: [] })
        start()
      }
    `,
    showsFault: trace => !trace.has('start') && trace.errors.every(message => message.includes('never became active')),
    didItsJob: trace => trace.has('start'),
  },
  {
    title: 'A default export with no `apply`',
    fault: 'The loader takes the default export, which is no plugin.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function start(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        start()
      }

      export default { name: 'clock' }
    `,
    right: ts`
      export const name = 'clock'

      export function apply(ctx: Context) {
        start()
      }
    `,
    drive: host => host.load(),
    showsFault: trace => trace.threw('invalid plugin'),
    didItsJob: trace => trace.has('start'),
  },
]
