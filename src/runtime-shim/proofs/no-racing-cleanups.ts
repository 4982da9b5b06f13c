import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'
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
]
