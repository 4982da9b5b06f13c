// What a plugin adds to the page, or to a list of the host's, in a way that gives it no handle.
import type { ResourceKind } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { platformPathOf, type Site } from '../package/values.js'
import { calleeNameOf, contains, partsOf } from '../summary/ops.js'
import type { Acquisition } from './acquisitions.js'
import { blindRemovalsIn } from './element-removals.js'
import { callsMatching } from './foreign-calls.js'
import { isForgotten } from './forgotten-stops.js'
import { labelOf, labelOfPlace } from './labels.js'
import { isInPage } from './page.js'
import { mayBeReachedByUnload } from './reach.js'
import { beside, closuresIn, sitesOf, storesNamed, valuesAt } from './sites.js'

const SHARED_LISTS = [
  { key: 'targets', adds: /^cordis\.Logger\.targets\.(?:push|unshift)$/, holder: 'cordis.Logger', noun: 'log target' },
  { key: 'adoptedStyleSheets', adds: /^document\.adoptedStyleSheets\.(?:push|unshift)$/, holder: 'document', noun: 'style sheet' },
]

/** Whatever else the package does with the place may take the addition out, unless that is a `stop()` which nothing calls. */
function additionAt(link: Link, site: Site, noun: string, advice: string, others: Site[]): Acquisition {
  const kind: ResourceKind = { noun, advice, methods: [], isActive: true, ends: 'never' }
  // One helper may both add and take out.
  const releases = others.filter(other => other.op.fn !== site.op.fn || !contains(site.op, other.op) || mayBeReachedByUnload(link, other))
  return { sort: 'addition', kind, site, releases, escapes: !releases.every(release => isForgotten(link, release)) }
}

function mentionsOf(link: Link, key: string): Site[] {
  return [...link.files.flatMap(({ members }) => members.get(key) ?? []), ...storesNamed(link, key)].flatMap(op => sitesOf(link, op))
}

function storesOn(link: Link, ...holders: string[]): Site[] {
  return [...link.patches].flatMap(([target, sites]) => holders.includes(platformPathOf(target)!) ? sites : [])
    .filter(({ op }) => op.kind === 'set' && op.detail === '=')
}

/** `list.push(item)`, or `holder.list = [...holder.list, item]`. */
function listAdditionsOf(link: Link): Acquisition[] {
  return SHARED_LISTS.flatMap(({ key, adds, holder, noun }) => {
    const isExtension = ({ op: { key: name, operands: [value] } }: Site): boolean => name === key && value?.kind === 'array'
      && value.operands.length > 1 && value.operands.some(part => part.kind === 'spread' && part.subject.key === key)
    return [...callsMatching(link, adds), ...storesOn(link, holder).filter(isExtension)].map(site => {
      const list = labelOf(partsOf(site.op).find(part => part.kind === 'get' && part.key === key) ?? site.op)
      return additionAt(link, site, noun, `${list}.splice(${list}.indexOf(…), 1)`, mentionsOf(link, key))
    })
  })
}

/** `window.onresize = …` */
function handlerAdditionsOf(link: Link): Acquisition[] {
  const stores = storesOn(link, '', 'document')
  const computed = stores.filter(site => site.op.key === undefined && mayBeReachedByUnload(link, site))
  return stores
    .filter(site => /^on(?!load$)[a-z]+$/.test(site.op.key ?? '') && closuresIn(valuesAt(beside(site, site.op.operands[0]!))).length > 0)
    .map(site =>
      additionAt(link, site, 'listener', `{ ${labelOfPlace(site.op)} = null }`, [...mentionsOf(link, site.op.key!), ...computed]))
}

function markupAdditionsOf(link: Link): Acquisition[] {
  return link.outwardCalls.filter(({ op, receiver }) => calleeNameOf(op) === 'insertAdjacentHTML' && isInPage(link, receiver, true))
    .map(call => additionAt(link, call, 'element', 'document.querySelector(…)?.remove()', blindRemovalsIn(link)))
}

export function additionsOf(link: Link): Acquisition[] {
  return [...listAdditionsOf(link), ...handlerAdditionsOf(link), ...markupAdditionsOf(link)]
}
