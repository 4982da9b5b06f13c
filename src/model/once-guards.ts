// Tests of a flag that an earlier run has set.
import { REDEFINES } from '../cordis/platform.js'
import { frameOf } from '../package/evaluate.js'
import type { Link } from '../package/link.js'
import { isNullish, type Frame, type Site, type Value, type Values } from '../package/values.js'
import { partsOf, receiverOf, regionsOf, storedBefore } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { callsMatching } from './foreign-calls.js'
import {
  beside, birthFrameOf, constantAt, sitesIn, sitesOf, sourceOf, storesNamed, storesTo, stringOf, targetsAt, valuesAt,
} from './sites.js'

/** These ask the process or the page what is there already. */
const ASKS_THE_PLATFORM = ['listenerCount', 'listeners', 'getElementById', 'querySelector', 'hasAttribute', 'getAttribute', 'contains']
/** How many variables and helpers may lie between a test and its flag. */
const MAX_INDIRECTION = 3
const MAX_CALLERS = 8

/** Whether what a frame holds is still there when the guarded code runs again. */
export type Survives = (frame: Frame) => boolean

function isLasting(value: Value, survives: Survives): boolean {
  if (value.kind === 'foreign') return value.origin === 'result' ? !!value.call && survives(value.call.frame) : value.origin !== 'given'
  return value.kind === 'context' ? value.fiber.kind === 'root' : 'site' in value && survives(birthFrameOf(value))
}

/** What may set the state that a part of a test reads, if that state outlasts the guarded code. */
function settersOf(link: Link, site: Site, survives: Survives): Site[] {
  const { frame, op } = site
  const lastingIn = (holder: Op): Values => valuesAt(beside(site, holder)).filter(value => isLasting(value, survives))
  if (op.kind === 'read') {
    const { writes } = op.detail
    return writes.length > 1 && survives(frameOf(frame, op.detail)) ? writes.flatMap(write => sitesOf(link, write)) : []
  }
  if (op.kind === 'global') return storesNamed(link, op.key).flatMap(store => sitesOf(link, store))
  const holder = op.kind === 'get' ? op.subject : op.kind === 'compute' && op.key === 'in' ? op.operands[1] : undefined
  if (holder) {
    const holders = lastingIn(holder)
    const key = op.kind === 'get' ? op.key : stringOf(valuesAt(beside(site, op.operands[0]!)))
    const definitions = callsMatching(link, REDEFINES).filter(({ args }) => args[0]?.some(value => holders.includes(value)))
    return holders.length > 0 ? [...storesTo(link, holders, key), ...key ? storesTo(link, holders, undefined) : [], ...definitions] : []
  }
  const collection = receiverOf(op, 'has', 'get', 'includes')
  return collection ? lastingIn(collection).flatMap(value => (value.kind === 'list' && value.fills) || []) : []
}

/** Whether the function that asks goes on to run `setter`, or its caller does. A flag that is set before, or elsewhere, is an option. */
function follows(setter: Site, asking: Site, depth = 0): boolean {
  if (setter.op.fn === asking.op.fn) return setter.op.index > asking.op.index
  if (depth === 0 && asking.frame.callers.some(({ how, op }) => how === 'call' && op.fn === setter.op.fn && op.index < setter.op.index))
    return true
  return depth < MAX_INDIRECTION && setter.frame.callers.slice(0, MAX_CALLERS).some(call => follows(call, asking, depth + 1))
}

/** The parts of a test, with those of the variables and small helpers in it. Each comes with the site by which the function asks it. */
function partsOfTest(site: Site, asking?: Site, depth = 0): [part: Site, asking: Site][] {
  return partsOf(site.op).flatMap(op => {
    const part = beside(site, op)
    // `let guard = guards.get(key); if (!guard) guard = …` tests the first value.
    const writes = op.kind === 'read' && op.detail.fn === op.fn ? op.detail.writes : []
    const first = writes.filter(({ fn, index }) => fn === op.fn && index < op.index)
    const given = first.length === 1 ? first[0]!.subject : storedBefore(op)
    const source = given ? sourceOf(beside(site, given)) : op.kind === 'read' ? sourceOf(part) : part
    const inner = [
      ...source.op === op ? [] : [source],
      ...op.kind === 'call' ? targetsAt(part).flatMap(frame => sitesIn(frame, 'return', 'test')).slice(0, MAX_INDIRECTION) : [],
    ]
    const own = asking && asking.op.fn !== op.fn ? asking : part
    return [[part, own] as [Site, Site], ...depth < MAX_INDIRECTION ? inner.flatMap(each => partsOfTest(each, own, depth + 1)) : []]
  })
}

/** The parts of every test on the way to a site. */
export function partsTestedFor(site: Site): Site[] {
  return regionsOf(site.op).flatMap(({ test }) => test ? partsOfTest(beside(site, test)) : []).map(([part]) => part)
}

/** Whether the test comes out as `when` only if everything that it names is there. */
function needsPresence(test: Site, when: boolean): boolean {
  const { kind, key } = test.op
  const operands = test.op.operands.map(op => beside(test, op))
  if (kind === 'either') return key === (when ? '&&' : '||') && operands.every(operand => needsPresence(operand, when))
  if (kind !== 'compute') return when
  if (key === '!') return needsPresence(operands[0]!, !when)
  if (key === 'instanceof') return when
  const isNothing = (side: Site): boolean => !!constantAt(side) && valuesAt(side).every(isNullish)
  return /^[!=]==?$/.test(key) && operands.some(isNothing) && key.startsWith('!') === when
}

/** `if (!root) return` asks the page for a place to work in, and not whether the work is done. */
function asksThePlatform(op: Op, test: Site, when: boolean | undefined): boolean {
  return !!receiverOf(op, ...ASKS_THE_PLATFORM) && !(needsPresence(test, when!) && receiverOf(op, 'getElementById', 'querySelector'))
}

/** The state that decides whether the site runs, and that outlasts what `survives` asks about. */
export function flagsGuarding(link: Link, site: Site, survives: Survives): Site[] {
  return regionsOf(site.op).flatMap(({ kind, test, when }) => {
    if ((kind !== 'branch' && kind !== 'guarded') || !test) return []
    const isFlag = ([part, asking]: [Site, Site]): boolean => asksThePlatform(part.op, beside(site, test), when)
      || settersOf(link, part, survives).some(setter => follows(setter, asking) || follows(setter, part))
    return partsOfTest(beside(site, test)).filter(isFlag).map(([part]) => part)
  })
}
