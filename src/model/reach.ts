// Which code set-up reaches, which a plugin runs at some time, and which unload reaches.
import type { Link } from '../package/link.js'
import type { Call, Fiber, Frame, Site } from '../package/values.js'
import { receiverOf } from '../summary/ops.js'
import { isWithin } from './fibers.js'
import { isOnLivePath } from './liveness.js'
import { flagsGuarding } from './once-guards.js'
import { assignmentsTo } from './places.js'
import { question, siteQuestion, type Question } from './question.js'
import { isStartHook, roleOf, type Role } from './roles.js'
import { searchUp, type Step } from './search.js'
import { beside, callsAt, sitesOf, valuesAt } from './sites.js'

/** Callbacks of Cordis, of services, of promises and of timers run for the plugin; those of React or of a browser driver do not. */
const RUN_FOR_PLUGIN: ReadonlySet<Role> = new Set(['now', 'later', 'timer', 'handler', 'listener'])
const RUN_FOR_PAGE: ReadonlySet<Role> = new Set([...RUN_FOR_PLUGIN, 'render'])
export const FOLLOWS_ON: ReadonlySet<Role> = new Set(['now', 'later', 'timer'])

const mountAbove = searchUp((link, call) => {
  const role = roleOf(link, call)
  return role === 'mount' ? 'found' : role === 'now' ? 'onward' : 'blocked'
})

/** The Fiber of the plugin during whose set-up a frame runs, before anything is left to run on its own. */
export const fiberSettingUp: Question<Frame, Fiber | undefined> = question(undefined, (link, frame) =>
  wayUp(link, frame, mountAbove).at(-1)?.fiber)

const startAbove = searchUp((link, call) => {
  const role = roleOf(link, call)
  return role === 'mount' ? 'found' : role === 'now' || isStartHook(link, call) ? 'onward' : 'blocked'
})

/** The same, or whose `ready` listener or `start` method runs it on Cordis 3. */
export function fiberStarting(link: Link, frame: Frame): Fiber | undefined {
  return fiberSettingUp(link, frame) ?? wayUp(link, frame, startAbove).at(-1)?.fiber
}

function wayUp(
  link: Link,
  frame: Frame,
  search: Question<Frame, Call | undefined>,
  isEnd = (call: Call): boolean => call.how === 'mount',
): Call[] {
  const way = new Set<Call>()
  for (let call = search(link, frame); call && !way.has(call); call = isEnd(call) ? undefined : search(link, call.frame)) way.add(call)
  return [...way]
}

function unloadStep(link: Link, call: Call, ends: readonly Role[]): Step {
  const role = roleOf(link, call)
  return ends.includes(role) ? 'found' : FOLLOWS_ON.has(role) ? 'onward' : 'blocked'
}

const cleanupAbove = searchUp((link, call) => unloadStep(link, call, ['unload']))
const possibleCleanupAbove = searchUp((link, call) => unloadStep(link, call, ['unload', 'unknown']))

export function isReachedByUnload(link: Link, site: Site | Call): boolean {
  return ('how' in site && roleOf(link, site) === 'unload') || cleanupAbove(link, site.frame) !== undefined
}

/** The same, or code outside the package may call it, and so may do that on unload. */
export function mayBeReachedByUnload(link: Link, site: Site | Call): boolean {
  return (
    ('how' in site && unloadStep(link, site, ['unload', 'unknown']) === 'found') || possibleCleanupAbove(link, site.frame) !== undefined
  )
}

/** The places that assign to what a site reads. */
export function writesOf(link: Link, site: Site): Site[] {
  return site.op.kind === 'read' || site.op.kind === 'get' ? assignmentsTo(link, site) : []
}

/** Whether unload may take things out of the list, Set or Map that a site gives. */
export function isEmptiedOnUnload(link: Link, site: Site, ways = ['clear', 'delete', 'splice']): boolean {
  const collections = valuesAt(site).filter(({ kind }) => kind === 'list')
  return collections.length > 0 && ways.flatMap(key => site.op.fn.file.members.get(key) ?? []).flatMap(op => sitesOf(link, op))
    .some(each => valuesAt(beside(each, each.op.subject)).some(value => collections.includes(value)) && mayBeReachedByUnload(link, each))
}

/** A flag that unload sets back, or a collection that it clears, guards nothing. */
function isGuarded(link: Link, site: Site, survives: (frame: Frame) => boolean): boolean {
  const isSetBack = (flag: Site): boolean => writesOf(link, flag).some(write => isReachedByUnload(link, write))
    || (!!receiverOf(flag.op) && isEmptiedOnUnload(link, beside(flag, receiverOf(flag.op)!), ['clear']))
  return !flagsGuarding(link, site, survives).every(isSetBack)
}

/** Whether what a frame makes outlasts a reload: no plugin runs it, or one does the first time only, as for a singleton. */
export const isLastingFrame: Question<Frame, boolean> = question(false, (link, frame) => {
  const [call] = frame.callers
  if (!call) return true
  if (!frame.isInPlugin) {
    // One that many callers share may run for a plugin too.
    const isShared = frame.callers.some(other => other.frame.isInPlugin)
    return !isShared && call.how !== 'outside' && roleOf(link, call) === 'now' && isLastingFrame(link, call.frame)
  }
  return frame.callers.every(each => each.frame === frame
    || (each.how !== 'mount' && (isGuarded(link, each, ({ closure }) => !closure) || isLastingFrame(link, each.frame))))
})

