import { question, type FileModel, type Question } from '../file-model.js'
import { argumentOf, contains, stepsOf, unwrap, wrapped, type Call, type Node } from '../syntax/ast.js'
import { functionOf } from '../syntax/resolve.js'
import { cordisCalls } from '../values/calls.js'
import { valueOf } from '../values/value-of.js'
import { bodiesOf, handoversOf, type Body, type Handover } from './effects.js'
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

export const cleanupsRunAtSetUp: Question<void, EarlyCleanup[]> = question([], file => [
  ...cordisCalls(file, ['effect']).flatMap(({ call }) => cleanupGivenAsBody(file, call) ?? []),
  ...bodiesOf(file).flatMap(body => cleanupsCalledBy(file, body)),
])

function cleanupGivenAsBody(file: FileModel, effect: Call): EarlyCleanup | undefined {
  const node = argumentOf(effect, 0)
  if (!node) return undefined
  const kind = valueOf(file, node)?.kind
  const fn = functionOf(file, node)
  const release = fn && soleReleaseOf(file, fn)
  if (release && isAlsoCalledOnUnload(file, release)) return undefined
  if (release && contains(node, fn)) return { kind: 'body', node: release, deferred: node }
  const isCleanup = !!release || kind === 'disposer' || kind === 'scope-dispose' || isReleaseFunction(file, node)
  return isCleanup ? { kind: 'disposer', node, deferred: node } : undefined
}

function cleanupsCalledBy(file: FileModel, body: Body): EarlyCleanup[] {
  // An effect that only releases is one mistake as a whole.
  if (body.kind === 'effect' && soleReleaseOf(file, body.fn)) return []
  return handoversOf(file, body.fn)
    .filter(handover => isResultOfCleanup(file, body, handover))
    .map(({ value }) => ({ kind: 'called', node: unwrap(value), deferred: value }))
}

function isResultOfCleanup(file: FileModel, { fn, kind }: Body, { value, site }: Handover): boolean {
  const call = value.type === 'AwaitExpression' ? value.argument : value
  if (site.type === 'YieldExpression') return isRelease(file, call) || isYieldedInVain(file, value)
  // An early `return stop()` gives up on set-up, and an async plugin may end a job of its own.
  const isFinalResult = site.type === 'ReturnStatement' && stepsOf(fn).at(-1) === site && site.argument === wrapped(value)
  return isFinalResult && (kind === 'effect' || !fn.async) && isRelease(file, call)
}
