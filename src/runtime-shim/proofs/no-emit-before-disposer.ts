import { loadAndUnload } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

const LISTENER_ERROR = 'a listener failed'

export const noEmitBeforeDisposer: Proof = [
  {
    title: 'Announcing a registration',
    fault: 'A listener throws before the undo is handed over, so the entry stays for good.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'themes/change'(): void } }

      export const themes = new Set<string>()
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => {
          themes.add('dark')
          ctx.emit('themes/change')
          return () => themes.delete('dark')
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => {
          themes.add('dark')
          return () => themes.delete('dark')
        })
        ctx.emit('themes/change')
      }
    `,
    provokes: LISTENER_ERROR,
    async drive(host) {
      const look = (): void => host.mark(`themes: ${[...host.exports.themes as Set<string>].join() || 'none'}`)
      host.root.on('themes/change', () => {
        look()
        throw new Error(LISTENER_ERROR)
      })
      await loadAndUnload(host)
      look()
    },
    showsFault: trace => trace.has('unload-', 'themes: dark'),
    didItsJob: trace => trace.has('themes: dark', 'unload-', 'themes: none'),
  },
]
