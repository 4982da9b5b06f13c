// Whether a cleanup happens on unload anyway, so that losing one way to it costs nothing.
import { question, type FileModel, type Question } from '../file-model.js'
import { lastNameOf, objectOf, receiverOf, unwrap, type Call, type Fn, type Node } from '../syntax/ast.js'
import { identityOf, memberIdentity, type Identity } from '../syntax/identity.js'
import { originsOf } from '../syntax/origins.js'
import { calleeOf, functionOf } from '../syntax/resolve.js'
import { importOf } from '../syntax/variables.js'
import { cordisCalls, methodOf } from '../values/calls.js'
import { declaredKindOf } from '../values/context-evidence.js'
import { valueOf } from '../values/value-of.js'
import { isDeadOnCordis } from './dead-code.js'
import { effectBodiesOf, functionsIn, handoversOf } from './effects.js'
import { directCallsOf } from './flow.js'
import { isLogging } from './releases.js'

const PLUMBING = /^(?:forEach|map|pop|shift|splice|slice|reverse|toReversed|values|from|filter|clear|all|allSettled)$/

/** A call that only walks or empties a collection. */
export function isPlumbing(call: Call): boolean {
  return !!objectOf(call.callee) && PLUMBING.test(lastNameOf(call.callee) ?? '')
}

/** Whether a value may have come from Cordis, or from code that was given a context, and so may end with the Fiber. */
export function mayBeHeld(file: FileModel, node: Node): boolean {
  return originsOf(file, node).every(origin => {
    const value = valueOf(file, origin)
    if (value && value.kind !== 'service') return value.kind !== 'disposer' || value.origin !== 'untied'
    if (origin.type !== 'CallExpression') return false
    return isOnService(file, origin) || origin.arguments.some(argument => valueOf(file, argument)?.kind === 'context')
  })
}

function isOnService(file: FileModel, call: Call): boolean {
  if (valueOf(file, call.callee)?.kind === 'service' || methodOf(file, call)) return true
  const receiver = objectOf(call.callee)
  return !!receiver && receiver.type !== 'ThisExpression' && !calleeOf(file, call) && isFromService(file, receiver)
}

const isFromService: Question<Node, boolean> = question(false, (file, node) =>
  originsOf(file, node).some(origin => origin.type === 'CallExpression' && isOnService(file, origin)))

/** Whether the function behind `callee` may be a disposer that a Fiber already holds. */
export function mayCallHeld(file: FileModel, call: Call): boolean {
  const callee = receiverOf(call, 'call', 'apply') ?? unwrap(call.callee)
  const value = valueOf(file, callee)
  if (value) return value.kind === 'scope-dispose' || (value.kind === 'disposer' && value.origin !== 'untied')
  if (functionOf(file, callee) ?? importOf(file, callee)) return false
  const receiver = objectOf(callee)
  if (receiver && receiver.type !== 'ThisExpression') {
    if (isFromService(file, receiver)) return true
    return lastNameOf(callee) === 'dispose' && (mayBeHeld(file, receiver) || mayBeFiber(file, receiver))
  }
  // A function of unknown origin may be one too.
  return originsOf(file, callee).every(origin => {
    const fn = functionOf(file, origin)
    if (fn) return !doesOwnWork(file, fn)
    return origin.type === 'CallExpression' ? mayBeHeld(file, origin) : !isDeclaredFunction(file, origin)
  })
}

/** A parameter or an element, of no known class. */
function mayBeFiber(file: FileModel, node: Node): boolean {
  const isUntraced = originsOf(file, node).every(origin => origin.type === 'Identifier' && !importOf(file, origin))
  return isUntraced && declaredKindOf(file, node) !== 'foreign'
}

export function isDeclaredFunction(file: FileModel, node: Node): boolean {
  return node.type === 'TSDeclareFunction' || !!importOf(file, node)
}

/** Whether something is lost if this cleanup never runs. */
export const doesOwnWork: Question<Fn, boolean> = question(false, (file, fn) => {
  const changesState = file.syntax.own(fn, 'AssignmentExpression')
    .map(({ right }) => unwrap(right))
    .some(value => value.type === 'Literal' && typeof value.value === 'boolean')
  return changesState || directCallsOf(file, fn).some(call => {
    const local = calleeOf(file, call)
    if (local) return doesOwnWork(file, local)
    return !isLogging(call) && !isPlumbing(call) && !mayCallHeld(file, call)
  })
})

/** `clearInterval(a)` and `clearInterval(b)` are told apart by what they are given. */
function workOf(file: FileModel, call: Call): Identity {
  const [subject] = call.arguments
  return subject ? memberIdentity(file, identityOf(file, subject), lastNameOf(call.callee) ?? '') : identityOf(file, call.callee)
}

/** What effects hand over, and on Cordis 3 what listeners are, with everything that those call. */
const registeredWork: Question<void, Set<Identity>> = question(new Set(), file => {
  const listeners = file.runsOnly('cordis-3') ? cordisCalls(file, ['on']).flatMap(({ call }) => call.arguments[1] ?? []) : []
  const effects = effectBodiesOf(file).filter(({ call }) => !isDeadOnCordis(file, call!))
  const registered = [...effects.flatMap(({ fn }) => handoversOf(file, fn).map(({ value }) => value)), ...listeners]
  const calls = registered.flatMap(value => functionsIn(file, value)).flatMap(fn => directCallsOf(file, fn))
  return new Set([...registered.map(value => identityOf(file, value)), ...calls.map(call => workOf(file, call))])
})

/** Whether some effect already hands over or calls this function, or makes every call that it makes. */
export function isAlsoRegistered(file: FileModel, node: Node): boolean {
  const fn = functionOf(file, node)
  const calls = fn ? directCallsOf(file, fn).filter(call => !isLogging(call)) : []
  return registeredWork(file).has(identityOf(file, node)) || (calls.length > 0 && calls.every(call => isAlsoCalledOnUnload(file, call)))
}

export function isAlsoCalledOnUnload(file: FileModel, call: Call): boolean {
  return registeredWork(file).has(workOf(file, call))
}
