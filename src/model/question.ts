// Remembers answers for as long as the link that they are about.
import type { Link } from '../package/link.js'
import { mapPerLink } from '../package/per-link.js'
import type { Frame, Site } from '../package/values.js'
import type { Op } from '../summary/vocabulary.js'

/** How many questions may wait on each other before the answer is "unknown". */
const MAX_DEPTH = 200

let depth = 0

export type Question<K, T> = (link: Link, subject: K) => T

function answered<K, S, T>(known: Map<K, T>, key: K, unknown: T, answer: Question<S, T>, link: Link, subject: S): T {
  const earlier = known.get(key)
  if (earlier !== undefined || known.has(key)) return earlier as T
  if (depth >= MAX_DEPTH) return unknown
  known.set(key, unknown)
  depth++
  try {
    const result = answer(link, subject)
    known.set(key, result)
    return result
  } finally {
    depth--
  }
}

/** A question that depends on itself, or nests too deep, gets `unknown`. */
export function question<K, T>(unknown: T, answer: Question<K, T>): Question<K, T> {
  const knownOf = mapPerLink<K, T>()
  return (link, subject) => answered(knownOf(link), subject, unknown, answer, link, subject)
}

/** The same for a site, which is told apart by its frame and its operation. */
export function siteQuestion<T>(unknown: T, answer: Question<Site, T>): Question<Site, T> {
  const knownOf = mapPerLink<Frame, Map<Op, T>>()
  return (link, site) => {
    const known = knownOf(link)
    if (!known.has(site.frame)) known.set(site.frame, new Map())
    return answered(known.get(site.frame)!, site.op, unknown, answer, link, site)
  }
}

export function pushTo<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  if (!map.get(key)?.push(value)) map.set(key, [value])
}

export function groupBy<K, V>(values: Iterable<V>, keyOf: (value: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>()
  for (const value of values) pushTo(groups, keyOf(value), value)
  return groups
}
