// Promises, as far as they carry values.
import { meaningOf, settledOf } from './foreign.js'
import type { Link } from './link.js'
import { createCell, isAt, NONE, union, type Promised, type Site, type Value, type Values } from './values.js'

export const THEN: readonly string[] = ['then', 'catch', 'finally']

export function promiseAt(link: Link, site: Site): Promised {
  return link.once(site, 'promise', (): Promised => ({
    kind: 'promise',
    site: { frame: site.frame, op: site.op },
    resolution: createCell(),
  }))
}

/** What waiting for the values gives. */
export function awaited(link: Link, site: Site, values: Values): Values {
  if (!values.some(({ kind }) => kind === 'promise' || kind === 'foreign' || kind === 'disposer')) return values
  const pending = new Set(values)
  const results = new Set<Value>()
  for (const value of pending) {
    if (value.kind === 'promise') {
      for (const each of link.read(site.frame, value.resolution)) pending.add(each)
    } else if (value.kind === 'foreign') {
      const isCordisResult = value.call?.callee.kind === 'method' && !value.original
      if (isCordisResult && !value.waiters?.some(each => isAt(each, site))) (value.waiters ??= []).push({ frame: site.frame, op: site.op })
      results.add(meaningOf(link, settledOf(link, value)))
    } else {
      // An effect's disposer is thenable, and resolves to another function.
      results.add(value.kind === 'disposer' && !value.original ? value.awaited ??= { ...value, isExact: false, original: value } : value)
    }
  }
  return [...results]
}

/** `then`, `catch` or `finally`, on anything. */
export function chain(link: Link, site: Site, receiver: Value, key: string, args: Values[]): Values {
  const promise = promiseAt(link, site)
  const settled = awaited(link, site, [receiver])
  if (key !== 'then') link.add(site, promise.resolution, settled)
  for (const [index, callbacks] of args.entries()) {
    const given = key === 'then' && index === 0 ? settled : link.unknowns
    const results = callbacks.reduce(
      (all, callback) => union(all, link.perform(link.callAt(site, 'then', callback, undefined, [given]))),
      NONE,
    )
    if (key !== 'finally') link.add(site, promise.resolution, results)
  }
  return [promise]
}
