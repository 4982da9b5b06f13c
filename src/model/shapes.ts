// What kind of JavaScript value something is, as far as Cordis tells results apart.
import { resourceKindOf } from '../cordis/resources.js'
import { DSH_OBJECT_RESULTS } from '../cordis/services.js'
import { innerTypeOf, partsOf } from '../package/declared-types.js'
import { ANY_KEY } from '../package/foreign.js'
import { foreignBasesOf, lineageOf } from '../package/frames.js'
import type { Link } from '../package/link.js'
import { makerPathOf, type Foreign, type Frame, type Obj, type Site, type Value, type Values } from '../package/values.js'
import { opsOf } from '../summary/ops.js'
import type { Type } from '../summary/vocabulary.js'
import { question, type Question } from './question.js'
import { targetsAt, valuesAt } from './sites.js'

export type Shape = 'function' | 'promise' | 'array' | 'iterable' | 'object' | 'primitive' | 'nothing'

const PLATFORM_RESULTS: [RegExp, Shape][] = [
  // A timer's handle is an object in Node and a number in the browser; neither is a disposer.
  [/^set(?:Interval|Timeout|Immediate)$/, 'object'],
  [/^(?:(?:fs|chokidar)\.watch|(?:https?|http2|net)\.createServer|process\.(?:on|once|off|addListener|removeListener))$/, 'object'],
  [/^(?:document\.(?:(?:head|body)\.appendChild|createElement)|node-cron\.schedule)$/, 'object'],
  [/^(?:requestAnimationFrame|Date\.now|String|Number|Boolean|JSON\.stringify|fs\.openSync)$/, 'primitive'],
  [/^(?:clear(?:Interval|Timeout|Immediate)|console\.\w+|(?:document\.)?(?:add|remove)EventListener)$/, 'nothing'],
  [/^(?:fetch|Promise\.(?!withResolvers)\w+|events\.once|stream\/promises\.\w+|(?:puppeteer|playwright).*\.launch)$/, 'promise'],
  [/^(?:fs\/promises\.(?!watch|glob)\w+|timers\/promises\.set(?:Timeout|Immediate))$/, 'promise'],
]
const PLATFORM_OBJECTS = /^(?:AbortController|Date|URL|RegExp|Error|events(?:\.EventEmitter)?)$/
/** Handles whose release takes time. */
const ASYNC_RELEASE = /^(?:fs\/promises\.open|chokidar\.watch|worker_threads\.Worker|ctx\.storageDomain\.open|(?:puppeteer|playwright).*\.launch)$/
const ASYNC_CORDIS_METHODS = ['parallel', 'serial', 'await', 'restart']

export function shapeOfType(link: Link, type: Type | undefined, isAwaited = false): Shape | undefined {
  const [part] = partsOf(link, type)
  if (part?.kind === 'promise') return isAwaited ? shapeOfType(link, part.of) : 'promise'
  return part?.kind === 'function' || part?.kind === 'primitive' || part?.kind === 'nothing' ? part.kind : undefined
}

/** The shape of what a function that is declared out of sight returns. */
export function resultShapeOf(link: Link, value: Value): Shape | undefined {
  return value.kind === 'foreign' ? shapeOfType(link, innerTypeOf(link, value.type, 'function')) : undefined
}

function shapeOfResult({ call }: Foreign): Shape | undefined {
  if (!call) return undefined
  const { callee, op } = call
  if (callee.kind === 'method')
    return callee.name === 'emit' ? 'nothing' : ASYNC_CORDIS_METHODS.includes(callee.name) ? 'promise' : undefined
  if (callee.kind === 'scope-dispose') return 'promise'
  if (callee.kind !== 'foreign') return undefined
  if (callee.origin === 'service') return DSH_OBJECT_RESULTS.has(callee.path!) ? 'object' : undefined
  const path = callee.path ?? ''
  if (op.kind === 'new') return PLATFORM_OBJECTS.test(path) || resourceKindOf(path) ? 'object' : undefined
  const isAsyncRelease =
    /^(?:close|terminate)$/.test(callee.key ?? '') && ASYNC_RELEASE.test(makerPathOf(callee.holder?.call?.callee))
  return isAsyncRelease ? 'promise' : PLATFORM_RESULTS.find(([pattern]) => pattern.test(path))?.[1]
}

