// The table of resources lists dsh's storage domains. This holds that row against the published service.
import { setImmediate as idle } from 'node:timers/promises'
import { Context } from '@deepseek-ai/cordis'
import Storage from '@deepseek-ai/dsh-storage'
import { DomainFacility } from '@deepseek-ai/dsh-storage-domain'
import { expect, it } from 'vitest'
import type { Untyped } from './dsh.js'

const SPEC = { name: 'marks', version: 1, tables: {} }

/** Loads the plugin, unloads it, and then opens its domain again. */
async function reopenAfter(apply: (ctx: Untyped) => Promise<void>, { interrupts }: { interrupts: boolean }) {
  const root: Untyped = new Context()
  await root.plugin(Storage)
  const unit = { loadAll: () => idle().then(() => idle({ tables: {}, global: null })), close: async () => {} }
  root.storage.backend.register('memory', { kv: { open: async () => unit } })
  root.provide('storageDomain', new DomainFacility(root, { backend: 'memory' }))
  const fiber = root.plugin({ inject: ['storageDomain'], apply })
  await (interrupts ? idle() : fiber)
  await fiber.dispose()
  return root.storageDomain.open(SPEC)
}

it('stays open after its plugin has unloaded', async () => {
  const apply = async ctx => { await ctx.storageDomain.open(SPEC) }
  await expect(reopenAfter(apply, { interrupts: false })).rejects.toThrow('already open')
})

it('stays open if the plugin unloads before the effect that follows the wait', async () => {
  const apply = async ctx => {
    const domain = await ctx.storageDomain.open(SPEC)
    ctx.effect(() => () => domain.close())
  }
  await expect(reopenAfter(apply, { interrupts: false })).resolves.toBeDefined()
  await expect(reopenAfter(apply, { interrupts: true })).rejects.toThrow('already open')
})

it.each([false, true])('is closed by an effect that takes the promise (interrupted: %s)', async interrupts => {
  const apply = async ctx => {
    const opening = ctx.storageDomain.open(SPEC)
    ctx.effect(() => () => opening.then(domain => domain.close(), () => {}))
    await opening
  }
  await expect(reopenAfter(apply, { interrupts })).resolves.toBeDefined()
})
