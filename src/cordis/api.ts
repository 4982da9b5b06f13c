// The names in Cordis's public API that the analysis knows.

/** Members of a context that lead to one of Cordis's own services. */
export type CoreService = 'registry' | 'events' | 'reflect'

export const LISTEN: readonly string[] = ['on', 'once']
export const MOUNT: readonly string[] = ['plugin', 'inject', 'using']
export const TIMERS: readonly string[] = ['setTimeout', 'setInterval', 'timeout', 'interval']
/** These give another view of the same Fiber. */
export const DERIVE: readonly string[] = ['extend', 'isolate', 'intercept']
const DISPATCH = ['emit', 'parallel', 'serial', 'bail', 'waterfall']

/** The methods of each core service. A context forwards all but the registry's own bookkeeping. */
export const CORE_METHODS: Readonly<Record<CoreService, readonly string[]>> = {
  registry: [...MOUNT, 'delete'],
  events: [...LISTEN, ...DISPATCH],
  reflect: ['get', 'set', 'provide', 'accessor', 'mixin'],
}

export const CONTEXT_METHODS: ReadonlySet<string> = new Set([
  'effect', ...MOUNT, ...CORE_METHODS.events, ...CORE_METHODS.reflect, ...TIMERS, ...DERIVE,
])

export const FIBER_METHODS: ReadonlySet<string> = new Set(['effect', 'update', 'await', 'restart'])

/** What a plugin reads from its context, besides methods and dsh services. The second row is Koishi's. */
export const CONTEXT_PROPERTIES: ReadonlySet<string> = new Set([
  'root', 'fiber', 'events', 'registry', 'reflect', 'logger', 'baseUrl', 'loader', 'timer',
  'command', 'middleware', 'database', 'model', 'i18n', 'http', 'bots', 'before', 'console', 'server', 'scope', 'baseDir',
])

/** Keys that stand beside `apply`, in a module or an object. */
export const PLUGIN_KEYS: ReadonlySet<string> = new Set([
  'apply', 'name', 'inject', 'Config', 'provide', 'intercept', 'using', 'reusable', 'usage', 'filter', 'schema',
])

/** Cordis 3 emits these; Cordis 4 never does. */
export const LEGACY_EVENTS: readonly string[] = ['dispose', 'ready', 'fork']
export const LEGACY_METHODS: readonly string[] = ['start', 'stop']

/** Cordis's own events, and dsh's, are named `namespace/name`. */
export const EVENT_NAMESPACES: readonly string[] = [
  'internal', 'loader', 'agent', 'session', 'tools', 'llm', 'subagent', 'system-prompt', 'settings',
]

export const UPDATE_EVENT = 'internal/update'

/** What the analysis calls the values of each exported type. */
export type TypeKind = 'context' | 'fiber' | 'scope' | CoreService

export const CORE_TYPES: ReadonlyMap<string, TypeKind> = new Map([
  ['Context', 'context'],
  ['Fiber', 'fiber'],
  ['EffectScope', 'fiber'],
  ['ForkScope', 'fiber'],
  ['MainScope', 'fiber'],
  ['RegistryService', 'registry'],
  ['Registry', 'registry'],
  ['EventsService', 'events'],
  ['Lifecycle', 'events'],
])
