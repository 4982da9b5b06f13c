import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'
import { interrupt } from './interrupt.js'
import { nodeModules } from './stand-ins.js'

const prelude = ts`
  import type { Context } from '@deepseek-ai/cordis'
  import { closeSync, openSync, writeSync } from 'node:fs'
  import { stat } from 'node:fs/promises'
`

export const noRacingCleanups: Proof = [
  {
    title: 'Two effects',
    fault: 'Both cleanups start at once, so the file is closed before the summary is written.',
    prelude,
    wrong: ts`
      export function apply(ctx: Context) {
        const fd = openSync('sizes.log', 'a')
        ctx.effect(() => () => closeSync(fd))
        ctx.effect(() => async () => {
          const { size } = await stat('uploads')
          writeSync(fd, String(size))
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const fd = openSync('sizes.log', 'a')
        ctx.effect(() => async () => {
          try {
            const { size } = await stat('uploads')
            writeSync(fd, String(size))
          } finally {
            closeSync(fd)
          }
        })
      }
    `,
    modules: nodeModules,
    showsFault: trace => trace.has('write after close'),
    didItsJob: trace => trace.has('write', 'close'),
  },
  {
    title: 'A generator plugin',
    fault: 'Only an effect runs its yields in order. Those of a plugin start at once.',
    prelude,
    wrong: ts`
      export function* apply(ctx: Context) {
        const fd = openSync('sizes.log', 'a')
        yield () => closeSync(fd)
        yield async () => {
          const { size } = await stat('uploads')
          writeSync(fd, String(size))
        }
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const fd = openSync('sizes.log', 'a')
          yield () => closeSync(fd)
          yield async () => {
            const { size } = await stat('uploads')
            writeSync(fd, String(size))
          }
        })
      }
    `,
    modules: nodeModules,
    showsFault: trace => trace.has('write after close'),
    didItsJob: trace => trace.has('write', 'close'),
  },
  {
    title: 'Two synchronous cleanups',
    fault: 'Cordis 4 starts the last cleanup first, so the file is closed before its last line is written.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { closeSync, openSync, writeSync } from 'node:fs'
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const fd = openSync('sizes.log', 'a')
        ctx.effect(() => () => { writeSync(fd, 'end') })
        ctx.effect(() => () => closeSync(fd))
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const fd = openSync('sizes.log', 'a')
        ctx.effect(() => () => {
          writeSync(fd, 'end')
          closeSync(fd)
        })
      }
    `,
    modules: nodeModules,
    showsFault: trace => trace.has('write after close'),
    didItsJob: trace => trace.has('write', 'close'),
  },
  {
    title: 'One effect waits for the work, and another closes',
    fault: 'The close does not wait for the cleanup that waits.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { closeSync, openSync, writeSync } from 'node:fs'
      import { stat } from 'node:fs/promises'
      declare module '@deepseek-ai/cordis' { interface Events { 'upload/done'(): void } }

      async function record(fd: number) {
        const { size } = await stat('upload.bin')
        writeSync(fd, String(size))
      }
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        let queue = Promise.resolve()
        const fd = openSync('sizes.log', 'a')
        ctx.effect(() => () => closeSync(fd))
        ctx.effect(() => () => queue)
        ctx.on('upload/done', () => { queue = queue.then(() => record(fd)) })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        let queue = Promise.resolve()
        const fd = openSync('sizes.log', 'a')
        ctx.effect(() => () => queue.finally(() => closeSync(fd)))
        ctx.on('upload/done', () => { queue = queue.then(() => record(fd)) })
      }
    `,
    modules: nodeModules,
    async drive(host) {
      await host.load()
      await interrupt(() => host.emit('upload/done'), () => host.unload())
    },
    showsFault: trace => trace.has('write after close'),
    didItsJob: trace => trace.has('write', 'close'),
  },
]
