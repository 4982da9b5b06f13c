// What a plugin registers on the context of an agent that it did not create. That ends with the agent, and not with the plugin.
import { LISTEN } from '../cordis/api.js'
import { serviceBehind } from '../package/foreign.js'
import type { Link } from '../package/link.js'
import type { Call, Foreign, Site, Value } from '../package/values.js'
import { isInvocation } from '../summary/ops.js'
import { question, type Question } from './question.js'
import { mayBeReachedByUnload, wayTo } from './reach.js'
import { registersAt } from './registering.js'
import { beside, callsAt, callsOfDisposer, cordisCalls, isCordisCall, presentAt, registrationsOf, sourceOf, stringOf } from './sites.js'

const LISTS_AGENTS = /^agents\.(?:list|get|roots)$/

/** What dsh hands to the listeners of an agent's events. */
const payloadsOf: Question<void, Set<Value>> = question(new Set(), link => new Set(cordisCalls(link, ...LISTEN)
  .filter(({ args }) => stringOf(args[0])?.startsWith('agent/'))
  .flatMap(callsAt).flatMap(({ target }) => target?.args[0]?.values ?? [])))

function isOthersAgent(link: Link, value: Value): boolean {
  if (value.kind !== 'foreign') return false
  const { holder, key }: Foreign = value
  return payloadsOf(link).has(key === 'agent' ? holder! : value) || LISTS_AGENTS.test(serviceBehind(value)?.path ?? '')
}

/** The `agent` of `agent.ctx.tools.register(…)`. */
function ownerAt(site: Site): Site | undefined {
  const { op } = site
  if (op.kind === 'get' && op.key === 'ctx') return beside(site, op.subject)
  return op.kind === 'get' || isInvocation(op) ? ownerAt(sourceOf(beside(site, op.subject))) : undefined
}

function isLeftOnAgent(link: Link, call: Call): boolean {
  const { result } = call
  const owner = result?.kind === 'disposer' && !result.escapes ? ownerAt(call) : undefined
  const agents = owner ? presentAt(owner) : []
  if (agents.length === 0 || !agents.every(agent => isOthersAgent(link, agent))) return false
  // The effect around it is the one to report.
  const isInEffect = wayTo(link, call)?.calls.some(({ how, fiber }) => how === 'effect' && fiber?.kind === 'opaque')
  return isInEffect === false && !callsOfDisposer(link, result!).some(release => mayBeReachedByUnload(link, release))
}

export function agentRegistrationsOf(link: Link): Call[] {
  // An effect that only forgets the agent, or ends one of the plugin's own, does no harm after unload.
  const outlasts = (call: Call): boolean => call.how === 'call' && registersAt(link, call)
    && !(isCordisCall(call) && call.callee.fiber.kind === 'plugin')
  const effects = cordisCalls(link, 'effect')
    .filter(call => callsAt(call).some(({ how, target }) => how === 'effect' && target?.calls.some(outlasts)))
  const tied = registrationsOf(link).filter(({ origin }) => origin === 'tied').map(({ call }) => call)
  return [...cordisCalls(link, 'on'), ...effects, ...tied].filter(call => isLeftOnAgent(link, call))
}