/** Whether a guard lets the site run only once in a process. */
export const isDoneOnce: Question<Site, boolean> = siteQuestion(false, (link, site) =>
  site.op.region !== undefined && isGuarded(link, site, frame => isLastingFrame(link, frame)))

/** Whether what a site makes outlasts a reload, as that of `instance ??= new Bus()` does. */
export function makesLastingThing(link: Link, site: Site, birthFrame = site.frame): boolean {
  return isLastingFrame(link, birthFrame) || (birthFrame === site.frame && isDoneOnce(link, site))
}

/** Whether what a frame makes is still there when this Fiber has reloaded. Without one, when the whole plugin has. */
export function outlasts(link: Link, frame: Frame, fiber: Fiber | undefined): boolean {
  const runner = fiber && fiberStarting(link, frame)
  return runner ? !isWithin(runner, fiber) : isLastingFrame(link, frame)
}

/** Whether a guard keeps the site from running again when only this Fiber reloads. */
export function isDoneOnceFor(link: Link, site: Site, fiber: Fiber): boolean {
  const survives = (frame: Frame): boolean => outlasts(link, frame, fiber)
  return [site, ...wayUp(link, site.frame, startAbove).slice(0, -1)].some(each => isGuarded(link, each, survives))
}

/** Whether nothing in sight calls the frame, and yet a plugin will: it is a method of a Service, or a library's function on a context. */
function isOfferedToPlugins(link: Link, { how, receiver, target, frame, callee }: Call): boolean {
  if (how !== 'outside' || link.surroundings.isTest(target!.fn.file)) return false
  if (receiver?.kind === 'object' && receiver.viewOf) return true
  const takesContext = target!.fn.parameters.some(({ op }) => target!.values[op.index]!.some(({ kind }) => kind === 'context'))
  const holder = callee.kind === 'closure' && callee.home && target!.fn.form === 'constructor' ? callee.home : callee
  return (
    takesContext
    && !frame.closure
    && link.surroundings.isEntry(target!.fn.file)
    && 'site' in holder
    && holder.site.op.user?.kind !== 'entry'
  )
}

function isStart(link: Link, call: Call): boolean {
  return call.how === 'mount' || (call.how === 'effect' && !call.frame.isInPlugin) || isOfferedToPlugins(link, call)
}

/** The `open` of a slot's `inject: () => ({ open })`: the service that gets it calls it, as it would a handler. */
function isGivenByHandler(link: Link, call: Call): boolean {
  const member = call.how === 'escape' && call.callee.kind === 'closure' ? call.callee.site.op.user : undefined
  return member?.kind === 'entry' && member.user?.user?.kind === 'return'
    && callsAt(call).some(each => each.target?.fn === member.fn && roleOf(link, each) === 'handler')
}

function runStep(link: Link, call: Call, roles: ReadonlySet<Role>, skipsOnce: boolean): Step {
  if (!isOnLivePath(link, call) || (skipsOnce && isDoneOnce(link, call))) return 'blocked'
  const role = isGivenByHandler(link, call) ? 'handler' : roleOf(link, call)
  return isStart(link, call) ? 'found' : roles.has(role) ? 'onward' : 'blocked'
}

const loadAbove = searchUp((link, call) => runStep(link, call, FOLLOWS_ON, true))
const pluginAbove = searchUp((link, call) => runStep(link, call, RUN_FOR_PLUGIN, true))
const firstLoadAbove = searchUp((link, call) => runStep(link, call, RUN_FOR_PLUGIN, false))
const pageAbove = searchUp((link, call) => runStep(link, call, RUN_FOR_PAGE, true))

export interface Way {
  /** From the call of the site's frame up to the mount of the plugin, or to the call that a plugin will make. */
  calls: Call[]
  /** Loading the plugin is enough to get there: no event has to happen. */
  isSetUp: boolean
  /** A guard lets it happen only once in a process. */
  isOnce: boolean
}

/** How a plugin comes to run a site, if one does. */
export function wayTo(link: Link, site: Site): Way | undefined {
  const search = [loadAbove, pluginAbove, firstLoadAbove].find(each => each(link, site.frame))
  if (!search) return undefined
  const calls = wayUp(link, site.frame, search, call => isStart(link, call))
  const isSetUp = calls.at(-1)!.how !== 'outside' && calls.slice(0, -1).every(call => FOLLOWS_ON.has(roleOf(link, call)))
  return { calls, isSetUp, isOnce: search === firstLoadAbove || isDoneOnce(link, site) }
}

/** How a component of a plugin comes to run a site. */
export function wayThroughPage(link: Link, { frame }: Site): Way | undefined {
  const calls = wayUp(link, frame, pageAbove, call => isStart(link, call))
  return calls.length > 0 ? { calls, isSetUp: false, isOnce: false } : undefined
}
