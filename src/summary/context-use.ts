// Marks the values that a file uses as only a context is used. It counts where their origin is out of sight. A name is never evidence.
import { EVENT_NAMESPACES, LISTEN, UPDATE_EVENT } from '../cordis/api.js'
import { DSH_REGISTRATIONS } from '../cordis/services.js'
import { aliasedBy, callOf, functionsWithin, nameOf, opsOf, receiverOf } from './ops.js'
import type { FileSummary, Fn, Invocation, Op } from './vocabulary.js'

type Strength = NonNullable<Op['usedAsContext']>

const CORDIS_EVENT = new RegExp(`^(?:${EVENT_NAMESPACES.join('|')})/.`)
/** Other libraries have a `plugin` or a `registry` too, but not two of these on one object. */
const DISTINCTIVE = ['plugin', 'provide', 'registry', 'fiber', 'reflect']
/** `deps.list.subscribe()` is everyday code. */
const REGISTERING_KEYS = new Set([...DSH_REGISTRATIONS.keys()].map(path => path.split('.').at(-1)!).filter(key => key !== 'subscribe'))
/** A service, a part of it, and a method. */
const MAX_PATH_LENGTH = 3

function functionOf(op: Op | undefined): Fn | undefined {
  const target = op && aliasedBy(op)
  const unbound = target && receiverOf(target, 'bind')
  const fn = unbound ? aliasedBy(unbound) : target
  return fn?.kind === 'function' ? fn.detail : undefined
}

function stringOf(op: Op | undefined): string {
  const target = op && aliasedBy(op)
  return target?.kind === 'literal' && typeof target.detail === 'string' ? target.detail : ''
}

function strengthOfEffect({ operands }: Invocation): Strength | undefined {
  const body = functionOf(operands[0])
  if (!body) return undefined
  if (body.isGenerator && functionsWithin(body).some(fn => fn.ops.some(op => nameOf(op) === 'rawDispose'))) return 'certainly'
  // An `effect` that is given such a function is more likely another library's than a mistake.
  const isData = (op: Op): boolean => op.kind === 'object' || op.kind === 'compute' || (op.kind === 'literal' && op.detail != null)
  return opsOf(body, 'return').some(({ subject }) => isData(subject)) ? undefined : 'likely'
}

/** The `x` of `x.webServer.register()` and of `x.get('webServer').register()`. */
function contextOfRegistration(call: Invocation): Op | undefined {
  const path: string[] = []
  for (let op = call.subject; path.length < MAX_PATH_LENGTH;) {
    const holder = op.kind === 'get' ? op.subject : receiverOf(op, 'get')
    if (!holder) return undefined
    path.unshift(op.kind === 'get' ? op.key ?? '' : stringOf(op.operands[0]))
    if (DSH_REGISTRATIONS.has(path.join('.'))) return holder
    op = aliasedBy(holder)
  }
  return undefined
}

/** Numbers the expressions of a file, so that two which name the same thing get the same number. */
function createPaths(): (op: Op) => string {
  const roots = new Map<unknown, number>()
  const pathOf = (written: Op, depth = 0): string => {
    const op = aliasedBy(written)
    if (op.kind === 'get' && depth < MAX_PATH_LENGTH) return `${pathOf(op.subject, depth + 1)}.${op.key}`
    const root = op.kind === 'read' ? op.detail : op.kind === 'this' ? op.fn.class ?? op.fn : op
    if (!roots.has(root)) roots.set(root, roots.size)
    return String(roots.get(root))
  }
  return op => pathOf(op)
}

export function markContexts({ members }: FileSummary): void {
  const pathOf = createPaths()
  const marked = new Map<string, Strength>()
  const keys = new Set<string>()
  const mark = (op: Op | undefined, strength: Strength | undefined): void => {
    if (!op || !strength) return
    const target = aliasedBy(op.kind === 'get' && op.key === 'events' ? op.subject : op)
    if (target.kind === 'this' || target.usedAsContext === 'certainly') return
    target.usedAsContext = strength
    if (target.kind !== 'get' || target.key === undefined) return
    keys.add(target.key)
    marked.set(pathOf(target), strength)
  }
  const callsOf = (...names: readonly string[]): Invocation[] =>
    names.flatMap(name => members.get(name) ?? []).flatMap(op => callOf(op) ?? [])

  for (const call of callsOf('effect')) mark(receiverOf(call), strengthOfEffect(call))
  for (const call of callsOf('inject')) {
    if (functionOf(call.operands[1]) && aliasedBy(call.operands[0]!).kind === 'array') mark(receiverOf(call), 'likely')
  }
  for (const call of callsOf(...LISTEN)) {
    const event = stringOf(call.operands[0])
    if (CORDIS_EVENT.test(event)) mark(receiverOf(call), event === UPDATE_EVENT ? 'certainly' : 'likely')
  }
  for (const call of callsOf(...REGISTERING_KEYS)) mark(contextOfRegistration(call), 'likely')
  const firstKeys = new Map<string, string | undefined>()
  for (const op of DISTINCTIVE.flatMap(key => members.get(key) ?? []).filter(each => each.user?.kind === 'get' || callOf(each))) {
    const path = pathOf(op.subject)
    if (!firstKeys.has(path)) firstKeys.set(path, op.key)
    else if (firstKeys.get(path) !== op.key) mark(op.subject, 'likely')
  }
  for (const op of [...keys].flatMap(key => members.get(key)!)) op.usedAsContext ??= marked.get(pathOf(op))
}
