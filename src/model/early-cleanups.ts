// Cleanup that is written for unload and runs during set-up.
import type { Link } from '../package/link.js'
import { isAt, type Call, type Frame, type Site } from '../package/values.js'
import { contains } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { bodiesOf, generatorsOf, resultsOf, type Body, type Handover } from './bodies.js'
import { endingOf } from './ending-bodies.js'
import { isAlsoCalledOnUnload } from './held-cleanups.js'
import { question, type Question } from './question.js'
import { isRelease, isReleaseFunction, isYieldedInVain, soleReleaseOf } from './releases.js'
import { framesRunBy, INLINE } from './search.js'
import { beside, callsAt, cordisCalls, directCallsAt, onlyOf, valuesAt } from './sites.js'

export interface EarlyCleanup {
  /** The effect's `body` is the cleanup, is a `disposer`, or hands over the result of having `called` one. */
  kind: 'body' | 'disposer' | 'called'
  site: Site
  /** What has to become the result of a function. */
  deferred: Op
}

export const cleanupsRunAtSetUp: Question<void, EarlyCleanup[]> = question([], link => [
  ...cordisCalls(link, 'effect').flatMap(call => cleanupGivenAsBody(link, call) ?? []),
  ...bodiesOf(link).flatMap(body => cleanupsCalledBy(link, body)),
])

const framesRunTooEarly: Question<void, Set<Frame>> = question(new Set(), link =>
  framesRunBy(cleanupsRunAtSetUp(link).flatMap(({ site }) => callsAt(site)), INLINE))

/** Whether the release is a part of a cleanup that runs during set-up. Mending that mends the leak too. */
export function isRunTooEarly(link: Link, release: Site): boolean {
  return framesRunTooEarly(link).has(release.frame) || cleanupsRunAtSetUp(link).some(({ site }) => isAt(site, release))
}

function cleanupGivenAsBody(link: Link, effect: Call): EarlyCleanup | undefined {
  const deferred = effect.how === 'call' ? effect.op.operands[0] : undefined
  if (!deferred) return undefined
  const site = beside(effect, deferred)
  const kind = onlyOf(valuesAt(site))?.kind
  const body = kind && callsAt(effect).find(({ how, via }) => how === 'effect' && via === effect)?.target
  const release = body && (soleReleaseOf(link, body) ?? endingOf(link, body))
  if (release && directCallsAt(release).some(call => isAlsoCalledOnUnload(link, call))) return undefined
  if (release && release.op.fn.file === deferred.fn.file && contains(deferred, release.op)) return { kind: 'body', site: release, deferred }
  const isCleanup = !!release || kind === 'disposer' || kind === 'scope-dispose' || isReleaseFunction(link, site)
  return isCleanup ? { kind: 'disposer', site, deferred } : undefined
}

function cleanupsCalledBy(link: Link, body: Body): EarlyCleanup[] {
  // An effect that only releases is one mistake as a whole.
  if (body.kind === 'effect' && soleReleaseOf(link, body.frame)) return []
  return [...new Set([body.frame, ...generatorsOf(link, body)])].flatMap(frame => resultsOf(link, frame))
    .filter(result => isResultOfCleanup(link, body, result))
    .map(result => ({ kind: 'called', site: result, deferred: result.op }))
}

function isResultOfCleanup(link: Link, { kind }: Body, result: Handover): boolean {
  const { op, step } = result
  const call = beside(result, op.kind === 'await' ? op.subject : op)
  if (step.kind === 'yield') return !step.detail && (isRelease(link, call) || isYieldedInVain(link, result))
  // An early `return stop()` gives up on set-up, and an async plugin may end a job of its own.
  const isFinalResult = op.fn.ops.at(-1) === step && step.subject === op && !op.fn.hasExpressionBody && step.region?.kind !== 'branch'
  return isFinalResult && (kind === 'effect' || !op.fn.isAsync) && isRelease(link, call)
}
