import { isExemptMember } from './members.js'
import { PUBLISHED_METHODS, PUBLISHED_ROOT_MEMBERS, PUBLISHED_SERVICES } from './published.js'

/** Whether the registration ends with the calling Fiber (`tied`), or only when its disposer is called (`untied`). */
export type Binding = 'tied' | 'untied'

/** The last release of deepseek-ai/deepseek-harness whose source was read whole. Single entries come from later commits. */
export const DSH_VERSION = { version: '0.1.1-rc.2', commit: 'b150a551b8d465e31e418e1b2eaf5e79bbb7d28e' } as const

/** What the methods of one service return, by their path from the service. All but `objects` return a disposer. */
interface Methods {
  /** Tied, and the result is the very function that `ctx.effect` returned. */
  exact?: string[]
  /** Tied, and the result is a wrapper or a promise. */
  wrapped?: string[]
  /** Untied, each with a part of the error that registering again throws, or null where nothing is thrown. */
  untied?: Record<string, string | null>
  /** The result is an object or a promise of one, and no disposer. */
  objects?: string[]
}

// A name that the host and the browser both provide has one entry: no method of theirs disagrees.
const SERVICES: Record<string, Methods> = {
  // Host
  // In later releases the effect of `register` is async: its result is still exact, but what awaiting it gives is not.
  agents: { exact: ['register', 'setFactory'], untied: { enter: 'is already registered' }, objects: ['create', 'resume'] },
  authorization: { wrapped: ['registerFlow'] },
  browserUse: { exact: ['register'] },
  clientModules: { untied: { onGraphChanged: null, onRebuilt: null } },
  commands: { exact: ['register'], untied: { registerFileReceiptResolver: 'is already registered' } },
  computerUse: { exact: ['register'] },
  deepseekLlmApiExtensions: { exact: ['register', 'registerHeader'] },
  fileUploads: { untied: { registerAgentResolver: 'is already registered' } },
  hmr: { wrapped: ['registerConfig'] },
  // `register` does open an effect, but on the service's own Fiber.
  invariants: { untied: { register: 'is already registered' } },
  jobs: { exact: ['attachController', 'onJobDone', 'onJobsChanged'] },
  llm: { wrapped: ['registerAdapter', 'registerConfigurableProviders', 'registerModelDiscovery'] },
  lsp: { wrapped: ['registerProvider'] },
  mcpResources: { exact: ['register'] },
  // Later releases return a promise of an object from `register`. It is tied in all.
  sessionProjections: { wrapped: ['onChanged', 'register'] },
  sessionTitle: { exact: ['register'] },
  settings: { untied: { configure: 'is already configured' }, objects: ['register'] },
  shellEnv: { wrapped: ['register'] },
  skills: { exact: ['register', 'registerProvider'] },
  speechToText: { untied: { register: 'Speech provider already registered' } },
  storage: { untied: { 'backend.register': 'is already registered', 'mount': 'is already mounted' } },
  storageDomain: { objects: ['open'] },
  subagents: { exact: ['registerContinuableSetup', 'registerProvider'] },
  subprocess: { objects: ['spawn'] },
  systemPrompt: { exact: ['context', 'section', 'suppressRuntimeContext', 'tools', 'variable'] },
  terminals: { wrapped: ['registerBackend'] },
  tools: { exact: ['guard', 'presentAs', 'register', 'restrict'] },
  userQuestions: { wrapped: ['registerProvider'] },
  web: { wrapped: ['registerFetchProvider', 'registerSearchProvider'] },
  webhookRuntime: { wrapped: ['register'] },
  webServer: {
    untied: {
      // The text goes on with the route's kind: `exact route "/status"` or `prefix route "/api"`.
      register: 'webserver: duplicate',
      registerFallback: 'fallback already registered',
      registerUpgrade: 'duplicate upgrade route',
      tapIndex: null,
    },
  },

  // Host and browser
  connection: { exact: ['fetch.register', 'rpc.handle', 'rpc.intercept'], untied: { 'hostDescription.subscribe': null } },
  cordisInspect: { untied: { register: 'is already registered' } },
  dynamicCordisRunner: {
    untied: { 'activeRuns.subscribe': null, 'lastRunError.subscribe': null, 'renderFailures.subscribe': null, 'subscribe': null },
  },
  sessions: {
    untied: {
      'currentProvideInfo.subscribe': null,
      'enter': 'already exists',
      'list.subscribe': null,
      'provide': 'sessions.provide: duplicate',
    },
  },
  // `timeout` and `interval` return a disposer only when they are given a callback.
  timer: { exact: ['setInterval', 'setTimeout'] },
  typert: {
    exact: [
      'contexts.configureHost', 'contexts.registerClient', 'contexts.registerHost', 'contexts.subscribe', 'local.subscribe',
      'lookups.configure', 'lookups.register', 'lookups.subscribe', 'register', 'remotes.register', 'remotes.subscribe',
    ],
  },

  // Browser
  commandUi: { wrapped: ['decorate', 'register'], untied: { bindComposerFocus: null } },
  configForms: { untied: { whileServed: null } },
  contextMenus: { untied: { register: 'Duplicate menu contribution' } },
  conversationEvents: { wrapped: ['register', 'registerFallback'], untied: { subscribe: null } },
  conversationViews: { wrapped: ['register'], untied: { subscribe: null } },
  documentPreviews: { untied: { register: 'duplicate implementation', subscribe: null } },
  inputTriggers: { untied: { registerSource: 'is already registered' } },
  locale: { untied: { addLanguage: 'is already registered', register: 'already has locale', subscribe: null } },
  remote: { wrapped: ['$mount', '$on'] },
  resources: { untied: { register: 'already has a provider' } },
  scriptRealms: { exact: ['register'] },
  sessionLogDownload: { untied: { 'store.subscribe': null } },
  settingsScope: { objects: ['bind'] },
  shortcuts: {
    untied: {
      'catalog.subscribe': null,
      'config.subscribe': null,
      'fixedCatalog.subscribe': null,
      'observeFixedInput': null,
      'register': 'Duplicate shortcut command',
      'registerFixed': 'Duplicate shortcut command',
    },
  },
  sidebarRight: { untied: { registerCloseHandler: 'close handler already registered' } },
  sidebarRightTabs: { untied: { register: 'is already registered', subscribe: null } },
  slots: { exact: ['register'], wrapped: ['inject', 'provideRoot'], untied: { onEntryError: null, subscribe: null } },
  theme: { untied: { overrideTokens: null, register: 'is already registered' } },
  uiRenderer: { untied: { mount: null } },
  workspaces: { untied: { 'list.subscribe': null } },
}

