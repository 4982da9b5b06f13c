// The variables and members that operations read and assign.
import { frameOf } from '../package/evaluate.js'
import type { Link } from '../package/link.js'
import { identityOf, NONE, type Cell, type Site, type Value } from '../package/values.js'
import { beside, sitesOf, storesTo, valuesAt } from './sites.js'

/** The cells that a read, a member access or an assignment stands for. Those of foreign objects are out of sight. */
export function placesAt(site: Site): Cell[] {
  const { frame, op } = site
  if (op.kind === 'read' || op.kind === 'write') {
    const cell = frameOf(frame, op.detail).variables[op.detail.slot]
    return cell ? [cell] : []
  }
  if ((op.kind !== 'get' && op.kind !== 'set') || op.key === undefined) return []
  const holders: Value[] = []
  const cells: Cell[] = []
  for (const value of frame.values[op.subject.index]!)
    if (value.kind !== 'foreign' && !holders.includes(identityOf(value))) holders.push(identityOf(value))
  for (const holder of holders) {
    const cell = holder.members?.get(op.key)
    if (cell) cells.push(cell)
    // A read also finds what was spread into the object.
    if (op.kind !== 'get' || holder.kind !== 'object' || holder.form !== 'literal' || cell?.isDeclared) continue
    for (const spread of holder.inherits?.values ?? NONE) if (spread.kind === 'object' && !holders.includes(spread)) holders.push(spread)
  }
  return cells
}

/** What an assignment assigns. */
export function assignedAt(site: Site): Site {
  return beside(site, site.op.kind === 'set' ? site.op.operands[0]! : site.op.subject!)
}

/** The entries and spreads of object literals that may have given a member its first value. */
export function entriesBehind({ frame, op }: Site): Site[] {
  return (op.kind === 'get' ? frame.values[op.subject.index]! : NONE).flatMap(holder =>
    holder.kind === 'object' && holder.form === 'literal'
      ? holder.site.op.operands.filter(({ kind, key }) => key === op.key || kind === 'spread').map(entry => beside(holder.site, entry))
      : [])
}

/** The assignments to the variable or the member that a site reads or assigns. */
export function assignmentsTo(link: Link, site: Site): Site[] {
  const { op } = site
  if (op.kind === 'read' || op.kind === 'write') return op.detail.writes.flatMap(write => sitesOf(link, write))
  return op.kind === 'get' || op.kind === 'set' ? storesTo(link, valuesAt(beside(site, op.subject)), op.key) : []
}

/** The reads of what an assignment assigns to. */
export function readsOf(link: Link, assignment: Site): Site[] {
  const { op } = assignment
  const places = placesAt(assignment)
  const reads = op.kind === 'write' ? op.detail.reads : link.files.flatMap(({ members }) => members.get(op.key ?? '') ?? [])
  return reads.flatMap(read => sitesOf(link, read)).filter(read => placesAt(read).some(place => places.includes(place)))
}
