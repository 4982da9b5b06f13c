// Registrations that a plugin makes, during its set-up, on a context that outlives it.
import { LEGACY_EVENTS, LISTEN, MOUNT, TIMERS } from '../cordis/api.js'
import { KOISHI_REGISTRATIONS } from '../cordis/members.js'
import { DSH_SERVICE_NEEDS } from '../cordis/service-needs.js'
import { serviceBehind } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import type { Call, Fiber } from '../package/values.js'
import { ancestorsOf } from './fibers.js'
import { isForgotten } from './forgotten-stops.js'
import { gapsBefore } from './gaps.js'
import { injectedBy, isOptionalFor, mayRead, providersOf } from './inject.js'
import { partsTestedFor } from './once-guards.js'
import { fiberStarting, isDoneOnceFor } from './reach.js'
import { beside, callsOfDisposer, cordisCalls, directCallsAt, isCordisCall, registrationsOf, stringOf } from './sites.js'
import { carriersOf, dropSitesOf, endOfChain, isDropped, useOf } from './uses.js'

export interface OuterRegistration {
  call: Call
  /** The Fiber that it is made on. */
  outer: Fiber
  /** The plugin that makes it. */
  inner: Fiber
}

/** Each of these runs once more for each time that it is registered. */
const KOISHI_HANDLERS = ['before', 'middleware']

/** Koishi's registrations return an object to go on with, as in `ctx.command(…).action(…)`. */
function isLost(link: Link, call: Call): boolean {
  const { result } = call
  if (result?.kind === 'disposer') return !result.escapes && callsOfDisposer(link, result).every(each => isForgotten(link, each))
  // Cordis 3 does nothing with what a plugin returns.
  const isPluginsResult = useOf(call.op).kind === 'returned' && call.frame.callers.every(({ how }) => how === 'mount')
  if (isPluginsResult && link.runsOnly(call.op, 'cordis-3')) return true
  const op = endOfChain(call.op, key => key !== 'dispose')
  const isOnlyConfigured = carriersOf(op).map(useOf)
    .every(use => use.kind === 'variable' || (use.kind === 'member' && use.user.key !== 'dispose'))
  return isOnlyConfigured || dropSitesOf(link, beside(call, op)).length > 0
}

/** Whether a service is there for as long as a plugin: it, or what it injects, needs it, or it has it from a child that needs no more. */
function staysWith(link: Link, fiber: Fiber, service: string): boolean {
  const isInjected = (name: string): boolean => !!injectedBy(link, fiber)?.includes(name) && !isOptionalFor(link, fiber, name)
  const isSteady = (child: Fiber | undefined): boolean => child?.kind === 'plugin' && child.parent === fiber
    && !!injectedBy(link, child)?.every(isInjected) && !!child.call && isDropped(child.call.op)
  const isNeeded = injectedBy(link, fiber)?.some(name => isInjected(name) && DSH_SERVICE_NEEDS.get(name)?.includes(service))
  return isInjected(service) || !!isNeeded || !!providersOf(link).get(service)?.some(({ context }) => isSteady(context?.fiber))
}

function outlives(link: Link, outer: Fiber, inner: Fiber): boolean {
  if (outer.kind === 'root') return !outer.call || ancestorsOf(inner).includes(outer)
  if (!ancestorsOf(inner).includes(outer)) return false
  // An inner plugin that needs only what the outer one needs reloads only together with it.
  const needs = injectedBy(link, inner) ?? []
  return outer !== inner.parent || needs.length === 0 || !needs.every(service => staysWith(link, outer, service))
}

/** `if (!ctx.tools.get(name)) ctx.tools.register(…)` */
function asksFirst(call: Call, service: string): boolean {
  return partsTestedFor(call).flatMap(directCallsAt).some(({ callee }) => serviceBehind(callee)?.path?.split('.')[0] === service)
}

export function outerRegistrationsOf(link: Link): OuterRegistration[] {
  const candidates: { call: Call; outer: Fiber; service?: string }[] = [
    ...cordisCalls(link, 'effect', 'provide', ...LISTEN, ...TIMERS, ...MOUNT)
      .filter(({ result }) => result?.kind !== 'foreign')
      .map(call => ({ call, outer: call.callee.fiber })),
    ...registrationsOf(link)
      .filter(({ origin }) => origin === 'tied')
      .map(({ call, fiber, path }) => ({ call, outer: fiber, service: path.split('.')[0] })),
    ...link.outwardCalls.flatMap(call => {
      const { callee, op } = call
      if (callee.kind !== 'foreign' || !callee.context || !KOISHI_REGISTRATIONS.has(callee.path!) || !link.runsOnly(op, 'cordis-3'))
        return []
      // A command without an action is one command however often it is declared.
      return callee.path === 'command' && !call.result?.members && !(call.result?.kind === 'foreign' && call.result.children)
        ? []
        : [{ call, outer: callee.context.fiber, service: callee.path!.split('.')[0] }]
    }),
  ]
  return candidates.flatMap(({ call, outer, service }) => {
    const inner = fiberStarting(link, call.frame)
    if (!inner || inner === outer || !outlives(link, outer, inner) || !isLost(link, call) || isDoneOnceFor(link, call, inner)) return []
    if (service && asksFirst(call, service)) return []
    // After a wait that nothing awaits, the outer context may be gone too, which is another rule's report.
    if (gapsBefore(link, call).some(({ waiters }) => waiters.some(({ kind }) => kind === 'nobody'))) return []
    // Mounting on the root is how a plugin starts something that is meant to stay.
    const pilesUp = isCordisCall(call) ? !isCordisCall(call, ...MOUNT) : KOISHI_HANDLERS.includes(service!)
    if (outer.kind === 'root' && (link.surroundings.isTest(call.op.fn.file) || !pilesUp)) return []
    if (isCordisCall(call, ...LISTEN) && LEGACY_EVENTS.includes(stringOf(call.args[0]) ?? '') && link.runsOnly(call.op, 'cordis-4'))
      return []
    // The registration goes with the one service whose reload repeats it, or the read throws before it is made.
    const needs = injectedBy(link, inner)
    if (service && needs?.includes(service) && needs.every(other => other === service || staysWith(link, outer, other))) return []
    const read = isCordisCall(call, ...TIMERS) ? 'timer' : service
    return read && link.runsOnly(call.op, 'cordis-4') && !mayRead(link, outer, read) ? [] : [{ call, outer, inner }]
  })
}
