// Things outside Cordis that keep running until they are released.
import { escapeName } from '../../project/code-text.js'
import { question, type FileModel, type Question } from '../file-model.js'
import {
  argumentOf, callOf, isFunction, isWriteTarget, keyOf, lastNameOf, memberOn, methodCallOn, objectOf, parentOf, receiverOf, unwrap,
  wrapped, type Call, type Fn, type Invocation, type Node,
} from '../syntax/ast.js'
import { constantString, constantTruth, optionOf } from '../syntax/constants.js'
import { functionOf, resolve, usesOf } from '../syntax/resolve.js'
import { exportNamesOf } from '../syntax/slots.js'
import { pushTo } from '../syntax/syntax-index.js'
import { isExported, platformNameOf, variableOf } from '../syntax/variables.js'
import { isDropped } from './flow.js'

export interface Resource {
  kind: 'interval' | 'listener' | 'watcher' | 'server'
  /** The call that starts it. */
  call: Invocation
  /** The method that ends a listener. */
  remover?: string
}

const ADDERS = ['on', 'once', 'addListener', 'prependListener', 'prependOnceListener']
const REMOVERS = ['off', 'removeListener', 'removeAllListeners', 'removeEventListener']
/** Methods of a handle that give the handle back and leave it running. */
const CHAINED = [...ADDERS, 'listen', 'unref', 'ref', 'refresh', 'add', 'setTimeout']
/** These fire once in a page's life, so a listener that a reload adds never runs. */
const PAGE_EVENTS = ['DOMContentLoaded', 'load']
const STARTERS = ['setInterval', 'watch', 'watchFile', 'createServer', 'createSecureServer', 'addEventListener', ...ADDERS]

