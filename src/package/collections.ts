// Arrays, Sets and Maps. Each is one cell of elements, and what only selects or reorders gives the collection itself.
import { ANY_KEY } from './foreign.js'
import type { Link } from './link.js'
import { addElements, memberOf } from './members.js'
import { createCell, isAt, isLocalFunction, NONE, union, type Cell, type List, type Site, type Value, type Values } from './values.js'

/** The methods that call a function for each element, at once. */
export const ITERATING: ReadonlySet<string> = new Set([
  'forEach', 'map', 'flatMap', 'filter', 'find', 'findLast', 'findIndex', 'findLastIndex', 'some', 'every', 'sort', 'toSorted', 'reduce',
  'reduceRight',
])
/** A longer literal is data, whose positions do not matter. */
export const MAX_POSITIONS = 8

const TAKING = /^(?:get|at|pop|shift|find|findLast)$/
const SELECTING = /^(?:filter|slice|splice|reverse|toReversed|sort|toSorted|toSpliced|toArray)$/
const ANSWERING = /^(?:has|includes|indexOf|lastIndexOf|findIndex|findLastIndex|some|every|join|delete|toString)$/

export function listAt(link: Link, site: Site, form: List['form'] = 'array'): List {
  return link.once(site, 'list', () => createList(site, form, createCell()))
}

function createList({ frame, op }: Site, form: List['form'], elements: Cell): List {
  return { kind: 'list', form, site: { frame, op }, elements, keys: form === 'map' ? createCell() : undefined }
}

/** The `[key, value]` that stands for each entry of a holder. */
export function pairOf(link: Link, site: Site, holder: List, keys: Values, values: Values): List {
  holder.members ??= new Map()
  const cell =
    holder.members.get('@pair') ?? createCell([{ ...createList(site, 'array', createCell()), positions: [createCell(), createCell()] }])
  holder.members.set('@pair', cell)
  const pair = cell.values[0] as List
  link.add(site, pair.positions![0]!, keys)
  link.add(site, pair.positions![1]!, values)
  link.add(site, pair.elements, union(keys, values))
  return pair
}

/** What iterating over the values gives. */
export function elementsOf(link: Link, site: Site, values: Values): Values {
  return values.reduce((all, value) => {
    if (value.kind === 'object') link.escape(site, [value])
    if (value.kind !== 'list') return union(all, value.kind === 'object' ? link.unknowns : memberOf(link, site, value, ANY_KEY))
    const elements = link.read(site.frame, value.elements)
    return union(all, value.keys ? [pairOf(link, site, value, link.read(site.frame, value.keys), elements)] : elements)
  }, NONE)
}

export function membersOf(link: Link, site: Site, values: Values, key: string): Values {
  let all = NONE
  for (const value of values) all = union(all, memberOf(link, site, value, key))
  return all
}

function runFor(link: Link, site: Site, callbacks: Values | undefined, args: Values[], selves: Values = NONE): Values {
  let all = NONE
  for (const callback of callbacks ?? NONE) {
    for (const self of selves.length > 0 ? selves : [undefined])
      all = union(all, link.perform(link.callAt(site, 'iterate', callback, self, args)))
  }
  return all
}

/** A method of `ITERATING`, on a collection of the package's or on a foreign one. */
export function iterate(link: Link, site: Site, receiver: Value, key: string, args: Values[]): Values {
  const isMap = receiver.kind === 'list' && receiver.keys
  const elements = isMap ? link.read(site.frame, receiver.elements) : elementsOf(link, site, [receiver])
  if (key.startsWith('reduce')) {
    const { elements: total } = listAt(link, site)
    link.add(site, total, args[1] ?? elements)
    link.add(site, total, runFor(link, site, args[0], [link.read(site.frame, total), elements]))
    return total.values
  }
  const second = isMap ? link.read(site.frame, receiver.keys!) : /sort/i.test(key) ? elements : link.primitive
  const results = runFor(link, site, args[0], [elements, second], args[1])
  if (key === 'forEach') return link.undefined
  if (key !== 'map' && key !== 'flatMap') return TAKING.test(key) ? elements : SELECTING.test(key) ? [receiver] : link.primitive
  const mapped = listAt(link, site)
  link.add(site, mapped.elements, key === 'map' ? results : flattened(link, site, results))
  return [mapped]
}

function flattened(link: Link, site: Site, values: Values): Values {
  return union(values.filter(({ kind }) => kind !== 'list'), elementsOf(link, site, values.filter(({ kind }) => kind === 'list')))
}

function fill(link: Link, site: Site, list: List, args: Values[]): void {
  if (!list.fills?.some(each => isAt(each, site))) (list.fills ??= []).push({ frame: site.frame, op: site.op })
  for (const values of args) addElements(link, site, list, values)
}

export function callListMethod(link: Link, site: Site, list: List, key: string, args: Values[]): Values {
  if (ITERATING.has(key)) return iterate(link, site, list, key, args)
  if (TAKING.test(key)) return link.read(site.frame, list.elements)
  if (ANSWERING.test(key)) return link.primitive
  if (key === 'splice' && args.length > 2) fill(link, site, list, args.slice(2))
  if (SELECTING.test(key)) return [list]
  const copy = (values: Values): Values => {
    link.add(site, listAt(link, site).elements, values)
    return [listAt(link, site)]
  }
  switch (key) {
    case 'push':
    case 'unshift':
    case 'add':
    case 'fill':
      fill(link, site, list, args)
      return key === 'add' || key === 'fill' ? [list] : link.primitive
    case 'set':
      if (list.keys) link.add(site, list.keys, args[0] ?? NONE)
      fill(link, site, list, args.slice(1))
      return [list]
    case 'clear':
      return link.undefined
    case 'keys':
    case 'values':
      return copy(link.read(site.frame, (key === 'keys' && list.keys) || list.elements))
    case 'entries':
      return list.keys ? [list] : copy([pairOf(link, site, list, link.primitive, link.read(site.frame, list.elements))])
    case 'concat':
      return copy(flattened(link, site, args.reduce(union, [list])))
    case 'flat':
      return copy(flattened(link, site, link.read(site.frame, list.elements)))
    default:
      link.escape(site, [list, ...args.flat().filter(isLocalFunction)])
      return link.unknowns
  }
}
