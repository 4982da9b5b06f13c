import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'
import { nodeModules } from './stand-ins.js'

export const awaitAsyncEffect: Proof = [
  {
    title: 'In a plugin',
    fault: 'The effect is still reading the words when the next line uses them.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { readFile } from 'node:fs/promises'
      declare function buildIndex(size: number): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        let words!: string[]
        ctx.effect(async () => {
          words = (await readFile('words.txt', 'utf8')).split(' ')
          return () => { words = [] }
        })
        buildIndex(words.length)
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        let words!: string[]
        await ctx.effect(async () => {
          words = (await readFile('words.txt', 'utf8')).split(' ')
          return () => { words = [] }
        })
        buildIndex(words.length)
      }
    `,
    modules: nodeModules,
    showsFault: trace => trace.threw('reading \'length\''),
    didItsJob: trace => trace.has('readFile-', 'buildIndex'),
  },
  {
    title: 'In a service',
    fault: 'The service builds its index from an empty list, with no error.',
    prelude: ts`
      import { Service, type Context } from '@deepseek-ai/cordis'
      import { readFile } from 'node:fs/promises'
      declare function buildIndex(size: number): void
    `,
    wrong: ts`
      export default class Glossary extends Service {
        private words: string[] = []

        constructor(ctx: Context) {
          super(ctx, 'glossary')
        }

        async [Service.init]() {
          this.ctx.effect(async () => {
            this.words = (await readFile('words.txt', 'utf8')).split(' ')
            return () => { this.words = [] }
          })
          buildIndex(this.words.length)
        }
      }
    `,
    right: ts`
      export default class Glossary extends Service {
        private words: string[] = []

        constructor(ctx: Context) {
          super(ctx, 'glossary')
        }

        async [Service.init]() {
          await this.ctx.effect(async () => {
            this.words = (await readFile('words.txt', 'utf8')).split(' ')
            return () => { this.words = [] }
          })
          buildIndex(this.words.length)
        }
      }
    `,
    modules: nodeModules,
    showsFault: trace => trace.has('buildIndex', 'readFile-'),
    didItsJob: trace => trace.has('readFile-', 'buildIndex'),
  },
]
