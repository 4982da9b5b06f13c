// Finds the functions and classes that Cordis runs as plugins.
import { CONTEXT_METHODS, MOUNT, PLUGIN_KEYS } from '../../cordis/api.js'
import { escapeName } from '../../project/code-text.js'
import { question, type FileModel, type Question } from '../file-model.js'
import {
  argumentOf, callOf, callTaking, constructorOf, enclosingFunction, isClass, keyOf, lastNameOf, memberOn, parametersOf, parentOf,
  receiverOf, returnerOf, type Call, type Class, type Fn, type Node,
} from '../syntax/ast.js'
import { callsElsewhereOf, subjectOf } from '../syntax/callers.js'
import type { Identity } from '../syntax/identity.js'
import { resolve, usesOf } from '../syntax/resolve.js'
import { declarationOf, exportedDeclarations, exportNamesOf, holderIdentityOf, slotsNamed, slotsOf, type Slot } from '../syntax/slots.js'
import { pushTo } from '../syntax/syntax-index.js'
import { variableOf } from '../syntax/variables.js'
import { methodOf } from '../values/calls.js'
import { callsContextMethod, declaredKindOf, isContextMember, isUsedAsContextHere } from '../values/context-evidence.js'
import type { Owner } from '../values/owners.js'
import { initOf, serviceLineageOf } from './service-classes.js'

export interface Mount {
  call: Call
  /** The Fiber that it is mounted on. */
  owner: Owner
  /** The list that `ctx.inject` is given. */
  dependencies: Node | undefined
}

export interface Plugin {
  node: Fn | Class
  /** The calls in this file that mount it. */
  mounts: Mount[]
  /** The modules, objects and functions whose `inject` may be this plugin's. */
  holders: Identity[]
  /** Whether Cordis is given a bound copy, which it cannot call with `new`. */
  isBound: boolean
  /** Whether code outside this file may mount it. */
  isOffered: boolean
}

/** A place that would make a plugin of a function, if the code around it is Cordis. */
interface Lead {
  value: Node
  slot?: Slot
  call?: Call
}

/** How much the use of a function's first parameter looks like that of a context, from least to most. */
type ContextUse = 'unlike' | 'reads-others' | 'silent' | 'reads' | 'calls'

/** The plugin is the first argument of `plugin`, and follows the list of `inject`. */
function mountedBy(file: FileModel, call: Call): Node | undefined {
  const first = argumentOf(call, 0)
  const mountsFirst = call.arguments.length === 1 || lastNameOf(resolve(file, call.callee)) === 'plugin' || declarationOf(file, first)
  return mountsFirst ? first : argumentOf(call, 1)
}

const leadsByNode: Question<void, Map<Fn | Class, Lead[]>> = question(new Map(), file => {
  const leads = new Map<Fn | Class, Lead[]>()
  const add = (lead: Lead): void => {
    const node = declarationOf(file, lead.value)
    if (node) pushTo(leads, node, lead)
  }
  for (const slot of [...slotsNamed(file, 'apply'), ...slotsNamed(file, 'default')]) if (slot.value) add({ value: slot.value, slot })
  for (const call of file.syntax.callsNamed(...MOUNT)) {
    const value = mountedBy(file, call)
    if (!value) continue
    add({ value, call })
    for (const slot of slotsOf(file, holderIdentityOf(file, value), 'apply')) if (slot.value) add({ value: slot.value, slot, call })
  }
  return leads
})

export const pluginAt: Question<Fn | Class, Plugin | undefined> = question(undefined, (file, node) => {
  const leads = leadsByNode(file).get(node) ?? []
  const mounts = leads.flatMap(({ call }): Mount[] => {
    const method = call && methodOf(file, call)
    if (!method || !MOUNT.includes(method.name)) return []
    return [{ call, owner: method.owner, dependencies: method.name === 'plugin' ? undefined : argumentOf(call, 0) }]
  })
  const slots = leads.flatMap(({ slot }) => slot ?? [])
  const isPlugin = mounts.length > 0 || (isClass(node) && isPluginClass(file, node))
    || slots.some(slot => isPluginSlot(file, slot, node)) || isMountedElsewhere(file, node)
  if (!isPlugin) return undefined
  return {
    node,
    mounts,
    holders: [...new Set([node, ...slots.flatMap(({ holder }) => [holder, ...modulesExporting(file, holder)])])],
    isBound: leads.some(({ value }) => receiverOf(resolve(file, value), 'bind')),
    isOffered: mounts.length === 0 || exportNamesOf(file, node).length > 0,
  }
})

function modulesExporting(file: FileModel, object: Identity): Identity[] {
  return slotsNamed(file, 'default').filter(({ value }) => value && holderIdentityOf(file, value) === object).map(({ holder }) => holder)
}

/** The plugin whose context is the first parameter of `fn`. */
export function pluginRunning(file: FileModel, fn: Fn): Plugin | undefined {
  return pluginAt(file, subjectOf(fn))
}

export const pluginsOf: Question<void, Plugin[]> = question([], file => {
  const mayBeMountedElsewhere = file.syntax.callsNamed(...CONTEXT_METHODS).some(call => !isMapMethod(lastNameOf(call.callee)))
  const candidates = new Set([
    ...leadsByNode(file).keys(), ...mayBeMountedElsewhere ? exportedDeclarations(file).keys() : [],
    ...file.syntax.all('ClassDeclaration'), ...file.syntax.all('ClassExpression'),
  ])
  return [...candidates].flatMap(node => pluginAt(file, node) ?? [])
})

