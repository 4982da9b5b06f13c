// A default export that keeps the loader from seeing a module's named `inject`.
import type { FileModel } from '../file-model.js'
import { isClass, isFunction, keyOf } from '../syntax/ast.js'
import { resolve } from '../syntax/resolve.js'
import { holderIdentityOf, slotsOf, type Slot } from '../syntax/slots.js'
import { importOf } from '../syntax/variables.js'
import { shapeOf } from '../values/shapes.js'
import { namesIn } from './inject.js'
import { pluginAt } from './plugins.js'

/** Code that names `inject`, inherits from an unknown class, or re-exports. */
const MAY_HAVE_INJECT = /\b[iI]nject\b|\bextends\s+(?!Service\b)|\bexport\s*(?:\*|\{[^}]*\}\s*from)/
/** Once to import it, and once to use it. */
const USES_INJECT = /\binject\b[^]*\binject\b/
const RE_EXPORTS_DEFAULT = /export\s*\{[^}]*\bdefault\b/

export function hidesInject(file: FileModel, defaultExport: Slot, named: Slot): boolean {
  if ((named.value && shapeOf(file, named.value) === 'function') || !isPluginWithoutInject(file, defaultExport)) return false
  if (namesIn(file, named.value)?.every(service => file.package.patchMayInject(service))) return false
  return !isMountedByHand(file)
}

/** Whether the default export certainly has no `inject`, in a module that is meant as a plugin. */
function isPluginWithoutInject(file: FileModel, { value, site, holder }: Slot): boolean {
  const source = site.type === 'ExportSpecifier' ? site.parent.source?.value : undefined
  const imported = source ?? (value && importOf(file, value)?.module)
  if (imported !== undefined) {
    const code = file.package.moduleAt(imported)?.code
    return code !== undefined && !MAY_HAVE_INJECT.test(code)
  }
  const exported = value && resolve(file, value)
  if (!exported || slotsOf(file, holderIdentityOf(file, exported), 'inject').length > 0) return false
  const hasApply = [holder, exported].some(each => slotsOf(file, each, 'apply').length > 0)
  if (exported.type === 'ObjectExpression') return hasApply && exported.properties.every(property => keyOf(property) !== undefined)
  if (!isFunction(exported) && !isClass(exported)) return false
  return (hasApply || !!pluginAt(file, exported)) && !file.textOf(exported).includes('@Inject')
}

/** A module that is imported as a whole, or whose importer uses its `inject`, never meets the loader. */
function isMountedByHand(file: FileModel): boolean {
  return file.package.aliasesOf('inject')
    .some(({ name, importer: { code } }) => name.includes('.') || (USES_INJECT.test(code) && !RE_EXPORTS_DEFAULT.test(code)))
}
