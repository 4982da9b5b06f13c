// A default export that keeps the loader from seeing what its module exports by name.
import { foreignBasesOf } from '../package/frames.js'
import type { Link } from '../package/link.js'
import { memberOf } from '../package/members.js'
import { exportsOf } from '../package/modules.js'
import { isPrimitive, platformPathOf, type Foreign, type Site, type Value } from '../package/values.js'
import { listsOf, namesIn } from './inject.js'
import { closuresIn, onlyOf } from './sites.js'

export interface DefaultExport {
  /** The `export default`, the specifier or the assignment. */
  site: Site
  module: Value
  exported: Value
}

/** `Schema.object(…)`, with whatever is chained to it. */
function isSchema(value: Foreign): boolean {
  const callee = value.call?.callee
  if (callee?.kind !== 'foreign' || value.key) return false
  return /(?:schemastery|(?:cordis|koishi)\.Schema)\./.test(platformPathOf(callee) ?? '') || (!!callee.holder && isSchema(callee.holder))
}

/** Those of the modules that the loader may be given. One that is only imported never meets it. */
export function defaultExportsOf(link: Link): DefaultExport[] {
  const { isEntry, usesCordis } = link.surroundings
  return [...usesCordis ? link.files.filter(isEntry).flatMap(file => exportsOf(link, file)) : [], ...link.browserHalves].flatMap(module => {
    const cell = module.members?.get('default')
    const [site, exported] = [cell?.writers?.at(-1), onlyOf(cell?.values)]
    return site && exported && exported !== module && (exported.kind !== 'foreign' || isSchema(exported))
      ? [{ site, module, exported }]
      : []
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

/** Whether the loader is given something in the place of the module that is no plugin, or one that never gets to `apply`. */
export function hidesApply(link: Link, { module, exported }: DefaultExport): boolean {
  const isNoPlugin = exported.kind === 'object'
    ? !exported.inherits?.values.some(({ kind }) => kind === 'foreign') && memberOf(link, undefined, exported, 'apply').length === 0
    : exported.kind === 'foreign' || exported.kind === 'list' || isPrimitive(exported) || isHelper(link, module, exported)
  return isNoPlugin && link.bodies.some(({ fiber }) => !fiber!.call && fiber!.holders.has(module))
}

/** A class that has nothing of a plugin, or a function that the plugin calls, beside an `apply` that is one. */
function isHelper(link: Link, module: Value, exported: Value): boolean {
  const isPlain = exported.kind === 'class'
    ? foreignBasesOf(exported).length === 0
    : exported.kind === 'closure' && exported.frames.some(({ isInPlugin }) => isInPlugin)
  return isPlain && !isMounted(link, exported)
    && closuresIn(memberOf(link, undefined, module, 'apply')).some(apply => isMounted(link, apply))
}
