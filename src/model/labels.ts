// How messages name code and places.
import { dirname } from 'node:path'
import { ADDS_LISTENER, CANCELLERS } from '../cordis/platform.js'
import { ELEMENT, LISTEN_GIVES_SERVER, MAKES_LATER, type ResourceKind } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { makerPathOf, type Call } from '../package/values.js'
import { routeFrom } from '../project/paths.js'
import { calleeNameOf, isInvocation, receiverOf, textOf } from '../summary/ops.js'
import type { FileSummary, Fn, Op } from '../summary/vocabulary.js'
import type { Acquisition } from './acquisitions.js'
import { captureOf } from './emitters.js'
import type { Leak } from './leaks.js'
import { roleOf } from './roles.js'
import { sourceOf } from './sites.js'
import { useOf } from './uses.js'
import type { Forward } from './wrappers.js'

const MAX_LABEL_LENGTH = 60
const CUT_LABEL_LENGTH = 57
/** A quoted string, whose spaces count, or the space around a dot, or any other. */
const STRING_OR_SPACE = /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|\s*(\??\.)\s*|\s+/g

const lineStarts = new WeakMap<FileSummary, number[]>()

/** The text on one line. */
export function oneLine(text: string): string {
  return text.replace(STRING_OR_SPACE, (_, string?: string, dot?: string) => string ?? dot ?? ' ')
}

/** A short form of an expression. */
export function labelOf(op: Op): string {
  const text = oneLine(
    isInvocation(op) ? `${op.kind === 'new' ? 'new ' : ''}${textOf(op.subject)}(${op.operands.length > 0 ? '…' : ''})` : textOf(op),
  )
  return text.length > MAX_LABEL_LENGTH ? `${[...text].slice(0, CUT_LABEL_LENGTH).join('')}…` : text
}

/** What an assignment assigns to. */
export function labelOfPlace(op: Op): string {
  return op.kind === 'write' ? op.detail.name : `${labelOf(op.subject!)}${op.key ? `.${op.key}` : `[${labelOf(op.operands.at(-1)!)}]`}`
}

export function lineOf({ fn: { file }, start }: Op): number {
  if (!lineStarts.has(file)) lineStarts.set(file, Array.from(file.text.matchAll(/\r\n|[\r\n\u2028\u2029]/g), ({ index }) => index))
  const breaks = lineStarts.get(file)!
  let [low, high] = [0, breaks.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (breaks[middle]! < start) low = middle + 1
    else high = middle
  }
  return low + 1
}

/** `line 12`, or for another file than that of `from`, `../index.ts:12`. */
export function placeOf(op: Op, from: Op): string {
  const [{ path }, own] = [op.fn.file, from.fn.file]
  return path === own.path ? `line ${lineOf(op)}` : `${routeFrom(dirname(own.path), path)}:${lineOf(op)}`
}

function nameOfFunction(fn: Fn): string | undefined {
  const isMethod = fn.class?.name !== undefined && (fn.form === 'method' || fn.parent?.form === 'fields')
  return isMethod && fn.name ? `${fn.class!.name}.${fn.name}` : fn.name
}

/** `, started by \`new Poller()\` (index.ts:12),` where a helper of the plugin acquires. */
export function startOfLeak({ way, site }: Leak): string {
  const call = way?.calls.findLast(({ how, op }) => how === 'call' && op.subject?.kind !== 'function')
  return call ? `, started by \`${labelOf(call.op)}\` (${placeOf(call.op, site.op)}),` : ''
}

/** A sentence on the release that there is, and that unload does not reach. */
export function unreachedReleaseOf(link: Link, { releases: all, site, kind }: Leak): string {
  // What another file removes from the page may be this element, but is more likely its own.
  const releases = all.filter(each => kind !== ELEMENT || each.op.fn.file === site.op.fn.file)
  const isUncalled = ({ frame }: Leak['site']): boolean => frame.callers.every(call => roleOf(link, call) === 'outside')
  const isCallable = ({ frame, op }: Leak['site']): boolean =>
    op.fn !== site.op.fn && frame.callers.some(call => roleOf(link, call) !== 'listener')
  const release = releases.find(isUncalled) ?? releases.find(isCallable) ?? releases.find(({ op }) => op.fn !== site.op.fn) ?? releases[0]
  if (!release) return ''
  const name = release.op.fn === site.op.fn ? undefined : nameOfFunction(release.op.fn)
  return `\`${name ?? labelOf(release.op)}\` (${placeOf(release.op, site.op)}) would end it, but nothing calls that on unload. `
}

export function handleNameOf({ noun, functions }: ResourceKind): string {
  return functions === CANCELLERS ? 'timer' : noun.split(' ').at(-1)!
}

/** The handle, by the variable or the member that the code keeps it in. */
function labelOfHandle({ site, call, kind }: Acquisition): string {
  const path = makerPathOf(call!.callee)
  const { op } = LISTEN_GIVES_SERVER.test(path) ? site : call!
  const isAwaited = op.user?.kind === 'await'
  const use = useOf(isAwaited ? op.user! : op)
  if (use.kind !== 'variable' && !(use.kind === 'field' && use.user.kind === 'set')) return handleNameOf(kind!)
  return MAKES_LATER.test(path) && !isAwaited ? `(await ${labelOfPlace(use.user)})` : labelOfPlace(use.user)
}

/** The code that would release a leaked resource, given the name of its handle or its listener. */
export function releaseTextOf(acquisition: Acquisition, name?: string): string {
  const { sort, kind, site } = acquisition
  const { op } = site
  if (sort === 'addition') return kind!.advice!
  if (op.kind === 'set') return `{ ${labelOfPlace(op)} = original }`
  if (sort === 'patch') return `${labelOf(op.subject!)}(${[...op.operands.slice(0, -1).map(labelOf), 'original'].join(', ')})`
  if (sort === 'listener') {
    let target = receiverOf(op)
    while (target && ADDS_LISTENER.test(calleeNameOf(target))) target = receiverOf(target)
    const remover = calleeNameOf(op) === 'addEventListener' ? 'removeEventListener' : 'off'
    const [event, , options] = op.operands
    const capture = options && captureOf(site as Call) !== false ? `, ${captureOf(site as Call) ?? labelOf(options)}` : ''
    return `${target ? `${labelOf(target)}.` : ''}${remover}(${event ? labelOf(event) : '…'}, ${name ?? 'listener'}${capture})`
  }
  const handle = name ?? labelOfHandle(acquisition)
  if (kind!.functions === CANCELLERS) return `${calleeNameOf(op).replace(/^set/, 'clear').replace(/^request/, 'cancel')}(${handle})`
  if (kind!.methods[0]) return `${handle}${kind!.mayBeNull ? '?.' : '.'}${kind!.methods[0]}()`
  return kind!.advice ?? `closeSync(${handle})`
}

/** The exact disposer that a wrapper calls, as its caller names it. */
export function exactLabelOf({ exactText, target }: Forward): string {
  const source = target.op.kind === 'read' && target.op.detail.kind === 'parameter' ? sourceOf(target).op : undefined
  return source?.kind === 'get' ? labelOf(source) : oneLine(exactText ?? 'scope.rawDispose')
}
