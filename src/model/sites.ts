// What an operation gives in a frame, and the calls of a linked package by what they call.
import { CORDIS_4_MEMBERS } from '../cordis/members.js'
import { frameOf } from '../package/evaluate.js'
import type { Link } from '../package/link.js'
import {
  identityOf, isNullish, NONE, platformPathOf, type Call, type Closure, type Disposer, type Frame, type Method, type Site, type Value,
  type Values,
} from '../package/values.js'
import { isInvocation, onlyValueOf, opsOf } from '../summary/ops.js'
import type { Constant, Op, OpKinds } from '../summary/vocabulary.js'
import { groupBy, pushTo, question, type Question } from './question.js'

/** How many variables and parameters an alias is followed through. */
const MAX_ALIASES = 32

export type CordisCall = Call & { callee: Method }

/** Another operation of the same frame. */
export function beside<O extends Op>({ frame }: { frame: Frame }, op: O): Site<O> {
  return { frame, op }
}

export function sitesIn<K extends keyof OpKinds>(frame: Frame, ...kinds: K[]): Site<OpKinds[K]>[] {
  return opsOf(frame.fn, ...kinds).map(op => ({ frame, op }))
}

/** The operation in each frame that runs it. */
export function sitesOf<O extends Op>(link: Link, op: O): Site<O>[] {
  return (link.frames.get(op.fn) ?? []).map(frame => ({ frame, op }))
}

export function valuesAt({ frame, op }: Site): Values {
  return frame.values[op.index]!
}

/** Whether it reads from a context something that is not Cordis's own. */
export function readsService(site: Site): boolean {
  return site.op.kind === 'get' && !CORDIS_4_MEMBERS.has(site.op.key ?? '')
    && valuesAt(beside(site, site.op.subject)).some(({ kind }) => kind === 'context')
}

/** Without `null` and `undefined`. */
export function presentAt(site: Site): Values {
  return valuesAt(site).filter(value => !isNullish(value))
}

export function onlyOf(values: Values = NONE): Value | undefined {
  const present = values.filter(value => !isNullish(value))
  return present.length === 1 ? present[0] : undefined
}

/** The string that the values always are. */
export function stringOf(values: Values | undefined): string | undefined {
  const value = values?.length === 1 ? values[0] : undefined
  return value?.kind === 'constant' && typeof value.value === 'string' ? value.value : undefined
}

/** The constant that a site always gives, written out or by its name. A member or a parameter may be missing without that showing. */
export function constantAt(site: Site): { kind: 'constant', value: Constant } | undefined {
  const { op } = site
  const [value, ...others] = valuesAt(site)
  const isFixed = op.kind === 'literal' || (op.kind === 'read' && (op.detail.kind === 'const' || op.detail.kind === 'import'))
  return isFixed && value?.kind === 'constant' && others.length === 0 ? value : undefined
}

/** The functions of the package among the values, bound or not. */
export function closuresIn(values: Values = NONE): Closure[] {
  return values.flatMap(value => value.kind === 'bound' ? value.targets.values : [value]).filter(value => value.kind === 'closure')
}

/** One that stands for all of the values, where they are disposers of one sort. */
export function disposerAmong(values: Values): Disposer | undefined {
  const [first, ...others] = values.filter(value => !isNullish(value))
  if (first?.kind !== 'disposer') return undefined
  const isAlike = (other: Value): boolean => other.kind === 'disposer' && other.isExact === first.isExact && other.fiber === first.fiber
    && (other.origin === 'untied') === (first.origin === 'untied')
  return others.every(isAlike) ? first : undefined
}

/** The site that gives an argument to the only call of a frame. */
function argumentFor({ callers }: Frame, index: number): Site | undefined {
  const [call, ...others] = callers
  if (!call || others.length > 0 || call.how !== 'call' || !isInvocation(call.op)) return undefined
  const operand = call.op.operands[index]
  return operand && call.args[index] === call.frame.values[operand.index] ? beside(call, operand) : undefined
}

