// Which code adds something to the application: a listener, an effect, a route, a tool, a command.
import { LISTEN, MOUNT, TIMERS } from '../cordis/api.js'
import { KOISHI_REGISTRATIONS } from '../cordis/members.js'
import type { Link } from '../package/link.js'
import type { Call, Frame, Site } from '../package/values.js'
import { question, type Question } from './question.js'
import { AT_ONCE } from './search.js'
import { callsAt, isCordisCall } from './sites.js'

const CORDIS_REGISTERS = ['effect', 'provide', ...LISTEN, ...MOUNT, ...TIMERS]
/** The methods of a service that is not in the table are known only by their names. */
const SOUNDS_LIKE_REGISTERING = /^\$?(?:register|add|on|use|subscribe|attach|install|mount|define|contribute|watch|cron)(?![a-z])/

function isRegistering({ callee, result, op }: Call): boolean {
  if (callee.kind !== 'foreign' || callee.origin !== 'service' || op.kind !== 'call') return false
  return result?.kind === 'disposer' || KOISHI_REGISTRATIONS.has(callee.path!) || SOUNDS_LIKE_REGISTERING.test(callee.key ?? '')
    || (callee.holder?.path === 'timer' && TIMERS.includes(callee.key!))
}

/** Whether the operation itself registers. */
export function isRegistration(site: Site): boolean {
  return callsAt(site).some(call => call.how === 'call' && (isCordisCall(call, ...CORDIS_REGISTERS) || isRegistering(call)))
}

const frameRegisters: Question<Frame, boolean> = question(false, (link, frame) => frame.calls.some(call => registersAt(link, call)))

/** Whether it does, or a function that it runs at once. */
export function registersAt(link: Link, site: Site): boolean {
  return isRegistration(site) || callsAt(site).some(({ how, target }) => target && AT_ONCE.includes(how) && frameRegisters(link, target))
}
