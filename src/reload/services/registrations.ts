// What tells one registration from another, and whether it is known to end with its caller.
import { DSH_DUPLICATE_ERRORS, DSH_REGISTRATIONS, type Binding } from '../../cordis/services.js'
import { isRecord } from '../../project/manifest.js'
import { latched, type Held, type Ledger } from '../watch/ledger.js'
import type { Origin } from '../watch/origins.js'

/** dsh's service table, with the project's own entries over it. */
export type Bindings = ReadonlyMap<string, Binding>

export function bindingsWith(own: Iterable<readonly [string, Binding]>): Bindings {
  return new Map([...DSH_REGISTRATIONS, ...own])
}

/** Tied methods that refuse a second registration of one name. The table has no need of these: they leak nothing. */
const TIED_DUPLICATE_ERRORS: ReadonlyMap<string, string> = new Map([
  ...[
    'agents.register', 'agents.setFactory', 'commands.register', 'llm.registerAdapter', 'llm.registerModelDiscovery',
    'sessionTitle.register', 'skills.registerProvider', 'subagents.registerProvider', 'systemPrompt.context', 'systemPrompt.section',
    'systemPrompt.variable', 'tools.register', 'typert.contexts.registerClient', 'typert.contexts.registerHost',
    'typert.lookups.register', 'typert.register', 'typert.remotes.register',
    'userQuestions.registerProvider', 'web.registerFetchProvider', 'web.registerSearchProvider',
  ].map(path => [path, 'is already registered'] as const),
  ['connection.rpc.handle', 'duplicate prefix route'],
  ['connection.rpc.intercept', 'already has an interceptor'],
  ['llm.registerConfigurableProviders', 'is already declared'],
  ['tools.presentAs', 'conflicts with'],
  ['typert.contexts.configureHost', 'is already configured'],
  ['typert.lookups.configure', 'is already configured'],
])

/** These take one object, whatever it is called. */
const SINGLE_SEATS = ['agents.setFactory', 'userQuestions.registerProvider']

/** Part of what the real service throws at a duplicate, where it throws. */
export function duplicateErrorOf(path: string): string | undefined {
  return DSH_DUPLICATE_ERRORS.get(path) ?? TIED_DUPLICATE_ERRORS.get(path)
}

const NAMING_FIELDS = ['kind', 'path', 'trigger', 'name', 'props', 'package', 'face', 'provider']

/** The name under which something is registered: empty where a service has one seat, and undefined where it cannot be told. */
export function keyOf(path: string, args: readonly unknown[]): string | undefined {
  const [first] = args
  if (typeof first === 'function' || args.length === 0 || SINGLE_SEATS.includes(path)) return ''
  if (Array.isArray(first)) return first.length > 0 ? keyOf(path, [first[0]]) : undefined
  if (typeof first === 'string') return args.filter(argument => typeof argument === 'string').join(' ')
  if (!isRecord(first)) return undefined
  const { id } = isRecord(first.manifest) ? first.manifest : first
  const parts = (id === undefined ? NAMING_FIELDS.flatMap(field => first[field]) : [id]).filter(part => typeof part === 'string')
  return parts.length > 0 ? parts.join(' ') : undefined
}

export function holdRegistration(ledger: Ledger, origin: Origin, path: string, state: Pick<Held, 'isAlive' | 'release' | 'advice'>): void {
  ledger.held.add({
    kind: 'registration',
    origin,
    rule: 'no-discarded-disposer',
    grace: 0,
    describe: () => `what was given to \`${path}\` is still registered`,
    maker: () => ledger.requesterOf(origin),
    ...state,
    isAlive: latched(state.isAlive),
  })
}

export const RETURN_DISPOSER = 'The service does not tie it to the plugin: return its disposer from a `ctx.effect`.'

/** A function, or an object with one: what a service would call later. */
export function isCallback(value: unknown): boolean {
  if (typeof value === 'function') return true
  return isRecord(value) && Object.values(Object.getOwnPropertyDescriptors(value)).some(member => typeof member.value === 'function')
}
