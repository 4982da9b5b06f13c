// What the tests in a generator's `finally` come to once its `try` has got to the end.
import { resourceKindOf } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { isNullish, isPrimitive, platformPathOf, type Frame, type Site, type Value, type Values } from '../package/values.js'
import { contains, regionsOf } from '../summary/ops.js'
import type { Attempt } from '../summary/vocabulary.js'
import { truthOfConstants } from './options.js'
import { writesOf } from './reach.js'
import { AT_ONCE } from './search.js'
import { beside, constantAt, onlyOf, presentAt, sitesIn, targetsAt, valuesAt } from './sites.js'

export interface SetUp {
  link: Link
  /** The generator's. */
  frame: Frame
  attempt: Attempt
}

/** What a handle says of itself while nothing has ended it. */
const WHILE_OPEN: ReadonlyMap<string | undefined, boolean> = new Map([
  ['aborted', false], ['closed', false], ['destroyed', false], ['killed', false], ['listening', true], ['open', true], ['isOpen', true],
])
const MAX_DEPTH = 8

interface Moment {
  write: Site
  /** The place in the generator of what leads to the write; negative where it comes before the generator. */
  index: number
  isSure: boolean
}

/** When a write runs, if a set-up that succeeds runs it before the `finally`. */
function momentOf({ frame, attempt }: SetUp, write: Site): Moment | undefined {
  const way = [write]
  for (const { frame: each } of way) {
    const [call] = each.callers
    if (each !== frame && call && AT_ONCE.includes(call.how) && way.length < MAX_DEPTH) way.push(call)
  }
  const regions = way.flatMap(({ op }) => regionsOf(op).filter(region => op.fn !== frame.fn || !contains(region, attempt)))
  const isSure = regions.every(({ kind }) => kind === 'try' || kind === 'guarded')
  const top = way.at(-1)!
  if (regions.some(({ kind }) => kind === 'catch')) return undefined
  if (top.frame === frame) return top.op.end <= attempt.finalizer!.start ? { write, index: top.op.index, isSure } : undefined
  const isFirst = write.op.kind === 'write' ? write.op.fn === write.op.detail.fn : ['fields', 'constructor'].includes(write.op.fn.form)
  return isFirst ? { write, index: -1, isSure } : undefined
}

/** What a variable or a member holds by then. */
export function valuesAfter(setUp: SetUp, site: Site): Values {
  const { link } = setUp
  const { op } = site
  const writes = writesOf(link, site)
  const holder = op.kind === 'get' ? onlyOf(valuesAt(beside(site, op.subject))) : undefined
  if (writes.length === 0 || (op.kind === 'get' && holder?.kind !== 'object')) return valuesAt(site)
  const entry = holder?.kind === 'object' ? holder.site.op.operands.find(each => each.kind === 'entry' && each.key === op.key) : undefined
  const first = entry && holder?.kind === 'object' ? valuesAt(beside(holder.site, entry)) : link.undefined
  return writes.flatMap(write => momentOf(setUp, write) ?? [])
    .sort((a, b) => a.index - b.index || a.write.op.start - b.write.op.start)
    .reduce((values, { write, isSure }) => isSure ? valuesAt(write) : [...values, ...valuesAt(write)], first)
}

function isThere(value: Value): boolean {
  return value.kind === 'foreign' ? !value.key && !!resourceKindOf(platformPathOf(value.call?.callee) ?? '') : !isPrimitive(value)
}

function isEqual(setUp: SetUp, site: Site): boolean | undefined {
  const probe = site.op.operands.find(op => op.kind === 'compute' && op.key === 'typeof')
  const [left, right] = site.op.operands.map(op => valuesAfter(setUp, beside(site, op === probe ? op.operands[0]! : op)))
  if (left!.length !== 1 || right!.length !== 1) return undefined
  const sides = [left![0]!, right![0]!]
  const [one, other] = sides.flatMap(value => value.kind === 'constant' ? [value.value] : [])
  if (sides.every(({ kind }) => kind === 'constant') && !probe) return site.op.key!.length === 2 ? one == other : one === other
  if (!sides.some(isThere)) return undefined
  return probe ? (one === 'function' || one === 'undefined' ? one === 'function' : undefined) : sides.some(isNullish) ? false : undefined
}

/** Whether the site asks for the size of a list that has been given something. */
function isSizeOfFilled(site: Site): boolean {
  const { op } = site
  const lists = op.kind === 'get' && (op.key === 'length' || op.key === 'size') ? presentAt(beside(site, op.subject)) : []
  return lists.length > 0 && lists.every(list => list.kind === 'list' && list.elements.values.length > 0)
}

/** Undefined where it cannot be told. */
export function truthAfter(setUp: SetUp, site: Site, depth = 0): boolean | undefined {
  const { op } = site
  if (depth > MAX_DEPTH) return undefined
  const [left, right] = op.kind === 'compute' || op.kind === 'either' ? op.operands.map(each => beside(site, each)) : []
  const negated = (truth: boolean | undefined): boolean | undefined => truth === undefined ? truth : !truth
  if (op.kind === 'either' && (op.key === '&&' || op.key === '||')) {
    const truths = [left!, right!].map(each => truthAfter(setUp, each, depth + 1))
    return truths.includes(op.key === '||') ? op.key === '||' : truths.includes(undefined) ? undefined : op.key === '&&'
  }
  if (op.kind === 'compute') {
    if (op.key === '!') return negated(truthAfter(setUp, left!, depth + 1))
    if (right && constantAt(right)?.value === 0 && /^(?:>|[!=]==?)$/.test(op.key) && isSizeOfFilled(left!)) return !op.key.startsWith('=')
    return /^[!=]==?$/.test(op.key) ? (op.key.startsWith('=') ? isEqual(setUp, site) : negated(isEqual(setUp, site))) : undefined
  }
  // A getter, or a method that only answers.
  const [answer, ...others] = targetsAt(site).flatMap(frame => frame.fn.isAsync ? [] : sitesIn(frame, 'return'))
  if (answer && others.length === 0 && !answer.op.region) return truthAfter(setUp, beside(answer, answer.op.subject), depth + 1)
  if (isSizeOfFilled(site)) return true
  const values = valuesAfter(setUp, site)
  if (values.length === 0) return undefined
  if (values.every(({ kind }) => kind === 'foreign') && op.kind === 'get' && WHILE_OPEN.has(op.key)) return WHILE_OPEN.get(op.key)
  return values.every(isThere) || truthOfConstants(values)
}
