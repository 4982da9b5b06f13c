import type { CordisContext } from '../cordis.js'
import type { Host } from '../host.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'

type WaterfallContext = CordisContext & { waterfall<Result>(event: string, subject: object, last: () => Result): Result }

const toolsPrelude = ts`
  import type { Context } from '@deepseek-ai/cordis'
  import type {} from '@deepseek-ai/dsh-tools'
  declare function audit(tool: string): void
`

/** Asks for a decision and reads its `kind`, as dsh does before it runs a tool. */
async function callTool(host: Host): Promise<void> {
  await host.load()
  await host.act('call tool', async () => {
    const allow = (): Promise<{ kind: string }> => Promise.resolve({ kind: 'allow' })
    const decision = await (host.root as WaterfallContext).waterfall('tools/pre-execute', { name: 'read' }, allow)
    host.mark(decision.kind)
  })
}

export const validWaterfallListener: Proof = [
  {
    title: 'A dropped result',
    fault: 'The caller gets `undefined` for a decision, so every tool call fails.',
    prelude: toolsPrelude,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.on('tools/pre-execute', async (exec, next) => {
          audit(exec.name)
          await next()
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.on('tools/pre-execute', async (exec, next) => {
          audit(exec.name)
          return await next()
        })
      }
    `,
    drive: callTool,
    showsFault: trace => trace.threw('reading \'kind\''),
    didItsJob: trace => trace.has('audit(read)', 'allow'),
  },
  {
    title: 'A path with no result',
    fault: 'The listener means to refuse one tool, and makes all the others fail.',
    prelude: toolsPrelude,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.on('tools/pre-execute', async (exec, next) => {
          audit(exec.name)
          if (exec.name === 'erase') return { kind: 'deny', reason: 'not here' }
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.on('tools/pre-execute', async (exec, next) => {
          audit(exec.name)
          if (exec.name === 'erase') return { kind: 'deny', reason: 'not here' }
          return next()
        })
      }
    `,
    drive: callTool,
    showsFault: trace => trace.threw('reading \'kind\''),
    didItsJob: trace => trace.has('audit(read)', 'allow'),
  },
  {
    title: '`next` in the wrong place',
    fault: '`next` comes after the event\'s own arguments, so the listener calls one of those.',
    prelude: toolsPrelude,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.on('tools/pre-execute', next => {
          audit('any')
          return next()
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.on('tools/pre-execute', (_exec, next) => {
          audit('any')
          return next()
        })
      }
    `,
    drive: callTool,
    showsFault: trace => trace.threw('next is not a function'),
    didItsJob: trace => trace.has('audit(any)', 'allow'),
  },
  {
    title: 'An async listener',
    fault: 'The caller uses the result at once, and gets a promise in place of the text.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' {
        interface Events { 'captions/format'(text: string, next: () => string): string }
      }
      declare function show(caption: string): void

      export function caption(ctx: Context, text = ' hello ') {
        show(ctx.waterfall('captions/format', text, () => text).trim())
      }
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.on('captions/format', async (_text, next) => next().toUpperCase())
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.on('captions/format', (_text, next) => next().toUpperCase())
      }
    `,
    async drive(host) {
      await host.load()
      await host.call('caption')
    },
    showsFault: trace => trace.threw('trim is not a function'),
    didItsJob: trace => trace.has('show(HELLO)'),
  },
  {
    title: 'A stream that is not passed on',
    fault: 'What a generator returns is no item of it, so the model\'s answer is empty.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import type {} from '@deepseek-ai/dsh-tools'
      declare function audit(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.on('llm/stream', async function* (_options, next) {
          audit()
          return next()
        })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.on('llm/stream', async function* (_options, next) {
          audit()
          yield* next()
        })
      }
    `,
    async drive(host) {
      await host.load()
      await host.act('stream', async () => {
        async function* answer(): AsyncIterable<string> {
          yield await Promise.resolve('hello')
        }
        for await (const chunk of (host.root as WaterfallContext).waterfall('llm/stream', {}, answer)) host.mark(chunk)
      })
    },
    showsFault: trace => trace.has('audit') && !trace.has('hello'),
    didItsJob: trace => trace.has('audit', 'hello'),
  },
]
