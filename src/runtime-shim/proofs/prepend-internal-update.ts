import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const prependInternalUpdate: Proof = [
  {
    title: 'Applying new settings without a restart',
    fault: 'The plugin fails to load.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function setLevel(level: string): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.on('internal/update', config => setLevel(config.level), { prepend: true })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => ctx.on('internal/update', config => setLevel(config.level)))
      }
    `,
    async drive(host) {
      await host.load({ level: 'info' })
      if (host.trace.errors.length > 0) return
      const other = host.root.plugin(() => host.mark('other starts'), {})
      // A listener that is not tied to the Fiber would now be there twice.
      await host.restart()
      await host.act('update', () => host.mounted.update({ level: 'debug' }))
      await host.act('update other', () => other.update({ level: 'other' }))
    },
    showsFault: trace => trace.threw('is not a function'),
    didItsJob: trace => trace.count('setLevel(debug)') === 1 && !trace.has('setLevel(other)') && trace.has('update other+', 'other starts'),
  },
]
