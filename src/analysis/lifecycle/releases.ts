// Tells calls that end something from calls that start something.
import { question, type FileModel, type Question } from '../file-model.js'
import {
  actionOf, contains, enclosingFunction, isBefore, isFunction, isNullish, lastNameOf, objectOf, receiverOf, rootOf, stepsOf, unwrap,
  type Call, type Fn, type Node,
} from '../syntax/ast.js'
import { identityOf, isSameReference, type Identity } from '../syntax/identity.js'
import { calleeOf, functionOf, resolve } from '../syntax/resolve.js'
import { platformNameOf, variableOf } from '../syntax/variables.js'
import { mayReturnSomething } from '../values/imported-signatures.js'
import { resultShapeOf, shapeOf } from '../values/shapes.js'
import { valueOf } from '../values/value-of.js'

const RELEASE = /^(?:close|dispose|destroy|stop|abort|disconnect|unsubscribe|unregister|unwatch|terminate|kill|shutdown|clean[uU]p|tear[dD]own|off|remove(?:Event|All)?Listeners?)$/
/** With these the name is not enough: the call must also be known to give no disposer. */
const LIKELY_RELEASE = /^(?:close|dispose|destroy|stop|abort|disconnect|terminate|shutdown|clean[uU]p|tear[dD]own|release|clear|remove|delete|cancel|flush|end|un(?:subscribe|register|watch|lock|mount|install|load))(?![a-z])/
const SET_UP = /^(?:start|init|initialize|set|setup|register|open|connect|add|install|listen|emit|load|mount|create|push)(?![a-z])/
const PLATFORM_RELEASE = /^(?:clear(?:Interval|Timeout|Immediate)|cancelAnimationFrame)$/
const LOGGING = /^(?:log|logger|debug|info|warn|error|trace|success)$/
const REMOVES_LISTENER = /^(?:off|remove(?:Event|All)?Listeners?)$/
const EMPTIES_COLLECTION = /^(?:clear|delete|remove)/

function soundsLikeRelease(name: string): boolean {
  return RELEASE.test(name) || LIKELY_RELEASE.test(name)
}

export function isLogging(call: Call): boolean {
  return LOGGING.test(lastNameOf(call.callee) ?? '') || lastNameOf(rootOf(call.callee)) === 'console'
}

export function isRelease(file: FileModel, expression: Node): boolean {
  const call = unwrap(expression)
  if (call.type !== 'CallExpression') return false
  const callee = valueOf(file, call.callee)
  if (callee?.kind === 'disposer' || callee?.kind === 'scope-dispose') return true
  if (callee?.kind === 'method') return callee.name === 'delete'
  const platform = platformNameOf(file, call.callee) ?? ''
  if (PLATFORM_RELEASE.test(platform)) return !!call.arguments[0] && !isGlobal(file, call.arguments[0])
  const callback = call.arguments[0] && unwrap(call.arguments[0])
  if (callback && receiverOf(call, 'forEach')) {
    return isFunction(callback) ? onlyReleases(file, callback) : PLATFORM_RELEASE.test(platformNameOf(file, callback) ?? '')
  }
  const local = calleeOf(file, call)
  if (local && onlyReleases(file, local)) return true
  return isReleaseByName(file, call)
}

/** Global state is not the plugin's own: it may be what an earlier load, or the page, left behind. */
function isGlobal(file: FileModel, node: Node): boolean {
  const root = rootOf(node)
  return root.type === 'CallExpression' ? isGlobal(file, root.callee) : root.type === 'Identifier' && !variableOf(file, root)
}

function isReleaseByName(file: FileModel, call: Call): boolean {
  const name = lastNameOf(call.callee) ?? ''
  const receiver = objectOf(call.callee)
  // A helper that is given the context is set-up, whatever it is called.
  if (!soundsLikeRelease(name) || call.arguments.some(argument => valueOf(file, argument)?.kind === 'context')) return false
  if (receiver) {
    const made = resolve(file, receiver)
    if (receiverOf(made, 'createElement')) return name === 'remove'
    if (REMOVES_LISTENER.test(name)) return true
    if (EMPTIES_COLLECTION.test(name)) return isFilledBefore(file, receiver, call)
    if (isGlobal(file, receiver)) return false
  }
  const shape = shapeOf(file, call, true)
  if (shape === undefined) return RELEASE.test(name) && !mayReturnSomething(file, call.callee)
  return !['function', 'iterable', 'array'].includes(shape)
}

