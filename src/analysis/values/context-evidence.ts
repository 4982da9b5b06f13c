// Evidence for a value whose origin is out of sight. A name is never evidence.
import { CONTEXT_METHODS, CONTEXT_PROPERTIES, EVENT_NAMESPACES, LISTEN, UPDATE_EVENT } from '../../cordis/api.js'
import { DSH_REGISTRATIONS } from '../../cordis/services.js'
import { question, type FileModel, type Question } from '../file-model.js'
import {
  argumentOf, callOf, callTaking, isClass, isNullish, keyOf, lastNameOf, literalString, memberOn, objectOf, rootOf, unwrap,
  type Call, type Fn, type Node,
} from '../syntax/ast.js'
import { isGivenContextElsewhere } from '../syntax/callers.js'
import { constantString } from '../syntax/constants.js'
import { identityOf, type Identity } from '../syntax/identity.js'
import { originsOf } from '../syntax/origins.js'
import { calleeOf, functionOf, resolve, returnsOf } from '../syntax/resolve.js'
import { pushTo } from '../syntax/syntax-index.js'
import { importOf, onlySourceOf } from '../syntax/variables.js'
import { kindOfAnnotation, type DeclaredKind } from './annotations.js'
import { bindingOf, isKnownService } from './cordis-values.js'
import { kindOfType } from './type-evidence.js'
import { isCreateScope } from './value-of.js'

const CORDIS_EVENT = new RegExp(`^(?:${EVENT_NAMESPACES.join('|')})/.`)
const DISTINCTIVE = ['plugin', 'provide', 'registry', 'fiber', 'reflect']
const DSH_METHODS = methodsByService(DSH_REGISTRATIONS.keys())
/** A service, a part of it, and a method. */
const MAX_PATH_LENGTH = 3

/** `storage.backend.register` is listed as `register` under `storage`. */
function methodsByService(paths: Iterable<string>): [string, string[]][] {
  const methods = new Map<string, string[]>()
  for (const segments of [...paths].map(path => path.split('.'))) pushTo(methods, segments[0]!, segments.at(-1)!)
  return [...methods]
}

/** The calls that may be of a service method that returns a disposer, by their name and a mention of the service. */
export const possibleRegistrations: Question<void, readonly Call[]> = question([], file => {
  const { syntax, settings } = file
  const strings = new Set(syntax.all('Literal').map(({ value }) => value))
  const hasTemplateKeys = syntax.callsNamed('get').some(call => argumentOf(call, 0)?.type === 'TemplateLiteral')
  const isMentioned = (service: string): boolean =>
    hasTemplateKeys || syntax.membersNamed(service).length > 0 || syntax.identifiersNamed(service).length > 0 || strings.has(service)
  const known = [...DSH_METHODS, ...methodsByService(settings.registrations.keys())]
  return syntax.callsNamed(...known.flatMap(([service, methods]) => isMentioned(service) ? methods : []))
})

/** What an annotation or the type checker says. */
export function declaredKindOf(file: FileModel, node: Node): DeclaredKind | undefined {
  const written = kindOfAnnotation(file, node)
  return written && written !== 'foreign' ? written : kindOfType(file, node) ?? written
}

/** The `ctx` of `ctx.events`, or the expression itself. */
function contextBehind(node: Node | undefined): Node | undefined {
  return node && lastNameOf(node) === 'events' ? objectOf(node) ?? node : node
}

/** These two shapes occur nowhere but in Cordis code. */
const provenContexts: Question<void, Set<Identity>> = question(new Set(), file => {
  const yieldsRawDispose = (call: Call): boolean => {
    const body = call.arguments[0] && functionOf(file, call.arguments[0])
    return !!body?.generator && file.syntax.own(body, 'YieldExpression').some(({ argument }) => argument
      && file.syntax.within(resolve(file, argument), 'MemberExpression').some(member => keyOf(member) === 'rawDispose'))
  }
  const listensForUpdate = (call: Call): boolean => constantString(file, argumentOf(call, 0)) === UPDATE_EVENT
  const { text } = file.sourceCode
  const calls = [
    ...text.includes('rawDispose') ? file.syntax.callsNamed('effect').filter(yieldsRawDispose) : [],
    ...text.includes(UPDATE_EVENT) ? file.syntax.callsNamed(...LISTEN).filter(listensForUpdate) : [],
  ]
  return identitiesOf(file, calls.map(call => contextBehind(objectOf(call.callee))))
})

/** In a package that uses Cordis, nothing else is used like this. */
const likelyContexts: Question<void, Set<Identity>> = question(new Set(), file => {
  const { syntax } = file
  const takesFunction = (call: Call, index: number): boolean => !!call.arguments[index] && !!functionOf(file, call.arguments[index])
  const calls = [
    ...syntax.callsNamed('effect').filter(call => takesFunction(call, 0) && !returnsData(file, functionOf(file, call.arguments[0]!)!)),
    ...syntax.callsNamed('inject').filter(call => takesFunction(call, 1) && resolve(file, call.arguments[0]!).type === 'ArrayExpression'),
    ...syntax.callsNamed(...LISTEN).filter(call => CORDIS_EVENT.test(literalString(argumentOf(call, 0)) ?? '')),
  ]
  const used = [
    ...calls.map(call => contextBehind(objectOf(call.callee))),
    ...syntax.callsNamed('createScope').filter(call => isCreateScope(file, call)).map(call => argumentOf(call, 0)),
    ...possibleRegistrations(file).map(call => contextOfRegistration(file, call)),
    ...usedInTwoWays(file),
  ]
  return identitiesOf(file, used.filter(node => node && isHandedIn(file, node)))
})

