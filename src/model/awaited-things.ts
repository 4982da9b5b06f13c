// Whether an `await` waits only for work that it starts itself, or may wait for work that was started elsewhere.
import { PROMISE_COMBINATORS, SCHEDULERS, soundsLikeRelease } from '../cordis/platform.js'
import type { Link } from '../package/link.js'
import { THEN } from '../package/promises.js'
import { isPrimitive, platformPathOf, type Call, type Frame, type Site, type Value } from '../package/values.js'
import { calleeNameOf, receiverOf, regionsOf } from '../summary/ops.js'
import { question, siteQuestion, type Question } from './question.js'
import { IN_SEQUENCE } from './search.js'
import { contentsAt } from './sequence.js'
import { beside, callsAt, directCallsAt, platformCalleeAt, sitesIn, sourceOf, valuesAt } from './sites.js'

export interface Join {
  site: Site
  /** It waits for a promise that was `stored`, or for a `signal` that any work may give: a counter, an event, a `resolve`. */
  by: 'stored' | 'signal'
}

const WAITS_FOR_OTHERS = /idle|drain|wait|join|acquire|settle|exclusive|ready|^on(?:ce|Empty)$/i

/** A promise that code resolves by hand. */
function isDeferred(value: Value): boolean {
  return value.kind === 'promise' && /^Promise(?:\.withResolvers)?$/.test(platformCalleeAt(value.site))
}

/** `new Promise(resolve => setTimeout(resolve, 10))`, or the callback of one operation, as in `stream.end(resolve)`. */
function settlesByItself(made: Site): boolean {
  const calls = callsAt(made).flatMap(({ target }) => target?.calls ?? []).filter(({ how }) => how === 'call')
  const isOneOperation = ({ callee }: Call): boolean => callee.kind === 'foreign' && (SCHEDULERS.test(callee.path ?? '')
    || soundsLikeRelease(callee.key ?? '') || callee.key === 'write' || /^fs\./.test(platformPathOf(callee) ?? ''))
  return calls.some(isOneOperation) && calls.every(call => isOneOperation(call) || call.callee.kind === 'resolver')
}

function joinsOfCall(link: Link, site: Site): Join[] {
  const { op } = site
  const earlier = receiverOf(op, ...THEN)
  if (op.kind === 'new') return valuesAt(site).some(isDeferred) && !settlesByItself(site) ? [{ site, by: 'signal' }] : []
  if (PROMISE_COMBINATORS.test(platformCalleeAt(site))) return op.operands.flatMap(operand => joinsAt(link, beside(site, operand)))
  const inner = callsAt(site)
    .flatMap(({ how, target }) => target && IN_SEQUENCE.includes(how) ? joinsIn(link, target) : [])
  if (earlier) return [...joinsAt(link, beside(site, earlier)), ...inner]
  const isSignal = ({ callee }: Call): boolean =>
    callee.kind === 'foreign' ? WAITS_FOR_OTHERS.test(calleeNameOf(op)) : callee.kind === 'disposer' || callee.kind === 'scope-dispose'
  if (directCallsAt(site).some(isSignal)) return [{ site, by: 'signal' }]
  // `running.values()`, `Array.from(running)` and `jobs.get(id)` give what was stored.
  const isOfCollection = directCallsAt(site).every(({ callee }) => platformPathOf(callee)?.match(/^(?:Array|Object)\./))
  return isOfCollection && inner.length === 0 ? storedAt(site) : inner
}

function storedAt(site: Site): Join[] {
  const contents = contentsAt(site)
  if (contents.length > 0 && contents.every(isPrimitive)) return []
  return [{ site, by: contents.some(isDeferred) ? 'signal' : 'stored' }]
}

/** What waiting for an expression may join. */
export const joinsAt: Question<Site, Join[]> = siteQuestion([], (link, written) => {
  const source = sourceOf(written)
  const site = source.frame === written.frame && source.op.kind === 'call' ? source : written
  const { op } = site
  if (op.kind === 'call' || op.kind === 'new') return joinsOfCall(link, site)
  if (op.kind === 'either' || op.kind === 'array') return op.operands.flatMap(operand => joinsAt(link, beside(site, operand)))
  if (op.kind === 'spread') return joinsAt(link, beside(site, op.subject))
  return op.kind === 'read' || op.kind === 'get' || op.kind === 'element' ? storedAt(site) : []
})

/** The same for an `await` or a `return`. One in a `while` loop may poll for anything. */
export function joinsOfWait(link: Link, site: Site): Join[] {
  const polls = site.op.kind === 'await' && regionsOf(site.op).some(({ kind, when }) => kind === 'loop' && when)
  const joins = joinsAt(link, beside(site, site.op.subject!))
  return polls ? [{ site, by: 'signal' }, ...joins] : joins
}

/** Functions that each call the next twice would double the list at every level. */
const MAX_JOINS = 20

export const joinsIn: Question<Frame, Join[]> = question([], (link, frame) =>
  sitesIn(frame, 'await', 'return').flatMap(site => joinsOfWait(link, site)).slice(0, MAX_JOINS))
