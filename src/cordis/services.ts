/** Whether the registration ends with the calling Fiber (`tied`), or only when its disposer is called (`untied`). */
export type Binding = 'tied' | 'untied'

/** Services that a dsh plugin provides, so that reading one needs `inject`. */
export const DSH_SERVICES: ReadonlySet<string> = new Set([
  'webServer', 'locale', 'tools', 'commands', 'settings', 'systemPrompt', 'llm', 'subagents', 'sessions', 'agents',
  'connection', 'directoryPicker', 'slots', 'typert', 'remote',
])

/** Methods that register something and return its disposer, by their path from the context. */
export const DSH_REGISTRATIONS: ReadonlyMap<string, Binding> = new Map([
  ['webServer.register', 'untied'],
  ['locale.register', 'untied'],
  ['tools.register', 'tied'],
])

/** The `tied` registrations whose result is the very disposer on the Fiber's list, which an effect can adopt. */
export const DSH_EXACT_DISPOSERS: ReadonlySet<string> = new Set(['tools.register'])

/** What the second registration throws after an `untied` one has leaked, where it throws. */
export const DSH_DUPLICATE_ERRORS: ReadonlyMap<string, string> = new Map([['webServer.register', 'duplicate route']])
