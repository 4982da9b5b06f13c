import type { Host } from '../host.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

const prelude = ts`
  import { Service, type Context } from '@deepseek-ai/cordis'
`

async function callFromAnotherPlugin(host: Host): Promise<void> {
  await host.load()
  await host.act('load caller', () => host.root.plugin({
    inject: ['tally'],
    apply: (ctx: { tally: { add(key: string): number } }) => host.mark(`add gives ${ctx.tally.add('a')}`),
  }))
}

export const noPrivateInService: Proof = [
  {
    title: 'A private field',
    fault: 'The service loads, and the first call from another plugin throws.',
    prelude,
    wrong: ts`
      export default class Tally extends Service {
        #seen = new Set<string>()

        constructor(ctx: Context) {
          super(ctx, 'tally')
        }

        add(key: string) {
          return this.#seen.add(key).size
        }
      }
    `,
    right: ts`
      export default class Tally extends Service {
        private seen = new Set<string>()

        constructor(ctx: Context) {
          super(ctx, 'tally')
        }

        add(key: string) {
          return this.seen.add(key).size
        }
      }
    `,
    drive: callFromAnotherPlugin,
    showsFault: trace => trace.threw('private member #seen'),
    didItsJob: trace => trace.has('add gives 1'),
  },
  {
    title: 'A private method',
    fault: 'The proxy has no private methods either.',
    prelude,
    wrong: ts`
      export default class Tally extends Service {
        constructor(ctx: Context) {
          super(ctx, 'tally')
        }

        add(key: string) {
          return this.#weigh(key)
        }

        #weigh(key: string) {
          return key.length
        }
      }
    `,
    right: ts`
      export default class Tally extends Service {
        constructor(ctx: Context) {
          super(ctx, 'tally')
        }

        add(key: string) {
          return this.weigh(key)
        }

        private weigh(key: string) {
          return key.length
        }
      }
    `,
    drive: callFromAnotherPlugin,
    showsFault: trace => trace.threw('must be an instance of class'),
    didItsJob: trace => trace.has('add gives 1'),
  },
]
