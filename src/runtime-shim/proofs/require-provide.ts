import type { CordisContext } from '../cordis.js'
import type { Host } from '../host.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

const prelude = ts`
  import type { Context } from '@deepseek-ai/cordis'
  declare module '@deepseek-ai/cordis' { interface Context { scores: Map<string, number> } }
`

const provided = ts`
  export function apply(ctx: Context) {
    ctx.provide('scores', new Map())
  }
`

async function loadAndLook(host: Host): Promise<void> {
  await host.load()
  const scores = (host.root as CordisContext & { get(name: string): unknown }).get('scores')
  host.mark(scores ? 'scores: available' : 'scores: missing')
}

export const requireProvide: Proof = [
  {
    title: 'An assignment',
    fault: 'The assignment throws, and the plugin fails to load.',
    prelude,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.scores = new Map()
      }
    `,
    right: provided,
    drive: loadAndLook,
    showsFault: trace => trace.threw('without provide'),
    didItsJob: trace => trace.has('scores: available'),
  },
  {
    title: '`ctx.set()`',
    fault: '`set` only replaces the value of a service that the plugin provides, so it throws too.',
    prelude,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.set('scores', new Map())
      }
    `,
    right: provided,
    drive: loadAndLook,
    showsFault: trace => trace.threw('without provide'),
    didItsJob: trace => trace.has('scores: available'),
  },
  {
    title: 'An assignment before `provide()`',
    fault: 'The name is not provided yet, so the assignment throws.',
    prelude,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.scores = new Map()
        ctx.provide('scores')
      }
    `,
    right: provided,
    drive: loadAndLook,
    showsFault: trace => trace.threw('without provide'),
    didItsJob: trace => trace.has('scores: available'),
  },
  {
    title: 'A service of the outer plugin',
    fault: 'The callback is another plugin, and only the one that provides a service may set it.',
    prelude,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.provide('scores')
        ctx.inject(['database'], inner => {
          inner.scores = new Map()
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.inject(['database'], inner => {
          inner.provide('scores', new Map())
        })
      }
    `,
    async drive(host) {
      await host.provide('database', {})
      await loadAndLook(host)
    },
    showsFault: trace => trace.threw('in multiple fibers'),
    didItsJob: trace => trace.has('scores: available'),
  },
]
