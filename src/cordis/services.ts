/** Whether the registration ends with the calling Fiber (`tied`), or only when its disposer is called (`untied`). */
export type Binding = 'tied' | 'untied'

/** The source of deepseek-ai/deepseek-harness that the table was read from. */
export const DSH_VERSION = { version: '0.1.1-rc.2', commit: 'b150a551b8d465e31e418e1b2eaf5e79bbb7d28e' } as const

/** The methods of one service that register something and return its disposer, by their path from the service. */
interface Methods {
  /** Tied, and the result is the very function that `ctx.effect` returned. */
  exact?: string[]
  /** Tied, and the result is a wrapper or a promise. */
  wrapped?: string[]
  /** Untied, each with a part of the error that registering again throws, or null where nothing is thrown. */
  untied?: Record<string, string | null>
}

// Left out, since every loaded plugin can read them without `inject`: Cordis's own members, `loader` (its Fiber is an
// ancestor of every entry), the accessor `agent`, and what the launcher provides on the root context (`appExit`,
// `cmdlineArgs`, `dshHomePath`, `launchEnvironment`, `configuredAgentIdentities`).
// A name that the host and the browser both provide has one entry: no method of theirs disagrees.
const SERVICES: Record<string, Methods> = {
  // Host
  agentDefaultModel: {},
  agentLoop: {},
  agentPresets: {},
  agents: { exact: ['register', 'setFactory'], untied: { enter: 'is already registered' } },
  agentTeams: {},
  apiProxy: {},
  approval: {},
  attachments: {},
  authorization: { wrapped: ['registerFlow'] },
  clientModules: { untied: { onGraphChanged: null, onRebuilt: null } },
  codeRuntime: {},
  commands: { exact: ['register'] },
  compaction: {},
  credentials: {},
  directoryPicker: {},
  e2b: {},
  fileReferences: {},
  fs: {},
  goals: {},
  headlessStartup: {},
  hmr: { wrapped: ['registerConfig'] },
  // `register` does open an effect, but on the service's own Fiber.
  invariants: { untied: { register: 'is already registered' } },
  jobs: { exact: ['attachController', 'onJobDone', 'onJobsChanged'] },
  llm: { wrapped: ['registerAdapter', 'registerConfigurableProviders', 'registerModelDiscovery'] },
  lsp: { wrapped: ['registerProvider'] },
  messageFeedback: {},
  permissionPresets: {},
  planMode: {},
  pluginInventory: {},
  sandbox: {},
  sandboxPolicy: {},
  sessionPersistence: {},
  sessionProjectionCache: {},
  sessionProjections: { wrapped: ['onChanged', 'register'] },
  sessionQuery: {},
  sessionReferenceResolver: {},
  sessionTelemetry: {},
  sessionTitle: { exact: ['register'] },
  // `register` ends with the caller, but returns a settings scope and no disposer.
  settings: {},
  shell: {},
  shellEnv: { wrapped: ['register'] },
  skills: { exact: ['register', 'registerProvider'] },
  spillStore: {},
  storage: { untied: { 'backend.register': 'is already registered', 'mount': 'is already mounted' } },
  storageDomain: {},
  subagents: { exact: ['registerContinuableSetup', 'registerProvider'] },
  subprocess: {},
  systemPrompt: { exact: ['context', 'section', 'suppressRuntimeContext', 'tools', 'variable'] },
  terminals: { wrapped: ['registerBackend'] },
  tokenMeter: {},
  toolResultPruner: {},
  tools: { exact: ['guard', 'presentAs', 'register', 'restrict'] },
  typertGateway: {},
  userQuestions: { wrapped: ['registerProvider'] },
  web: { wrapped: ['registerFetchProvider', 'registerSearchProvider'] },
  webRuntime: {},
  webServer: {
    untied: {
      // The text goes on with the route's kind: `exact route "/status"` or `prefix route "/api"`.
      register: 'webserver: duplicate',
      registerFallback: 'fallback already registered',
      registerUpgrade: 'duplicate upgrade route',
      tapIndex: null,
    },
  },
  webStartup: {},
  workflowEngine: {},
  workspaceRegistry: {},

  // Host and browser
  connection: { exact: ['rpc.handle', 'rpc.intercept'], untied: { 'hostDescription.subscribe': null } },
  cordisInspect: { untied: { register: 'is already registered' } },
  dynamicCordisRunner: { untied: { subscribe: null } },
  sessions: { untied: { 'enter': 'already exists', 'list.subscribe': null, 'provide': 'sessions.provide: duplicate' } },
  // `timeout` and `interval` return a disposer only when they are given a callback.
  timer: { exact: ['setInterval', 'setTimeout'] },
  typert: {
    exact: [
      'contexts.configureHost', 'contexts.registerClient', 'contexts.registerHost', 'contexts.subscribe', 'local.subscribe',
      'lookups.configure', 'lookups.register', 'lookups.subscribe', 'register', 'remotes.register', 'remotes.subscribe',
    ],
  },

  // Browser
  chatFileMentions: {},
  commandUi: { wrapped: ['decorate', 'register'], untied: { bindComposerFocus: null } },
  conversation: {},
  conversationEvents: { wrapped: ['register', 'registerFallback'], untied: { subscribe: null } },
  conversationViews: { wrapped: ['register'], untied: { subscribe: null } },
  inputTriggers: { untied: { registerSource: 'is already registered' } },
  layout: {},
  locale: { untied: { register: 'already has locale', subscribe: null } },
  modelDirectories: {},
  modules: {},
  remote: { wrapped: ['$mount', '$on'] },
  sessionLogDownload: {},
  settingsSchema: {},
  settingsScope: {},
  slots: { exact: ['register'], wrapped: ['inject'], untied: { onEntryError: null, subscribe: null } },
  theme: { untied: { overrideTokens: null, register: 'is already registered' } },
  uiRenderer: {},
  workspaces: { untied: { 'list.subscribe': null } },
}

const METHODS = Object.entries(SERVICES).flatMap(([service, { exact = [], wrapped = [], untied = {} }]) => [
  ...exact.map(method => ({ path: `${service}.${method}`, kind: 'exact', error: null })),
  ...wrapped.map(method => ({ path: `${service}.${method}`, kind: 'wrapped', error: null })),
  ...Object.entries(untied).map(([method, error]) => ({ path: `${service}.${method}`, kind: 'untied', error })),
])

/** Services that a dsh plugin provides, so that reading one needs `inject`. */
export const DSH_SERVICES: ReadonlySet<string> = new Set(Object.keys(SERVICES))

/** Methods that register something and return its disposer (or a promise of it), by their path from the context. */
export const DSH_REGISTRATIONS: ReadonlyMap<string, Binding> = new Map(
  METHODS.map(({ path, kind }) => [path, kind === 'untied' ? 'untied' : 'tied']),
)

/** The `tied` registrations whose result is the very disposer on the Fiber's list, which an effect can adopt. */
export const DSH_EXACT_DISPOSERS: ReadonlySet<string> = new Set(METHODS.filter(({ kind }) => kind === 'exact').map(({ path }) => path))

/** Part of what the second registration throws after an `untied` one has leaked, where it throws. */
export const DSH_DUPLICATE_ERRORS: ReadonlyMap<string, string> = new Map(
  METHODS.flatMap(({ path, error }) => error === null ? [] : [[path, error]]),
)
