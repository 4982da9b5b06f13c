// Tells calls that end something from calls that start something.
import { actionOf, isFunction, lastNameOf, objectOf, receiverOf, rootOf, stepsOf, unwrap, type Call, type Fn, type Node } from './ast.js'
import { cordisCalls, methodOf } from './calls.js'
import { cleanupsOf, effectBodiesOf, functionsIn, handoversOf } from './effects.js'
import { isSameReference } from './identity.js'
import { directCallsOf } from './flow.js'
import { question, type FileModel, type Question } from './file-model.js'
import { iteratedBy, originsOf } from './origins.js'
import { calleeOf, functionOf } from './resolve.js'
import { resultShapeOf, shapeOf } from './shapes.js'
import { valueOf } from './values.js'
import { importOf, platformNameOf } from './variables.js'

const RELEASE = /^(?:close|dispose|destroy|stop|abort|disconnect|unsubscribe|unregister|unwatch|terminate|kill|shutdown|clean[uU]p|tear[dD]own|off|remove(?:Event|All)?Listeners?)$/
/** With these the name is not enough: the call must also be known to give no disposer. */
const LIKELY_RELEASE = /^(?:close|dispose|destroy|stop|abort|disconnect|terminate|shutdown|clean[uU]p|tear[dD]own|release|clear|remove|delete|cancel|flush|end|un(?:subscribe|register|watch|lock|mount|install|load))(?![a-z])/
const PLATFORM_RELEASE = /^(?:clear(?:Interval|Timeout|Immediate)|cancelAnimationFrame)$/
const LOGGING = /^(?:log|logger|debug|info|warn|error|trace|success)$/
const PLUMBING = /^(?:forEach|map|pop|shift|splice|slice|reverse|toReversed|values|clear|all|allSettled)$/

export function isLogging(call: Call): boolean {
  return LOGGING.test(lastNameOf(call.callee) ?? '') || lastNameOf(rootOf(call.callee)) === 'console'
}

export function isRelease(file: FileModel, expression: Node): boolean {
  const call = unwrap(expression)
  if (call.type !== 'CallExpression') return false
  const callee = valueOf(file, call.callee)
  if (callee?.kind === 'disposer' || callee?.kind === 'scope-dispose') return true
  if (callee?.kind === 'method') return callee.name === 'delete'
  if (PLATFORM_RELEASE.test(platformNameOf(file, call.callee) ?? '')) return true
  const callback = call.arguments[0] && unwrap(call.arguments[0])
  if (isFunction(callback) && iteratedBy(callback)) return onlyReleases(file, callback)
  const local = calleeOf(file, call)
  if (local && onlyReleases(file, local)) return true
  const name = lastNameOf(call.callee) ?? ''
  if (!RELEASE.test(name) && !LIKELY_RELEASE.test(name)) return false
  const shape = shapeOf(file, call, true)
  return shape === undefined ? RELEASE.test(name) : shape !== 'function' && shape !== 'iterable' && shape !== 'array'
}

/** The releases in a statement; undefined if it does anything else, bookkeeping and logging aside. */
function releasesIn(file: FileModel, step: Node | null): Call[] | undefined {
  if (!step) return []
  if (step.type === 'BlockStatement') return releasesInAll(file, step.body)
  if (step.type === 'IfStatement') return releasesInAll(file, [step.consequent, step.alternate])
  if (step.type === 'ForOfStatement') return releasesIn(file, step.body)
  if (step.type === 'TryStatement') return releasesIn(file, step.block)
  const action = actionOf(step)
  if (action.type === 'LogicalExpression' && action.operator === '&&') return releasesIn(file, action.right)
  if (action.type === 'CallExpression') return isRelease(file, action) ? [action] : isLogging(action) ? [] : undefined
  const isBookkeeping = action.type === 'AssignmentExpression' && /^(?:Literal|Identifier)$/.test(unwrap(action.right).type)
  return isBookkeeping || action.type === 'ReturnStatement' ? [] : undefined
}

function releasesInAll(file: FileModel, steps: (Node | null)[]): Call[] | undefined {
  const found = steps.map(step => releasesIn(file, step))
  return found.every(calls => calls !== undefined) ? found.flat() : undefined
}

/** The first release of a function that does nothing but release. */
export const soleReleaseOf: Question<Fn, Call | undefined> = question(undefined, (file, fn) => fn.generator ? undefined : releasesInAll(file, stepsOf(fn))?.[0])

function onlyReleases(file: FileModel, fn: Fn): boolean {
  return soleReleaseOf(file, fn) !== undefined
}

