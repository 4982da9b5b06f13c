// Modules: their namespaces, and what importing one gives.
import type { FileSummary, OpKinds } from '../summary/vocabulary.js'
import { membersOf } from './collections.js'
import { foreignModuleOf } from './foreign.js'
import type { Link, Module } from './link.js'
import { cellOf, createObject } from './members.js'
import { promiseAt } from './promises.js'
import type { Site, Values } from './values.js'

/** Runs the module's own code the first time that it is asked for. */
export function moduleOf(link: Link, file: FileSummary): Module {
  let module = link.modules.get(file)
  if (module) return module
  const fn = file.functions[0]!
  const frame = link.createFrame(fn, undefined, false)
  const site = { frame, op: fn.ops[0]! }
  link.modules.set(file, module = { frame, namespace: createObject('namespace', site), record: createObject('literal', site) })
  const exports = cellOf(module.record, 'exports')
  exports.isDeclared = true
  if (!file.replacesExports) exports.values = [module.namespace]
  link.start(frame)
  return module
}

/** The namespace of an ES module, or the `module.exports` of a CommonJS one. */
export function exportsOf(link: Link, file: FileSummary, site?: Site): Values {
  return link.read(site?.frame, cellOf(moduleOf(link, file).record, 'exports'))
}

export function evaluateImport(link: Link, site: Site<OpKinds['import']>): Values {
  const { key, detail, fn } = site.op
  const target = link.surroundings.resolve(fn.file, key)
  const exports = target ? exportsOf(link, target, site) : [foreignModuleOf(link, key)]
  if (detail === 'promise') {
    link.add(site, promiseAt(link, site).resolution, exports)
    return [promiseAt(link, site)]
  }
  const hasDefault = detail === 'default' && target && (target.isEsModule || exports.some(each => each.members?.get('default')?.writers))
  return hasDefault ? membersOf(link, site, exports, 'default') : exports
}
