import { enableTwice, tickAroundUnload } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

export const unownedTimers: Proof = [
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
    title: 'A `stop()` that nothing calls',
    fault: '`stop` would clear the timer, but unload never reaches it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function poll(): void

      class Poller {
        private timer?: NodeJS.Timeout
        start() { this.timer = setInterval(poll, 1000) }
        stop() { clearInterval(this.timer) }
      }
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const poller = new Poller()
        poller.start()
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const poller = new Poller()
        poller.start()
        ctx.effect(() => () => poller.stop())
      }
    `,
    drive: tickAroundUnload,
    showsFault: trace => trace.has('unload-', 'poll'),
    didItsJob: trace => trace.has('poll', 'unload+', 'clearInterval'),
  },
  {
    title: 'A release only in a handler',
    fault: 'The event does not come before unload, and afterwards nothing listens for it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'feed/pause'(): void } }
      declare function poll(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const timer = setInterval(poll, 1000)
        ctx.on('feed/pause', () => clearInterval(timer))
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const timer = setInterval(poll, 1000)
        ctx.effect(() => () => clearInterval(timer))
        ctx.on('feed/pause', () => clearInterval(timer))
      }
    `,
    drive: tickAroundUnload,
    showsFault: trace => trace.has('unload-', 'poll'),
    didItsJob: trace => trace.has('poll', 'unload+', 'clearInterval'),
  },
  {
    title: 'A handle that the next event overwrites',
    fault: 'The event comes twice, and unload clears only the second timer.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'feed/connect'(): void } }
      declare function poll(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        let timer: NodeJS.Timeout | undefined
        ctx.on('feed/connect', () => {
          timer = setInterval(poll, 1000)
        })
        ctx.effect(() => () => clearInterval(timer))
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        let timer: NodeJS.Timeout | undefined
        ctx.on('feed/connect', () => {
          clearInterval(timer)
          timer = setInterval(poll, 1000)
        })
        ctx.effect(() => () => clearInterval(timer))
      }
    `,
    async drive(host) {
      await host.load()
      await host.emit('feed/connect')
      await host.emit('feed/connect')
      await host.tick()
      await host.unload()
      await host.tick()
    },
    showsFault: trace => trace.has('unload-', 'poll'),
    didItsJob: trace => trace.has('poll', 'unload+', 'clearInterval'),
  },
  {
    title: 'Two handles in one variable',
    fault: 'Unload clears only the second timer.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function poll(): void
      declare function sweep(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        let timer = setInterval(poll, 1000)
        timer = setInterval(sweep, 1000)
        ctx.effect(() => () => clearInterval(timer))
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const timers = [setInterval(poll, 1000), setInterval(sweep, 1000)]
        ctx.effect(() => () => timers.forEach(timer => clearInterval(timer)))
      }
    `,
    async drive(host) {
      await host.load()
      await host.tick()
      await host.unload()
      await host.tick()
    },
    showsFault: trace => trace.has('unload-', 'poll'),
    didItsJob: trace => trace.has('poll', 'sweep', 'unload+', 'clearInterval'),
  },
  {
    title: 'A timeout that arms itself again',
    fault: 'It is an interval in all but name, and goes on after unload.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function poll(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        function again() {
          poll()
          setTimeout(again, 1000)
        }
        again()
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        let timer: NodeJS.Timeout | undefined
        function again() {
          poll()
          timer = setTimeout(again, 1000)
        }
        again()
        ctx.effect(() => () => clearTimeout(timer))
      }
    `,
    drive: tickAroundUnload,
    showsFault: trace => trace.has('unload-', 'poll'),
    didItsJob: trace => trace.has('tick+', 'poll', 'unload+', 'clearTimeout'),
  },
  {
    title: 'A loop that sleeps',
    fault: 'Nothing tells the loop to end, so it goes on after unload.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function poll(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        async function run() {
          while (true) {
            poll()
            await new Promise(resolve => setTimeout(resolve, 1000))
          }
        }
        void run()
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        let timer: NodeJS.Timeout | undefined
        async function run() {
          while (true) {
            poll()
            await new Promise(resolve => { timer = setTimeout(resolve, 1000) })
          }
        }
        void run()
        ctx.effect(() => () => clearTimeout(timer))
      }
    `,
    drive: tickAroundUnload,
    showsFault: trace => trace.has('unload-', 'poll'),
    didItsJob: trace => trace.has('tick+', 'poll', 'unload+'),
  },
  {
    title: 'An interval in a helper',
    fault: 'The helper has no context, and its timer still fires after unload.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function poll(): void
    `,
    wrong: ts`
      function pollEvery(ms: number) {
        setInterval(poll, ms)
      }

      export function apply(ctx: Context) {
        pollEvery(1000)
      }
    `,
    right: ts`
      function pollEvery(ms: number, ctx: Context) {
        const timer = setInterval(poll, ms)
        ctx.effect(() => () => clearInterval(timer))
      }

      export function apply(ctx: Context) {
        pollEvery(1000, ctx)
      }
    `,
    drive: tickAroundUnload,
    showsFault: trace => trace.has('unload-', 'poll'),
    didItsJob: trace => trace.has('poll', 'unload+', 'clearInterval'),
  },
  {
    title: 'A long timeout',
    fault: 'The old timeout fires beside that of the next load.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function remind(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        setTimeout(remind, 60 * 60 * 1000)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const timer = setTimeout(remind, 60 * 60 * 1000)
        ctx.effect(() => () => clearTimeout(timer))
      }
    `,
    async drive(host) {
      await enableTwice(host)
      await host.tick()
    },
    showsFault: trace => trace.count('remind') > 1,
    didItsJob: trace => trace.has('remind'),
  },
]