/** Emptying a collection undoes something only if the code around it has filled it. */
function isFilledBefore(file: FileModel, collection: Node, release: Call): boolean {
  return file.syntax.callsNamed('set', 'add').some(fill => isBefore(fill, release)
    && isSameReference(file, objectOf(fill.callee) ?? fill, collection)
    && contains(enclosingFunction(fill) ?? fill, release))
}

/** A call that is known to give nothing is yielded only in the belief that it runs later. */
export function isYieldedInVain(file: FileModel, node: Node): boolean {
  if (node.type !== 'CallExpression' || shapeOf(file, node) !== 'nothing') return false
  return !isLogging(node) && !SET_UP.test(lastNameOf(node.callee) ?? '') && !valueOf(file, node.callee)
}

/** The releases in a statement; undefined if it does anything else, bookkeeping and logging aside. */
function releasesIn(file: FileModel, step: Node | null): Call[] | undefined {
  if (!step) return []
  if (step.type === 'BlockStatement') return releasesInAll(file, step.body)
  if (step.type === 'IfStatement') return guardedBy(file, step.test, releasesInAll(file, [step.consequent, step.alternate]))
  if (step.type === 'ForOfStatement') return releasesIn(file, step.body)
  if (step.type === 'TryStatement') return releasesIn(file, step.block)
  const action = actionOf(step)
  if (action.type === 'LogicalExpression' && action.operator === '&&') return guardedBy(file, action.left, releasesIn(file, action.right))
  if (action.type === 'CallExpression') {
    if (isRelease(file, action)) return [action]
    return isLogging(action) ? [] : undefined
  }
  const isBookkeeping = action.type === 'AssignmentExpression' && /^(?:Literal|Identifier)$/.test(unwrap(action.right).type)
  return isBookkeeping || action.type === 'ReturnStatement' ? [] : undefined
}

/** A release that depends on anything but its own subject is a decision that set-up makes. */
function guardedBy(file: FileModel, test: Node, releases: Call[] | undefined): Call[] | undefined {
  return releases?.every(release => onlyAsksFor(file, test, release)) ? releases : undefined
}

/** `if (timer) clearInterval(timer)` only asks whether there is something to release. */
export function onlyAsksFor(file: FileModel, test: Node, release: Call): boolean {
  const node = unwrap(test)
  const isInequality = node.type === 'BinaryExpression' && node.operator.startsWith('!=')
  const sides = isInequality ? [node.left, node.right].filter(side => !isNullish(side)) : [node]
  const keyOfSubject = (subject: Node): Identity => variableOf(file, unwrap(subject)) ?? identityOf(file, subject)
  const subjects = [release.callee, objectOf(release.callee) ?? release, ...release.arguments].map(keyOfSubject)
  return sides.length === 1 && subjects.includes(keyOfSubject(sides[0]!))
}

function releasesInAll(file: FileModel, steps: (Node | null)[]): Call[] | undefined {
  const found = steps.map(step => releasesIn(file, step))
  return found.every(calls => calls !== undefined) ? found.flat() : undefined
}

/** The first release of a function that does nothing but release. */
export const soleReleaseOf: Question<Fn, Call | undefined> = question(undefined, (file, fn) =>
  fn.generator ? undefined : releasesInAll(file, stepsOf(fn))?.[0])

function onlyReleases(file: FileModel, fn: Fn): boolean {
  return soleReleaseOf(file, fn) !== undefined
}

/** A function that is declared elsewhere, and by its name and its result is a cleanup. */
export function isReleaseFunction(file: FileModel, node: Node): boolean {
  const reference = receiverOf(node, 'bind') ?? node
  const name = lastNameOf(reference) ?? ''
  if (functionOf(file, reference) || !soundsLikeRelease(name)) return false
  const result = resultShapeOf(file, reference)
  if (result === undefined) return RELEASE.test(name) && !mayReturnSomething(file, reference)
  return result === 'nothing' || (result === 'promise' && RELEASE.test(name))
}
