// Functions that call a disposer which a Fiber holds. To Cordis they are other functions.
import { question, type FileModel, type Question } from '../file-model.js'
import {
  actionOf, contains, isBefore, isFunction, isWriteTarget, keyOf, objectOf, receiverOf, rootOf, stepsOf, unwrap, type Call, type Fn,
  type Node,
} from '../syntax/ast.js'
import { identityOf, type Identity } from '../syntax/identity.js'
import { originsOf, sourcesOfReference } from '../syntax/origins.js'
import { calleeOf, classOfThis, functionOf, resolve } from '../syntax/resolve.js'
import { isSameNameAt, isSettledAt } from '../syntax/variables.js'
import { declaredTypeOf, isOptionalInJsDoc } from '../values/annotations.js'
import { disposerOfFiber, type Disposer } from '../values/cordis-values.js'
import { isMethodType, mayBeNullishType } from '../values/type-evidence.js'
import { disposerOf, valueOf } from '../values/value-of.js'
import { effectBodiesOf, handoversOf } from './effects.js'

export interface Forward {
  /** The expression for what is called: the disposer, or a Scope's `dispose`. */
  target: Node
  disposer: Disposer
  /** How to write the exact disposer. Undefined for a Scope's `dispose` that was taken off its scope. */
  exactText: string | undefined
  /** Absent for `.bind` and for a Scope's bare `dispose`. */
  call?: Call
}

export interface Wrapper {
  /** The function, the `.bind` call, or the Scope's `dispose`. */
  node: Node
  forwards: Forward[]
  /** It calls one disposer, and does nothing else. */
  onlyForwards: boolean
}

const MAX_NESTED_WRAPPERS = 3

export function forwardTo(file: FileModel, expression: Node, call?: Call): Forward | undefined {
  const target = unwrap(expression)
  const value = valueOf(file, target)
  if (value?.kind === 'disposer') {
    return value.isExact && value.origin !== 'untied' ? { target, disposer: value, exactText: file.textOf(target), call } : undefined
  }
  if (value?.kind !== 'scope-dispose') return undefined
  const isOnScope = target.type === 'MemberExpression' && !target.computed
  const exactText = isOnScope ? `${file.sourceCode.text.slice(target.range[0], target.property.range[0])}rawDispose` : undefined
  return { target, disposer: disposerOfFiber(file, value.owner), exactText, call }
}

/** A disposer that is made during the cleanup itself has no place in the order. */
function isMadeWithin(file: FileModel, fn: Fn, { target, disposer }: Forward): boolean {
  if (disposer.call && contains(fn, disposer.call)) return true
  const makesValue = (node: Node): boolean => /^(?:Call|New)Expression$/.test(node.type) && !receiverOf(node, 'get', 'at')
  return originsOf(file, rootOf(target)).some(origin => makesValue(origin) && contains(fn, origin))
}

function forwardsOf(file: FileModel, fn: Fn, depth: number): Forward[] {
  return file.syntax.within(fn.body, 'CallExpression').flatMap(call => {
    const forward = forwardTo(file, receiverOf(call, 'call', 'apply') ?? call.callee, call)
    if (forward) return isMadeWithin(file, fn, forward) ? [] : [forward]
    // `() => stop()`, where `stop` is a wrapper in turn.
    if (depth >= MAX_NESTED_WRAPPERS || call.arguments.length > 0 || unwrap(call.callee).type !== 'Identifier') return []
    const inner = calleeOf(file, call)
    if (!inner || contains(fn, inner)) return []
    const forwards = forwardsOf(file, inner, depth + 1)
    return isOnlyCall(inner, forwards) ? forwards : []
  })
}

function isOnlyCall(fn: Fn, forwards: Forward[]): boolean {
  const [step, ...otherSteps] = stepsOf(fn)
  const call = forwards.length === 1 ? forwards[0]!.call : undefined
  if (!call || !step || otherSteps.length > 0 || actionOf(step) !== call) return false
  const passesNothing = call.arguments.length === (receiverOf(call, 'call') ? 1 : 0)
  return passesNothing && !fn.generator && fn.params.every(({ type }) => type === 'Identifier')
}

