// How messages name the start of a leak, and what would end it.
import { ADDS_LISTENER, CANCELLERS, INSERTS_NODE } from '../cordis/platform.js'
import { ELEMENT, MAKES_LATER, type ResourceKind } from '../cordis/resources.js'
import type { Link } from '../package/link.js'
import { makerPathOf, type Call } from '../package/values.js'
import { calleeNameOf, operatorOf, opsOf, receiverOf } from '../summary/ops.js'
import type { Fn, Op } from '../summary/vocabulary.js'
import type { Acquisition } from './acquisitions.js'
import { addsListener, captureOf } from './emitters.js'
import { labelOf, labelOfPlace, placeOf } from './labels.js'
import type { Leak } from './leaks.js'
import { roleOf } from './roles.js'
import { stringOf } from './sites.js'
import { isDropped, useOf } from './uses.js'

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
  const isUncalled = ({ frame }: Leak['site']): boolean => frame.callers.every(call => roleOf(link, call) === 'outside')
  // What another file, or a function that adds elements, removes from the page may be this element, but is more likely its own.
  const mayBeOthers = ({ op: { fn } }: Leak['site']): boolean => fn.file !== site.op.fn.file
    || (fn !== site.op.fn && fn.ops.some(op => INSERTS_NODE.test(calleeNameOf(op))))
  const releases = all.filter(each => kind !== ELEMENT || !mayBeOthers(each))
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

/** How advice to run the release starts: the names that it uses may first have to be made. */
export function preparationFor({ sort, kind, call, site, isLoop }: Leak): string {
  const use = isLoop ? useOf(call!.op) : undefined
  if (use?.kind === 'variable' && use.variable.fn === call!.op.fn) return `Declare \`${use.variable.name}\` outside this function, and run`
  if (sort === 'listener') return namesListener(site.op) ? 'Run' : 'Keep the function as `listener`, and run'
  const isLost = sort === 'handle' && site === call && kind!.methods.length > 0 && !kind!.isSingle && isDropped(call.op)
  return isLost ? `Keep it as \`${handleNameOf(kind!)}\`, and run` : 'Run'
}

function namesListener({ operands: [, listener] }: Op): boolean {
  return listener?.kind === 'read' || listener?.kind === 'get'
}

/** Whether the place that keeps the handle is filled only on first use. */
function isFilledOnDemand({ call }: Acquisition): boolean {
  const use = useOf(call!.op)
  return 'user' in use && /^(?:\?\?|\|\|)=$/.test(operatorOf(use.user))
}

/** The handle, by the variable or the member that the code keeps it in. */
function labelOfHandle({ site, call, kind }: Acquisition): string {
  const [inserted] = kind === ELEMENT ? site.op.operands : []
  if (inserted?.kind === 'read' && site.op.operands.length === 1) return labelOf(inserted)
  const { op } = kind!.startGives === 'handle' ? site : call!
  const isAwaited = op.user?.kind === 'await'
  const use = useOf(isAwaited ? op.user! : op)
  if (use.kind !== 'variable' && !(use.kind === 'field' && use.user.kind === 'set')) return handleNameOf(kind!)
  return MAKES_LATER.test(makerPathOf(call!.callee)) && !isAwaited ? `(await ${labelOfPlace(use.user)})` : labelOfPlace(use.user)
}

function listensForErrors({ site, handle }: Acquisition): boolean {
  return site.frame.calls.some(call => addsListener(call) && call.receiver === handle && stringOf(call.args[0]) === 'error')
    || opsOf(site.op.fn, 'set').some(({ key }) => key === 'onerror')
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
    const listener = name ?? (namesListener(op) ? labelOf(op.operands[1]!) : 'listener')
    return `${target ? `${labelOf(target)}.` : ''}${remover}(${event ? labelOf(event) : '…'}, ${listener}${capture})`
  }
  const handle = name ?? labelOfHandle(acquisition)
  if (kind!.functions === CANCELLERS) return `${calleeNameOf(op).replace(/^set/, 'clear').replace(/^request/, 'cancel')}(${handle})`
  if (kind!.failsIfClosedEarly && !listensForErrors(acquisition)) return `${handle}.on('error', () => {}).close()`
  const text = kind!.advice ?? (kind!.methods[0] ? `$.${kind!.methods[0]}()` : 'closeSync($)')
  const access = !name && isFilledOnDemand(acquisition) ? '?.' : '.'
  return text.replace(/(?<!\.)\$(\.?)/g, (_, dot: string) => handle + (dot && access))
}

/** The sentence to follow that release, or nothing. */
export function caveatOf({ kind }: Acquisition): string {
  return kind?.caveat ? ` ${kind.caveat}` : ''
}