const NODE_SERVER = /^(?:https?|http2|net|tls)\.create(?:Secure)?Server$/
const WEB_SOCKET_SERVER = /^ws\.(?:WebSocket)?Server$/
/** Captures the name of a method of `process` or of one of its streams. */
const PROCESS_METHOD = /^process\.(?:std(?:in|out|err)\.)?(\w+)$/
const PAGE_LISTENER = /^(?:document\.(?:(?:body|documentElement)\.)?)?addEventListener$/
const REMOVAL_IN_TEXT = /\.(?:off|remove(?:Event|All)?Listeners?)\(/

/** An `AbortSignal` or `once` may end a listener, and so may options that are out of sight. */
function mayEndItself(file: FileModel, options: Node | undefined): boolean {
  if (!options || constantTruth(file, options) !== undefined) return false
  return optionOf(file, options, 'once') !== false || optionOf(file, options, 'signal') !== false
}

function isGivenSignal(file: FileModel, call: Invocation): boolean {
  return call.arguments.some(each => resolve(file, each).type === 'ObjectExpression' && optionOf(file, each, 'signal') !== false)
}

function resourceOf(file: FileModel, call: Invocation): Resource | undefined {
  const name = platformNameOf(file, call.callee) ?? ''
  const first = argumentOf(call, 0)
  if (name === 'setInterval') return { kind: 'interval', call }
  if (name === 'fs.watch') {
    const mayEnd = isGivenSignal(file, call) || (call.arguments.length > 2 && mayEndItself(file, argumentOf(call, 1)))
    return mayEnd ? undefined : { kind: 'watcher', call }
  }
  if (name === 'chokidar.watch' || name === 'fs.watchFile') return { kind: 'watcher', call }
  if (NODE_SERVER.test(name)) return { kind: 'server', call }
  if (WEB_SOCKET_SERVER.test(name)) {
    const hasOwnPort = first?.type === 'ObjectExpression' && first.properties.some(property => keyOf(property) === 'port')
    return hasOwnPort ? { kind: 'server', call } : undefined
  }
  if (ADDERS.includes(PROCESS_METHOD.exec(name)?.[1] ?? '')) return { kind: 'listener', call, remover: 'off' }
  if (!PAGE_LISTENER.test(name) || PAGE_EVENTS.includes(constantString(file, first) ?? '')) return undefined
  return mayEndItself(file, argumentOf(call, 2)) ? undefined : { kind: 'listener', call, remover: 'removeEventListener' }
}

/** Every expression that is the handle, through variables, fields and chained calls. */
const handlesOf: Question<Node, Node[]> = question([], (file, node) => usesOf(file, node).flatMap(use => {
  const chained = methodCallOn(use, ...CHAINED)
  return chained ? [use, ...handlesOf(file, chained)] : [use]
}))

/** Whether this use of a handle may release it, or lets it go where something else may. */
function mayRelease(file: FileModel, use: Node): boolean {
  const member = memberOn(use)
  if (member) {
    const key = keyOf(member) ?? ''
    return callOf(member) ? ![...CHAINED, 'address', 'hasRef'].includes(key) : ['close', 'destroy'].includes(key)
  }
  const parent = parentOf(use)
  if (parent.type === 'VariableDeclarator') return parent.parent.kind.endsWith('using') || isReachableElsewhere(file, parent.id)
  if (parent.type === 'AssignmentExpression') return isReachableElsewhere(file, parent.left) || !isDropped(file, parent)
  if (parent.type === 'PropertyDefinition') return isFieldReadElsewhere(file, parent)
  return !isOnlyTested(use) && !isDropped(file, use)
}

function isOnlyTested(use: Node): boolean {
  const parent = parentOf(use)
  if (parent.type === 'LogicalExpression') return parent.operator === '&&' && parent.left === wrapped(use)
  return parent.type === 'UnaryExpression' || parent.type === 'BinaryExpression' || ('test' in parent && parent.test === wrapped(use))
}

function isReachableElsewhere(file: FileModel, target: Node): boolean {
  const node = unwrap(target)
  if (node.type === 'MemberExpression') return keyOf(node) === undefined || isFieldReadElsewhere(file, node)
  const variable = variableOf(file, node)
  return !variable || isExported(variable)
}

/** A field may be read through another name for its object, in this file or another. */
function isFieldReadElsewhere(file: FileModel, field: Node): boolean {
  const key = keyOf(field) ?? ''
  const isOwn = field.type === 'PropertyDefinition' || objectOf(field)?.type === 'ThisExpression'
  const reads = file.syntax.membersNamed(key).filter(member => !isWriteTarget(member))
  if (reads.some(read => mayRelease(file, read))) return true
  if (file.syntax.all('Property').some(property => property.parent.type === 'ObjectPattern' && keyOf(property) === key)) return true
  const holder = isOwn ? undefined : objectOf(field)
  // An object that is handed around may be emptied by a loop over its values.
  if (holder && usesOf(file, resolve(file, holder)).some(use => !memberOn(use) && parentOf(use).type !== 'VariableDeclarator')) return true
  return !key.startsWith('#') && file.package.matching(new RegExp(String.raw`\.${escapeName(key)}\b`)).length > 0
}

/** Under `undefined` stand those whose listener is not a function of this file, and so may be any. */
const removalsByListener: Question<void, Map<Fn | undefined, Call[]>> = question(new Map(), file => {
  const removals = new Map<Fn | undefined, Call[]>()
  for (const call of file.syntax.callsNamed(...REMOVERS)) pushTo(removals, call.arguments[1] && functionOf(file, call.arguments[1]), call)
  return removals
})

/** `removeEventListener.bind(…)` and its kin. */
const removesIndirectly: Question<void, boolean> = question(false, file => REMOVERS.flatMap(name => file.syntax.membersNamed(name))
  .some(member => /^(?:MemberExpression|LogicalExpression|VariableDeclarator)$/.test(parentOf(member).type)))

function mayBeSameSlot(file: FileModel, addition: Invocation, removal: Call): boolean {
  const [targets, events] = [
    [addition, removal].map(({ callee }) => platformNameOf(file, callee)?.replace(/\w+$/, '')),
    [addition, removal].map(call => constantString(file, argumentOf(call, 0))),
  ]
  return [targets, events].every(([added, removed]) => added === undefined || removed === undefined || added === removed)
}

function isListenerRemoved(file: FileModel, call: Invocation): boolean {
  const listener = argumentOf(call, 1)
  if (!listener) return true
  const made = resolve(file, listener)
  const fn = functionOf(file, listener)
  const removals = removalsByListener(file)
  const candidates = (fn ? [removals.get(fn), removals.get(undefined)] : [...removals.values()]).flatMap(calls => calls ?? [])
  // Nothing can name a function that is made in the call.
  const isUnnamed = made === listener && (receiverOf(made, 'bind') !== undefined || (isFunction(made) && !made.id))
  const mayMatch = (removal: Call): boolean => !isUnnamed || lastNameOf(removal.callee) === 'removeAllListeners'
  if (candidates.some(removal => mayMatch(removal) && mayBeSameSlot(file, call, removal))) return true
  if (isUnnamed) return false
  const isHandedOn = (use: Node): boolean =>
    use !== made && parentOf(use) !== call && !callOf(use) && parentOf(use).type !== 'VariableDeclarator'
  const mayLeaveFile = !isFunction(made) || exportNamesOf(file, made).length > 0 || usesOf(file, made).some(isHandedOn)
  return removesIndirectly(file) || (mayLeaveFile && file.package.matching(REMOVAL_IN_TEXT).length > 0)
}

function isReleased(file: FileModel, resource: Resource): boolean {
  if (resource.kind === 'listener') return isListenerRemoved(file, resource.call)
  if (platformNameOf(file, resource.call.callee) === 'fs.watchFile') return file.syntax.callsNamed('unwatchFile').length > 0
  const handles = handlesOf(file, resource.call)
  // The handle is also the `this` of its callbacks.
  const selves = handles
    .flatMap(use => use.type === 'CallExpression' ? use.arguments.map(unwrap) : [])
    .flatMap(callback => callback.type === 'FunctionExpression' ? file.syntax.own(callback, 'ThisExpression') : [])
  return [...handles, ...selves].some(use => mayRelease(file, use))
}

/** The resources that this file starts and that nothing releases. A server is started by its `listen`. */
export function unreleasedResourcesOf(file: FileModel, isOfInterest: (call: Invocation) => boolean): Resource[] {
  const calls = [...file.syntax.callsNamed(...STARTERS), ...file.syntax.all('NewExpression')]
  return calls.flatMap(call => resourceOf(file, call) ?? []).flatMap(resource => {
    const needsListen = resource.kind === 'server' && resource.call.type === 'CallExpression'
    const call = needsListen ? handlesOf(file, resource.call).map(use => methodCallOn(use, 'listen')).find(Boolean) : resource.call
    if (!call || (needsListen && isGivenSignal(file, call))) return []
    return isOfInterest(resource.call) && isOfInterest(call) && !isReleased(file, resource) ? [{ ...resource, call }] : []
  })
}
