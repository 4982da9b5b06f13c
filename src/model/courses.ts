// The order of two sites that one run of a function gets to, each directly or through calls.
import type { Link } from '../package/link.js'
import type { Call, Frame, Site } from '../package/values.js'
import { areExclusive } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { question, type Question } from './question.js'
import { roleOf } from './roles.js'

const callsLeadingTo: Question<Frame, Call[]> = question([], (link, { callers }) => {
  const call = callers.find(each => each.how === 'mount' || each.how === 'then' || roleOf(link, each) === 'now')
  return !call ? [] : call.how === 'mount' ? [call] : [call, ...callsLeadingTo(link, call.frame)]
})

/** The site, and the calls that lead to it, innermost first. They end at the mount of a plugin, or in a callback. */
export function courseOf(link: Link, site: Site): Site[] {
  return [{ frame: site.frame, op: site.op }, ...callsLeadingTo(link, site.frame)]
}

/** A part of one frame's run. */
export interface Stretch {
  frame: Frame
  after: Op | undefined
  before: Op | undefined
}

const isMount = (step: Site): step is Call => 'how' in step && step.how === 'mount'
const constructs = ({ target }: Call): boolean => target?.fn.form === 'constructor' || target?.fn.form === 'fields'

/** What runs between two sites, in order. Undefined unless the first is known to come before the second. */
export function stretchesBetween(link: Link, first: Site, second: Site): Stretch[] | undefined {
  const [from, to] = [courseOf(link, first), courseOf(link, second)]
  const up = from.findIndex(({ frame }) => to.some(step => step.frame === frame))
  if (up < 0) return undefined
  const down = to.findIndex(({ frame }) => frame === from[up]!.frame)
  const [start, end] = [from[up]!, to[down]!]
  const rest = from.slice(0, up).map(({ frame, op }) => ({ frame, after: op, before: undefined }))
  const approach = to.slice(0, down).map(({ frame, op }) => ({ frame, after: undefined, before: op })).reverse()
  if (isMount(start) || isMount(end)) {
    const isConstructorThenInit = isMount(start) && isMount(end) && start.fiber === end.fiber && constructs(start) && !constructs(end)
    return isConstructorThenInit ? [...rest, ...approach] : undefined
  }
  if (start.op.index >= end.op.index || areExclusive(start.op, end.op)) return undefined
  return [...rest, { frame: start.frame, after: start.op, before: end.op }, ...approach]
}

/** The operations of a stretch that may run once its start has. */
export function sitesAlong({ frame, after, before }: Stretch): Site[] {
  return frame.fn.ops.slice((after?.index ?? -1) + 1, before?.index).flatMap(op => after && areExclusive(after, op) ? [] : [{ frame, op }])
}
