import { ELEMENT, INTERVAL, TIMEOUT } from '../cordis/resources.js'
import { isRunTooEarly } from '../model/early-cleanups.js'
import { earlyReturnsOf } from '../model/early-returns.js'
import { labelOf, labelOfPlace, placeOf } from '../model/labels.js'
import { releaseTextOf, startOfLeak } from '../model/leak-labels.js'
import { leaksOf, type Leak } from '../model/leaks.js'
import { skippedSuperOf } from '../model/near-misses.js'
import { overwritesOf, type Overwrite } from '../model/overwritten-handles.js'
import { revivalsOf } from '../model/reconnections.js'
import { setsDispatcher } from '../model/shared-objects.js'
import { callOwnRelease } from '../rewrites/call-own-release.js'
import { remediesOf } from '../rewrites/edits.js'
import { endLoop } from '../rewrites/end-loop.js'
import { releaseBeforeWait } from '../rewrites/release-before-wait.js'
import { releaseOnUnload, useKoishiTimer } from '../rewrites/release-on-unload.js'
import type { Op } from '../summary/vocabulary.js'
import { createRule, type Finding } from './support/create-rule.js'

export default createRule({
  meta: {
    type: 'problem',
    docs: {
      description: 'Release on unload the timers, listeners, connections and other resources that a plugin acquires',
      level: 'error',
      affects: 'all',
    },
    fixable: 'code',
    hasSuggestions: true,
    schema: [],
    messages: {
      interval: 'This interval{{start}} keeps firing after unload{{again}}. {{advice}}',
      loop: 'This callback{{start}} always schedules itself again, so it keeps running after unload{{again}}. {{advice}}',
      asyncLoop: 'This loop{{start}} keeps running after unload{{again}}. {{advice}}',
      timeout: 'This timeout{{start}} still fires if the plugin unloads first. {{advice}}',
      listener: 'This {{noun}}{{start}} still runs after unload{{again}}. {{advice}}',
      patch: 'This replaced {{noun}}{{start}} stays in place after unload{{again}}. {{advice}}',
      element: 'This {{noun}}{{start}} stays in the page after unload{{again}}. {{advice}}',
      watcher: 'This watcher{{start}} keeps firing after unload{{again}}. {{advice}}',
      server: 'This server{{start}} keeps its port after unload, so a reload cannot listen there. {{advice}}',
      handle: 'This {{noun}}{{start}} {{stays}} after unload{{again}}. {{advice}}',
      skipped: 'Where set-up leaves by the `return` ({{place}}), Cordis never gets the cleanup of this {{noun}}, so it stays after unload. Test first, or hand over the cleanup before the test.',
      revived: 'Unload calls `{{release}}` ({{place}}), and the `close` listener ({{listener}}) then opens this socket again, so it stays connected after unload. Set a flag in the cleanup and have the listener test it, or take the listener off before closing.',
      overwritten: 'Each time that the {{repeater}} ({{place}}) runs, this replaces the last {{noun}} in `{{name}}`, and unload ends only the newest. {{advice}}',
      replaced: 'This {{noun}} is kept only in `{{name}}`, which {{place}} fills again, so unload never ends it. {{advice}}',
      release: '{{advice}}',
    },
  },
  find: link => [
    ...leaksOf(link).filter(({ sort, releases }) => sort !== 'registration' && !releases.some(each => isRunTooEarly(link, each)))
      .map(findingOf),
    ...earlyReturnsOf(link).filter(({ sort }) => sort !== 'registration').map(({ site, noun, exit }): Finding<MessageId> => ({
      site, mark: markOf(site.op), messageId: 'skipped', data: { noun, place: placeOf(exit, site.op) },
    })),
    ...overwritesOf(link).filter(({ sort }) => sort !== 'registration').map(findingOfOverwrite),
    ...revivalsOf(link).map(({ site, listening, release }): Finding<MessageId> => ({
      site,
      mark: markOf(site.op),
      messageId: 'revived',
      data: { release: labelOf(release.op), place: placeOf(release.op, site.op), listener: placeOf(listening.op, site.op) },
    })),
  ],
})

type MessageId = Fault | 'skipped' | 'overwritten' | 'replaced' | 'revived' | 'release'

/** The callback can be long, so only the start is marked. */
function markOf(op: Op): Finding['mark'] {
  return op.kind === 'set' ? { start: op.start, end: op.subject.end + (op.key ? op.key.length + 1 : 0) } : op.subject
}

function findingOf(leak: Leak): Finding<MessageId> {
  const replaced = setsDispatcher(leak.site) ? 'dispatcher of every `fetch`' : 'method'
  const noun = leak.kind?.noun ?? (leak.sort === 'patch' ? replaced : 'listener')
  const stays = /^(?:job|worker|process)$/.test(noun) ? 'keeps running' : 'stays open'
  return {
    site: leak.site,
    mark: leak.sort === 'loop' ? leak.site.op : markOf(leak.site.op),
    messageId: messageOf(leak),
    data: { noun, stays, start: startOfLeak(leak), again: repetitionOf(leak) },
    remedies: file => {
      const advice = skippedSuperOf(file.link, leak)
      if (advice) return { data: { advice } }
      const timer = useKoishiTimer(file, leak)
      const release = callOwnRelease(file, leak) ?? releaseBeforeWait(file, leak)
        ?? (leak.sort === 'loop' ? endLoop : releaseOnUnload)(file, leak)
      return timer ? remediesOf('release', timer, release) : remediesOf('release', release)
    },
  }
}

function findingOfOverwrite(overwrite: Overwrite): Finding<MessageId> {
  const { site, kind, store, repeater, repeatedAt } = overwrite
  const name = labelOfPlace(store.op)
  const advice = repeater === 'handler'
    ? `Run \`${releaseTextOf(overwrite, name)}\` first, or return if there is one.`
    : 'Keep them in a list, and end each.'
  const data = { noun: kind!.noun, name, repeater, place: placeOf(repeatedAt, site.op), advice }
  return { site, mark: markOf(site.op), messageId: repeater === 'assignment' ? 'replaced' : 'overwritten', data }
}

/** Nothing, where a guard keeps the next load from acquiring, or that only takes the place of the last. */
function repetitionOf({ way, sort, kind, isLoop, site }: Leak): string {
  if (way?.isOnce || kind?.isSingle || setsDispatcher(site) || (sort === 'addition' && site.op.key?.startsWith('on'))) return ''
  return `, and each reload ${sort === 'patch' ? 'wraps it again' : isLoop ? 'adds another loop' : 'adds another'}`
}

type Fault = 'interval' | 'loop' | 'asyncLoop' | 'timeout' | 'listener' | 'patch' | 'element' | 'watcher' | 'server' | 'handle'

function messageOf({ sort, kind, isLoop }: Leak): Fault {
  if (sort === 'loop') return 'asyncLoop'
  if (sort === 'listener' || sort === 'patch') return sort
  if (sort === 'subscription' || /^(?:listener|interceptor|hotkey|log target)$/.test(kind?.noun ?? '')) return 'listener'
  if (kind === TIMEOUT) return isLoop ? 'loop' : 'timeout'
  if (kind === INTERVAL || kind === ELEMENT || sort === 'addition') return kind === INTERVAL ? 'interval' : 'element'
  return kind?.noun === 'watcher' || kind?.noun === 'server' ? kind.noun : 'handle'
}
