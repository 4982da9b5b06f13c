// A timeout counts as a resource where it sets itself again for ever, or where it waits for long.
import type { Link } from '../package/link.js'
import { platformPathOf, type Call, type Frame, type Site, type Value, type Values } from '../package/values.js'
import { calleeNameOf, opsOf, regionsOf } from '../summary/ops.js'
import type { Fn } from '../summary/vocabulary.js'
import { isForgotten } from './forgotten-stops.js'
import { allStops, asksForUnload, stopsOf } from './loop-stops.js'
import { partsTestedFor } from './once-guards.js'
import { question, type Question } from './question.js'
import { roleOf } from './roles.js'
import { waysDown } from './search.js'
import { beside, callsAt, platformCalleeAt, sourceOf, valuesAt } from './sites.js'
import { carriersOf, isDropped, useOf } from './uses.js'

/** From this delay on, a reload is likely to come first. */
const LONG_DELAY_MS = 5000
/** A delay with such a factor is counted in seconds or more. */
const SECOND_MS = 1000
/** How many frames may lead to a timeout and still be searched for a round. */
const MAX_ROUND = 400

/** What follows a failure only is a retry. */
function goesOn(link: Link, call: Call): boolean {
  const role = roleOf(link, call)
  return role === 'now' || (role === 'later' && calleeNameOf(call.op) !== 'catch')
}

function callbacksOf(call: Call): Frame[] {
  return callsAt(call).flatMap(({ via, target }) => via === call && target ? [target] : [])
}

const framesLeadingTo: Question<Fn, Set<Frame>> = question(new Set(), (link, fn) => {
  const frames = new Set(link.frames.get(fn))
  for (const { callers } of frames) {
    for (const call of frames.size < MAX_ROUND ? callers : []) if (goesOn(link, call)) frames.add(call.frame)
  }
  return frames
})

/** Each way from the callback of a timeout to the same timeout being set again, as the sites that lead there. */
function roundsOf(link: Link, call: Call): Site[][] {
  const leading = framesLeadingTo(link, call.op.fn)
  return waysDown(callbacksOf(call), call.op, next => leading.has(next.target!) && goesOn(link, next))
}

/** For a timeout that always sets the next one: the assignments that would end the loop. */
export function stopsOfLoop(link: Link, call: Call): Site[] | undefined {
  for (const round of roundsOf(link, call)) {
    const stops = round.flatMap(site => regionsOf(site.op).map(({ kind, test, when }) => {
      if (kind === 'try' || kind === 'finally') return []
      return (kind === 'branch' || kind === 'guarded') && test ? stopsOf(link, site, test, when!) : undefined
    }))
    // A `return` in a nested branch ends it too.
    const mayLeave = round.some(({ op }) =>
      opsOf(op.fn, 'return', 'throw').some(
        exit =>
          exit.index < op.index
          && (exit.region?.parent?.kind === 'branch'
            || !regionsOf(op).some(({ test }) => test !== undefined && test === exit.region?.test)),
      ),
    )
    const known = mayLeave ? undefined : allStops(stops)
    if (known) return known
  }
  return undefined
}

/** Whether a function gives its timeout only as its result, and the next round throws that away. Clearing the first then ends no other. */
export function losesLaterHandles(link: Link, call: Call): boolean {
  const isOnlyReturned = carriersOf(call.op).map(useOf)
    .every(use => use.kind === 'returned' || (use.kind === 'variable' && use.variable.fn === call.op.fn && use.variable.kind === 'const'))
  const rounds = isOnlyReturned ? roundsOf(link, call) : []
  return rounds.length > 0 && rounds.every(round => round.length > 1 && isDropped(round.at(-2)!.op))
}

