// When a function that is handed to someone runs.
import { LISTEN } from '../cordis/api.js'
import { KOISHI_CONSOLE_HANDLER } from '../cordis/members.js'
import { ADDS_LISTENER, SCHEDULERS } from '../cordis/platform.js'
import { resourceKindOf } from '../cordis/resources.js'
import { serviceBehind } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import { platformPathOf, type Call, type Foreign } from '../package/values.js'
import { JSX_FACTORY } from '../summary/markup.js'
import { stringOf, targetsAt } from './sites.js'

export type Role =
  /** Before its caller goes on. */
  | 'now'
  /** Once, when a promise settles, the application is ready, or one of Node's functions is done. */
  | 'later'
  | 'timer'
  /** For an event of Cordis, a command, a route or a tool, until the plugin unloads. */
  | 'handler'
  /** For an event of something outside Cordis. */
  | 'listener'
  /** As a component, or for an event of one of its elements. */
  | 'render'
  | 'mount'
  /** As a cleanup, or as what the author takes for one. */
  | 'unload'
  /** At any time, on unload too. */
  | 'unknown'
  /** Nothing is known to call it. */
  | 'outside'

const ROLES = {
  call: 'now', iterate: 'now', effect: 'now', then: 'later', mount: 'mount', cleanup: 'unload', lost: 'unload', escape: 'unknown',
  outside: 'outside',
} as const

/** A service may call what it is given under such a name when the plugin unloads. */
const MAY_BE_FOR_UNLOAD = /dispos|close|stop|destroy|clean|unload|unmount|teardown|shutdown|release|exit|abort|cancel|defer|effect|^(?:push|add|track)$/i
const NODE_CONTINUATION = /^(?:fs|child_process|dns|zlib|crypto|https?)\.\w+$/
/** A browser driver sends the text of the function to a page of its own. */
const RUNS_IN_BROWSER = /^(?:evaluate\w*|\$\$?eval|waitForFunction|addInitScript)$/
const RENDERER = /^react(?:\/jsx-runtime)?\.(?:createElement|jsxs?)$/

function roleOfForeignCallback({ key, via }: Call, taker: Foreign): Role {
  const path = platformPathOf(taker) ?? ''
  if (SCHEDULERS.test(path)) return 'timer'
  if (path === JSX_FACTORY || RENDERER.test(path)) return 'render'
  if (RUNS_IN_BROWSER.test(taker.key ?? '')) return 'unknown'
  if (taker.origin === 'service' && taker.path === KOISHI_CONSOLE_HANDLER) return 'handler'
  if (ADDS_LISTENER.test(taker.key ?? '') || resourceKindOf(path) || taker.key === 'listen') return 'listener'
  if (/^(?:close|end)$/.test(taker.key ?? '') && resourceKindOf(platformPathOf(taker.holder?.call?.callee) ?? '')) return 'later'
  if (serviceBehind(taker)) {
    // Where the package provides the service, its own code shows what unload calls.
    return MAY_BE_FOR_UNLOAD.test(key ?? taker.key ?? '') && targetsAt(via!).length === 0 ? 'unknown' : 'handler'
  }
  return NODE_CONTINUATION.test(path) ? 'later' : 'unknown'
}

export function roleOf(link: Link, call: Call): Role {
  const { how, via } = call
  if (how !== 'callback') return ROLES[how]
  const taker = via?.callee
  if (!taker) return 'listener'
  if (taker.kind === 'foreign') return roleOfForeignCallback(call, taker)
  const isReady = taker.kind === 'method' && LISTEN.includes(taker.name) && /^(?:ready|fork)$/.test(stringOf(via.args[0]) ?? '')
  return isReady && link.runsOnly(call.op, 'cordis-3') ? 'later' : 'handler'
}

/** A `ready` listener, or a Service's `start` method, on Cordis 3. */
export function isStartHook(link: Link, call: Call): boolean {
  return roleOf(link, call) === 'later' && !!call.via && (call.how === 'then' || call.via.callee.kind === 'method')
}
