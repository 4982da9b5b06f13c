// Tests by which code asks whether its plugin has unloaded.
import type { Link } from '../package/link.js'
import { isNullish, type Site } from '../package/values.js'
import { areExclusive, calleeNameOf, nameOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Op, Region } from '../summary/vocabulary.js'
import { sitesAlong } from './courses.js'
import { methodCallsOn } from './foreign-calls.js'
import { truthOfConstants } from './options.js'
import { siteQuestion, type Question } from './question.js'
import { mayBeReachedByUnload, writesOf } from './reach.js'
import { beside, sitesIn, sitesOf, sourceOf, targetsAt, valuesAt } from './sites.js'

/** What a test gives once the plugin has unloaded. It `changes` where the new value is not known. Undefined where unload leaves it. */
type Answer = boolean | 'changes' | undefined

const TELLS_OF_UNLOAD = /^uid$|abort|active|alive|dispos|destroy|closed|closing|stopp|cancel|unload|running/i
const THROWS_ON_UNLOAD = /^(?:throwIf|assertActive)/
const ASKS_COLLECTION = ['has', 'get', 'includes']
const EMPTIES_COLLECTION = ['clear', 'delete', 'splice']

function agreed(answers: Answer[]): Answer {
  const known = new Set(answers.filter(answer => answer !== undefined))
  return known.size > 1 ? 'changes' : [...known][0]
}

const negated = (answer: Answer): Answer => typeof answer === 'boolean' ? !answer : answer

/** A reply has a `status` too, and a job a `state`. Unload changes that of a Fiber, of a base class, and of what it closes. */
function mayBeStateOfPlugin(link: Link, site: Site): boolean {
  const { op } = site
  if (!/^(?:state|status)$/.test(nameOf(op) ?? '')) return false
  if (op.kind !== 'get' || op.subject.kind === 'this' || /fiber|scope/i.test(nameOf(op.subject) ?? '')) return true
  return valuesAt(beside(site, op.subject)).some(holder => holder.kind === 'foreign'
    ? methodCallsOn(link, holder).some(call => mayBeReachedByUnload(link, call))
    : 'fiber' in holder || (holder.kind === 'object' && holder.form === 'instance'))
}

function answerOfFlag(link: Link, site: Site): Answer {
  const writes = writesOf(link, site)
  const isOwn = writes.length > 0 && !valuesAt(site).some(({ kind }) => kind === 'foreign')
  const onUnload = writes.filter(
    write => mayBeReachedByUnload(link, write) && !(write.op.kind === 'write' && write.op.fn === write.op.detail.fn),
  )
  if (onUnload.length > 0)
    return agreed(onUnload.map(write => write.op.kind === 'delete' ? false : truthOfConstants(valuesAt(write)) ?? 'changes'))
  return !isOwn && (TELLS_OF_UNLOAD.test(nameOf(site.op) ?? '') || mayBeStateOfPlugin(link, site)) ? 'changes' : undefined
}

function isEmptiedOnUnload(link: Link, site: Site): boolean {
  const collections = valuesAt(site).filter(({ kind }) => kind === 'list')
  return (
    collections.length > 0
    && EMPTIES_COLLECTION.flatMap(key => site.op.fn.file.members.get(key) ?? [])
      .flatMap(op => sitesOf(link, op))
      .some(each => valuesAt(beside(each, each.op.subject)).some(value => collections.includes(value)) && mayBeReachedByUnload(link, each))
  )
}

function answerOfCall(link: Link, site: Site): Answer {
  const collection = receiverOf(site.op, ...ASKS_COLLECTION)
  if (collection && isEmptiedOnUnload(link, beside(site, collection))) return false
  const targets = targetsAt(site)
  if (targets.length === 0) return TELLS_OF_UNLOAD.test(calleeNameOf(site.op)) ? 'changes' : undefined
  return agreed(targets.flatMap(frame => sitesIn(frame, 'return')).map(each => answerAt(link, beside(each, each.op.subject))))
}

function answerOfComputation(link: Link, site: Site): Answer {
  const { op } = site
  const sides = op.operands.map(operand => beside(site, operand))
  const isNothing = (side: Site): boolean => side.op.kind === 'literal' && valuesAt(side).every(isNullish)
  const answer = agreed(sides.map(side => answerAt(link, side)))
  if (op.key === '!') return negated(answer)
  if (answer === false && /^[!=]==?$/.test(op.key!) && sides.some(isNothing)) return op.key!.startsWith('=')
  return answer === undefined ? undefined : 'changes'
}

const answerAt: Question<Site, Answer> = siteQuestion(undefined, (link, site) => {
  const { op } = site
  if (op.kind === 'compute') return answerOfComputation(link, site)
  if (op.kind === 'either') return agreed(op.operands.map(operand => answerAt(link, beside(site, operand))))
  if (op.kind === 'call') return answerOfCall(link, site)
  if (op.kind !== 'read' && op.kind !== 'get') return undefined
  const source = op.kind === 'read' ? sourceOf(site) : site
  return answerOfFlag(link, site) ?? (source.op === op || source.frame !== site.frame ? undefined : answerAt(link, source))
})

/** Whether, by a test that is made later than `since`, the region runs only after an unload, or else only before it. */
function runsOnly(link: Link, site: Site, { test, when, kind }: Region, isUnloaded: boolean, since: Op | undefined): boolean {
  if (!test || (since && test.index < since.index) || (kind === 'loop' && when === undefined)) return false
  const answer = answerAt(link, beside(site, test))
  return answer !== undefined && (answer === 'changes' || when === undefined || (answer === when) === isUnloaded)
}

export function runsOnlyWhileLoaded(link: Link, site: Site, region: Region): boolean {
  return runsOnly(link, site, region, false, undefined)
}

/** `if (closed) here()` */
export function runsOnceUnloaded(link: Link, site: Site, since?: Op): boolean {
  return regionsOf(site.op).some(region => runsOnly(link, site, region, true, since))
}

function leavesOnceUnloaded(link: Link, site: Site, since: Op | undefined): boolean {
  if (site.op.kind === 'return' || site.op.kind === 'throw') return runsOnceUnloaded(link, site, since)
  return site.op.kind === 'call' && (THROWS_ON_UNLOAD.test(calleeNameOf(site.op))
    || targetsAt(site).some(frame => sitesIn(frame, 'throw').some(each => runsOnceUnloaded(link, each))))
}

/** Whether the site's function asks if the plugin has unloaded, between `since` (or its start) and the site. */
export function isGuardedSince(link: Link, site: Site, since: Op | undefined): boolean {
  const { frame, op } = site
  return regionsOf(op).some(region => runsOnly(link, site, region, false, since))
    || sitesAlong({ frame, after: since, before: op })
      .some(each => (each.op.kind !== 'call' || !areExclusive(each.op, op)) && leavesOnceUnloaded(link, each, since))
}
