// Tests of a flag that an earlier run has set.
import { frameOf } from '../package/evaluate.js'
import type { Link } from '../package/link.js'
import type { Frame, Site, Value } from '../package/values.js'
import { partsOf, receiverOf, regionsOf } from '../summary/ops.js'
import { beside, sourceOf, storesNamed, targetsAt, sitesIn, valuesAt } from './sites.js'

/** These ask the process or the page what is there already. */
const ASKS_THE_PLATFORM = ['listenerCount', 'listeners', 'getElementById', 'querySelector', 'hasAttribute', 'getAttribute', 'contains']
/** How many variables and helpers may lie between a test and its flag. */
const MAX_INDIRECTION = 3

/** Whether what a frame holds is still there when the guarded code runs again. */
export type Survives = (frame: Frame) => boolean

function isLasting(value: Value, survives: Survives): boolean {
  if (value.kind === 'foreign') return value.origin === 'result' ? !!value.call && survives(value.call.frame) : value.origin !== 'given'
  return value.kind === 'context' ? value.fiber.kind === 'root' : 'site' in value && survives(value.site.frame)
}

function isFlag(link: Link, site: Site, survives: Survives): boolean {
  const { frame, op } = site
  const holds = (holder = op.subject!): boolean => valuesAt(beside(site, holder)).some(value => isLasting(value, survives))
  if (op.kind === 'read') return op.detail.writes.length > 1 && survives(frameOf(frame, op.detail))
  if (op.kind === 'global') return storesNamed(link, op.key).length > 0
  if (op.kind === 'get') return (op.key === undefined || storesNamed(link, op.key).length > 0) && holds()
  if (op.kind === 'compute') return op.key === 'in' && op.operands.length === 2 && holds(op.operands[1]) && op.operands[0]!.key !== 'typeof'
  const collection = receiverOf(op, 'has', 'get', 'includes')
  if (collection)
    return valuesAt(beside(site, collection)).some(value => value.kind === 'list' && value.fills && isLasting(value, survives))
  return !!receiverOf(op, ...ASKS_THE_PLATFORM)
}

/** The parts of a test, with those of the variables and small helpers in it. */
function partsOfTest(site: Site, depth = 0): Site[] {
  return partsOf(site.op).flatMap(op => {
    const part = beside(site, op)
    const source = op.kind === 'read' ? sourceOf(part) : part
    const inner = [
      ...source.op === op ? [] : [source],
      ...op.kind === 'call' ? targetsAt(part).flatMap(frame => sitesIn(frame, 'return')).slice(0, 2) : [],
    ]
    return [part, ...depth < MAX_INDIRECTION ? inner.flatMap(each => partsOfTest(each, depth + 1)) : []]
  })
}

/** The state that decides whether the site runs, and that outlasts what `survives` asks about. */
export function flagsGuarding(link: Link, site: Site, survives: Survives): Site[] {
  return regionsOf(site.op).flatMap(({ kind, test, when }) => {
    if ((kind !== 'branch' && kind !== 'guarded') || !test) return []
    const flags = partsOfTest(beside(site, test)).filter(part => isFlag(link, part, survives))
    // `if (!root) return` asks the page for a place to work in, and not whether the work is done.
    const needsPresence = (test.kind === 'compute' && test.key === '!') !== when
    return flags.filter(
      ({ op }) =>
        !(
          needsPresence
          && receiverOf(op, 'getElementById', 'querySelector')
          && (test.kind !== 'compute' || test.key === '!')
          && test.kind !== 'either'
        ),
    )
  })
}
