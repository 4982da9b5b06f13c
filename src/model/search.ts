// Searches of the call graph.
import type { Link } from '../package/link.js'
import { mapPerLink } from '../package/per-link.js'
import type { Call, Frame, How, Site } from '../package/values.js'
import type { Op } from '../summary/vocabulary.js'
import type { Question } from './question.js'

export type Step = 'found' | 'blocked' | 'onward'

/**
 * Makes a search up the callers of a frame. It gives the first call on a way to one that `stepOf` finds, and asking it again of that
 * call's frame gives the next. Each frame is searched once, so all searches together are linear.
 */
export function searchUp(stepOf: (link: Link, call: Call) => Step): Question<Frame, Call | undefined> {
  const knownOf = mapPerLink<Frame, Call | undefined>()
  return (link, start) => {
    const known = knownOf(link)
    if (known.has(start)) return known.get(start)
    const cameBy = new Map<Frame, Call | undefined>([[start, undefined]])
    for (const [frame] of cameBy) {
      for (const call of frame.callers) {
        const step = stepOf(link, call)
        if (step === 'found' || (step === 'onward' && known.get(call.frame))) {
          for (let each: Call | undefined = call; each; each = cameBy.get(each.target!)) known.set(each.target!, each)
          return known.get(start)
        }
        if (step === 'onward' && !known.has(call.frame) && !cameBy.has(call.frame)) cameBy.set(call.frame, call)
      }
    }
    for (const [frame] of cameBy) known.set(frame, undefined)
    return undefined
  }
}

/** The ways of calling that run a function as a part of the caller's own work, before it goes on. */
export const INLINE: readonly How[] = ['call', 'iterate']
/** The same, or as the body of an effect, which Cordis runs on the spot. */
export const AT_ONCE: readonly How[] = [...INLINE, 'effect']
/** The same as `INLINE`, or as the next step in the caller's chain of promises. */
export const IN_SEQUENCE: readonly How[] = [...INLINE, 'then']

/** The frames, and all that they run in one of these ways. With no ways, in any. */
export function framesFrom(frames: Iterable<Frame>, ways?: readonly How[]): Set<Frame> {
  const reached = new Set(frames)
  for (const { calls } of reached) {
    for (const { how, target } of calls) if (target && (!ways || ways.includes(how))) reached.add(target)
  }
  return reached
}

/** The frames that these calls run in one of the ways, and all that those run so. */
export function framesRunBy(calls: readonly Call[], ways: readonly How[]): Set<Frame> {
  return framesFrom(calls.flatMap(({ how, target }) => target && ways.includes(how) ? [target] : []), ways)
}

/** The frames, and all that run them in one of these ways. With no ways, in any. */
export function framesAbove(frames: Iterable<Frame>, ways?: readonly How[]): Set<Frame> {
  const reached = new Set(frames)
  for (const { callers } of reached) {
    for (const { how, frame } of callers) if (!ways || ways.includes(how)) reached.add(frame)
  }
  return reached
}

/** The shortest way from one of the frames to each run of `goal`, as the sites that lead there. */
export function waysDown(frames: Frame[], goal: Op, follows: (call: Call) => boolean): Site[][] {
  const ways = new Map<Frame, Site[]>(frames.map(frame => [frame, []]))
  for (const [{ calls }, way] of ways) {
    for (const call of calls) if (call.target && !ways.has(call.target) && follows(call)) ways.set(call.target, [...way, call])
  }
  return [...ways].flatMap(([frame, way]) => frame.fn === goal.fn ? [[...way, { frame, op: goal }]] : [])
}
