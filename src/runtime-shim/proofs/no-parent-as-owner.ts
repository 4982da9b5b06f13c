import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const noParentAsOwner: Proof = [
  {
    title: 'A child scope',
    fault: 'The session has ended and its worker is still running, until the whole plugin unloads.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { createScope } from '@deepseek-ai/dsh-scope'
      declare module '@deepseek-ai/cordis' { interface Events { 'session/end'(): void } }
      declare function stopWorker(): Promise<void>
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const key = {}
        const session = createScope(ctx, key)
        const worker = createScope(ctx, {}, { parent: key })
        worker.ctx.effect(() => stopWorker)
        ctx.on('session/end', () => session.dispose())
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const key = {}
        const session = createScope(ctx, key)
        const worker = createScope(session.ctx, {}, { parent: key })
        worker.ctx.effect(() => stopWorker)
        ctx.on('session/end', () => session.dispose())
      }
    `,
    async drive(host) {
      await host.load()
      await host.emit('session/end')
      await host.unload()
    },
    showsFault: trace => trace.has('unload+', 'stopWorker+'),
    didItsJob: trace => trace.has('emit session/end+', 'stopWorker-', 'unload+'),
  },
]
