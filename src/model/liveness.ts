// Code that never runs on Cordis: fallbacks for other hosts, and branches that constants rule out.
import { TIMERS } from '../cordis/api.js'
import type { Link } from '../package/link.js'
import { mapPerLink } from '../package/per-link.js'
import type { Frame, Site, Value } from '../package/values.js'
import { contains, opsOf } from '../summary/ops.js'
import type { Op, Region } from '../summary/vocabulary.js'
import { truthOfConstants } from './options.js'
import { siteQuestion, type Question } from './question.js'
import { searchUp } from './search.js'
import { beside, directCallsAt, isCordisCall, sitesOf, sourceOf, stringOf, valuesAt } from './sites.js'

const ALWAYS_PRESENT = ['effect', 'on', 'get', 'inject', 'plugin', 'provide', ...TIMERS]

function isAlways(site: Site, test: (value: Value) => boolean): boolean {
  return valuesAt(site).length > 0 && valuesAt(site).every(test)
}

const isPresentMethod = (value: Value): boolean => value.kind === 'method' && ALWAYS_PRESENT.includes(value.name)

/** A member, or an element, may be missing without its values showing it. */
function showsAllValues({ op, frame }: Site): boolean {
  const member = frame.closure?.site.op.user
  if (op.kind === 'parameter') return member?.kind === 'entry' && member.detail.accessor === 'set'
  if (op.kind === 'get') return op.subject.kind === 'import'
  if (op.kind === 'read') return op.detail.writes.every(({ subject }) => subject.kind === 'literal')
  return op.kind === 'literal' || (op.kind === 'call' && op.subject.kind === 'read')
}

function truthOfComparison(site: Site): boolean | undefined {
  const sides = site.op.operands.map(operand => beside(site, operand))
  const probe = sides.find(({ op }) => op.kind === 'compute' && op.key === 'typeof')
  if (!probe || !isAlways(beside(site, probe.op.operands[0]!), isPresentMethod)) return undefined
  return sides.some(side => stringOf(valuesAt(side)) === 'function') === site.op.key!.startsWith('=')
}

/** What a test evaluates to when the plugin runs on Cordis. */
export const truthAt: Question<Site, boolean | undefined> = siteQuestion(undefined, (link, written) => {
  const site = sourceOf(written)
  const { op } = site
  if (op.kind === 'compute' && op.key === '!') {
    const truth = truthAt(link, beside(site, op.operands[0]!))
    return truth === undefined ? undefined : !truth
  }
  if (op.kind === 'compute') return /^[!=]==?$/.test(op.key) ? truthOfComparison(site) : undefined
  if (op.kind === 'either' && (op.key === '&&' || op.key === '||')) {
    const [left, right] = op.operands.map(operand => truthAt(link, beside(site, operand)))
    const decisive = op.key === '||'
    if (left === decisive || right === decisive) return decisive
    return left === undefined ? undefined : right
  }
  if (isAlways(site, isPresentMethod) || (op.kind === 'parameter' && isAlways(site, ({ kind }) => kind === 'context'))) return true
  return showsAllValues(site) && valuesAt(site).length > 0 ? truthOfConstants(valuesAt(site)) : undefined
})

/** `try { ctx.effect(…) } catch { … }` is a test for Cordis too. */
function onlyProbes(frame: Frame, block: Region): boolean {
  const calls = opsOf(frame.fn, 'call', 'new').filter(op => contains(block, op))
  return calls.length > 0 && calls.every(op => directCallsAt({ frame, op }).some(call => isCordisCall(call, 'effect', 'on')))
}

function isRuledOut(link: Link, frame: Frame, { kind, test, when, attempt }: Region): boolean {
  if (kind === 'catch') return onlyProbes(frame, attempt!.block!)
  return (kind === 'branch' || kind === 'guarded') && test !== undefined && truthAt(link, { frame, op: test }) === !when
}

const deadRegionsOf = mapPerLink<Frame, Map<Region, boolean>>()

/** Whether the site's own function can get to it. */
export function isOnLivePath(link: Link, { frame, op }: Site): boolean {
  if (!op.region) return true
  const known = deadRegionsOf(link).get(frame) ?? new Map<Region, boolean>()
  deadRegionsOf(link).set(frame, known)
  const pending: Region[] = []
  let region: Region | undefined = op.region
  for (; region && !known.has(region); region = region.parent) pending.push(region)
  let isDead = !!region && known.get(region)!
  for (const each of pending.reverse()) known.set(each, isDead ||= isRuledOut(link, frame, each))
  return !isDead
}

const liveCallerOf = searchUp((link, call) => !isOnLivePath(link, call) ? 'blocked' : call.frame.closure ? 'onward' : 'found')

export function isLive(link: Link, site: Site): boolean {
  return isOnLivePath(link, site) && (!site.frame.closure || liveCallerOf(link, site.frame) !== undefined)
}

/** The operation in each frame that can get to it. Where a plugin does, a script that calls the same code with a mock does not count. */
export function liveSitesOf<O extends Op>(link: Link, op: O): Site<O>[] {
  const sites = sitesOf(link, op).filter(site => isLive(link, site))
  return sites.some(({ frame }) => frame.isInPlugin) ? sites.filter(({ frame }) => frame.isInPlugin || !isMocked(frame)) : sites
}

/** Whether the frame runs only because a library has got hold of its function. */
export function isOnlyLent({ callers }: Frame): boolean {
  return callers.length > 0 && callers.every(({ how }) => how === 'escape')
}

/** Whether the function around it is given a plain object where a plugin gives it a context. */
function isMocked(frame: Frame): boolean {
  let outermost = frame
  while (outermost.outer?.closure) outermost = outermost.outer
  return outermost.args[0]?.values.every(({ kind }) => kind === 'object') ?? false
}
