import { once } from 'node:events'
import { createRequire } from 'node:module'
import Timer from '@deepseek-ai/cordis-plugin-timer'
import { describe, expect, it, onTestFinished } from 'vitest'
import {
  CORDIS_4_MEMBERS, isExemptMember, KOISHI_FILTERS, KOISHI_REGISTRATIONS, KOISHI_SOCKET, TIMER_MIXINS,
} from '../../src/cordis/members.js'
import { CORDIS_4 } from '../runtime-shim/runtimes.js'
import type { Untyped } from './dsh.js'

async function pluginContext(root: Untyped, inject: string[] = []): Promise<Untyped> {
  const contexts: Untyped[] = []
  await root.inject(inject, (ctx: Untyped) => void contexts.push(ctx))
  return contexts[0]
}

function canRead(ctx: Untyped, name: string): boolean {
  try {
    void ctx[name]
    return true
  } catch (error) {
    expect((error as Error).message).toContain('without inject')
    return false
  }
}

function namesOn(ctx: Untyped): string[] {
  const names = Object.keys(ctx.reflect.props)
  for (let holder = ctx; holder; holder = Object.getPrototypeOf(holder)) names.push(...Object.getOwnPropertyNames(holder))
  return names
}

describe.each(CORDIS_4)('$name $version', ({ module: { Context } }) => {
  it('has the listed members, and no others', async () => {
    const ctx = await pluginContext(new Context())
    expect(new Set(namesOn(ctx).filter(name => !isExemptMember(name)))).toEqual(CORDIS_4_MEMBERS)
    expect([...CORDIS_4_MEMBERS].filter(name => !canRead(ctx, name))).toEqual([])
  })

  it('lets only exempt names through', async () => {
    const ctx = await pluginContext(new Context())
    const names = ['then', 'prototype', '_', '_cache', '0', '12', '-1', 'NaN', '01', '1.5', '1st', '$x', 'catch', 'toJSON', 'config', 'off']
    expect(names.filter(name => canRead(ctx, name))).toEqual(names.filter(isExemptMember))
  })

  it('gets the timer mixins from the timer service, for plugins that inject it', async () => {
    const root = new Context()
    const before = namesOn(root)
    await (root as Untyped).plugin(Timer)
    expect(new Set(namesOn(root).filter(name => !before.includes(name) && name !== 'timer'))).toEqual(TIMER_MIXINS)
    const [without, injected] = [await pluginContext(root), await pluginContext(root, ['timer'])]
    expect([...TIMER_MIXINS].filter(name => canRead(without, name) || !canRead(injected, name))).toEqual([])
  })
})

describe('Koishi', () => {
  // Its ES module build does not load on Node.
  const require = createRequire(import.meta.url)
  const { Context, HTTP } = require('koishi')
  const { default: Server } = require('@koishijs/plugin-server')

  async function start(): Promise<{ root: Untyped, ctx: Untyped, unload: () => void }> {
    const root = new Context()
    root.plugin(HTTP)
    // Without a port it does not listen.
    root.plugin(Server, {})
    await root.start()
    onTestFinished(() => root.stop())
    const contexts: Untyped[] = []
    const fork = root.inject(['server', 'http'], (ctx: Untyped) => void contexts.push(ctx))
    await root.lifecycle.flush()
    return { root, ctx: contexts[0], unload: () => fork.dispose() }
  }

  it('has the listed filters, and no others', async () => {
    const { root } = await start()
    const methods = Object.getOwnPropertyNames(Object.getPrototypeOf(root.$filter)).filter(name => name !== 'constructor')
    expect(new Set(methods)).toEqual(KOISHI_FILTERS)
  })

  it.each([...KOISHI_FILTERS])('%s() is a view of the same context', async name => {
    const { root, ctx, unload } = await start()
    const view = ctx[name](() => true)
    let heard = 0
    view.on('probe', () => heard++)
    root.emit('probe')
    unload()
    root.emit('probe')
    expect([view === ctx, view.scope.uid === ctx.scope.uid, heard]).toEqual([false, true, 1])
  })

  const noop = () => {}
  const routes = (root: Untyped) => root.server.stack.length
  const permissions = (root: Untyped) => root.permissions.store.length
  /** The arguments of each call, and how to count what it registers. */
  const CALLS: Record<string, [unknown[], (root: Untyped) => number]> = {
    'before': [['probe', noop], root => root.lifecycle._hooks['before-probe']?.length ?? 0],
    'command': [['probe'], root => root.$commander._commandList.length],
    'component': [['probe', noop], root => Number(root.get('component:probe') !== undefined)],
    'match': [['probe', 'reply'], root => root.$processor._matchers.size],
    'middleware': [[noop], root => root.$processor._hooks.length],
    'http.decoder': [['probe', noop], root => Object.keys(root.http._decoders).length],
    'i18n.define': [['en-US', { probe: 'text' }], root => Number('probe' in root.i18n._data['en-US'])],
    'model.define': [['probe', { type: 'string' }], root => Object.keys(root.model.types).length],
    'permissions.define': [['probe', {}], permissions],
    'permissions.depend': [['probe', []], permissions],
    'permissions.inherit': [['probe', []], permissions],
    'permissions.provide': [['probe', noop], permissions],
    'server.use': [[noop], routes],
    'server.ws': [['/probe', noop], root => root.server.wsStack.length],
  }

  it.each([...KOISHI_REGISTRATIONS])('%s() ends with the calling context', async path => {
    const { root, ctx, unload } = await start()
    const [args, count] = CALLS[path] ?? [['/probe', noop], routes]
    const keys = path.split('.')
    const method = keys.pop()!
    const before = count(root)
    keys.reduce((owner, key) => owner[key], ctx)[method](...args)
    const during = count(root)
    unload()
    await root.lifecycle.flush()
    expect([during, count(root)]).toEqual([before + 1, before])
  })

  it(`${KOISHI_SOCKET}() ends with the calling context, and throws after that`, async () => {
    const { WebSocketServer } = require('ws')
    const server = new WebSocketServer({ host: '127.0.0.1', port: 0 })
    await once(server, 'listening')
    const { ctx, unload } = await start()
    const connect = () => ctx.http.ws(`ws://127.0.0.1:${server.address().port}`)
    const socket = connect()
    await once(socket, 'open')
    unload()
    await once(socket, 'close')
    expect(connect).toThrow('inactive context')
    const [stray] = await once(server, 'connection')
    stray.close()
    await new Promise(resolve => server.close(resolve))
  })
})
