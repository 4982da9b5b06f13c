// The calls that leave a package, by what they are made on, what they are given, and their names.
import type { Link } from '../package/link.js'
import { identityOf, isPrimitive, platformPathOf, type Call, type Foreign, type Value, type Values } from '../package/values.js'
import { optionOf } from './options.js'
import { groupBy, pushTo, question, type Question } from './question.js'

interface Index {
  holder: Map<Value, Call[]>
  argument: Map<Value, Call[]>
  path: Map<string | undefined, Call[]>
}

const indexOf: Question<void, Index> = question({ holder: new Map(), argument: new Map(), path: new Map() }, link => {
  const calls = link.outwardCalls.filter(({ callee }) => callee.kind === 'foreign')
  const [holder, argument] = [new Map<Value, Call[]>(), new Map<Value, Call[]>()]
  for (const call of calls) {
    const owner = (call.callee as Foreign).holder
    if (owner?.call ?? owner?.holder?.call) pushTo(holder, identityOf(owner), call)
    for (const values of call.args) {
      for (const value of values) if (value.kind === 'foreign' && value.call) pushTo(argument, identityOf(value), call)
    }
  }
  return { holder, argument, path: groupBy(calls, ({ callee }) => platformPathOf(callee)) }
})

/** The calls of a handle's methods. */
export function methodCallsOn(link: Link, handle: Value): Call[] {
  return indexOf(link).holder.get(identityOf(handle)) ?? []
}

/** The calls out of the package that are given a handle. */
export function callsTaking(link: Link, handle: Value): Call[] {
  return indexOf(link).argument.get(identityOf(handle)) ?? []
}

export const callsMatching: Question<RegExp | undefined, Call[]> = question([], (link, paths) =>
  [...indexOf(link).path].flatMap(([path, calls]) => path !== undefined && paths?.test(path) ? calls : []))

/** The calls that abort a signal. Undefined where its controller is out of sight. */
export function abortsOfSignal(link: Link, signal: Value | undefined): Call[] | undefined {
  const controller = signal?.kind === 'foreign' ? signal.holder : undefined
  return platformPathOf(controller?.call?.callee) === 'AbortController' && !controller!.escapes
    ? methodCallsOn(link, controller!)
    : undefined
}

/** The same for the signals among these options. */
export function abortsOf(link: Link, args: Values[]): Call[] | undefined {
  const signals = args.flat().filter(({ kind }) => kind === 'object').flatMap(options => optionOf(options, 'signal') ?? link.unknowns)
  const aborts = signals.filter(signal => !isPrimitive(signal)).map(signal => abortsOfSignal(link, signal))
  return aborts.every(each => each !== undefined) ? aborts.flat() : undefined
}
