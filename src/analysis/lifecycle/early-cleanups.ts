import { question, type Question } from '../file-model.js'
import { argumentOf, contains, stepsOf, unwrap, wrapped, type Node } from '../syntax/ast.js'
import { functionOf } from '../syntax/resolve.js'
import { cordisCalls } from '../values/calls.js'
import { valueOf } from '../values/value-of.js'
import { bodiesOf, handoversOf } from './effects.js'
import { isAlsoCalledOnUnload } from './held-cleanups.js'
import { isRelease, isReleaseFunction, isYieldedInVain, soleReleaseOf } from './releases.js'

/** Cleanup that is written for unload and runs during set-up. */
export interface EarlyCleanup {
  /** The effect's `body` is the cleanup, is a `disposer`, or hands over the result of having `called` one. */
  kind: 'body' | 'disposer' | 'called'
  node: Node
  /** What has to become the result of a function. */
  deferred: Node
}

export const cleanupsRunAtSetUp: Question<void, EarlyCleanup[]> = question([], file => {
  const whole = cordisCalls(file, ['effect']).flatMap(({ call }): EarlyCleanup[] => {
    const node = argumentOf(call, 0)
    if (!node) return []
    const kind = valueOf(file, node)?.kind
    const fn = functionOf(file, node)
    const release = fn && soleReleaseOf(file, fn)
    if (release && isAlsoCalledOnUnload(file, release)) return []
    if (release && contains(node, fn)) return [{ kind: 'body', node: release, deferred: node }]
    return (release ?? kind === 'disposer') || kind === 'scope-dispose' || isReleaseFunction(file, node) ? [{ kind: 'disposer', node, deferred: node }] : []
  })
  const called = bodiesOf(file).filter(({ fn, kind }) => kind !== 'effect' || !soleReleaseOf(file, fn)).flatMap(({ fn, kind }) => handoversOf(file, fn).flatMap(({ value, site }): EarlyCleanup[] => {
    // An early `return stop()` gives up on set-up, and an async plugin may end a job of its own.
    const isHandedOver = site.type === 'YieldExpression' || ((kind === 'effect' || !fn.async) && stepsOf(fn).at(-1) === site && site.type === 'ReturnStatement' && site.argument === wrapped(value))
    return (isHandedOver && isRelease(file, value.type === 'AwaitExpression' ? value.argument : value)) || (site.type === 'YieldExpression' && isYieldedInVain(file, value)) ? [{ kind: 'called', node: unwrap(value), deferred: value }] : []
  }))
  return [...whole, ...called]
})
