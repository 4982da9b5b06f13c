import type { Host } from '../host.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'
import { routeTable } from './stand-ins.js'

const databasePrelude = ts`
  import type { Context } from '@deepseek-ai/cordis'
  declare module '@deepseek-ai/cordis' {
    interface Context { database: { save(): void } }
    interface Events { 'job/done'(): void }
  }
`

async function loadBeforeDatabase(host: Host): Promise<void> {
  await host.load()
  await host.provide('database', { save: () => host.mark('save') })
  await host.emit('job/done')
}

export const noSampledService: Proof = [
  {
    title: 'An optional feature',
    fault: 'The router loads after the plugin, so the route is never added.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' {
        interface Context { router: { register(route: { path: string }): () => void } }
      }
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const router = ctx.get('router')
        if (router) {
          ctx.effect(() => router.register({ path: '/status' }))
        }
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.inject(['router'], web => {
          web.effect(() => web.router.register({ path: '/status' }))
        })
      }
    `,
    async drive(host) {
      await host.load()
      await host.provide('router', routeTable(host))
    },
    showsFault: trace => !trace.has('add /status'),
    didItsJob: trace => trace.has('add /status'),
  },
  {
    title: 'An early return',
    fault: 'The plugin gives up for good, a moment before the database is there.',
    prelude: databasePrelude,
    wrong: ts`
      export function apply(ctx: Context) {
        const database = ctx.get('database')
        if (!database) return
        ctx.on('job/done', () => database.save())
      }
    `,
    right: ts`
      export const inject = ['database']

      export function apply(ctx: Context) {
        ctx.on('job/done', () => ctx.database.save())
      }
    `,
    drive: loadBeforeDatabase,
    showsFault: trace => !trace.has('save'),
    didItsJob: trace => trace.has('save'),
  },
  {
    title: 'A service that is kept',
    fault: 'The variable stays `undefined` after the database has loaded, so nothing is saved.',
    prelude: databasePrelude,
    wrong: ts`
      export function apply(ctx: Context) {
        const database = ctx.get('database')
        ctx.on('job/done', () => database?.save())
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.on('job/done', () => ctx.get('database')?.save())
      }
    `,
    drive: loadBeforeDatabase,
    showsFault: trace => !trace.has('save'),
    didItsJob: trace => trace.has('save'),
  },
  {
    title: 'A kept service that is tested',
    fault: 'The test fails for ever, although the database has loaded.',
    prelude: databasePrelude,
    wrong: ts`
      export function apply(ctx: Context) {
        const database = ctx.get('database')
        ctx.on('job/done', () => { if (database) database.save() })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.inject(['database'], inner => {
          inner.on('job/done', () => inner.database.save())
        })
      }
    `,
    drive: loadBeforeDatabase,
    showsFault: trace => !trace.has('save'),
    didItsJob: trace => trace.has('save'),
  },
  {
    title: 'A service that is kept in a field',
    fault: 'The field stays `undefined` after the database has loaded, so nothing is saved.',
    prelude: databasePrelude,
    wrong: ts`
      export function apply(ctx: Context) {
        const journal: { store?: Context['database'] } = {}
        journal.store = ctx.get('database')
        ctx.on('job/done', () => journal.store?.save())
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const journal: { store?: Context['database'] } = {}
        ctx.inject(['database'], inner => { journal.store = inner.database })
        ctx.on('job/done', () => journal.store?.save())
      }
    `,
    drive: loadBeforeDatabase,
    showsFault: trace => !trace.has('save'),
    didItsJob: trace => trace.has('save'),
  },
]
