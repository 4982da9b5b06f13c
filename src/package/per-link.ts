import type { Link } from './link.js'

let count = 0

/** Gives each link a map of its own. The link holds it: what a WeakMap holds outlives the young collector, and takes the link along. */
export function mapPerLink<K, T>(): (link: Link) => Map<K, T> {
  const slot = count++
  return ({ maps }) => (maps[slot] ??= new Map()) as Map<K, T>
}
