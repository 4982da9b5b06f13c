import { loadAndUnload } from '../drives.js'
import type { Host } from '../host.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

const LISTENER_ERROR = 'a listener failed'

async function failInListener(host: Host): Promise<void> {
  const look = (): void => host.mark(`themes: ${[...host.exports.themes as Set<string>].join() || 'none'}`)
  host.root.on('themes/change', () => {
    look()
    throw new Error(LISTENER_ERROR)
  })
  await loadAndUnload(host)
  look()
}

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
    drive: failInListener,
    showsFault: trace => trace.has('unload-', 'themes: dark'),
    didItsJob: trace => trace.has('themes: dark', 'unload-', 'themes: none'),
  },
  {
    title: 'In a generator',
    fault: 'A listener throws before the undo is yielded, so the entry stays for good.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'themes/change'(): void } }

      export const themes = new Set<string>()
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          themes.add('dark')
          ctx.emit('themes/change')
          yield () => themes.delete('dark')
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          themes.add('dark')
          yield () => themes.delete('dark')
          ctx.emit('themes/change')
        })
      }
    `,
    provokes: LISTENER_ERROR,
    drive: failInListener,
    showsFault: trace => trace.has('unload-', 'themes: dark'),
    didItsJob: trace => trace.has('themes: dark', 'unload-', 'themes: none'),
  },
]
