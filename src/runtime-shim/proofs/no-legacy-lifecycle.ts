import { tickAroundUnload } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const noLegacyLifecycle: Proof = [
  {
    title: 'The `dispose` event',
    fault: 'Nothing emits `dispose`, so the timer still fires after unload.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function poll(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const timer = setInterval(poll, 1000)
        ctx.on('dispose', () => clearInterval(timer))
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
    title: 'The `ready` event',
    fault: 'Nothing emits `ready`, so the plugin never connects.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function connect(): Promise<void>
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.on('ready', async () => { await connect() })
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        await connect()
      }
    `,
    showsFault: trace => !trace.has('connect+'),
    didItsJob: trace => trace.has('connect-', 'unload+'),
  },
  {
    title: '`start` and `stop` of a Service',
    fault: 'Neither method is ever called.',
    prelude: ts`
      import { Service, type Context } from '@deepseek-ai/cordis'
      declare function connect(): Promise<void>
      declare function disconnect(): Promise<void>
    `,
    wrong: ts`
      export default class Database extends Service {
        constructor(ctx: Context) { super(ctx, 'database') }
        async start() { await connect() }
        async stop() { await disconnect() }
      }
    `,
    right: ts`
      export default class Database extends Service {
        constructor(ctx: Context) { super(ctx, 'database') }
        async [Service.init]() {
          await connect()
          return disconnect
        }
      }
    `,
    rightOnCordis3: ts`
      import { Service, type Context } from 'cordis'
      declare function connect(): Promise<void>
      declare function disconnect(): Promise<void>

      export default class Database extends Service {
        constructor(ctx: Context) { super(ctx, 'database') }
        async start() { await connect() }
        async stop() { await disconnect() }
      }
    `,
    showsFault: trace => !trace.has('connect+') || !trace.has('disconnect+'),
    didItsJob: trace => trace.has('connect-', 'unload+', 'disconnect-'),
  },
  {
    title: 'A Service with only `stop`',
    fault: 'Unload does not call it, so the connection stays open.',
    prelude: ts`
      import { Service, type Context } from '@deepseek-ai/cordis'
      declare function disconnect(): void
    `,
    wrong: ts`
      export default class Database extends Service {
        constructor(ctx: Context) {
          super(ctx, 'database')
        }
        stop() { disconnect() }
      }
    `,
    right: ts`
      export default class Database extends Service {
        constructor(ctx: Context) {
          super(ctx, 'database')
          ctx.effect(() => disconnect)
        }
      }
    `,
    showsFault: trace => !trace.has('disconnect'),
    didItsJob: trace => trace.has('unload+', 'disconnect'),
  },
  {
    title: 'The `fork` event',
    fault: 'Nothing emits `fork`, so the plugin never connects.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function connect(): Promise<void>
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.on('fork', () => { connect() })
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        await connect()
      }
    `,
    showsFault: trace => !trace.has('connect+'),
    didItsJob: trace => trace.has('connect-', 'unload+'),
  },
]
