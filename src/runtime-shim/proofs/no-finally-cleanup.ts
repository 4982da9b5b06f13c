import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const noFinallyCleanup: Proof = [
  {
    title: 'Cleanup in `finally`',
    fault: 'The lock is released during load, and `flush` later runs without it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function lock(): void
      declare function unlock(): void
      declare function flush(): Promise<void>
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          lock()
          try {
            yield flush
          } finally {
            unlock()
          }
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          lock()
          yield unlock
          yield flush
        })
      }
    `,
    showsFault: trace => trace.has('unlock', 'unload+'),
    didItsJob: trace => trace.has('lock', 'unload+', 'flush-', 'unlock'),
  },
  {
    title: 'Cleanup by `using`',
    fault: '`using` ends with the generator, which is during load.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function unlock(): void
      declare function flush(): Promise<void>
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          using lock = { [Symbol.dispose]: unlock }
          yield flush
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const lock = { [Symbol.dispose]: unlock }
          yield () => lock[Symbol.dispose]()
          yield flush
        })
      }
    `,
    showsFault: trace => trace.has('unlock', 'unload+'),
    didItsJob: trace => trace.has('unload+', 'flush-', 'unlock'),
  },
]
