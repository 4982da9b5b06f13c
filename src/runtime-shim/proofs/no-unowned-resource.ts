import { EventEmitter } from 'node:events'
import { enableTwice } from '../drives.js'
import type { Proof } from '../proof.js'
import { ts } from '../source-text.js'
import { INACTIVE, interrupt } from './interrupt.js'
import { browserPage, nodeModules } from './stand-ins.js'
import { unownedTimers } from './unowned-timers.js'

export const noUnownedResource: Proof = [
  ...unownedTimers,
  {
    title: 'A `process` listener',
    fault: 'After one reload, each signal is handled twice.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare function reopenLog(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        process.on('SIGHUP', reopenLog)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        process.on('SIGHUP', reopenLog)
        ctx.effect(() => () => process.off('SIGHUP', reopenLog))
      }
    `,
    async drive(host) {
      await enableTwice(host)
      await host.signal('SIGHUP')
    },
    showsFault: trace => trace.count('reopenLog') > 1,
    didItsJob: trace => trace.has('SIGHUP+', 'reopenLog'),
  },
  {
    title: 'A listener that comes after a wait',
    fault: 'The plugin is disabled during the read and enabled again. Each signal is handled twice.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { readFile } from 'node:fs/promises'
      declare function reopenLog(): void
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        await readFile('log.conf')
        process.on('SIGHUP', reopenLog)
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        await readFile('log.conf')
        ctx.effect(() => {
          process.on('SIGHUP', reopenLog)
          return () => process.off('SIGHUP', reopenLog)
        })
      }
    `,
    modules: nodeModules,
    async drive(host) {
      await interrupt(() => host.load(), () => host.unload())
      await host.load()
      await host.signal('SIGHUP')
    },
    provokes: INACTIVE,
    showsFault: trace => trace.count('reopenLog') > 1,
    didItsJob: trace => trace.has('SIGHUP+', 'reopenLog'),
  },
  {
    title: 'A watcher',
    fault: 'After one reload, two watchers are open.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { watch } from 'node:fs'
      declare function reindex(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        watch('notes', reindex)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const watcher = watch('notes', reindex)
        ctx.effect(() => () => watcher.close())
      }
    `,
    modules: nodeModules,
    drive: enableTwice,
    showsFault: trace => trace.count('watch') - trace.count('close') > 1,
    didItsJob: trace => trace.has('watch', 'unload+', 'close', 'watch'),
  },
  {
    title: 'A handle that is waited for',
    fault: 'After one reload, the file is open twice.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { open } from 'node:fs/promises'
    `,
    wrong: ts`
      export async function apply(ctx: Context) {
        const log = await open('log.txt', 'a')
      }
    `,
    right: ts`
      export async function apply(ctx: Context) {
        const opening = open('log.txt', 'a')
        ctx.effect(() => () => opening.then(log => log.close(), () => {}))
        const log = await opening
      }
    `,
    modules: nodeModules,
    drive: enableTwice,
    showsFault: trace => trace.count('open') - trace.count('close') > 1,
    didItsJob: trace => trace.has('open', 'unload+', 'close', 'open'),
  },
  {
    title: 'A server',
    fault: 'The old server keeps the port, so the plugin cannot be enabled again.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { createServer } from 'node:http'
      declare function respond(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const server = createServer(respond)
        server.listen(8080)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const server = createServer(respond)
        server.listen(8080)
        ctx.effect(() => () => server.close())
      }
    `,
    modules: nodeModules,
    drive: enableTwice,
    showsFault: trace => trace.threw('in use'),
    didItsJob: trace => trace.has('listen', 'unload+', 'close', 'listen'),
  },
  {
    title: 'A listener on a service',
    fault: 'The service outlives the plugin, so after one reload each item is handled twice.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import type { EventEmitter } from 'node:events'
      declare module '@deepseek-ai/cordis' { interface Context { feed: EventEmitter } }
      declare function store(): void

      export const inject = ['feed']
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        ctx.feed.on('item', store)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        ctx.feed.on('item', store)
        ctx.effect(() => () => ctx.feed.off('item', store))
      }
    `,
    async drive(host) {
      const feed = new EventEmitter()
      await host.provide('feed', feed)
      await enableTwice(host)
      await host.act('item', () => feed.emit('item'))
    },
    showsFault: trace => trace.count('store') > 1,
    didItsJob: trace => trace.has('item+', 'store'),
  },
  {
    title: 'A patched method',
    fault: 'Each load wraps the last one\'s wrapper, so after one reload each mail is audited twice.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      declare module '@deepseek-ai/cordis' { interface Context { mailer: { send(text: string): void } } }
      declare function audit(): void

      export const inject = ['mailer']
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const { mailer } = ctx
        const original = mailer.send
        mailer.send = text => {
          audit()
          original.call(mailer, text)
        }
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const { mailer } = ctx
        const original = mailer.send
        mailer.send = text => {
          audit()
          original.call(mailer, text)
        }
        ctx.effect(() => () => { mailer.send = original })
      }
    `,
    async drive(host) {
      const mailer = { send: () => host.mark('send') }
      await host.provide('mailer', mailer)
      await enableTwice(host)
      await host.act('mail', () => mailer.send())
    },
    showsFault: trace => trace.count('audit') > 1,
    didItsJob: trace => trace.has('audit', 'send'),
  },
  {
    title: 'A socket',
    fault: 'After one reload, two connections are open.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { connect } from 'node:net'
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const socket = connect('broker.sock')
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const socket = connect('broker.sock')
        ctx.effect(() => () => socket.destroy())
      }
    `,
    modules: nodeModules,
    drive: enableTwice,
    showsFault: trace => trace.count('connect') - trace.count('destroy') > 1,
    didItsJob: trace => trace.has('connect', 'unload+', 'destroy', 'connect'),
  },
  {
    title: 'A socket that reconnects',
    fault: 'Unload closes the socket, and its listener opens the next.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { connect, type Socket } from 'node:net'
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        let socket: Socket
        function open() {
          socket = connect('broker.sock')
          socket.on('close', open)
        }
        open()
        ctx.effect(() => () => { socket.destroy() })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        let socket: Socket
        function open() {
          socket = connect('broker.sock')
          socket.on('close', open)
        }
        open()
        ctx.effect(() => () => {
          socket.off('close', open)
          socket.destroy()
        })
      }
    `,
    modules: nodeModules,
    drive: enableTwice,
    showsFault: trace => trace.count('connect') - trace.count('destroy') > 1,
    didItsJob: trace => trace.has('connect', 'unload+', 'destroy', 'connect'),
  },
  {
    title: 'A return before the cleanup',
    fault: 'With the option off, each reload leaves a connection open.',
    prelude: ts`
      import type { Context } from '@deepseek-ai/cordis'
      import { connect } from 'node:net'
    `,
    wrong: ts`
      export function apply(ctx: Context, config?: { relay: boolean }) {
        const socket = connect('broker.sock')
        if (!config?.relay) return
        ctx.effect(() => () => { socket.destroy() })
      }
    `,
    right: ts`
      export function apply(ctx: Context, config?: { relay: boolean }) {
        const socket = connect('broker.sock')
        ctx.effect(() => () => { socket.destroy() })
        if (!config?.relay) return
      }
    `,
    modules: nodeModules,
    drive: enableTwice,
    showsFault: trace => trace.count('connect') - trace.count('destroy') > 1,
    didItsJob: trace => trace.has('connect', 'unload+', 'destroy', 'connect'),
  },
  {
    title: 'An element in the document',
    fault: 'After one reload, the page has two banners.',
    prelude: ts`
      /// <reference lib="dom" />
      import type { Context } from '@deepseek-ai/cordis'
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const banner = document.createElement('div')
        document.body.append(banner)
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const banner = document.createElement('div')
        document.body.append(banner)
        ctx.effect(() => () => banner.remove())
      }
    `,
    modules: browserPage,
    drive: enableTwice,
    showsFault: trace => trace.count('append') - trace.count('remove') > 1,
    didItsJob: trace => trace.has('append', 'unload+', 'remove', 'append'),
  },
  {
    title: 'An observer',
    fault: 'After one reload, two observers watch the page.',
    prelude: ts`
      /// <reference lib="dom" />
      import type { Context } from '@deepseek-ai/cordis'
      declare function decorate(): void
    `,
    wrong: ts`
      export function apply(ctx: Context) {
        const observer = new MutationObserver(decorate)
        observer.observe(document.body, { childList: true })
      }
    `,
    right: ts`
      export function apply(ctx: Context) {
        const observer = new MutationObserver(decorate)
        observer.observe(document.body, { childList: true })
        ctx.effect(() => () => observer.disconnect())
      }
    `,
    modules: browserPage,
    drive: enableTwice,
    showsFault: trace => trace.count('observe') - trace.count('disconnect') > 1,
    didItsJob: trace => trace.has('observe', 'unload+', 'disconnect', 'observe'),
  },
]
