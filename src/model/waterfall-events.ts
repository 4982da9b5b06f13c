// What the caller of a waterfall expects of its listeners: from the table, or from the package's own `ctx.waterfall()` calls.
import { WATERFALLS, type Waterfall } from '../cordis/waterfalls.js'
import type { Link } from '../package/link.js'
import { THEN } from '../package/promises.js'
import { isNullish, NONE, type Site, type Values } from '../package/values.js'
import { groupBy, question, type Question } from './question.js'
import { beside, closuresIn, cordisCalls, stringOf, type CordisCall } from './sites.js'
import { carriersOf, useOf } from './uses.js'

/** How many `return`s a result is followed through. */
const MAX_RETURNS = 3

export interface Expectation extends Omit<Waterfall, 'result'> {
  /** `kept`: the caller takes the result without a test, but nothing shows that `undefined` breaks it. */
  result: Waterfall['result'] | 'kept'
  /** The indices of the event's own arguments that may be functions. */
  callableAt?: readonly number[]
}

/** `opened` is a use that throws for `undefined`; `computed` is one that makes nonsense of a promise too. */
type Treatment = 'opened' | 'computed' | 'tested' | 'awaited' | 'kept'

function treatmentsOf(site: Site, returns = 0): Treatment[] {
  return carriersOf(site.op).flatMap((op): Treatment[] => {
    const { user } = op
    if (user?.kind === 'either' && user.key !== '?:' && user.operands[0] === op) return ['tested']
    const use = useOf(op)
    switch (use.kind) {
      case 'dropped':
      case 'variable': return []
      case 'tested': return ['tested']
      case 'awaited': return ['awaited', ...op.fn === site.op.fn ? treatmentsOf(beside(site, use.user), returns) : []]
      case 'member': return [THEN.includes(use.user.key ?? '') ? 'awaited' : use.user.detail ? 'tested' : 'opened']
      case 'other': return [user?.kind === 'element' ? 'opened' : user?.kind === 'compute' ? 'computed' : 'kept']
      case 'returned': {
        const callers = op.fn === site.op.fn && returns < MAX_RETURNS ? site.frame.callers.filter(({ how }) => how === 'call') : []
        const above = callers.length > 0 ? callers.flatMap(call => treatmentsOf(call, returns + 1)) : ['kept' as const]
        return op.fn.isAsync ? ['awaited', ...above] : above
      }
      default: return ['kept']
    }
  })
}

/** A `this` for the listeners may come before the name. */
function nameIndexOf({ args }: CordisCall): number {
  return stringOf(args[0]) === undefined ? 1 : 0
}

function expectationAt(call: CordisCall): Expectation | undefined {
  const args = call.args.slice(nameIndexOf(call) + 1)
  const lasts = closuresIn(args.pop())
  if (call.op.operands.some(({ kind }) => kind === 'spread')) return undefined
  const treatments = new Set(treatmentsOf(call))
  const defaults = lasts.flatMap(({ frames }) => frames.flatMap(({ result }) => result.values))
  const hasDefault = lasts.length > 0 && !defaults.some(isNullish)
  const mayBeCalled = (values: Values): boolean => values.some(({ kind }) => kind === 'foreign') || closuresIn(values).length > 0
  const isNeeded = treatments.has('opened') || (hasDefault && treatments.has('computed'))
  const isKept = hasDefault && treatments.has('kept')
  return {
    nextAt: [args.length],
    isSync: !treatments.has('awaited') && (treatments.has('opened') || treatments.has('computed')),
    result: treatments.has('tested') ? 'optional' : isNeeded ? 'required' : isKept ? 'kept' : 'none',
    callableAt: args.flatMap((values, index) => mayBeCalled(values) ? [index] : []),
  }
}

const DEMANDS: readonly Expectation['result'][] = ['none', 'optional', 'kept', 'required']

/** What all of them expect. */
function commonTo(all: (Expectation | undefined)[]): Expectation | undefined {
  if (all.length === 0 || !all.every(each => each !== undefined)) return undefined
  return {
    nextAt: [...new Set(all.flatMap(({ nextAt }) => nextAt))],
    isSync: all.every(({ isSync }) => isSync),
    result: DEMANDS.find(demand => all.some(({ result }) => result === demand))!,
    callableAt: all.flatMap(({ callableAt = [] }) => callableAt),
  }
}

const ownWaterfalls: Question<void, Map<string | undefined, Expectation | undefined>> = question(new Map(), link => {
  const nameOf = (call: CordisCall): string | undefined => stringOf(call.args[nameIndexOf(call)])
  // The listeners of an event that is also sent in another way may be written for that.
  const others = new Set(cordisCalls(link, 'emit', 'parallel', 'serial', 'bail').map(nameOf))
  return new Map([...groupBy(cordisCalls(link, 'waterfall'), nameOf)]
    .map(([name, calls]) => [name, others.has(name) ? undefined : commonTo(calls.map(expectationAt))]))
})

/** The events that a call of `on` or `once` may listen to, and what they all expect. Undefined unless all are waterfalls. */
export function waterfallOf(link: Link, { args: [names = NONE] }: CordisCall): Expectation & { event: string } | undefined {
  const events = names.map(name => stringOf([name]))
  const expectation = commonTo(events.map(event => event === undefined ? event : WATERFALLS.get(event) ?? ownWaterfalls(link).get(event)))
  return expectation && { ...expectation, event: events[0]! }
}
