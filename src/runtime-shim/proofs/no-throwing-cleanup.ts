import { tickAroundUnload } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'
import { nodeModules } from './stand-ins.js'

const LISTENER_ERROR = 'a listener failed'
const NOTHING_EXPORTED = 'nothing was exported'

export const noThrowingCleanup: Proof = [
  {
    title: 'A disposer that throws',
    fault: 'The check throws, so the file is never closed.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { closeSync, fstatSync, openSync } from 'node:fs'
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const fd = openSync('export.csv', 'a')
          yield () => closeSync(fd)
          yield () => {
            if (fstatSync(fd).size === 0) throw new Error('nothing was exported')
          }
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const fd = openSync('export.csv', 'a')
          yield () => {
            try {
              if (fstatSync(fd).size === 0) throw new Error('nothing was exported')
            } finally {
              closeSync(fd)
            }
          }
        })
      }
    `,
    modules: nodeModules,
    provokes: NOTHING_EXPORTED,
    showsFault: trace => trace.threw(NOTHING_EXPORTED) && !trace.has('close'),
    didItsJob: trace => trace.threw(NOTHING_EXPORTED) && trace.has('close'),
  },
  {
    title: 'A disposer that emits',
    fault: 'Another plugin\'s listener throws, and the timer still fires after unload.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'feed/closed'(): void } }
      declare function poll(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const timer = setInterval(poll, 1000)
          yield () => clearInterval(timer)
          yield () => ctx.emit('feed/closed')
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          yield () => ctx.emit('feed/closed')
          const timer = setInterval(poll, 1000)
          yield () => clearInterval(timer)
        })
      }
    `,
    async drive(host) {
      host.root.on('feed/closed', () => {
        throw new Error(LISTENER_ERROR)
      })
      await tickAroundUnload(host)
    },
    provokes: LISTENER_ERROR,
    showsFault: trace => trace.has('unload-', 'poll'),
    didItsJob: trace => trace.threw(LISTENER_ERROR) && trace.has('poll', 'clearInterval'),
  },
]
