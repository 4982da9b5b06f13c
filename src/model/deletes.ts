// Whether code relies on `registry.delete()` to wait, or does the waiting by itself.
import type { Link } from '../package/link.js'
import type { Call, Frame, Site, Value, Values } from '../package/values.js'
import { opsOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { IN_SEQUENCE } from './search.js'
import { beside, callsAt, isCordisCall, sitesIn, valuesAt } from './sites.js'
import { dropSitesOf, useOf } from './uses.js'
import { callsReturnedOnUnload, waitersOf } from './waits.js'

/** How many functions around a delete are read. */
const MAX_FRAMES = 40

/** The calls and awaits among the sites, each followed by those of what it runs. */
function stepsAt(sites: Site[], seen: Set<Frame>): Site[] {
  return sites.flatMap(site => [site, ...callsAt(site).flatMap(({ how, target }) => {
    if (!target || !IN_SEQUENCE.includes(how) || seen.has(target) || seen.size > MAX_FRAMES) return []
    return stepsAt(sitesIn(target, 'call', 'await'), seen.add(target))
  })])
}

/** What runs before or after a site, in its function and then in each caller. */
function stepsAround(start: Site, side: 'before' | 'after'): Site[] {
  const way = [start]
  for (const { frame: { callers: [call] } } of way) if (call && IN_SEQUENCE.includes(call.how) && way.length < MAX_FRAMES) way.push(call)
  const seen = new Set(way.map(({ frame }) => frame))
  return way.flatMap(({ frame, op }) =>
    stepsAt(sitesIn(frame, 'call', 'await').filter(site => side === 'after' ? site.op.index > op.index : site.op.index < op.index), seen))
}

const isMount = (site: Site): boolean => !!receiverOf(site.op, 'plugin')

function isWait(link: Link, site: Site): boolean {
  const { op } = site
  if (op.kind !== 'await') return !!receiverOf(op, 'await') && isWaited(link, site)
  // One transition may follow another, so only a loop over `inertia` gets to the end.
  return op.subject.key === 'inertia' && regionsOf(op).some(({ kind, when }) => kind === 'loop' && when)
}

function isWaited(link: Link, site: Site): boolean {
  return useOf(site.op).kind === 'awaited' || dropSitesOf(link, site).length === 0
}

function isFiberOf(value: Value, { args: [plugins = []] }: Call): boolean {
  if (value.kind === 'fiber') return plugins.some(plugin => value.fiber.holders.has(plugin))
  for (let each = value.kind === 'foreign' ? value : undefined; each; each = each.holder) if (each.key === 'fibers') return true
  return false
}

/** Whether the only list of the plugin's Fibers is asked for after the delete, when the registry has forgotten them. */
function looksUpTooLate(call: Call, steps: Site[]): boolean {
  const given = (site: Site, op: Op | undefined): Values => op ? valuesAt(beside(site, op)) : []
  const looksUp = (site: Site): boolean => given(site, receiverOf(site.op, 'get')).some(({ kind }) => kind === 'registry')
    && given(site, site.op.operands[0]).some(plugin => call.args[0]?.includes(plugin))
  const isResultUnused = useOf(call.op.user?.kind === 'await' ? call.op.user : call.op).kind === 'dropped'
  return isResultUnused && steps.some(site => looksUp(site) && site.op.user?.key === 'fibers') && !stepsAround(call, 'before').some(looksUp)
}

/** Whether the plugin's Fibers are waited for before anything is mounted again, or have ended before the delete. */
export function waitsProperly(link: Link, call: Call, from: Site = call): boolean {
  const after = stepsAround(from, 'after')
  const next = after.find(site => isMount(site) || isWait(link, site))
  const kept = next && receiverOf(next.op, 'await')
  const isOfKeptFiber = !!kept && valuesAt(beside(next, kept)).some(({ kind }) => kind === 'fiber')
  if (next && !isMount(next) && (isOfKeptFiber || !looksUpTooLate(call, after.slice(0, after.indexOf(next))))) return true
  return stepsAround(call, 'before').some(site => {
    const fiber = receiverOf(site.op, 'dispose')
    return fiber && valuesAt(beside(site, fiber)).some(value => isFiberOf(value, call)) && isWaited(link, site)
  })
}

/** `await unload(plugin)`, of an async function that has nothing else to wait for, and then the plugin is mounted again. */
function isAwaitedForNothing(call: Call): boolean {
  const { fn, callers: [caller] } = call.frame
  if (!fn.isAsync || opsOf(fn, 'await').length > 0 || caller?.how !== 'call' || useOf(caller.op).kind !== 'awaited') return false
  return stepsAround(caller, 'after').flatMap(site => callsAt(site))
    .some(later => isCordisCall(later, 'plugin') && later.args[0]?.some(plugin => call.args[0]?.includes(plugin)))
}

export function isTakenForWait(link: Link, call: Call): boolean {
  // Cordis 3 waits for no disposer, so returning from one changes nothing there.
  const isReturned = link.runsOnly(call.op, 'cordis-4') && callsReturnedOnUnload(link).has(call)
  const isTaken = isReturned || waitersOf(link, call).some(waiter => !waitsProperly(link, call, waiter)) || isAwaitedForNothing(call)
  return isTaken && !waitsProperly(link, call)
}
