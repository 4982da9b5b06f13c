import { enableTwice, tickAroundUnload } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'
import { nodeModules } from './stand-ins.js'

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
      await enableTwice(host)
      await host.signal('SIGHUP')
    },
    showsFault: trace => trace.count('reopenLog') > 1,
    didItsJob: trace => trace.has('SIGHUP+', 'reopenLog'),
  },
  {
    title: 'A watcher',
    fault: 'After one reload, two watchers are open.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { watch } from 'node:fs'
      declare function reindex(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        watch('notes', reindex)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const watcher = watch('notes', reindex)
        ctx.effect(() => () => watcher.close())
      }
    `,
    modules: nodeModules,
    drive: enableTwice,
    showsFault: trace => trace.count('watch') - trace.count('close') > 1,
    didItsJob: trace => trace.has('watch', 'unload+', 'close', 'watch'),
  },
  {
    title: 'A server',
    fault: 'The old server keeps the port, so the plugin cannot be enabled again.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { createServer } from 'node:http'
      declare function respond(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const server = createServer(respond)
        server.listen(8080)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const server = createServer(respond)
        server.listen(8080)
        ctx.effect(() => () => server.close())
      }
    `,
    modules: nodeModules,
    drive: enableTwice,
    showsFault: trace => trace.threw('in use'),
    didItsJob: trace => trace.has('listen', 'unload+', 'close', 'listen'),
  },
]
