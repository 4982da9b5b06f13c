// Tells calls that end something from calls that start something.
import { actionOf, isFunction, lastNameOf, receiverOf, rootOf, stepsOf, unwrap, type Call, type Fn, type Node } from './ast.js'
import { question, type FileModel, type Question } from './file-model.js'
import { iteratedBy } from './origins.js'
import { calleeOf, functionOf } from './resolve.js'
import { resultShapeOf, shapeOf } from './shapes.js'
import { valueOf } from './values.js'
import { platformNameOf } from './variables.js'

const RELEASE = /^(?:close|dispose|destroy|stop|abort|disconnect|unsubscribe|unregister|unwatch|terminate|kill|shutdown|clean[uU]p|tear[dD]own|off|remove(?:Event|All)?Listeners?)$/
/** With these the name is not enough: the call must also be known to give no disposer. */
const LIKELY_RELEASE = /^(?:close|dispose|destroy|stop|abort|disconnect|terminate|shutdown|clean[uU]p|tear[dD]own|release|clear|remove|delete|cancel|flush|end|un(?:subscribe|register|watch|lock|mount|install|load))(?![a-z])/
const SET_UP = /^(?:start|init|initialize|set|setup|register|open|connect|add|install|listen|emit|load|mount|create|push)(?![a-z])/
const PLATFORM_RELEASE = /^(?:clear(?:Interval|Timeout|Immediate)|cancelAnimationFrame)$/
const LOGGING = /^(?:log|logger|debug|info|warn|error|trace|success)$/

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

/** A call that is known to give nothing is yielded only in the belief that it runs later. */
export function isYieldedInVain(file: FileModel, node: Node): boolean {
  return node.type === 'CallExpression' && shapeOf(file, node) === 'nothing' && !isLogging(node) && !SET_UP.test(lastNameOf(node.callee) ?? '') && !valueOf(file, node.callee)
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

/** A function that is declared elsewhere, and by its name and its result is a cleanup. */
export function isReleaseFunction(file: FileModel, node: Node): boolean {
  const reference = receiverOf(node, 'bind') ?? node
  const name = lastNameOf(reference) ?? ''
  if (functionOf(file, reference) || !LIKELY_RELEASE.test(name) && !RELEASE.test(name)) return false
  const result = resultShapeOf(file, reference)
  return result === undefined ? RELEASE.test(name) : result === 'nothing' || (result === 'promise' && RELEASE.test(name))
}
