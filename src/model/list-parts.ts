// Where the elements of a list are written.
import type { Link } from '../package/link.js'
import type { List, Site } from '../package/values.js'
import { branchesOf, calleeNameOf, callOf, isInvocation, receiverOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { question, type Question } from './question.js'
import { beside, callsAt, platformCalleeAt, sitesIn, sitesOf, valuesAt } from './sites.js'

/** An element, or with `isSpread`, a list whose elements are taken. */
export interface Part extends Site {
  /** The literal, or the call that adds it. */
  step: Op
  isSpread: boolean
  /** It stands for many elements, or its place among the others is not known. */
  isUnordered: boolean
}

/** How many operands come before the elements, by the method that adds them. */
const FIRST_ELEMENT: Record<string, number | undefined> = { set: 1, splice: 2 }

export function listsAt(site: Site): List[] {
  return valuesAt(site).filter(value => value.kind === 'list')
}

function partsAmong(site: Site, operands: readonly Op[], { flattens = false, isUnordered = false } = {}): Part[] {
  return operands.flatMap(branchesOf).map(op => ({
    frame: site.frame, op, step: site.op, isUnordered, isSpread: op.kind === 'spread' || (flattens && listsAt(beside(site, op)).length > 0),
  }))
}

function firstPartsOf({ site }: List): Part[] {
  const { frame, op } = site
  if (op.kind === 'array') return partsAmong(site, op.operands)
  if (op.kind === 'rest') {
    return frame.callers.flatMap(call =>
      call.how === 'call' && isInvocation(call.op) ? partsAmong(call, call.op.operands.slice(op.detail)) : [],
    )
  }
  const mappers = callsAt(site).flatMap(({ how, target }) => how === 'iterate' && target ? [target] : [])
  if (mappers.length > 0) {
    return mappers.flatMap(mapper => mapper.output ? [] : sitesIn(mapper, 'return'))
      .flatMap(each => partsAmong(each, [each.op.subject], { flattens: calleeNameOf(op) === 'flatMap', isUnordered: true }))
  }
  const copied = receiverOf(op, 'values', 'concat')
  const maker = platformCalleeAt(site)
  if (maker === 'Object.values') {
    return valuesAt(beside(site, op.operands[0] ?? op)).flatMap(holder => holder.kind === 'object' && holder.site.op.kind === 'object'
      ? partsAmong(holder.site, holder.site.op.operands.flatMap(entry => entry.kind === 'entry' ? [entry.subject] : []))
      : [])
  }
  const sources = copied ? [copied, ...op.operands] : maker === 'Set' || maker === 'Array.from' ? op.operands : []
  return partsAmong(site, sources, { flattens: true }).filter(({ isSpread }) => isSpread || !!copied)
}

/** What an array, a Set or the values of a Map are made of, as far as that is in sight. */
export function partsOfList(list: List): Part[] {
  return [...firstPartsOf(list), ...(list.fills ?? []).flatMap(fill => {
    const name = calleeNameOf(fill.op)
    return partsAmong(fill, fill.op.operands.slice(FIRST_ELEMENT[name]), { isUnordered: name === 'unshift' || name === 'splice' })
  })]
}

function listsGivenTo(...methods: string[]): Question<void, Set<List>> {
  return question(new Set(), link => new Set(link.files.flatMap(({ members }) => methods.flatMap(name => members.get(name) ?? []))
    .filter(callOf).flatMap(({ subject }) => sitesOf(link, subject)).flatMap(listsAt)))
}

const filteredLists = listsGivenTo('filter')
const reorderedLists = listsGivenTo('reverse', 'toReversed', 'sort', 'toSorted')

/** The link takes the result of `filter` for the list itself, so some of its elements may never get anywhere. */
export function isFiltered(link: Link, list: List): boolean {
  return filteredLists(link).has(list)
}

export function isReordered(link: Link, list: List): boolean {
  return reorderedLists(link).has(list)
}
