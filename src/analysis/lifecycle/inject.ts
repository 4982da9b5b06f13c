// Which services a context may read. Wherever a list cannot be known, the answer is "it may".
import { familyOf } from '../../cordis/packages.js'
import { question, type FileModel, type Question } from '../file-model.js'
import {
  ancestorsOf, argumentOf, isClass, keyOf, lastNameOf, literalString, memberOn, parentOf, unwrap, wrapped, type Class, type Node,
  type NodeOf,
} from '../syntax/ast.js'
import { argumentsFor, callsElsewhereOf, invocationsOf, isCalledOnlyHere, isGivenContextElsewhere, subjectOf } from '../syntax/callers.js'
import { constantString } from '../syntax/constants.js'
import type { Identity } from '../syntax/identity.js'
import { localLineage, resolve, usesOf } from '../syntax/resolve.js'
import { exportNamesOf, slotsNamed, slotsOf } from '../syntax/slots.js'
import { importOf, onlySourceOf } from '../syntax/variables.js'
import { internOwner, type Owner } from '../values/owners.js'
import { isCreateScope, valueOf } from '../values/value-of.js'
import { pluginAt, type Mount, type Plugin } from './plugins.js'
import { serviceLineageOf, serviceNameOf } from './service-classes.js'

/** The names in an `inject` list, in any of its forms. Undefined where some are computed. */
export const namesIn: Question<Node | undefined, string[] | undefined> = question(undefined, (file, node) => {
  const list = node && resolve(file, node)
  if (list?.type !== 'ArrayExpression' && list?.type !== 'ObjectExpression') return undefined
  if (usesOf(file, list).some(mayAddEntries)) return undefined
  const entries = list.type === 'ArrayExpression' ? list.elements : list.properties
  const names = entries.map(entry => {
    if (entry?.type === 'SpreadElement') return namesIn(file, entry.argument)
    if (entry?.type === 'Property' && isLegacyEntry(file, entry)) return namesIn(file, entry.value)
    const name = entry?.type === 'Property' ? keyOf(entry) : constantString(file, entry ?? undefined)
    // `remote.llm` names a part of `remote`.
    return name === undefined ? undefined : [name.split('.')[0]!]
  })
  return names.every(each => each !== undefined) ? [...new Set(names.flat())] : undefined
})

function mayAddEntries(list: Node): boolean {
  const member = memberOn(list)
  return !!member && ['push', 'unshift', 'splice'].includes(keyOf(member) ?? '')
}

/** `required: [...]` or `optional: [...]`, which only Cordis 3 understands. */
export function isLegacyEntry(file: FileModel, property: Node): boolean {
  if (property.type !== 'Property' || !['required', 'optional'].includes(keyOf(property) ?? '')) return false
  return resolve(file, property.value).type === 'ArrayExpression'
}

function mayGetKeysUnseen(file: FileModel, holder: Identity): boolean {
  if (holder === file.sourceCode.ast) {
    if (slotsOf(file, holder, 'inject').length > 0) return false
    return file.syntax.all('ExportAllDeclaration').some(({ exportKind, exported }) => exportKind !== 'type' && !exported)
  }
  const node = holder as Node
  return node.type === 'ObjectExpression' && node.properties.some(property => keyOf(property) === undefined)
}

function decoratedNamesOf(file: FileModel, cls: Class): (string | undefined)[] {
  return [cls, ...cls.body.body].flatMap(node => 'decorators' in node ? node.decorators ?? [] : []).flatMap(({ expression }) => {
    const call = unwrap(expression)
    return call.type === 'CallExpression' && lastNameOf(call.callee) === 'Inject' ? [constantString(file, argumentOf(call, 0))] : []
  })
}

/** What a plugin declares that it injects, with what its class inherits. Undefined where that cannot be known. */
export const declaredInjectOf: Question<Plugin, string[] | undefined> = question(undefined, (file, plugin) => {
  const { node } = plugin
  const lineage = isClass(node) ? localLineage(file, node) : []
  if (isClass(node) && (node.abstract || (lineage.at(-1)!.superClass && serviceLineageOf(file, node) !== 'direct'))) return undefined
  const holders = [...plugin.holders, ...lineage]
  if (holders.some(holder => mayGetKeysUnseen(file, holder))) return undefined
  const lists = holders.flatMap(holder => slotsOf(file, holder, 'inject')).map(({ value }) => namesIn(file, value))
  const names = [...lists.flatMap(list => list ?? [undefined]), ...lineage.flatMap(cls => decoratedNamesOf(file, cls))]
  return names.every(name => name !== undefined) ? names : undefined
})

/** `new Tools(ctx)` provides a service, which only the class's own package names. */
function constructsForeignService(file: FileModel, node: NodeOf<'NewExpression'>): boolean {
  const context = argumentOf(node, 0)
  return !!context && familyOf(importOf(file, node.callee)?.module ?? '') !== undefined && valueOf(file, context)?.kind === 'context'
}

