// The uses of a `#private` member that throw, because `this` is the proxy through which Cordis hands out a Service.
import type { Link } from '../package/link.js'
import { isServiceClass } from '../package/plugin-shapes.js'
import type { Site, Value } from '../package/values.js'
import { opsOf } from '../summary/ops.js'
import { isLive } from './liveness.js'
import { groupBy } from './question.js'
import { beside, sitesOf, valuesAt } from './sites.js'

function isProxy(value: Value): boolean {
  return value.kind === 'object' && !!value.viewOf && isServiceClass(value.class!)
}

/** The first such use of each member, as one change mends them all. */
export function proxiedPrivateUsesOf(link: Link): Site[] {
  const methods = link.files.flatMap(({ functions }) => functions.filter(fn => fn.class))
  const uses = methods.flatMap(fn => opsOf(fn, 'get', 'set')).filter(({ key }) => key?.startsWith('#'))
    .sort((a, b) => a.start - b.start)
    .flatMap(op => sitesOf(link, op))
    .filter(site => valuesAt(beside(site, site.op.subject)).some(isProxy) && isLive(link, site))
  return [...groupBy(uses, ({ op }) => op.fn.class).values()]
    .flatMap(ofClass => [...groupBy(ofClass, ({ op }) => op.key).values()].map(([first]) => first!))
}
