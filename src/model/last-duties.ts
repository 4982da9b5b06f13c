// Leaked listeners and timers that do a job after unload which nothing else would do. Ending them needs a person's decision.
import type { Link } from '../package/link.js'
import { platformPathOf, type Call, type Frame } from '../package/values.js'
import { opsOf, receiverOf } from '../summary/ops.js'
import { acquisitionsOf, type Acquisition } from './acquisitions.js'
import { emitterOf } from './emitters.js'
import { question, type Question } from './question.js'
import { isReachedByUnload } from './reach.js'
import { framesFrom, IN_SEQUENCE } from './search.js'
import { callsAt, stringOf } from './sites.js'

const ENDS_PROCESS = /^(?:exit|beforeExit|SIG(?:INT|TERM)|(?:before)?unload|pagehide)$/
const CHANGES_FILES = /^fs(?:\/promises|-extra)?\.(?:write|append|rm|unlink|rename)|^localStorage\.setItem$/

/** The frames that kill a child process which unload leaves running. */
const lastKillersOf: Question<void, Frame[]> = question([], link => acquisitionsOf(link).flatMap(({ kind, releases }) =>
  kind?.hasPid && !releases.some(release => isReachedByUnload(link, release)) ? releases.map(({ frame }) => frame) : []))

const changesFiles = ({ calls }: Frame): boolean => calls.some(({ callee }) => CHANGES_FILES.test(platformPathOf(callee) ?? ''))

/** `queue.splice(0)`: what is in it when the timer ends would be lost. */
function emptiesQueue({ fn }: Frame): boolean {
  return opsOf(fn, 'call').some(op => receiverOf(op, 'splice', 'shift') && op.user && op.operands.length < 2)
}

/** Without it, the next error of the emitter is thrown. */
function takesErrors(call: Call): boolean {
  return stringOf(call.args[0]) === 'error' && platformPathOf(emitterOf(call)) !== ''
}

export function hasLastDuty(link: Link, { sort, kind, call }: Acquisition): boolean {
  if (!call) return false
  const run = [...framesFrom(callsAt(call).flatMap(({ target }) => target ?? []), IN_SEQUENCE)]
  if (sort !== 'listener') return /^(?:interval|timeout|job)$/.test(kind?.noun ?? '') && run.some(emptiesQueue)
  return takesErrors(call) || lastKillersOf(link).some(frame => run.includes(frame))
    || (ENDS_PROCESS.test(stringOf(call.args[0]) ?? '') && run.some(changesFiles))
}
