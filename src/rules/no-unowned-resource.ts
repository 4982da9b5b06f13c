import { ELEMENT, INTERVAL, TIMEOUT } from '../cordis/resources.js'
import { startOfLeak } from '../model/labels.js'
import { leaksOf, type Leak } from '../model/leaks.js'
import { callOwnRelease } from '../rewrites/call-own-release.js'
import { remediesOf } from '../rewrites/edits.js'
import { endLoop } from '../rewrites/end-loop.js'
import { releaseOnUnload, useKoishiTimer } from '../rewrites/release-on-unload.js'
import { createRule } from './support/create-rule.js'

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
      listener: 'This listener{{start}} still runs after unload{{again}}. {{advice}}',
      patch: 'This replaced method{{start}} stays in place after unload{{again}}. {{advice}}',
      element: 'This element{{start}} stays in the page after unload{{again}}. {{advice}}',
      watcher: 'This watcher{{start}} keeps firing after unload{{again}}. {{advice}}',
      server: 'This server{{start}} keeps its port after unload, so a reload cannot listen there. {{advice}}',
      handle: 'This {{noun}}{{start}} stays open after unload{{again}}. {{advice}}',
      release: '{{advice}}',
    },
  },
  find: link =>
    leaksOf(link)
      .filter(({ sort }) => sort !== 'registration')
      .map(leak => ({
        site: leak.site,
        // The callback can be long, so only the start is marked.
        mark:
          leak.site.op.kind === 'set'
            ? { start: leak.site.op.start, end: leak.site.op.subject.end + (leak.site.op.key ? leak.site.op.key.length + 1 : 0) }
            : leak.sort === 'loop' ? leak.site.op : leak.site.op.subject,
        messageId: messageOf(leak),
        data: { noun: leak.kind?.noun, start: startOfLeak(leak), again: repetitionOf(leak) },
        remedies: file => {
          const timer = useKoishiTimer(file, leak)
          const release = callOwnRelease(file, leak) ?? (leak.sort === 'loop' ? endLoop : releaseOnUnload)(file, leak)
          return timer ? remediesOf('release', timer, release) : remediesOf('release', release)
        },
      })),
})

/** Nothing, where a guard keeps the next load from acquiring. */
function repetitionOf({ way, sort, isLoop }: Leak): string {
  return way?.isOnce ? '' : `, and each reload ${sort === 'patch' ? 'wraps it again' : isLoop ? 'adds another loop' : 'adds another'}`
}

type Fault = 'interval' | 'loop' | 'asyncLoop' | 'timeout' | 'listener' | 'patch' | 'element' | 'watcher' | 'server' | 'handle'

function messageOf({ sort, kind, isLoop }: Leak): Fault {
  if (sort === 'loop') return 'asyncLoop'
  if (sort === 'listener' || sort === 'patch') return sort
  if (sort === 'subscription') return 'listener'
  if (kind === TIMEOUT) return isLoop ? 'loop' : 'timeout'
  if (kind === INTERVAL || kind === ELEMENT) return kind === INTERVAL ? 'interval' : 'element'
  return kind?.noun === 'watcher' || kind?.noun === 'server' ? kind.noun : 'handle'
}
