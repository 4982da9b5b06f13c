// The variables and members that operations read and assign.
import { frameOf } from '../package/evaluate.js'
import type { Link } from '../package/link.js'
import { identityOf, type Cell, type Site } from '../package/values.js'
import { beside, sitesOf, valuesAt } from './sites.js'

/** The cells that a read, a member access or an assignment stands for. Those of foreign objects are out of sight. */
export function placesAt(site: Site): Cell[] {
  const { frame, op } = site
  if (op.kind === 'read' || op.kind === 'write') {
    const cell = frameOf(frame, op.detail).variables[op.detail.slot]
    return cell ? [cell] : []
  }
  if ((op.kind !== 'get' && op.kind !== 'set') || op.key === undefined) return []
  return valuesAt(beside(site, op.subject)).flatMap(holder => (holder.kind !== 'foreign' && identityOf(holder).members?.get(op.key!)) || [])
}

/** What an assignment assigns. */
export function assignedAt(site: Site): Site {
  return beside(site, site.op.kind === 'set' ? site.op.operands[0]! : site.op.subject!)
}

/** The reads of what an assignment assigns to. */
export function readsOf(link: Link, assignment: Site): Site[] {
  const { op } = assignment
  const places = placesAt(assignment)
  const reads = op.kind === 'write' ? op.detail.reads : link.files.flatMap(({ members }) => members.get(op.key ?? '') ?? [])
  return reads.flatMap(read => sitesOf(link, read)).filter(read => placesAt(read).some(place => places.includes(place)))
}