/** Services that published.ts lacks, and of which only the name is known. `config` is one in the browser of the latest commits alone. */
const OTHER_SERVICES = [
  'accountSignIn', 'accountUi', 'actionCards', 'agentTeams', 'claudeCodeMods', 'cliAccounts', 'config', 'configEditor',
  'connectorAccounts', 'cotTranslation', 'credentialsController', 'cuaAccess', 'cuaPrograms', 'deepseekAccount', 'deepseekAuth',
  'deepseekChatImport', 'directoryPickerController', 'e2b', 'feedbackUi', 'fileActions', 'fileDrag', 'fileUpload', 'forge',
  'forgeChanges', 'forgePanel', 'forgeSession', 'inspector', 'jobController', 'liveshareShares', 'mcpAccounts', 'mcpClientHost',
  'mcpManager', 'mcpServers', 'officeKit', 'officeToPdf', 'otel', 'pluginChanges', 'pluginManager', 'pluginMarket', 'pluginNavigation',
  'pluginRecommendations', 'pluginRegistryProbe', 'productAnalytics', 'productTelemetry', 'ptcRuntime', 'remoteAccess',
  'remoteConnection', 'schedule', 'sessionController', 'sessionFeedback', 'sessionFileReferences', 'sessionLogDeepSeek',
  'sessionSkillCatalog', 'sessionStatus', 'settingsController', 'speechController', 'ssh', 'subagentModelSelection', 'terminalController',
  'timeline', 'translator', 'uiConversation', 'uiSession', 'uiWorkspace', 'upstreamSkills', 'userQuestionPanels', 'webApp',
  'webTerminals', 'workingDirectory', 'workspaceChanges', 'workspaceController', 'workspaceFiles', 'worktrees',
]

/** Methods that return an object, or a promise of one, in every known release. An effect that returns it is invalid. */
export const DSH_OBJECT_RESULTS: ReadonlySet<string> = new Set(
  Object.entries(SERVICES).flatMap(([service, { objects = [] }]) => objects.map(method => `${service}.${method}`)),
)

const READ_METHODS = Object.entries(SERVICES).flatMap(([service, { exact = [], wrapped = [], untied = {} }]) => [
  ...exact.map(method => ({ path: `${service}.${method}`, kind: 'exact', error: null })),
  ...wrapped.map(method => ({ path: `${service}.${method}`, kind: 'wrapped', error: null })),
  ...Object.entries(untied).map(([method, error]) => ({ path: `${service}.${method}`, kind: 'untied', error })),
])

/** A published method that nobody has read counts only where its code shows that it is tied. */
const DERIVED_METHODS = Object.entries(PUBLISHED_METHODS)
  .filter(([path, kind]) => kind !== 'unread' && !DSH_OBJECT_RESULTS.has(path) && !READ_METHODS.some(method => method.path === path))
  .map(([path, kind]) => ({ path, kind, error: null }))

const METHODS = [...READ_METHODS, ...DERIVED_METHODS]

/** Services that a dsh plugin provides, so that reading one needs `inject`. */
export const DSH_SERVICES: ReadonlySet<string> = new Set([...Object.keys(SERVICES), ...OTHER_SERVICES, ...PUBLISHED_SERVICES])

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

/** What a plugin may read without `inject` on some dsh, in the host or the browser, besides Cordis's own members. */
export const DSH_ROOT_MEMBERS: ReadonlySet<string> = new Set([
  ...PUBLISHED_ROOT_MEMBERS,
  // From later commits.
  'appReady', 'dshPath', 'invocation', 'pluginPackages', 'profileContext',
])

/** Services under which others are provided, as `remote.commands` is, each with the members that are its own. */
export const DSH_NAMESPACED_SERVICES: ReadonlyMap<string, ReadonlySet<string>> = new Map([
  ['remote', new Set([
    '$dispatch', '$mount', '$on', 'ctx', 'disposeNamespace', 'enqueue', 'install', 'installDirect', 'installScoped', 'invoke',
    'invokeMethod', 'listeners', 'mountContribution', 'mutations', 'name', 'namespace', 'namespaces', 'ownerCtx', 'subscriptions',
    'validateContribution',
  ])],
])

/** The service that `ctx.<service>.<member>` reads, such as `remote.commands`. Undefined for a member of the service itself. */
export function namespacedServiceOf(service: string, member: string): string | undefined {
  const own = DSH_NAMESPACED_SERVICES.get(service)
  // dsh starts the names of the service's public members with `$`, also of those that it adds later.
  const isOwn = !own || own.has(member) || member.startsWith('$') || member in Object.prototype || isExemptMember(member)
  return isOwn ? undefined : `${service}.${member}`
}
