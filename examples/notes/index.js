// A dsh plugin that keeps notes. It has three lifecycle mistakes on purpose: `npm run demo` finds them.
import { createScope } from '@deepseek-ai/dsh-scope'
import { closeDatabase, compact, removeLockFile, saveDrafts } from './storage.js'

export const name = 'notes'
export const inject = ['webServer']

export function apply(ctx) {
  // On unload, bottom to top: save the drafts, then close the database, then remove the lock file.
  ctx.effect(function* () {
    yield removeLockFile
    const database = createScope(ctx, {})
    database.ctx.effect(() => closeDatabase)
    yield () => database.rawDispose()
    yield saveDrafts
  })

  ctx.webServer.register({ kind: 'exact', path: '/notes', handler: (request, response) => response.end('ok') })

  setInterval(compact, 60_000)
}
