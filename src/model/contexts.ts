// The names by which code can reach a context.
import type { Link } from '../package/link.js'
import type { Fiber, Frame, Site, Values } from '../package/values.js'
import { isInvocation, textOf } from '../summary/ops.js'
import type { Op, Type, Variable } from '../summary/vocabulary.js'
import { courseOf } from './courses.js'
import { ancestorsOf } from './fibers.js'
import { isOnlyLent, liveSitesOf } from './liveness.js'
import { fiberStarting, makesLastingThing, wayTo } from './reach.js'
import { birthFrameOf, storesTo } from './sites.js'

export interface ContextName {
  text: string
  /** The variable that it starts with, which a nearer one of that name may hide. */
  variable?: Variable
  /** What is written of its type, and an operation to ask the checker about. */
  type: Type | undefined
  op?: Op
}

/** The Fiber on whose unload something that a site makes on `owner` has to end: inside an inner plugin, that one. */
export function lifetimeAt(link: Link, site: Site, owner: Fiber | undefined): Fiber | undefined {
  const running = fiberStarting(link, site.frame) ?? (owner ? undefined : wayTo(link, site)?.calls.at(-1)!.fiber)
  return !owner || (running && ancestorsOf(running).includes(owner)) ? running : owner
}

/** The receivers in a call, as in `scope.ctx.events.on(…)`, outermost first. */
function receiversOf(op: Op): Op[] {
  return (isInvocation(op) || op.kind === 'get') ? [op.subject, ...receiversOf(op.subject)] : []
}

/** Whether the constructor that makes the assignment has run the site by then. */
function comesBefore(link: Link, site: Site, store: Site): boolean {
  return store.op.fn.form === 'constructor'
    && courseOf(link, site).some(({ frame, op }) => frame === store.frame && op.index < store.op.index)
}

function namesIn(link: Link, { frame, op }: Site, fiber: Fiber): ContextName[] {
  const isIt = (values: Values | undefined): boolean => values?.length === 1 && values[0]!.kind === 'context' && values[0].fiber === fiber
  const names: ContextName[] = receiversOf(op).filter(each => each.kind !== 'call' && isIt(frame.values[each.index]))
    .map(each => ({ text: textOf(each), type: each.kind === 'read' ? each.detail.type : each.type, op: each }))
  let isSelfInReach = true
  for (let scope: Frame | undefined = frame; scope; scope = scope.outer) {
    for (const variable of scope.fn.variables) {
      const [write, ...others] = variable.writes
      const isReady = write && others.length === 0 && write.end <= op.start
      if (isReady && isIt(scope.variables[variable.slot]?.values))
        names.push({ text: variable.name, variable, type: variable.type, op: variable.reads[0] })
    }
    if (scope.fn.form === 'arrow' || !isSelfInReach) continue
    isSelfInReach = false
    const [self, ...others] = scope.self.values
    // A singleton keeps the context of the first load.
    if (self?.kind !== 'object' || others.length > 0 || makesLastingThing(link, self.site, birthFrameOf(self))) continue
    for (const [key, { values }] of self.members!) {
      if (!/^#?[\w$]+$/.test(key) || !isIt(values)) continue
      const stores = storesTo(link, [self], key)
      const given = stores[0]?.op.operands[0]
      const type = scope.fn.class?.memberTypes.get(key) ?? (given?.kind === 'read' ? given.detail.type : undefined)
      if (!stores.some(store => comesBefore(link, { frame, op }, store))) names.push({ text: `this.${key}`, type })
    }
  }
  return names
}

/** The expressions that, at an operation, give the context of the wanted Fiber, whoever calls its function. Nearest first. */
export function contextNamesAt(link: Link, op: Op, wanted: (site: Site) => Fiber | undefined): ContextName[] {
  const sites = liveSitesOf(link, op)
  const inSight = sites.filter(({ frame }) => !isOnlyLent(frame))
  const [first = [], ...others] = inSight.map(site => {
    const fiber = wanted(site)
    return fiber ? namesIn(link, site, fiber) : []
  })
  // A library that calls a method may pass anything, but `this` is the same.
  return first.filter(({ text }) => others.every(names => names.some(name => name.text === text))
    && (inSight.length === sites.length || text.startsWith('this.')))
}