/** The services that this file provides; `undefined` among them stands for a computed name. */
export const providedHere: Question<void, Set<string | undefined>> = question(new Set(), file => {
  const { syntax } = file
  const setters = syntax.callsNamed('set').filter(call => valueOf(file, call.callee)?.kind === 'method')
  const subclasses = [...syntax.all('ClassDeclaration'), ...syntax.all('ClassExpression')].filter(cls => cls.superClass)
  return new Set([
    ...[...syntax.callsNamed('provide', 'accessor'), ...setters].map(call => constantString(file, argumentOf(call, 0))),
    ...subclasses.flatMap(cls => serviceNameOf(file, cls) ?? []),
    ...syntax.all('NewExpression').filter(node => constructsForeignService(file, node)).map(() => undefined),
    ...slotsNamed(file, 'provide').flatMap(({ value }) => literalString(value) ?? namesIn(file, value) ?? []),
  ])
})

/** False only where reading the service from this owner's context certainly throws. */
export function mayRead(file: FileModel, owner: Owner, service: string): boolean {
  if (ownerMayRead(file, owner, service, new Set())) return true
  const provided = providedHere(file)
  return provided.has(undefined) || provided.has(service) || file.package.provides(service) || file.package.patchMayInject(service)
}

function ownerMayRead(file: FileModel, owner: Owner, service: string, seen: Set<Owner>): boolean {
  if (seen.has(owner)) return false
  seen.add(owner)
  switch (owner.kind) {
    case 'root':
      return true
    case 'child':
      return !isCreateScope(file, owner.node) || ownerMayRead(file, owner.parent, service, seen)
    case 'opaque':
      return helperMayRead(file, owner.node, service, seen)
    default: {
      // A method of a Service is given its caller's context, but reads services through its own Fiber.
      const plugin = pluginAt(file, owner.node)
      return !plugin || pluginMayRead(file, plugin, service, seen)
    }
  }
}

function subclassesOf(file: FileModel, cls: Class): Class[] {
  return usesOf(file, cls).flatMap(use => {
    const parent = parentOf(use)
    return isClass(parent) && parent.superClass === wrapped(use) ? [parent] : []
  })
}

function mountMayRead(file: FileModel, { owner, dependencies }: Mount, service: string, seen: Set<Owner>): boolean {
  if (dependencies && (namesIn(file, dependencies)?.includes(service) ?? true)) return true
  // A test's root context may be given any service by a fixture.
  return owner.kind === 'root' ? file.isTest : ownerMayRead(file, owner, service, seen)
}

function pluginMayRead(file: FileModel, plugin: Plugin, service: string, seen: Set<Owner>): boolean {
  const { node, mounts } = plugin
  if (declaredInjectOf(file, plugin)?.includes(service) ?? true) return true
  const subclasses = isClass(node) ? subclassesOf(file, node) : []
  if (subclasses.some(cls => ownerMayRead(file, internOwner(file, { kind: 'plugin', node: cls }), service, seen))) return true
  if (mounts.some(mount => mountMayRead(file, mount, service, seen))) return true
  // Called or constructed by hand, it runs on the context that it is given.
  if (invocationsOf(file, node).some(call => argumentMayRead(file, argumentOf(call, 0), service, seen))) return true
  if (!plugin.isOffered) return false
  if (file.isTest) return true
  // A module that another imports is mounted under that one, and inherits from it.
  return file.package.importers.length > 0 && file.package.mayInject(service)
}

function argumentMayRead(file: FileModel, argument: Node | undefined, service: string, seen: Set<Owner>): boolean {
  const value = argument && valueOf(file, argument)
  return value?.kind !== 'context' || !!value.isExtended || ownerMayRead(file, value.owner, service, seen)
}

/** A helper reads what its callers may read. */
function helperMayRead(file: FileModel, node: Node, service: string, seen: Set<Owner>): boolean {
  const source = onlySourceOf(file, node)
  if (source?.kind !== 'parameter' || source.keys.length > 0 || file.isTest) return true
  const { fn, index } = source
  const passed = argumentsFor(file, fn, index)
  if (passed.some(argument => argumentMayRead(file, argument, service, seen))) return true
  if (isCalledOnlyHere(file, fn)) return passed.length === 0
  const isTopLevel = ![...ancestorsOf(subjectOf(fn))].some(({ type }) => type === 'BlockStatement')
  if (!isTopLevel || exportNamesOf(file, subjectOf(fn)).length === 0 || file.package.mayInject(service)) return true
  return callsElsewhereOf(file, subjectOf(fn)).length > 0 ? !isGivenContextElsewhere(file, fn, index) : passed.length === 0
}
