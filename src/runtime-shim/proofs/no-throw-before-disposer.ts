import { loadAndUnload } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'
import type { Trace } from '../trace.js'
import { nodeModules } from './stand-ins.js'

const EMPTY = 'the index is empty'
const MISSING = 'ENOENT: missing.txt'

const prelude = ts`
  import type { Context } from '@deepseek-ai/cordis'
  import { closeSync, fstatSync, openSync } from 'node:fs'
`

const staysOpen = (trace: Trace): boolean => trace.count('open') > trace.count('close')
const wasClosed = (trace: Trace): boolean => trace.has('open', 'close')

export const noThrowBeforeDisposer: Proof = [
  {
    title: 'In a plugin',
    fault: 'The plugin fails, and its file stays open even after unload.',
    prelude,
    wrong: ts`
      export function apply(ctx: Context) {
        const fd = openSync('index.db', 'r')
        if (fstatSync(fd).size === 0) throw new Error('the index is empty')
        ctx.effect(() => () => closeSync(fd))
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const fd = openSync('index.db', 'r')
        ctx.effect(() => () => closeSync(fd))
        if (fstatSync(fd).size === 0) throw new Error('the index is empty')
      }
    `,
    modules: nodeModules,
    provokes: EMPTY,
    showsFault: staysOpen,
    didItsJob: wasClosed,
  },
  {
    title: 'In a generator',
    fault: 'Cordis runs what was yielded before the throw, and the close is not among it.',
    prelude,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const fd = openSync('index.db', 'r')
          if (fstatSync(fd).size === 0) throw new Error('the index is empty')
          yield () => closeSync(fd)
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.effect(function* () {
          const fd = openSync('index.db', 'r')
          yield () => closeSync(fd)
          if (fstatSync(fd).size === 0) throw new Error('the index is empty')
        })
      }
    `,
    modules: nodeModules,
    provokes: EMPTY,
    showsFault: staysOpen,
    didItsJob: wasClosed,
  },
  {
    title: 'A second acquisition',
    fault: 'The second file cannot be opened, so the effect never returns the close of the first.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { open } from 'node:fs/promises'
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        await ctx.effect(async () => {
          const output = await open('copy.txt', 'a')
          const input = await open('missing.txt', 'r')
          return () => Promise.all([input.close(), output.close()])
        })
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        await ctx.effect(async function* () {
          const output = await open('copy.txt', 'a')
          yield () => output.close()
          const input = await open('missing.txt', 'r')
          yield () => input.close()
        })
      }
    `,
    modules: nodeModules,
    async drive(host) {
      // Cordis 3 has no async effects. It drops the promise, whose rejection would end the process that runs the proof.
      if (host.runtime.major === 4) await loadAndUnload(host)
    },
    provokes: MISSING,
    showsFault: staysOpen,
    didItsJob: wasClosed,
  },
]
