// Searches of the call graph.
import type { Link } from '../package/link.js'
import { mapPerLink } from '../package/per-link.js'
import type { Call, Frame, How } from '../package/values.js'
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

/** The ways of calling that run a function before the caller goes on. */
export const AT_ONCE: readonly How[] = ['call', 'iterate', 'effect']

/** The frames, and all that they run in one of these ways. With no ways, in any. */
export function framesFrom(frames: Iterable<Frame>, ways?: readonly How[]): Set<Frame> {
  const reached = new Set(frames)
  for (const { calls } of reached) {
    for (const { how, target } of calls) if (target && (!ways || ways.includes(how))) reached.add(target)
  }
  return reached
}

/** The frames, and all that run them in one of these ways. With no ways, in any. */
export function framesAbove(frames: Iterable<Frame>, ways?: readonly How[]): Set<Frame> {
  const reached = new Set(frames)
  for (const { callers } of reached) {
    for (const { how, frame } of callers) if (!ways || ways.includes(how)) reached.add(frame)
  }
  return reached
}
