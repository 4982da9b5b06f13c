// Tests by which code asks whether its plugin has unloaded.
import { REDEFINES } from '../cordis/platform.js'
import type { Link } from '../package/link.js'
import { isNullish, type Call, type Site, type Value } from '../package/values.js'
import { areExclusive, calleeNameOf, nameOf, receiverOf, regionsOf } from '../summary/ops.js'
import type { Op, Region } from '../summary/vocabulary.js'
import { sitesAlong } from './courses.js'
import { callsMatching, methodCallsOn } from './foreign-calls.js'
import { truthOfConstants } from './options.js'
import { siteQuestion, type Question } from './question.js'
import { isEmptiedOnUnload, mayBeReachedByUnload, writesOf } from './reach.js'
import { beside, sitesIn, sourceOf, targetsAt, valuesAt } from './sites.js'

/**
 * What a test gives once the plugin has unloaded. It `changes` where the new value is not known, and `may change` where unload only touches
 * what it is taken from. Undefined where unload leaves it.
 */
type Answer = boolean | 'changes' | 'may change' | undefined

const TELLS_OF_UNLOAD = /^uid$|abort|active|alive|dispos|destroy|closed|closing|stopp|cancel|unload|running/i
const THROWS_ON_UNLOAD = /^(?:throwIf|assertActive)/
const ASKS_COLLECTION = ['has', 'get', 'includes']

function agreed(answers: Answer[]): Answer {
  const known = new Set(answers.filter(answer => answer !== undefined))
  return known.size > 1 ? 'changes' : [...known][0]
}

const negated = (answer: Answer): Answer => typeof answer === 'boolean' ? !answer : answer

/** A reply has a `status` too, and a job a `state`. Unload changes that of a Fiber, and a base class may change its own. */
function mayBeStateOfPlugin(site: Site): boolean {
  const { op } = site
  if (!/^(?:state|status)$/.test(nameOf(op) ?? '')) return false
  return op.kind !== 'get' || op.subject.kind === 'this' || /fiber|scope/i.test(nameOf(op.subject) ?? '')
    || valuesAt(beside(site, op.subject)).some(holder => holder.kind === 'object' ? holder.form === 'instance' : holder.kind === 'fiber')
}

/** Whether unload calls a method of this library's object, or merges something into this object. */
function isTouchedByUnload(link: Link, site: Site): boolean {
  const mergesInto = (value: Value): Call[] => callsMatching(link, REDEFINES).filter(({ args }) => args[0]?.includes(value))
  return valuesAt(site)
    .flatMap(value => value.kind === 'foreign' ? methodCallsOn(link, value) : value.kind === 'object' ? mergesInto(value) : [])
    .some(call => mayBeReachedByUnload(link, call))
}

/** What is taken from a thing, or asked about it, may change with it. */
function answerAbout(link: Link, site: Site, things: readonly Op[]): Answer {
  const changes = (thing: Site): boolean => isTouchedByUnload(link, thing) || answerAt(link, thing) !== undefined
  return things.some(op => changes(beside(site, op))) ? 'may change' : undefined
}

function answerOfFlag(link: Link, site: Site): Answer {
  const writes = writesOf(link, site)
  const isOwn = writes.length > 0 && !valuesAt(site).some(({ kind }) => kind === 'foreign')
  const onUnload = writes.filter(
    write => mayBeReachedByUnload(link, write) && !(write.op.kind === 'write' && write.op.fn === write.op.detail.fn),
  )
  if (onUnload.length > 0)
    return agreed(onUnload.map(write => write.op.kind === 'delete' ? false : truthOfConstants(valuesAt(write)) ?? 'changes'))
  return !isOwn && (TELLS_OF_UNLOAD.test(nameOf(site.op) ?? '') || mayBeStateOfPlugin(site)) ? 'changes' : undefined
}

function answerOfCall(link: Link, site: Site): Answer {
  const collection = receiverOf(site.op, ...ASKS_COLLECTION)
  if (collection && isEmptiedOnUnload(link, beside(site, collection))) return false
  const targets = targetsAt(site)
  if (targets.length === 0)
    return TELLS_OF_UNLOAD.test(calleeNameOf(site.op)) ? 'changes' : answerAbout(link, site, [site.op.subject!, ...site.op.operands])
  const results = targets.flatMap(frame => sitesIn(frame, 'return'))
  // `if (this.closed) return false`
  const isRefusal = (each: Site): boolean => each.op.subject!.kind === 'literal' && each.op.subject.detail === false
    && regionsOf(each.op).some(({ test }) => test && answerAt(link, beside(each, test)) !== undefined)
  return agreed(results.map(each => answerAt(link, beside(each, each.op.subject)))) ?? (results.some(isRefusal) ? 'changes' : undefined)
}

function answerOfComputation(link: Link, site: Site): Answer {
  const { op } = site
  const sides = op.operands.map(operand => beside(site, operand))
  const isNothing = (side: Site): boolean => side.op.kind === 'literal' && valuesAt(side).every(isNullish)
  const answer = agreed(sides.map(side => answerAt(link, side)))
  if (op.key === '!') return negated(answer)
  if (answer === false && /^[!=]==?$/.test(op.key!) && sides.some(isNothing)) return op.key!.startsWith('=')
  if (answer !== undefined) return answer === 'may change' ? answer : 'changes'
  return sides.some(isNothing) ? undefined : answerAbout(link, site, op.operands)
}

function answerOfChoice(link: Link, site: Site): Answer {
  const answers = site.op.operands.map(operand => answerAt(link, beside(site, operand)))
  const decisive = site.op.key === '&&' ? false : site.op.key === '||' ? true : undefined
  return decisive !== undefined && answers.includes(decisive) ? decisive : agreed(answers)
}

const answerAt: Question<Site, Answer> = siteQuestion(undefined, (link, site) => {
  const { op } = site
  if (op.kind === 'compute') return answerOfComputation(link, site)
  if (op.kind === 'either') return answerOfChoice(link, site)
  if (op.kind === 'call') return answerOfCall(link, site)
  if (op.kind !== 'read' && op.kind !== 'get') return undefined
  if (op.kind === 'get') return answerOfFlag(link, site) ?? answerAbout(link, site, [op.subject, ...op.operands])
  const source = sourceOf(site)
  return answerOfFlag(link, site) ?? (source.op === op || source.frame !== site.frame ? undefined : answerAt(link, source))
})

/** Whether, by a test that is made later than `since`, the region runs only after an unload, or else only before it. */
function runsOnly(link: Link, site: Site, { test, when, kind }: Region, isUnloaded: boolean, since: Op | undefined): boolean {
  if (!test || (since && test.index < since.index) || (kind === 'loop' && when === undefined)) return false
  const answer = answerAt(link, beside(site, test))
  return answer !== undefined && (typeof answer === 'string' || when === undefined || (answer === when) === isUnloaded)
}

export function runsOnlyWhileLoaded(link: Link, site: Site, region: Region): boolean {
  return runsOnly(link, site, region, false, undefined)
}

/** `if (closed) here()` */
export function runsOnceUnloaded(link: Link, site: Site, since?: Op): boolean {
  return regionsOf(site.op).some(region => runsOnly(link, site, region, true, since))
}

/** The same before Cordis has the cleanup, when unload cannot yet have touched what that releases. */
export function isForEarlyUnload(link: Link, site: Site): boolean {
  return regionsOf(site.op).some(region =>
    runsOnly(link, site, region, true, undefined) && answerAt(link, beside(site, region.test!)) !== 'may change')
}

export function leavesOnceUnloaded(link: Link, site: Site, since: Op | undefined): boolean {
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
