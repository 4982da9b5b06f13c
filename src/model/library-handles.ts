// What a library gives when it is told to start something, and what the package later closes. The table of resources need not know it.
import { RELEASES } from '../cordis/platform.js'
import { GIVES_HANDLE, resourceKindOf, type ResourceKind } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { identityOf, isLocalFunction, makerPathOf, type Call, type Foreign, type Site, type Value } from '../package/values.js'
import { calleeNameOf } from '../summary/ops.js'
import { acquisitionsOf, type Acquisition } from './acquisitions.js'
import { addsListener } from './emitters.js'
import { methodCallsOn } from './foreign-calls.js'
import { isForgotten } from './forgotten-stops.js'
import { mayBeHeld } from './held-cleanups.js'
import { groupBy, question, type Question } from './question.js'
import { mayBeReachedByUnload } from './reach.js'
import { roleOf } from './roles.js'
import { searchUp } from './search.js'

const STARTS = /^(?:connect|open|watch|listen|subscribe|start|spawn|launch|acquire|lock|login|serve|schedule)(?![a-z])/
const ENDS = /^(?:end|quit|release|logout|cancel)$/
const CLOSES = /^(?:close|disconnect)$/

/** `new LiveRoom(id)`: it is told where to, is listened to, and has no method that starts it. One that wraps a handle ends with that. */
function connectsByItself(link: Link, handle: Foreign): boolean {
  const { op, callee, args } = handle.call!
  const wraps = args.flat().some(value => value.kind === 'foreign' && value.key === undefined && !!value.call)
  return op.kind === 'new' && callee.kind === 'foreign' && callee.origin === 'import' && args.length > 0 && !wraps
    && methodCallsOn(link, handle).some(addsListener)
}

export const libraryAcquisitionsOf: Question<void, Acquisition[]> = question([], link => {
  const endings = link.outwardCalls.flatMap(release => {
    const { callee } = release
    if (callee.kind !== 'foreign') return []
    const ended = callee.key === undefined ? callee : RELEASES.test(callee.key) || ENDS.test(callee.key) ? callee.holder : undefined
    return ended?.call && ended.key === undefined ? [{ release, handle: identityOf(ended) as Foreign }] : []
  })
  // What `client.connect()` gives is that client, which the table knows.
  const listed = new Set(acquisitionsOf(link).flatMap(({ releases }) => releases))
  return [...groupBy(endings, ({ handle }) => handle)].flatMap(([handle, group]): Acquisition[] => {
    const call = handle.call!
    if (call.callee.kind !== 'foreign' || mayBeHeld(handle) || resourceKindOf(makerPathOf(call.callee))) return []
    if (GIVES_HANDLE.test(calleeNameOf(call.op)) && group.every(({ release }) => listed.has(release))) return []
    const site = [call, ...methodCallsOn(link, handle)].find(({ op, how }) => how === 'call' && STARTS.test(calleeNameOf(op)))
      ?? (group.every(({ release }) => CLOSES.test(calleeNameOf(release.op))) && connectsByItself(link, handle) ? call : undefined)
    return site ? [{ sort: 'handle', site, call, handle, releases: group.map(({ release }) => release), escapes: false }] : []
  })
})

function takesSignal({ args }: Call): boolean {
  return args.flat().some(value => value.kind === 'foreign' ? value.key === 'signal' : value.members?.has('signal'))
}

/** A spinner and a stopwatch have a `start()` too. What goes on working is given something to call. */
function showsActivity(link: Link, { site, call, handle }: Acquisition): boolean {
  const callsBack = (value: Value): boolean => isLocalFunction(value) || !!value.hasFunctions
  return !/^(?:start|acquire|open)/.test(calleeNameOf(site.op))
    || [call!, ...methodCallsOn(link, handle!)].some(({ args }) => args.flat().some(callsBack))
}

const handlerAbove = searchUp((link, call) => {
  const role = roleOf(link, call)
  return role === 'handler' ? 'found' : role === 'now' ? 'onward' : 'blocked'
})

/** A handler that also uses it ends one use, as with a parser. A subscription ends with its source. */
function isLeftToCommand(link: Link, { site, handle }: Acquisition, release: Site): boolean {
  return !!handlerAbove(link, release.frame) && !calleeNameOf(site.op).startsWith('subscribe')
    && methodCallsOn(link, handle!).every(call => call.frame !== release.frame || call.op === release.op)
}

/** Those that an imported package gives, and that only a command or a `stop()` which nothing calls would end. */
export function forgottenHandlesOf(link: Link): Acquisition[] {
  return libraryAcquisitionsOf(link).flatMap(acquisition => {
    const { call, site, releases } = acquisition
    const [maker, handle] = [call!.callee as Foreign, acquisition.handle as Foreign]
    const forgotten = maker.origin === 'import' && !!maker.path
      && releases.every(release => isForgotten(link, release) || isLeftToCommand(link, acquisition, release)) && releases[0]
    if (!forgotten || !showsActivity(link, acquisition) || takesSignal(call!) || takesSignal(site as Call)) return []
    const kind: ResourceKind = { noun: 'resource', methods: [calleeNameOf(forgotten.op)], isActive: true, ends: 'by-itself' }
    const mayEnd = methodCallsOn(link, handle).filter(each => each !== site && mayBeReachedByUnload(link, each))
    return [{ ...acquisition, kind, releases: [...releases, ...mayEnd], escapes: !!handle.escapes }]
  })
}
