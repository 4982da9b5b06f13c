// Child processes that are killed by their id, and not through their handle.
import type { Link } from '../package/link.js'
import type { Call, Foreign, Site } from '../package/values.js'
import { calleeNameOf, textOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { question, type Question } from './question.js'
import { mayBeReachedByUnload } from './reach.js'
import { beside, sitesOf, valuesAt } from './sites.js'

/** Signal 0 only asks whether the process is there. */
const isKill = (op: Op): boolean => /kill/i.test(calleeNameOf(op)) && op.operands[1]?.detail !== 0

/** The call that an id is written into, as in `process.kill(-child.pid)`. */
function killTaking({ user }: Op): Op | undefined {
  return user?.kind === 'compute' ? killTaking(user) : user && isKill(user) ? user : undefined
}

/** An id is a number, which may get anywhere: through a Set, a file or a command line. */
const killsOnUnload: Question<void, Call[]> = question([], link => link.outwardCalls.filter(call => {
  const { op, receiver } = call
  const isOfHandle = receiver?.kind === 'foreign' && receiver.origin === 'result'
  const runsKill = /^(?:exec|spawn)/.test(calleeNameOf(op)) && /kill/i.test(textOf(op))
  return ((isKill(op) && !isOfHandle) || runsKill) && mayBeReachedByUnload(link, call)
}))

export function killsByPid(link: Link, child: Foreign): Site[] {
  const reads = link.files.flatMap(({ members }) => members.get('pid') ?? []).flatMap(op => sitesOf(link, op))
    .filter(site => valuesAt(beside(site, site.op.subject)).includes(child))
  const written = reads.flatMap(read => {
    const kill = killTaking(read.op)
    return kill ? [beside(read, kill)] : []
  })
  return reads.length === 0 ? [] : [...written, ...killsOnUnload(link)]
}