/** Whether a value may have come from Cordis, or from code that was given a context, and so may end with the Fiber. */
export function mayBeHeld(file: FileModel, node: Node): boolean {
  return originsOf(file, node).every(origin => {
    const value = valueOf(file, origin)
    if (value && value.kind !== 'service') return value.kind !== 'disposer' || value.origin !== 'untied'
    return origin.type === 'CallExpression' && (isOnService(file, origin) || origin.arguments.some(argument => valueOf(file, argument)?.kind === 'context'))
  })
}

function isOnService(file: FileModel, call: Call): boolean {
  const receiver = objectOf(call.callee)
  return valueOf(file, call.callee)?.kind === 'service' || !!methodOf(file, call) || (!!receiver && receiver.type !== 'ThisExpression' && !calleeOf(file, call) && isFromService(file, receiver))
}

const isFromService: Question<Node, boolean> = question(false, (file, node) => originsOf(file, node).some(origin => origin.type === 'CallExpression' && isOnService(file, origin)))

/** Whether the function behind `callee` may be a disposer that a Fiber already holds. */
export function mayCallHeld(file: FileModel, call: Call): boolean {
  const callee = receiverOf(call, 'call', 'apply') ?? unwrap(call.callee)
  const value = valueOf(file, callee)
  if (value) return value.kind === 'scope-dispose' || (value.kind === 'disposer' && value.origin !== 'untied')
  if (functionOf(file, callee) ?? importOf(file, callee)) return false
  const receiver = objectOf(callee)
  if (receiver && receiver.type !== 'ThisExpression') return isFromService(file, receiver) || (lastNameOf(callee) === 'dispose' && mayBeHeld(file, receiver))
  // A function of unknown origin may be one too.
  return originsOf(file, callee).every(origin => origin.type === 'CallExpression' ? mayBeHeld(file, origin) : !functionOf(file, origin) && !isDeclaredFunction(file, origin))
}

export function isDeclaredFunction(file: FileModel, node: Node): boolean {
  return file.syntax.all('TSDeclareFunction').some(({ id }) => id?.name === lastNameOf(node)) || !!importOf(file, node)
}

/** Whether something is lost if this cleanup never runs. */
export const doesOwnWork: Question<Fn, boolean> = question(false, (file, fn) => {
  const changesState = file.syntax.own(fn, 'AssignmentExpression').some(({ right }) => right.type === 'Literal' && typeof right.value === 'boolean')
  return changesState || directCallsOf(file, fn).some(call => {
    const local = calleeOf(file, call)
    if (local) return doesOwnWork(file, local)
    const isPlumbing = !!objectOf(call.callee) && PLUMBING.test(lastNameOf(call.callee) ?? '')
    return !isLogging(call) && !isPlumbing && !mayCallHeld(file, call)
  })
})

/** A function that is declared elsewhere, and by its name and its result is a cleanup. */
export function isReleaseFunction(file: FileModel, node: Node): boolean {
  const reference = receiverOf(node, 'bind') ?? node
  const name = lastNameOf(reference) ?? ''
  if (functionOf(file, reference) || !LIKELY_RELEASE.test(name) && !RELEASE.test(name)) return false
  const result = resultShapeOf(file, reference)
  return result === undefined ? RELEASE.test(name) : result === 'nothing' || (result === 'promise' && RELEASE.test(name))
}

/** Whether an effect hands over the same value, or a `dispose` listener calls it. */
export function isAlsoRegistered(file: FileModel, node: Node): boolean {
  const listeners = file.runsOnly('cordis-3') ? cordisCalls(file, ['on']).flatMap(({ call }) => call.arguments[1] ?? []) : []
  const registered = [...effectBodiesOf(file).flatMap(({ fn }) => handoversOf(file, fn).map(({ value }) => value)), ...listeners]
  return registered.some(value => isSameReference(file, value, node)
    || functionsIn(file, value).some(fn => directCallsOf(file, fn).some(call => isSameReference(file, call.callee, node))))
}

/** Whether the disposer of some effect already does all that this function does. */
export function isCalledByCleanup(file: FileModel, fn: Fn): boolean {
  const inCleanups = [...cleanupsOf(file).keys()].flatMap(cleanup => directCallsOf(file, cleanup))
  const isSameCall = (first: Call, second: Call): boolean => isSameReference(file, first.callee, second.callee)
    && first.arguments.every((argument, index) => !!second.arguments[index] && isSameReference(file, argument, second.arguments[index]))
  const calls = directCallsOf(file, fn)
  return inCleanups.some(call => calleeOf(file, call) === fn) || (calls.length > 0 && calls.every(call => inCleanups.some(other => isSameCall(call, other))))
}
