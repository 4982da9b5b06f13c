// The uses of a `#private` member that throw, because `this` is the proxy through which Cordis hands out a Service.
import { methodFrameOf } from '../package/calls.js'
import type { Link } from '../package/link.js'
import { descendsFromService } from '../package/plugin-shapes.js'
import type { Obj, Site } from '../package/values.js'
import { opsOf } from '../summary/ops.js'
import { isLive } from './liveness.js'
import { groupBy } from './question.js'
import { beside, sitesOf, sourceOf, targetsAt, valuesAt } from './sites.js'

function isOnProxy(site: Site): boolean {
  const holder = beside(site, site.op.subject!)
  // `this[symbols.original] ?? this` is the instance, and so is the `this` of a method that the constructor has bound.
  const isBound = (instance: Obj): boolean =>
    !!instance.members!.get(methodFrameOf(site.frame).fn.name ?? '')?.values.some(({ kind }) => kind === 'bound')
  // A private method on a proxy fails where it is called.
  if (holder.op.kind === 'this' && methodFrameOf(site.frame).fn.name?.startsWith('#')) return false
  const source = sourceOf(holder)
  const choices = [source.op, ...targetsAt(source).flatMap(({ fn }) => opsOf(fn, 'return')).map(({ subject }) => subject)]
  return choices.every(({ kind }) => kind !== 'either') && valuesAt(holder)
    .some(value => value.kind === 'object' && value.viewOf && descendsFromService(value.class!) && !isBound(value.viewOf))
}

/** The first such use of each member, as one change mends them all. */
export function proxiedPrivateUsesOf(link: Link): Site[] {
  const methods = link.files.flatMap(({ functions }) => functions.filter(fn => fn.class))
  const uses = methods.flatMap(fn => opsOf(fn, 'get', 'set')).filter(({ key }) => key?.startsWith('#'))
    .sort((a, b) => a.start - b.start)
    .flatMap(op => sitesOf(link, op))
    .filter(site => isOnProxy(site) && isLive(link, site))
  return [...groupBy(uses, ({ op }) => op.fn.class).values()]
    .flatMap(ofClass => [...groupBy(ofClass, ({ op }) => op.key).values()].map(([first]) => first!))
}