/** A context has these too, but they prove nothing. */
function isMapMethod(name: string | undefined): boolean {
  return name === 'get' || name === 'set'
}

function isPluginClass(file: FileModel, cls: Class): boolean {
  if (serviceLineageOf(file, cls) || initOf(file, cls)) return true
  const lists = slotsOf(file, cls, 'inject')
  if (lists.length === 0 || !file.usesCordis || contextUseOf(file, cls) === 'unlike') return false
  return !lists.some(({ site }) => site.type === 'MethodDefinition')
}

function isMountedElsewhere(file: FileModel, node: Fn | Class): boolean {
  const names = exportNamesOf(file, node)
  if (names.length === 0 || contextUseOf(file, node) !== 'calls' || !file.usesCordis) return false
  return names.flatMap(name => file.package.aliasesOf(name))
    .some(({ importer, name }) => new RegExp(String.raw`\.plugin\(\s*${escapeName(name)}\s*[,)]`).test(importer.code))
}

function isPluginSlot(file: FileModel, slot: Slot, node: Fn | Class): boolean {
  const use = contextUseOf(file, node)
  if (use === 'unlike') return false
  if (isBrowserHalf(file, slot)) return true
  const [parameter] = pluginParametersOf(node)
  const declared = parameter?.type === 'Identifier' ? declaredKindOf(file, parameter) : undefined
  const isUsedAsContext = (): boolean => !!parameter && isUsedAsContextHere(file, parameter)
  const mayTakeContext = declared ? declared === 'context' : file.usesCordis || isUsedAsContext()
  if (!mayTakeContext) return false
  const has = (key: string): boolean => [slot.holder, node].some(holder => slotsOf(file, holder, key).length > 0)
  if (has('inject') || has('Config')) return true
  const isCertain = !!declared || isUsedAsContext()
  if (slot.key === 'default') {
    const looksLikePlugin = isCertain || use === 'calls' || (has('name') && use !== 'reads-others')
    return looksLikePlugin && callsElsewhereOf(file, node).length === 0
  }
  if (slot.isExport) return isCertain || has('name') || use !== 'reads-others'
  const object = slot.site.parent
  if (object?.type !== 'ObjectExpression' || !object.properties.every(each => PLUGIN_KEYS.has(keyOf(each) ?? ''))) return isCertain
  const isHandedOut = usesOf(file, object).some(each => returnerOf(each) ?? parentOf(each).type === 'ExportDefaultDeclaration')
  return isCertain || use === 'calls' || (use !== 'reads-others' && has('name') && isHandedOut)
}

/** What the factory in `__ModuleLoader__.load({ factory })` returns or exports. */
function isBrowserHalf(file: FileModel, { key, site, isExport }: Slot): boolean {
  const factory = key === 'apply' ? enclosingFunction(site) : undefined
  const load = factory && keyOf(parentOf(factory)) === 'factory' ? callTaking(parentOf(factory).parent!) : undefined
  const loader = load && receiverOf(load, 'load')
  if (!loader || lastNameOf(loader) !== '__ModuleLoader__') return false
  return isExport || usesOf(file, site.parent!).some(use => returnerOf(use) === factory)
}

/** The parameters of a function, or of a class's constructor. */
function pluginParametersOf(node: Fn | Class): Node[] {
  const fn = isClass(node) ? constructorOf(node) : node
  return fn ? parametersOf(fn) : []
}

function isRequired(parameter: Node): boolean {
  return parameter.parent?.type !== 'AssignmentPattern' && !('optional' in parameter && parameter.optional)
}

function contextUseOf(file: FileModel, node: Fn | Class): ContextUse {
  const [parameter, config, ...extras] = pluginParametersOf(node)
  // Cordis passes a context and a config. A third parameter needs a default.
  if (extras.some(isRequired)) return 'unlike'
  if (parameter?.type === 'ObjectPattern') {
    return parameter.properties.some(property => isContextMember(file, keyOf(property))) ? 'reads' : 'reads-others'
  }
  if (parameter && parameter.type !== 'Identifier') return 'unlike'
  const variable = parameter && variableOf(file, parameter)
  const reads = variable ? variable.reads.flatMap(read => usesOf(file, read)) : []
  // A config is data. What is called is the `next` of a middleware, or an object to work on.
  const configReads = (config && variableOf(file, config)?.reads) ?? []
  if (configReads.some(callOf)) return 'unlike'
  if (reads.some(read => callsContextMethod(file, read))) return 'calls'
  if (reads.some(read => callOf(read) ?? isTreatedAsData(read))) return 'unlike'
  const keys = reads.flatMap(read => memberOn(read) ?? []).map(keyOf)
  if (keys.length === 0) return configReads.some(read => memberOn(read) && callOf(memberOn(read)!)) ? 'reads-others' : 'silent'
  return keys.some(key => isContextMember(file, key) && !isMapMethod(key)) ? 'reads' : 'reads-others'
}

function isTreatedAsData(read: Node): boolean {
  const parent = parentOf(read)
  if (parent.type === 'BinaryExpression') return !/^(?:[!=]==?|in|instanceof)$/.test(parent.operator)
  return /^(?:SpreadElement|TemplateLiteral|ForOfStatement|ReturnStatement|SwitchStatement)$/.test(parent.type)
}