/** Other libraries have a `plugin` or a `registry` too, but not two of these on one object. */
function usedInTwoWays(file: FileModel): Node[] {
  const members = DISTINCTIVE.flatMap(name => file.syntax.membersNamed(name)).filter(member => memberOn(member) ?? callOf(member))
  const keysByObject = new Map<Identity, (string | undefined)[]>()
  for (const member of members) pushTo(keysByObject, identityOf(file, member.object), keyOf(member))
  const firstKeyOn = (object: Node): string | undefined => keysByObject.get(identityOf(file, object))![0]
  return members.filter(member => firstKeyOn(member.object) !== keyOf(member)).map(({ object }) => unwrap(object))
}

/** An `effect` that is given such a function is more likely another library's than a mistake. */
function returnsData(file: FileModel, fn: Fn): boolean {
  return returnsOf(file, fn).map(unwrap).some(result => !isNullish(result) && /^(?:Literal|(?:Object|Binary)Expression)$/.test(result.type))
}

/**
 * A context comes in as a parameter or a field.
 * What is imported or made by a call, such as a store with an `effect` of its own, is none.
 */
function isHandedIn(file: FileModel, node: Node): boolean {
  const isNameOrThis = ({ type }: Node): boolean => type === 'Identifier' || type === 'ThisExpression'
  return !importOf(file, node) && originsOf(file, node).every(origin => originsOf(file, rootOf(origin)).every(isNameOrThis))
}

/** The two sides of `holder.key` and of `holder.get('key')`. */
function accessOf(node: Node): { holder?: Node, key?: string } {
  if (node.type === 'MemberExpression') return { holder: objectOf(node), key: keyOf(node) }
  const isGet = node.type === 'CallExpression' && lastNameOf(node.callee) === 'get'
  return isGet ? { holder: objectOf(node.callee), key: literalString(node.arguments[0]) } : {}
}

/** The `x` of `x.webServer.register()` and of `x.get('webServer').register()`. */
function contextOfRegistration(file: FileModel, call: Call): Node | undefined {
  const path: string[] = []
  for (let node = unwrap(call.callee); path.length < MAX_PATH_LENGTH;) {
    const { holder, key } = accessOf(node)
    if (key === undefined || !holder) return undefined
    path.unshift(key)
    // `this.tools.register()` and `deps.list.subscribe()` are everyday code.
    if (bindingOf(file, path.join('.'))) return holder.type === 'ThisExpression' || path.at(-1) === 'subscribe' ? undefined : holder
    node = resolve(file, holder)
  }
  return undefined
}

function identitiesOf(file: FileModel, nodes: (Node | undefined)[]): Set<Identity> {
  const mayBeContext = (node: Node): boolean => node.type !== 'ThisExpression' && !isClass(resolve(file, rootOf(node)))
  return new Set(nodes.flatMap(node => node && mayBeContext(node) ? [identityOf(file, node)] : []))
}

/** Whether this file uses the value in a way that only a Cordis context is used. */
export function isUsedAsContextHere(file: FileModel, node: Node): boolean {
  const identity = identityOf(file, node)
  return provenContexts(file).has(identity) || (likelyContexts(file).has(identity) && file.usesCordis)
}

/** The same, or it is a helper's parameter to which the package's plugins pass their context. */
export function isUsedAsContext(file: FileModel, node: Node): boolean {
  if (isUsedAsContextHere(file, node)) return true
  const source = onlySourceOf(file, resolve(file, node))
  if (source?.kind !== 'parameter' || source.keys.length > 0) return false
  const taker = callTaking(node)
  const isUsedOrHandedOn = readsContextMember(file, node) || !!(taker && calleeOf(file, taker))
  return isUsedOrHandedOn && file.usesCordis && isGivenContextElsewhere(file, source.fn, source.index)
}

export function readsContextMember(file: FileModel, node: Node): boolean {
  const member = memberOn(node)
  return !!member && isContextMember(file, keyOf(member))
}

export function isContextMember(file: FileModel, key: string | undefined): boolean {
  return key !== undefined && (CONTEXT_METHODS.has(key) || CONTEXT_PROPERTIES.has(key) || isKnownService(file, key))
}

/** Whether `read` is followed by a call that a context has. A Map has `get` and `set` too, so those need a service's name. */
export function callsContextMethod(file: FileModel, read: Node): boolean {
  const member = memberOn(read)
  const call = member && callOf(member)
  const key = (member && keyOf(member)) ?? ''
  if (!call || !(CONTEXT_METHODS.has(key) || CONTEXT_PROPERTIES.has(key))) return false
  return !['get', 'set'].includes(key) || isKnownService(file, literalString(call.arguments[0]) ?? '')
}
