// Cordis 3's events and Service methods, where nothing else stands in for Cordis.
import { LEGACY_METHODS } from '../cordis/api.js'
import type { Link } from '../package/link.js'
import { isServiceClass } from '../package/plugin-shapes.js'
import type { Class, Closure, Site } from '../package/values.js'
import { callOf, nameOf } from '../summary/ops.js'
import type { FileSummary } from '../summary/vocabulary.js'
import { closuresIn, cordisCalls, stringOf, valuesAt, beside, sitesIn } from './sites.js'

const DISPATCHERS = ['emit', 'parallel', 'serial', 'bail']

const mayDispatch = ({ members }: FileSummary): boolean => DISPATCHERS.some(name => members.has(name))
const mayCallHook = ({ members }: FileSummary): boolean => LEGACY_METHODS.some(name => members.has(name))

export function isEmittedByPackage(link: Link, event: string): boolean {
  // The event comes second where a `this` is passed first.
  const emits = (each: Link): boolean =>
    cordisCalls(each, ...DISPATCHERS).some(({ args }) => args.slice(0, 2).some(values => stringOf(values) === event))
  return emits(link) || link.surroundings.neighbours(mayDispatch).some(emits)
}

/** Whether anything in the package may call a method of this Service. */
function mayBeCalled(link: Link, cls: Class, hook: Closure, key: string): boolean {
  if (hook.frames.some(({ callers }) => callers.some(({ how }) => how !== 'outside' && how !== 'lost' && how !== 'escape'))) return true
  const names = new Set(cls.instances.map(({ service }) => stringOf(service?.args[1])))
  const mayBeInstance = (each: Link): boolean =>
    each.files
      .flatMap(({ members }) => members.get(key) ?? [])
      .some(
        read =>
          callOf(read)
          && (each.frames.get(read.fn) ?? []).some(frame =>
            valuesAt({ frame, op: read.subject }).some(
              value =>
                value.kind === 'foreign'
                && (value.origin === 'service'
                  ? names.has(value.path) || names.has(undefined)
                  : value.origin === 'given' && (each === link || names.has(nameOf(read.subject)))),
            ),
          ),
      )
  return mayBeInstance(link) || link.surroundings.neighbours(mayCallHook).some(mayBeInstance)
}

/** The `start` and `stop` of Services that nothing calls. A method with parameters is part of the service's own interface. */
export function uncalledHooksOf(link: Link): Site[] {
  return link.definitions.flatMap(cls => {
    if (cls.kind !== 'class' || !isServiceClass(cls)) return []
    const { site } = cls
    const fields = closuresIn(cls.prototype.members!.get('@fields')?.values)
      .flatMap(({ frames }) => frames.slice(0, 1))
      .flatMap(frame => sitesIn(frame, 'set'))
    return [
      ...site.op.operands.filter(op => op.kind === 'entry' && !op.detail.isStatic && !op.detail.accessor).map(op => beside(site, op)),
      ...fields,
    ].filter(member => {
      const { key = '' } = member.op
      const [hook] = LEGACY_METHODS.includes(key) && !site.op.detail.decoratedKeys.has(key) ? closuresIn(valuesAt(member)) : []
      return hook && hook.fn.parameters.length === 0 && hook.fn.length > 0 && !mayBeCalled(link, cls, hook, key)
    })
  })
}
