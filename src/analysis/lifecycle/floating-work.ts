// Async work that a disposer starts and does not wait for.
import type { FileModel } from '../file-model.js'
import { argumentOf, isBefore, isFunction, receiverOf, stepsOf, unwrap, type Call, type Fn, type Node } from '../syntax/ast.js'
import { calleeOf } from '../syntax/resolve.js'
import { platformNameOf } from '../syntax/variables.js'
import { methodOf } from '../values/calls.js'
import { areDistinct, isWithin, type Owner } from '../values/owners.js'
import { shapeOf, suspends } from '../values/shapes.js'
import { disposerOf } from '../values/value-of.js'
import type { Body } from './effects.js'
import { directCallsOf, isDropped } from './flow.js'
import { doesOwnWork, isPlumbing, mayCallHeld } from './held-cleanups.js'

const PROMISE_COMBINATOR = /^Promise\.(?:all|allSettled|race|any|resolve)$/

/** Each dropped promise of a cleanup, with the call that starts its chain. */
export function floatingWorkOf(file: FileModel, cleanup: Fn, body: Body): { call: Call, start: Call }[] {
  return directCallsOf(file, cleanup).flatMap(call => {
    const start = startOfChain(call)
    if (!start || !isDropped(file, call)) return []
    return startsAsyncWork(file, body, start, start !== call) && !waitsOtherwise(file, cleanup, call) ? [{ call, start }] : []
  })
}

/** The `a()` of `a().then(…).catch(…)`. A chain on a stored promise starts nothing. */
function startOfChain(call: Call): Call | undefined {
  const earlier = receiverOf(call, 'then', 'catch', 'finally')
  if (!earlier) return call
  return earlier.type === 'CallExpression' ? startOfChain(earlier) : undefined
}

function startsAsyncWork(file: FileModel, body: Body, call: Call, isChained: boolean): boolean {
  const held = disposerOf(file, call.callee)
  // Unload waits for what the fiber and its children hold, but not for a fiber elsewhere.
  if (held?.unloads) return areUnrelated(file, held.owner, body.owner)
  const local = calleeOf(file, call)
  if (local) return doesAsyncWork(file, local)
  if (PROMISE_COMBINATOR.test(platformNameOf(file, call.callee) ?? '')) {
    return file.syntax.within(call, 'CallExpression').some(inner => inner !== call && !isPlumbing(inner) && !mayCallHeld(file, inner))
  }
  const callback = receiverOf(call, 'forEach', 'map') && argumentOf(call, 0)
  if (isFunction(callback)) return callback.async && suspends(file, callback) && doesOwnWork(file, callback)
  const method = methodOf(file, call)
  if (method) return ['parallel', 'serial'].includes(method.name)
  return !mayCallHeld(file, call) && (isChained || shapeOf(file, call) === 'promise')
}

function areUnrelated(file: FileModel, one: Owner, other: Owner): boolean {
  return areDistinct(file, one, other) && !isWithin(file, one, other) && !isWithin(file, other, one)
}

function doesAsyncWork(file: FileModel, fn: Fn): boolean {
  // An empty async function is a hook that is filled in elsewhere.
  const isHook = fn.async && stepsOf(fn).length === 0
  if (!suspends(file, fn) && !isHook) return false
  const calls = directCallsOf(file, fn).filter(call => !isPlumbing(call))
  return calls.length === 0 || !calls.every(call => mayCallHeld(file, call))
}

/** `void worker.cancel(); await this.done` waits by another way. */
function waitsOtherwise(file: FileModel, fn: Fn, call: Call): boolean {
  const mayBeSignal = (node: Node): boolean => ['Identifier', 'MemberExpression', 'NewExpression'].includes(unwrap(node).type)
  return file.syntax.own(fn, 'AwaitExpression', 'ReturnStatement')
    .some(({ argument }) => argument && isBefore(call, argument) && mayBeSignal(argument))
}
