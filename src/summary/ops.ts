// Questions that operations answer by themselves, without knowing what any value is.
import type { Fn, Invocation, Op, OpKinds, Region, Variable } from './vocabulary.js'

interface Place {
  start: number
  end: number
}

export function contains(outer: Place, inner: Place): boolean {
  return outer.start <= inner.start && inner.end <= outer.end
}

export function opsOf<K extends keyof OpKinds>(fn: Fn, ...kinds: K[]): OpKinds[K][] {
  return fn.ops.filter(op => kinds.includes(op.kind as K)) as OpKinds[K][]
}

export function isInvocation(op: Op | undefined): op is Invocation {
  return op?.kind === 'call' || op?.kind === 'new'
}

/** `a.b` and `b` both give `b`. */
export function nameOf(op: Op | undefined): string | undefined {
  if (op?.kind === 'read') return op.detail.name
  return op?.kind === 'get' || op?.kind === 'global' ? op.key : undefined
}

/** The `b` of `a.b()` and of `b()`. */
export function calleeNameOf(op: Op): string {
  return (isInvocation(op) && nameOf(op.subject)) || ''
}

/** The `a` of `a.name()`, where `op` is such a call. With no names, of any method. */
export function receiverOf(op: Op, ...names: readonly string[]): Op | undefined {
  if (op.kind !== 'call' || op.subject.kind !== 'get') return undefined
  return names.length === 0 || names.includes(op.subject.key ?? '') ? op.subject.subject : undefined
}

/** The `f()` around an `f`. */
export function callOf(op: Op): Invocation | undefined {
  return op.user?.kind === 'call' && op.user.subject === op ? op.user : undefined
}

/** The `a` of `a.b.c`. */
export function rootOf(op: Op): Op {
  while (op.kind === 'get') op = op.subject
  return op
}

/** The value of a variable that is given only one. */
export function onlyValueOf({ writes }: Variable): Op | undefined {
  return writes.length === 1 ? writes[0]!.subject : undefined
}

/** What a name stands for, through variables that are given one value. It may lie in an outer function. */
export function aliasedBy(op: Op): Op {
  const seen = new Set<Op>()
  for (let next: Op | undefined = op; next && !seen.has(next); next = op.kind === 'read' ? onlyValueOf(op.detail) : undefined)
    seen.add((op = next))
  return op
}

/** The operations that `op` may take its value from: the arms of `?:`, `??` and `||`, and the right of `&&`. */
export function branchesOf(op: Op): Op[] {
  return op.kind === 'either' ? op.operands.slice(op.key === '&&' ? 1 : 0).flatMap(branchesOf) : [op]
}

/** The two sides of `a ?? b` and of `a || b`. */
export function alternativesOf(op: Op | undefined): readonly Op[] {
  return op?.kind === 'either' && (op.key === '??' || op.key === '||') ? op.operands : []
}

/** The operator of an assignment, or the keyword of a declaration. */
export function operatorOf(op: Op): string {
  return op.kind === 'set' ? op.detail : op.kind === 'write' ? op.key : ''
}

/** An expression's operations, without the code of functions in it. */
export function partsOf(op: Op): Op[] {
  const parts = [op]
  for (const part of parts) parts.push(...part.subject ? [part.subject] : [], ...part.operands)
  return parts
}

/** A function and all that are written inside it. */
export function functionsWithin(fn: Fn): Fn[] {
  const functions = [fn]
  for (const each of functions) functions.push(...opsOf(each, 'function').map(({ detail }) => detail))
  return functions
}

/** Innermost first. */
export function regionsOf({ region }: { region: Region | undefined }): Region[] {
  const regions: Region[] = []
  for (; region; region = region.parent) regions.push(region)
  return regions
}

/** Whether a `catch` of the same function takes what `op` throws. */
export function isCaught(op: Op): boolean {
  return regionsOf(op).some(({ kind, attempt }) => kind === 'try' && attempt?.handler)
}

/** Whether running one of two operations of a function rules out the other, loops aside. */
export function areExclusive(one: Op, other: Op): boolean {
  const [first, second] = one.index < other.index ? [one, other] : [other, one]
  const later = regionsOf(second)
  const [shared, tests] = [new Set(later), new Set(later.map(({ test }) => test))]
  return regionsOf(first).some(region => {
    if (shared.has(region) || region.kind === 'try') return false
    const isRival = region.test !== undefined && tests.has(region.test)
    return region.exit === 'return' || region.exit === 'throw' || (isRival && (region.kind === 'branch' || region.exit === 'break'))
  })
}

/** What the same function has put into a member before it reads it, if it does so only once. */
export function storedBefore(op: Op): Op | undefined {
  const stores = op.kind === 'get' && op.key !== undefined
    ? opsOf(op.fn, 'set').filter(each => each.index < op.index && each.key === op.key && textOf(each.subject) === textOf(op.subject))
    : []
  return stores.length === 1 ? stores[0]!.operands[0] : undefined
}

export function textOf({ fn, start, end }: Op): string {
  return fn.file.text.slice(start, end)
}

/** Whether it assigns to a variable of its own function. */
export function writesOwnVariable(op: Op): boolean {
  return op.kind === 'write' && op.detail.fn === op.fn
}
