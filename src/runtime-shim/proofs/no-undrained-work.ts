import type { Host } from '../host.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'
import { interrupt } from './interrupt.js'
import { nodeModules } from './stand-ins.js'

const prelude = ts`
  import type { Context } from '@deepseek-ai/cordis'
  import { closeSync, openSync, writeSync } from 'node:fs'
  import { stat } from 'node:fs/promises'
  declare module '@deepseek-ai/cordis' { interface Events { 'upload/done'(): void } }
`

const drained = ts`
  export function apply(ctx: Context) {
    const running = new Set<Promise<void>>()
    const fd = openSync('sizes.log', 'a')
    ctx.effect(() => async () => {
      await Promise.allSettled(running)
      closeSync(fd)
    })

    async function record() {
      const { size } = await stat('upload.bin')
      writeSync(fd, String(size))
    }
    ctx.on('upload/done', () => {
      const job = record().finally(() => running.delete(job))
      running.add(job)
    })
  }
`

async function unloadDuringWork(host: Host): Promise<void> {
  await host.load()
  await interrupt(() => host.emit('upload/done'), () => host.unload())
}

export const noUndrainedWork: Proof = [
  {
    title: 'Work that a listener starts',
    fault: 'Unload closes the file while the work waits, so the write fails.',
    prelude,
    wrong: ts`
      export function apply(ctx: Context) {
        const fd = openSync('sizes.log', 'a')
        ctx.effect(() => () => closeSync(fd))

        async function record() {
          const { size } = await stat('upload.bin')
          writeSync(fd, String(size))
        }
        ctx.on('upload/done', () => { void record() })
      }
    `,
    right: drained,
    modules: nodeModules,
    drive: unloadDuringWork,
    showsFault: trace => trace.has('write after close'),
    didItsJob: trace => trace.has('write', 'close'),
  },
  {
    title: 'Work that is tracked, but not waited for',
    fault: 'The cleanup forgets the running work, which goes on and finds the file closed.',
    prelude,
    wrong: ts`
      export function apply(ctx: Context) {
        const running = new Set<Promise<void>>()
        const fd = openSync('sizes.log', 'a')
        ctx.effect(() => () => {
          running.clear()
          closeSync(fd)
        })

        async function record() {
          const { size } = await stat('upload.bin')
          writeSync(fd, String(size))
        }
        ctx.on('upload/done', () => {
          const job = record().finally(() => running.delete(job))
          running.add(job)
        })
      }
    `,
    right: drained,
    modules: nodeModules,
    drive: unloadDuringWork,
    showsFault: trace => trace.has('write after close'),
    didItsJob: trace => trace.has('write', 'close'),
  },
]