/** Without `then`, an iterator or anything unseen. */
function isPlain(object: Obj): boolean {
  const holders = [object, ...(object.class ? lineageOf(object.class) : []).map(({ prototype }) => prototype)]
  const hasOddMember = holders.some(({ members }) =>
    [...members!].some(
      ([key, { values }]) => values.length > 0 && (key === 'then' || key === ANY_KEY || /^@Symbol\.\w*[iI]terator/.test(key)),
    ),
  )
  if (hasOddMember) return false
  return object.class
    ? !!object.service || foreignBasesOf(object.class).length === 0
    : object.form === 'namespace' || !object.inherits?.values.length
}

function plainShapeOf(link: Link, value: Value): Shape | undefined {
  switch (value.kind) {
    case 'constant': return value.value == null ? 'nothing' : 'primitive'
    case 'primitive':
    case 'promise': return value.kind
    // A Map that has entries iterates over pairs, which are no more a disposer than an object is.
    case 'list': return value.form === 'array' ? 'array' : value.form === 'map' && value.fills ? 'object' : 'iterable'
    case 'object': return isPlain(value) ? 'object' : undefined
    case 'foreign': {
      const shape = shapeOfResult(value)
      return (
        (value.original && shape === 'promise' ? undefined : shape)
        ?? shapeOfType(link, value.type ?? (value.original && innerTypeOf(link, value.original.type, 'promise')))
      )
    }
    // Some tied registrations give a promise of their disposer.
    case 'disposer': return value.origin === 'tied' && !value.isExact ? undefined : 'function'
    case 'closure':
    case 'class':
    case 'bound':
    case 'method':
    case 'resolver':
    case 'scope-dispose': return 'function'
    default: return 'object'
  }
}

const awaitedShapeOf: Question<Value, Shape | undefined> = question(undefined, (link, value) => {
  if (value.kind === 'promise') return shapeOfValues(link, value.resolution.values, true)
  const shape = plainShapeOf(link, value)
  return shape === 'promise' && value.kind === 'foreign' ? shapeOfType(link, value.type, true) : shape
})

/** The shape of the values whenever they are not null or undefined, or with `isAwaited`, of what they resolve to. */
export function shapeOfValues(link: Link, values: Values, isAwaited = false): Shape | undefined {
  // A call of the package's own service is also noted as one of a service out of sight.
  const isEcho = (value: Value): boolean => value.kind === 'foreign' && !value.key && value.call?.callee.kind === 'foreign'
    && value.call.callee.origin === 'service' && targetsAt(value.call).length > 0
  const shapes = new Set(
    values.filter(value => !isEcho(value)).map(value => (isAwaited ? awaitedShapeOf(link, value) : plainShapeOf(link, value))),
  )
  if (shapes.size > 1) shapes.delete('nothing')
  return shapes.size === 1 ? [...shapes][0] : undefined
}

export function shapeAt(link: Link, site: Site, isAwaited = false): Shape | undefined {
  return shapeOfValues(link, valuesAt(site), isAwaited)
}

/** Whether the value comes from outside the package, so that a type may know more of it. */
export function isUnseenAt(site: Site): boolean {
  return valuesAt(site).some(({ kind }) => kind === 'foreign')
}

/** Whether a function can return before its work is done. An `async` one that never waits cannot. */
export const suspends: Question<Frame, boolean> = question(false, (link, frame) => {
  if (frame.fn.isGenerator) return false
  const isPending = (value: Value): boolean =>
    value.kind === 'promise' && value.frame ? suspends(link, value.frame) : plainShapeOf(link, value) === 'promise'
  // What an async function returns from elsewhere is likely the promise that it is async for.
  const mayBePending = (value: Value): boolean =>
    frame.fn.isAsync && value.kind === 'foreign' && !!value.call && plainShapeOf(link, value) === undefined
  return opsOf(frame.fn, 'await').length > 0 || frame.result.values.some(value => isPending(value) || mayBePending(value))
})
