// Services that are there whenever another is, and those that are there before any plugin.

/** What the provider of a dsh service itself injects, in the release that `DSH_VERSION` names. */
export const DSH_SERVICE_NEEDS: ReadonlyMap<string, readonly string[]> = new Map(Object.entries({
  agentLoop: ['agents', 'llm', 'sessions', 'systemPrompt', 'tools'],
  agentTeams: ['agents', 'sessionPersistence', 'sessions', 'subagents'],
  apiProxy: [
    'agentDefaultModel', 'agents', 'attachments', 'directoryPicker', 'llm', 'sessionQuery', 'sessions', 'subagents', 'tools',
    'userQuestions', 'workspaceRegistry',
  ],
  authorization: ['credentials'],
  clientModules: ['webServer'],
  commandUi: ['inputTriggers', 'remote', 'remote.commands', 'sessions'],
  conversation: [
    'connection', 'conversationEvents', 'conversationViews', 'layout', 'locale', 'remote', 'sessions', 'settingsScope', 'slots',
    'workspaces',
  ],
  dynamicCordisRunner: ['tools'],
  goals: ['agents'],
  inputTriggers: ['sessions'],
  messageFeedback: ['sessionPersistence', 'sessions', 'storageDomain'],
  modelDirectories: ['connection', 'remote', 'sessions'],
  permissionPresets: ['approval', 'sessions', 'shell'],
  planMode: ['systemPrompt', 'tools'],
  sessionProjectionCache: ['sessionPersistence', 'sessionProjections', 'sessions', 'storageDomain'],
  sessionQuery: ['sessions'],
  sessionReferenceResolver: ['sessionQuery'],
  sessionTitle: ['sessions'],
  // One plugin provides all three, and `slots` last.
  slots: ['connection', 'remote', 'remote.commands', 'sessions', 'typert', 'workspaces'],
  toolResultPruner: ['tokenMeter'],
  tools: ['systemPrompt'],
  typertGateway: ['typert'],
  workspaceRegistry: ['sessionPersistence', 'storageDomain'],
}))

/** What Koishi's own context provides when it is made. */
export const KOISHI_ROOT_SERVICES: ReadonlySet<string> = new Set([
  '$commander', '$filter', '$processor', 'bots', 'http', 'i18n', 'koishi', 'loader', 'logger', 'model', 'permissions', 'schema', 'timer',
])

/** Services that Koishi's plugins provide, and that code commonly tests for without declaring them. */
export const KOISHI_PLUGIN_SERVICES: ReadonlySet<string> = new Set([
  'assets', 'cache', 'canvas', 'console', 'cron', 'ffmpeg', 'monetary', 'notifier', 'puppeteer', 'server', 'translator',
])

/** dsh's classes are named after the service that they provide, by package or by class, except for these. */
export const DSH_OTHER_NAMES: ReadonlyMap<string, RegExp> = new Map([['shell', /bash|pwsh/], ['modelDirectories', /modeldirectory/]])
