import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'
import { nodeModules } from './stand-ins.js'

export const noFloatingCleanup: Proof = [
  {
    title: 'A dropped promise',
    fault: 'Unload ends while `flush` is still writing.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function flush(): Promise<void>
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => () => { void flush() })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => () => flush())
      }
    `,
    showsFault: trace => trace.has('unload-', 'flush-'),
    didItsJob: trace => trace.has('flush-', 'unload-'),
  },
  {
    title: 'A missing `await`',
    fault: 'The file is closed while `flush` is still writing to it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function flush(): Promise<void>
      declare function closeFile(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => () => {
          flush()
          closeFile()
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => async () => {
          await flush()
          closeFile()
        })
      }
    `,
    showsFault: trace => trace.has('unload-', 'flush-'),
    didItsJob: trace => trace.has('flush-', 'closeFile', 'unload-'),
  },
  {
    title: 'The last writes',
    fault: 'Unload ends before the logs are written.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { appendFile } from 'node:fs/promises'

      const logs = ['a.log', 'b.log']
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => () => {
          for (const log of logs) void appendFile(log, 'closed')
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => () => Promise.all(logs.map(log => appendFile(log, 'closed'))))
      }
    `,
    modules: nodeModules,
    showsFault: trace => trace.has('unload-', 'append b.log-'),
    didItsJob: trace => trace.has('append a.log-', 'unload-') && trace.has('append b.log-', 'unload-'),
  },
]
