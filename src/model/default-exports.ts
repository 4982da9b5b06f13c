// A default export that keeps the loader from seeing what its module exports by name.
import type { Link } from '../package/link.js'
import { memberOf } from '../package/members.js'
import { exportsOf } from '../package/modules.js'
import type { Site, Value } from '../package/values.js'
import { listsOf, namesIn } from './inject.js'
import { closuresIn, onlyOf } from './sites.js'

export interface DefaultExport {
  /** The `export default`, the specifier or the assignment. */
  site: Site
  module: Value
  exported: Value
}

/** Those of the modules that the loader may be given. One that is only imported never meets it. */
export function defaultExportsOf(link: Link): DefaultExport[] {
  const { isEntry, usesCordis } = link.surroundings
  return [...usesCordis ? link.files.filter(isEntry).flatMap(file => exportsOf(link, file)) : [], ...link.browserHalves].flatMap(module => {
    const cell = module.members?.get('default')
    const [site, exported] = [cell?.writers?.at(-1), onlyOf(cell?.values)]
    return site && exported && exported !== module && exported.kind !== 'foreign' ? [{ site, module, exported }] : []
  })
}

function isMounted(link: Link, value: Value): boolean {
  return link.bodies.some(({ fiber }) => fiber!.holders.has(value))
}

export function hidesInject(link: Link, { module, exported }: DefaultExport): boolean {
  const lists = listsOf(link, module)
  const isCovered = namesIn(link, lists)?.every(service => link.surroundings.patchInjects?.includes(service) ?? true)
  if (lists.length === 0 || isCovered || link.bodies.some(({ fiber }) => fiber!.call && fiber!.holders.has(module))) return false
  const ownLists = memberOf(link, undefined, exported, 'inject').filter(
    list => list.kind !== 'foreign' || list.path !== 'cordis.Service.inject',
  )
  if (
    ownLists.length > 0
    || exported.members?.get('inject')?.writers
    || (exported.kind === 'class' && exported.site.op.detail.decorators.length > 0)
  )
    return false
  const hasApply = closuresIn(memberOf(link, undefined, module, 'apply')).length > 0
  return isMounted(link, exported) || (hasApply && exported.kind !== 'object')
}

/** The loader takes the default export, and Cordis refuses what is neither a function nor has an `apply`. */
export function hidesApply(link: Link, { module, exported }: DefaultExport): boolean {
  const isRefused =
    exported.kind === 'object'
    && !exported.inherits?.values.some(({ kind }) => kind === 'foreign')
    && memberOf(link, undefined, exported, 'apply').length === 0
  return isRefused && link.bodies.some(({ fiber }) => !fiber!.call && fiber!.holders.has(module))
}
