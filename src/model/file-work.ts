// Work that only writes, moves or removes files, and so ends by itself.
import type { Link } from '../package/link.js'
import { platformPathOf, type Call, type Frame, type Site } from '../package/values.js'
import { calleeNameOf, opsOf, receiverOf } from '../summary/ops.js'
import type { Op } from '../summary/vocabulary.js'
import { isLogging } from './releases.js'
import { shapeAt } from './shapes.js'
import { beside, directCallsAt, sitesIn, sourceOf } from './sites.js'
import { loopsOnOutsideState } from './stalls.js'

/** Functions of `fs/promises` that end by themselves. Opening or reading a pipe need not. */
const FILE_WORK = /^fs(?:\/|\.)promises\.(?:(?:append|write|copy)File|rename|rm(?:dir)?|unlink|mkdir|l?stat|chmod|truncate|access)$/

/** What is written may be a stream, which ends only when its source does. */
function isBriefFileCall(link: Link, call: Call): boolean {
  const path = platformPathOf(call.callee) ?? ''
  const data = /(?:append|write)File$/.test(path) && call.op.operands[1] ? beside(call, call.op.operands[1]) : undefined
  const isText = !data || shapeAt(link, data) === 'primitive' || /^(?:join|toString|stringify)$/.test(calleeNameOf(sourceOf(data).op))
  return isText && FILE_WORK.test(path)
}

/** Whether all that a call waits for is in sight, and is work on files, so that waiting for it cannot hang. */
export function isOnlyFileWork(link: Link, site: Site, seen: readonly Frame[] = []): boolean {
  const earlier = receiverOf(site.op, 'catch')
  const isBrief = (frame: Frame): boolean => !seen.includes(frame) && !frame.fn.isGenerator && !loopsOnOutsideState(link, frame)
    && sitesIn(frame, 'await', 'return').map(({ op }) => ({ frame, op: op.subject }))
      .every(each => each.op.kind === 'literal' || each.op.kind === 'await' || isOnlyFileWork(link, each, [...seen, frame]))
  const waitsForNothing = (op: Op): boolean => op.kind === 'function'
    && opsOf(op.detail, 'await', 'return').every(({ subject }) => subject.kind === 'literal' || isLogging(subject))
  if (earlier) return site.op.operands.every(waitsForNothing) && isOnlyFileWork(link, beside(site, earlier), seen)
  const calls = site.op.kind === 'call' ? directCallsAt(site) : []
  return calls.length > 0 && calls.every(call => call.target ? isBrief(call.target) : isBriefFileCall(link, call))
}