export function wrapperOf(file: FileModel, expression: Node): Wrapper | undefined {
  const node = resolve(file, expression)
  const unbound = receiverOf(node, 'bind')
  const bound = unbound && forwardTo(file, unbound)
  if (bound) return { node, forwards: [bound], onlyForwards: (node as Call).arguments.length <= 1 }
  const isScopeDispose = !unbound && valueOf(file, expression)?.kind === 'scope-dispose'
  const bare = isScopeDispose && forwardTo(file, objectOf(node) ? node : expression)
  if (bare) return { node, forwards: [bare], onlyForwards: true }
  const fn = functionOf(file, node)
  const forwards = fn ? forwardsOf(file, fn, 0) : []
  return fn && forwards.length > 0 ? { node: fn, forwards, onlyForwards: isOnlyCall(fn, forwards) } : undefined
}

/** Whether the exact disposer can be read at `moment`, and is then what the wrapper would call later. */
export function isReadableAt(file: FileModel, { target, call, exactText }: Forward, moment: Node): boolean {
  if (exactText === undefined || call?.optional) return false
  for (let node = target; ; node = unwrap(node.object)) {
    const isAssertedPresent = node !== target && node.parent?.type === 'TSNonNullExpression' && node.type !== 'Identifier'
    if (mayBeNullishType(file, node) || isAssertedPresent) return false
    if (node.type === 'Identifier') return isSettledAt(file, node, moment) && isSameNameAt(file, node, moment) && !isOptional(file, node)
    if (node.type === 'ThisExpression') return !!classOfThis(node) && classOfThis(node) === classOfThis(moment)
    if (node.type !== 'MemberExpression' || node.optional || !isStableMember(file, node)) return false
  }
}

function isOptional(file: FileModel, name: Node): boolean {
  const made = resolve(file, name)
  const written = declaredTypeOf(file, name)
  return made.type === 'ConditionalExpression' || made.type === 'LogicalExpression' || made.parent?.type === 'ChainExpression'
    || written?.type === 'TSUnionType' || isOptionalInJsDoc(file, name)
}

const isEverAssigned: Question<string, boolean> = question(true, (file, key) => file.syntax.membersNamed(key).some(isWriteTarget))

/** A member of a Scope or a Fiber never changes; a field only if it is set once, during construction. */
function isStableMember(file: FileModel, member: Node & { object: Node }): boolean {
  const holder = valueOf(file, member.object)?.kind
  if (keyOf(member) === 'rawDispose' || holder === 'fiber' || holder === 'scope') return !isEverAssigned(file, keyOf(member) ?? '')
  const [source, ...others] = sourcesOfReference(file, member)
  if (!source || source.kind === 'opaque' || others.length > 0) return false
  const setter = source.node.parent
  const isEarlierField = setter?.type === 'PropertyDefinition' && isBefore(setter, member)
  return source.kind === 'parameter' || isEarlierField || setter?.type === 'Property'
}

/** A function that is declared as a method may need the `this` which a bare reference loses. */
export function mayNeedThis(file: FileModel, { target }: Forward): boolean {
  const object = objectOf(target)
  const holder = object && valueOf(file, object)?.kind
  if (!object || holder === 'scope' || holder === 'fiber') return false
  const signature = declaredTypeOf(file, target)
  return signature?.type === 'TSMethodSignature' || isFunction(signature) || isMethodType(file, object, keyOf(target) ?? '')
}

const adoptedAnywhere: Question<void, Set<Identity>> = question(new Set(), file => new Set(effectBodiesOf(file)
  .flatMap(({ fn }) => fn.async ? [] : handoversOf(file, fn))
  .flatMap(({ value }) => {
    const disposer = disposerOf(file, value)
    return disposer?.isExact ? [disposer.unloads ?? identityOf(file, value)] : []
  })))

/** Whether some effect adopts the disposer anyway, so that a wrapper only calls it once more. */
export function isYieldedExactly(file: FileModel, { disposer, target }: Forward): boolean {
  return adoptedAnywhere(file).has(disposer.unloads ?? identityOf(file, target))
}