/** Where a value is written out: through variables that are given one value, and through parameters. */
export function sourceOf(site: Site): Site {
  for (let steps = 0; steps < MAX_ALIASES; steps++) {
    const { frame, op } = site
    const written = op.kind === 'read' ? onlyValueOf(op.detail) : undefined
    const next = op.kind === 'parameter' ? argumentFor(frame, op.detail) : undefined
    if (op.kind === 'read' && written?.fn === op.detail.fn) site = { frame: frameOf(frame, op.detail), op: written }
    else if (next) site = next
    else break
  }
  return site
}

/** All that an operation calls, or has called. */
export function callsAt({ frame, op }: Site): readonly Call[] {
  return frame.callsAt[op.index] ?? []
}

/** The frame whose run makes a value. Cordis makes the instance of a plugin anew for each load, wherever its class is mounted. */
export function birthFrameOf(value: Value & { site: Site }): Frame {
  const instance = identityOf(value)
  const mount = value.kind === 'object' && value.form === 'instance'
    ? callsAt(value.site).find(({ how, receiver, target }) => how === 'mount' && receiver === instance && target)
    : undefined
  return mount?.target ?? value.site.frame
}

/** What the operation itself calls. A bound function counts as what it binds. */
export function directCallsAt(site: Site): Call[] {
  return callsAt(site).filter(({ how, callee }) => how === 'call' && callee.kind !== 'bound')
}

/** The frames of the package's functions that the operation itself runs. */
export function targetsAt(site: Site): Frame[] {
  return directCallsAt(site).flatMap(({ target }) => target ?? [])
}

/** The name of the global or the import that a site calls, or an empty string. */
export function platformCalleeAt(site: Site): string {
  return directCallsAt(site).map(({ callee }) => platformPathOf(callee)).find(Boolean) ?? ''
}

export function isCordisCall(call: Call | undefined, ...names: readonly string[]): call is CordisCall {
  return call?.callee.kind === 'method' && (names.length === 0 || names.includes(call.callee.name))
}

const cordisCallsByName: Question<void, Map<string, CordisCall[]>> = question(new Map(), link =>
  groupBy(link.outwardCalls.filter(call => isCordisCall(call)), ({ callee }) => callee.name))

/** The calls of these methods of Cordis. */
export function cordisCalls(link: Link, ...names: readonly string[]): CordisCall[] {
  return names.flatMap(name => cordisCallsByName(link).get(name) ?? [])
}

const disposalsByDisposer: Question<void, Map<Value, Call[]>> = question(new Map(), link =>
  groupBy(link.outwardCalls.filter(({ callee }) => callee.kind === 'disposer'), ({ callee }) => identityOf(callee)))

/** The calls of a disposer, those that Cordis makes on unload among them. */
export function callsOfDisposer(link: Link, disposer: Value): Call[] {
  return disposalsByDisposer(link).get(identityOf(disposer)) ?? []
}

/** The disposers of the service methods that are known to return one. */
export const registrationsOf: Question<void, (Disposer & { call: Call; path: string })[]> = question([], link =>
  link.outwardCalls.flatMap(({ result }) =>
    result?.kind === 'disposer' && result.path ? [result as Disposer & { call: Call; path: string }] : [],
  ),
)

const storesByKey: Question<void, Map<string | undefined, Op[]>> = question(new Map(), link =>
  groupBy(link.files.flatMap(({ functions }) => functions.flatMap(fn => opsOf(fn, 'set', 'delete'))), ({ key }) => key))

/** Every assignment to, and deletion of, a member of this name. */
export function storesNamed(link: Link, key: string | undefined): Op[] {
  return storesByKey(link).get(key) ?? []
}

const storesByHolder: Question<string | undefined, Map<Value, Site[]>> = question(new Map(), (link, key) => {
  const stores = new Map<Value, Site[]>()
  for (const site of storesNamed(link, key).flatMap(op => sitesOf(link, op))) {
    for (const holder of valuesAt(beside(site, site.op.subject!))) pushTo(stores, identityOf(holder), site)
  }
  return stores
})

/** Those of them that may change this member of one of the holders. */
export function storesTo(link: Link, holders: Values, key: string | undefined): Site[] {
  return [...new Set(holders.flatMap(holder => storesByHolder(link, key).get(identityOf(holder)) ?? []))]
}