/** Whether the timeout sets itself again on some condition, and a `stop()` that nothing calls would cancel it. */
export function isForgottenRound(link: Link, call: Call, releases: Site[]): boolean {
  const isAfterFailure = ({ op }: Site): boolean => regionsOf(op).some(({ kind }) => kind === 'catch')
  // Tries, steps and queues run out.
  const isCounted = (site: Site): boolean => partsTestedFor(site)
    .some(({ op }) => op.kind === 'compute' ? /^[<>]=?$/.test(op.key) : /^(?:length|size|done)$/.test(op.key ?? ''))
  if (platformPathOf(call.callee) !== 'setTimeout' || !releases.some(release => isForgotten(link, release))) return false
  return roundsOf(link, call).some(round => !round.some(site => asksForUnload(link, site) || isAfterFailure(site) || isCounted(site)))
}

const isLongDelay = (value: Value): boolean => value.kind === 'constant' && Number(value.value) >= LONG_DELAY_MS

function actsUnasked({ fn }: Frame): boolean {
  return opsOf(fn, 'call').some(op => op.user?.kind !== 'test' && op.user?.key !== '!'
    && regionsOf(op).every(({ kind }) => kind === 'try' || kind === 'loop'))
}

/** It is over within a second, or first asks whether it still should act. */
export function isHarmlessTimeout(call: Call): boolean {
  const callbacks = callbacksOf(call)
  return (call.args[1] ?? []).every(value => value.kind === 'constant' && Number(value.value) < SECOND_MS)
    || (callbacks.length > 0 && !callbacks.some(actsUnasked))
}

function factorsOf(written: Site): Site[] {
  const site = sourceOf(written)
  return site.op.kind === 'compute' && site.op.key === '*' ? site.op.operands.flatMap(op => factorsOf(beside(site, op))) : [site]
}

/** `config.seconds * 1000`. What the package computes for itself, such as `Math.random() * 1000`, may well be short. */
function isInSeconds(delay: Site): boolean {
  const factors = factorsOf(delay).map(valuesAt)
  const isSetting = (values: Values): boolean => values.some(value => value.kind === 'foreign' && /^[a-z]/i.test(value.key ?? ''))
  const numbers = factors.filter(values => !isSetting(values))
    .map(values => Math.min(...values.map(value => value.kind === 'constant' ? Number(value.value) : 0)))
  return factors.some(isSetting) && numbers.reduce((product, number) => product * number, 1) >= SECOND_MS
}

/** `reminder.time - Date.now()`, for a time that comes from outside the package. Each load sets it again for the same moment. */
export function waitsForDate(call: Call): boolean {
  const given = call.op.operands[1] && sourceOf(beside(call, call.op.operands[1]))
  const parts = given && platformCalleeAt(given) === 'Math.max' ? given.op.operands.map(op => sourceOf(beside(given, op))) : [given]
  return parts.some(part => {
    const [date, now] = part?.op.kind === 'compute' && part.op.key === '-' ? part.op.operands.map(op => sourceOf(beside(part, op))) : []
    return !!now && platformCalleeAt(now) === 'Date.now' && valuesAt(date!).some(({ kind }) => kind === 'foreign')
  })
}

/** Whether it waits for long, and then does something without first asking whether it still should. */
export function isLongTimeout(call: Call): boolean {
  const delays = call.args[1] ?? []
  if (platformPathOf(call.callee) !== 'setTimeout' || delays.length === 0) return false
  const isComputed = delays.some(({ kind }) => kind === 'primitive') && !!call.op.operands[1]
  if (!waitsForDate(call) && !(isComputed ? isInSeconds(beside(call, call.op.operands[1]!)) : delays.every(isLongDelay))) return false
  const endsWait = (frame: Frame): boolean =>
    [...frame.calls, ...frame.calls.flatMap(({ how, target }) => how === 'call' && target ? target.calls : [])]
      .filter(({ callee }) => platformPathOf(callee) !== 'Promise.reject')
      .some(({ callee, op }) => callee.kind === 'resolver' || /^(?:reject|abort|kill)$/.test(calleeNameOf(op)))
  const callbacks = callbacksOf(call)
  if (callbacks.length === 0) return call.args[0]!.some(callback => callback.kind === 'foreign' && callback.origin !== 'given')
  return callbacks.some(frame => !endsWait(frame) && actsUnasked(frame))
}
