import type { Host } from '../host.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'
import { INACTIVE, interrupt } from './interrupt.js'
import { nodeModules } from './stand-ins.js'

const intervalPrelude = ts`
  import type { Context } from '@deepseek-ai/cordis'
  import { readFile } from 'node:fs/promises'
  declare function announce(): void
`

async function disableDuringLoadAndEnable(host: Host): Promise<void> {
  await interrupt(() => host.load(), () => host.unload())
  await host.load()
  await host.tick()
}

export const noLateAcquisition: Proof = [
  {
    title: 'After an `await`',
    fault: 'The plugin is disabled during the read. The interval starts, `ctx.effect` throws, and the next load adds a second one.',
    prelude: intervalPrelude,
    wrong: ts`
      export async function apply(ctx: Context) {
        const period = await readFile('period.txt', 'utf8')
        const timer = setInterval(announce, Number(period))
        ctx.effect(() => () => clearInterval(timer))
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        const period = await readFile('period.txt', 'utf8')
        ctx.effect(() => {
          const timer = setInterval(announce, Number(period))
          return () => clearInterval(timer)
        })
      }
    `,
    modules: nodeModules,
    drive: disableDuringLoadAndEnable,
    provokes: INACTIVE,
    showsFault: trace => trace.count('announce') > 1,
    didItsJob: trace => trace.has('announce'),
  },
  {
    title: 'A handle that comes with the wait',
    fault: 'The plugin is disabled while the file opens. `ctx.effect` throws, and the file stays open.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { open } from 'node:fs/promises'
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        const log = await open('log.txt', 'a')
        ctx.effect(() => () => log.close())
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        const opening = open('log.txt', 'a')
        ctx.effect(() => () => opening.then(log => log.close(), () => {}))
        await opening
      }
    `,
    modules: nodeModules,
    async drive(host) {
      await interrupt(() => host.load(), () => host.unload())
      await host.load()
    },
    provokes: INACTIVE,
    showsFault: trace => trace.count('open') - trace.count('close') > 1,
    didItsJob: trace => trace.has('open', 'close', 'open'),
  },
  {
    title: 'A registration before the disposer',
    fault: 'The plugin is disabled during the read. `ctx.on` throws before the `yield`, and the next load adds a second interval.',
    prelude: `${intervalPrelude}\ndeclare module '@deepseek-ai/cordis' { interface Events { 'job/done'(): void } }`,
    wrong: ts`
      export async function* apply(ctx: Context) {
        const period = await readFile('period.txt', 'utf8')
        const timer = setInterval(announce, Number(period))
        ctx.on('job/done', announce)
        yield () => clearInterval(timer)
      }
    `,
    right: ts`
      export async function* apply(ctx: Context) {
        const period = await readFile('period.txt', 'utf8')
        ctx.on('job/done', announce)
        const timer = setInterval(announce, Number(period))
        yield () => clearInterval(timer)
      }
    `,
    modules: nodeModules,
    drive: disableDuringLoadAndEnable,
    provokes: INACTIVE,
    showsFault: trace => trace.count('announce') > 1,
    didItsJob: trace => trace.has('announce'),
  },
  {
    title: 'In an async generator',
    fault: 'The plugin is disabled during the read. The generator stops at its first `yield`, so the second interval is never cleared.',
    prelude: `${intervalPrelude}\ndeclare function poll(): void`,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(async function* () {
          const period = await readFile('period.txt', 'utf8')
          const polling = setInterval(poll, Number(period))
          const announcing = setInterval(announce, Number(period))
          yield () => clearInterval(polling)
          yield () => clearInterval(announcing)
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(async function* () {
          const period = await readFile('period.txt', 'utf8')
          const polling = setInterval(poll, Number(period))
          yield () => clearInterval(polling)
          const announcing = setInterval(announce, Number(period))
          yield () => clearInterval(announcing)
        })
      }
    `,
    modules: nodeModules,
    drive: disableDuringLoadAndEnable,
    showsFault: trace => trace.count('announce') > 1,
    didItsJob: trace => trace.has('announce'),
  },
  {
    title: 'A resource in detached code',
    fault: 'The cleanup has already run when the interval starts, and the next load adds a second one.',
    prelude: intervalPrelude,
    wrong: ts`
      export function apply(ctx: Context) {
        let timer: NodeJS.Timeout | undefined
        ctx.effect(() => () => clearInterval(timer))
        readFile('period.txt', 'utf8').then(period => {
          timer = setInterval(announce, Number(period))
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        let timer: NodeJS.Timeout | undefined
        let closed = false
        ctx.effect(() => () => {
          closed = true
          clearInterval(timer)
        })
        readFile('period.txt', 'utf8').then(period => {
          if (closed) return
          timer = setInterval(announce, Number(period))
        })
      }
    `,
    modules: nodeModules,
    drive: disableDuringLoadAndEnable,
    showsFault: trace => trace.count('announce') > 1,
    didItsJob: trace => trace.has('announce'),
  },
  {
    title: 'A flag that is tested only before the wait',
    fault: '`stop()` runs during the read, and the interval starts after it.',
    prelude: intervalPrelude,
    wrong: ts`
      class Announcer {
        closed = false
        timer?: NodeJS.Timeout
        async start() {
          if (this.closed) return
          const period = await readFile('period.txt', 'utf8')
          this.timer = setInterval(announce, Number(period))
        }
        stop() { this.closed = true; clearInterval(this.timer) }
      }

      export function apply(ctx: Context) {
        const announcer = new Announcer()
        ctx.effect(() => () => announcer.stop())
        void announcer.start()
      }
    `,
    right: ts`
      class Announcer {
        closed = false
        timer?: NodeJS.Timeout
        async start() {
          const period = await readFile('period.txt', 'utf8')
          if (this.closed) return
          this.timer = setInterval(announce, Number(period))
        }
        stop() { this.closed = true; clearInterval(this.timer) }
      }

      export function apply(ctx: Context) {
        const announcer = new Announcer()
        ctx.effect(() => () => announcer.stop())
        void announcer.start()
      }
    `,
    modules: nodeModules,
    drive: disableDuringLoadAndEnable,
    showsFault: trace => trace.count('announce') > 1,
    didItsJob: trace => trace.has('announce'),
  },
  {
    title: 'A registration in detached code',
    fault: 'After a restart during the read, each event is handled twice. After an unload, `ctx.on` would throw.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { readFile } from 'node:fs/promises'
      declare module '@deepseek-ai/cordis' { interface Events { 'user/joined'(): void } }
      declare function greet(motto: Buffer): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        readFile('motto.txt').then(motto => {
          ctx.on('user/joined', () => greet(motto))
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const motto = readFile('motto.txt')
        ctx.on('user/joined', async () => greet(await motto))
      }
    `,
    modules: nodeModules,
    async drive(host) {
      await interrupt(() => host.load(), () => host.restart())
      await host.emit('user/joined')
    },
    showsFault: trace => trace.count('greet') > 1,
    didItsJob: trace => trace.has('greet'),
  },
  {
    title: 'A registration in a timer',
    fault: 'The timeout fires after unload, and `ctx.plugin` throws where nothing catches it.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function buildIndex(): void

      const indexer = () => buildIndex()
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        setTimeout(() => { ctx.plugin(indexer) }, 1000)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const timer = setTimeout(() => { ctx.plugin(indexer) }, 1000)
        ctx.effect(() => () => clearTimeout(timer))
      }
    `,
    async drive(host) {
      await host.load()
      await host.unload()
      await host.tick()
      await host.load()
      await host.tick()
    },
    showsFault: trace => trace.threw(INACTIVE),
    didItsJob: trace => trace.has('buildIndex'),
  },
  {
    title: 'A registration in a cleanup',
    fault: '`ctx.once` throws, so the rest of the cleanup is skipped.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Events { 'job/done'(): void } }
      declare function report(): void
      declare function cancelJobs(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => () => {
          ctx.once('job/done', report)
          cancelJobs()
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(() => () => {
          cancelJobs()
          report()
        })
      }
    `,
    showsFault: trace => trace.threw(INACTIVE) && !trace.has('cancelJobs'),
    didItsJob: trace => trace.has('cancelJobs', 'report'),
  },
]
