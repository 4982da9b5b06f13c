// The one classifier of what code does with a value.
import type { Link } from '../package/link.js'
import { THEN } from '../package/promises.js'
import type { Call, Site } from '../package/values.js'
import { callOf, isInvocation, receiverOf } from '../summary/ops.js'
import type { Op, Variable } from '../summary/vocabulary.js'
import { siteQuestion, type Question } from './question.js'
import { roleOf } from './roles.js'
import { beside } from './sites.js'

export type Use =
  | { kind: 'dropped' | 'tested' | 'other' }
  | { kind: 'variable', variable: Variable, user: Op }
  /** `member` takes a member of it, `field` stores it in one, and `passed` makes it an argument. */
  | { kind: 'member' | 'field' | 'passed' | 'called' | 'listed' | 'awaited' | 'returned' | 'yielded', user: Op }

/** What takes the value of an operation, seen through `?:`, `??`, `||` and the right of `&&`. */
export function useOf(op: Op): Use {
  const { user } = op
  switch (user?.kind) {
    case undefined: return { kind: 'dropped' }
    case 'test': return { kind: 'tested' }
    case 'compute': return { kind: /^(?:!|typeof|[!=]==?)$/.test(user.key) ? 'tested' : 'other' }
    case 'either': return user.key === '&&' && user.operands[0] === op ? { kind: 'tested' } : useOf(user)
    case 'write': return { kind: 'variable', variable: user.detail, user }
    case 'get': return user.subject === op ? { kind: 'member', user } : { kind: 'other' }
    case 'set': return user.operands[0] === op ? { kind: 'field', user } : { kind: 'other' }
    case 'entry': return { kind: 'field', user }
    case 'call':
    case 'new': return { kind: user.subject === op ? 'called' : 'passed', user }
    case 'array': return { kind: 'listed', user }
    case 'await': return { kind: 'awaited', user }
    case 'return': return { kind: 'returned', user }
    case 'yield': return { kind: 'yielded', user }
    default: return { kind: 'other' }
  }
}

/** The operation, and the reads of each variable that is given its value. */
export function carriersOf(op: Op): Op[] {
  const carriers = new Set([op])
  const variables = new Set<Variable>()
  for (const carrier of carriers) {
    const use = useOf(carrier)
    if (use.kind !== 'variable' || variables.has(use.variable)) continue
    variables.add(use.variable)
    for (const read of use.variable.reads) carriers.add(read)
  }
  return [...carriers]
}

/** Whether the value is thrown away on the spot. */
export function isDropped(op: Op): boolean {
  const use = useOf(op)
  if (use.kind === 'variable') return use.variable.reads.length === 0 && !use.user.key!.endsWith('using') && isDropped(use.user)
  return use.kind === 'dropped' || (use.kind === 'listed' && isDropped(use.user))
}

/** The last call of the chain that starts at `op`. By default its links are `then`, `catch` and `finally`. */
export function endOfChain(op: Op, isLink = (key: string): boolean => THEN.includes(key)): Op {
  for (let next; op.user?.kind === 'get' && isLink(op.user.key ?? '') && (next = callOf(op.user));) op = next
  return op
}

/** Whether nothing takes what the function of this call returns. */
export function isResultIgnored(link: Link, call: Call): boolean {
  if (call.how === 'iterate') return !!receiverOf(call.op, 'forEach') || isDropped(call.op)
  if (call.how === 'then') return isInvocation(call.op) && isDropped(endOfChain(call.op))
  const role = roleOf(link, call)
  return role === 'timer' || role === 'listener' || (call.how === 'callback' && call.via?.callee.kind === 'method')
}

/** Where a value is thrown away: at the site itself, or at the calls of a function that only returns it. */
export const dropSitesOf: Question<Site, Site[]> = siteQuestion([], (link, site) => {
  const use = useOf(site.op)
  const op = use.kind === 'awaited' ? use.user : site.op
  if (isDropped(op)) return [site]
  const [carrier, ...others] = carriersOf(op).filter(each => useOf(each).kind !== 'variable')
  if (!carrier || others.length > 0 || useOf(carrier).kind !== 'returned' || carrier.fn !== op.fn || op.fn.isGenerator) return []
  return site.frame.callers.flatMap(call => {
    if (call.how === 'call') return dropSitesOf(link, beside(call, call.op))
    return isResultIgnored(link, call) ? [site] : []
  })
})
