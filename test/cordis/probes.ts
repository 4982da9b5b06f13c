// How to call each registration and how to see it afterwards. What should happen is the table's to say.
import { Context } from '@deepseek-ai/cordis'
import Gateway from '@deepseek-ai/dsh-api-gateway'
import type { Side, Untyped } from './dsh.js'

export interface Probe {
  side: Side
  path: string
  args: (ctx: Untyped) => unknown[]
  /** Whether the registration is in force. */
  isLive: (root: Untyped) => boolean | Promise<boolean>
  /** Sets up, on the root, what the call depends on. */
  prepare?: (root: Untyped) => unknown
  /** The method accepts only a context made by `createScope`. */
  scoped?: boolean
}

const ID = 'probe'
export const SCOPE_KEY = {}

let calls = 0
/** The callback in every registration, which makes it recognisable in a service's state. */
function mark(): void {
  calls++
}

/** Whether a service's own state refers to the value. Contexts are not entered, as they lead to everything. */
function holds(state: unknown, value: unknown, seen = new Set<unknown>()): boolean {
  if (state === value) return true
  if (typeof state !== 'object' || state === null || seen.has(state) || Context.is(state)) return false
  seen.add(state)
  const children = state instanceof Map || state instanceof Set
    ? [...state.entries()].flat()
    : Object.values(Object.getOwnPropertyDescriptors(state)).map(descriptor => descriptor.value)
  return children.some(child => holds(child, value, seen))
}

type Recipe = unknown[] | Partial<Omit<Probe, 'side' | 'path'>> & { find?: unknown }

/** A bare array is the arguments. Unless `isLive` is given, the service is searched for `find`, or else for `mark`. */
function probes(side: Side, recipes: Record<string, Recipe>): Probe[] {
  return Object.entries(recipes).map(([path, recipe]) => {
    const { find = mark, ...rest }: Exclude<Recipe, unknown[]> = Array.isArray(recipe) ? { args: () => recipe } : recipe
    const isLive = (root: Untyped) => holds(root.get(path.split('.')[0]), find)
    return { side, path, args: () => [mark], isLive, ...rest }
  })
}

/** For a store that keeps its listeners in a closure: changes it, and sees who hears. */
function hearsChange(service: string): Probe['isLive'] {
  return async root => {
    const before = calls
    const { list } = root.get(service)
    list.set({ ...list.getSnapshot() })
    await new Promise(resolve => setImmediate(resolve))
    return calls > before
  }
}

function tool(name: string) {
  return { name, description: name, parameters: { type: 'object' }, output: { schema: { type: 'string' }, render: () => [] }, execute: mark }
}

function agent(ctx: Untyped) {
  return { id: ID, session: { id: ID }, ctx, mark }
}

const SLOT = 'probe.slot'

function declareSlot(root: Untyped): void {
  root.slots.register({ name: 'root', children: { [SLOT]: { kind: 'single', scope: 'root' } } }, () => null)
}

const wire = { wire: 'id', wireTypeSymbol: 'Id', resolve: mark }

// The host and the browser load separate builds of this service.
const TYPERT: Record<string, Recipe> = {
  'typert.contexts.configureHost': { args: () => [ID, mark], find: ID },
  'typert.contexts.registerClient': [ID, { identity: mark }],
  'typert.contexts.registerHost': [ID, wire],
  'typert.contexts.subscribe': [mark],
  'typert.local.subscribe': [mark],
  'typert.lookups.configure': { args: () => [ID, mark], find: ID },
  'typert.lookups.register': [ID, { ...wire, parameter: ID, hostTypeSymbol: 'Probe' }],
  'typert.lookups.subscribe': [mark],
  'typert.register': [{ package: ID, face: 'host', schemas: [], invocations: [], model: { mark } }],
  'typert.remotes.register': { args: () => [{ package: ID, descriptors: [] }], find: ID },
  'typert.remotes.subscribe': [mark],
}

const HOST: Record<string, Recipe> = {
  ...TYPERT,
  'agents.enter': { args: ctx => [agent(ctx)] },
  'agents.register': { args: ctx => [agent(ctx)] },
  'agents.setFactory': [{ createAgent: mark }],
  'commands.register': [{ name: ID, description: ID, handler: mark }],
  'connection.rpc.handle': {
    args: () => ['/probe', mark, { authority: 'loopback' }],
    isLive: root => holds(root.webServer, '/probe'),
  },
  'connection.rpc.intercept': {
    args: () => ['/api', mark, mark, { authority: 'loopback' }],
    // There is one seat, and the gateway has taken it.
    prepare: root => Promise.all([...root.registry.get(Gateway).fibers].map(fiber => fiber.dispose())),
  },
  'cordisInspect.register': [{ manifest: { id: ID, description: ID, methods: [] }, query: mark }],
  'invariants.register': { args: () => [ID, () => {}], find: ID },
  'llm.registerAdapter': [[ID], { providerInfo: (id: string) => ({ id, name: id }), providerRetryPolicy: mark }],
  'llm.registerConfigurableProviders': { args: () => [[{ provider: ID, displayName: ID, settingsNs: ID, settingsPath: [] }]], find: ID },
  'llm.registerModelDiscovery': [ID, mark],
  'sessionProjections.onChanged': [mark],
  'sessionProjections.register': { args: () => [{ key: ID, stateVersion: 0, init: mark, apply: mark }], find: ID },
  // A second store makes the session, because the first would refuse a known id before `enter` is reached.
  'sessions.enter': { args: ctx => [new ctx.sessions.constructor(new Context()).prepare(ID)], find: ID },
  'sessionTitle.register': [{ id: ID, automatic: 'first-prompt', generate: mark }],
  'skills.register': { args: () => [{ name: ID, description: ID, content: '' }], find: ID },
  'skills.registerProvider': [() => ({ name: ID, list: mark })],
  'storage.backend.register': [ID, { close: mark }],
  'storage.mount': [ID, { mark }],
  'subagents.registerContinuableSetup': [mark],
  'subagents.registerProvider': [{ name: ID, start: mark }],
  'systemPrompt.context': [{ name: ID, order: 0, text: mark }],
  'systemPrompt.section': [{ name: ID, order: 0, text: mark }],
  'systemPrompt.suppressRuntimeContext': {
    args: () => [],
    prepare: root => root.systemPrompt.context({ name: ID, order: 0, text: 'some context' }),
    isLive: async root => !holds(await root.systemPrompt.assemble(), 'some context'),
  },
  'systemPrompt.tools': [mark],
  'systemPrompt.variable': [ID, mark],
  'tools.guard': [mark],
  'tools.presentAs': { scoped: true, args: () => ['native'], find: SCOPE_KEY },
  'tools.register': [tool(ID)],
  'tools.restrict': {
    scoped: true,
    args: () => [{ deny: [ID] }],
    prepare: root => root.tools.register(tool(ID)),
    isLive: root => root.tools.get(ID, SCOPE_KEY) === undefined,
  },
  'userQuestions.registerProvider': [{ ask: mark }],
  'web.registerFetchProvider': [{ id: ID, fetch: mark }],
  'web.registerSearchProvider': [{ id: ID, search: mark }],
  'webServer.register': {
    args: () => [{ kind: 'exact', path: '/probe', handler: (_: unknown, response: Untyped) => response.end() }],
    isLive: async root => (await fetch(`http://127.0.0.1:${root.webServer.port}/probe`, { method: 'HEAD' })).ok,
  },
  'webServer.registerFallback': [mark],
  'webServer.registerUpgrade': [{ path: '/probe', handler: mark }],
  'webServer.tapIndex': [mark],
}

const BROWSER: Record<string, Recipe> = {
  ...TYPERT,
  'conversationEvents.register': [{ kind: ID, match: mark }],
  'conversationEvents.registerFallback': [{ kind: ID, target: ID, buildViewNode: mark }],
  'conversationEvents.subscribe': [mark],
  'conversationViews.register': [{ target: ID, create: () => ({ empty: null, replace: () => null, apply: () => null }), mark }],
  'conversationViews.subscribe': [mark],
  'inputTriggers.registerSource': [{ trigger: '/', name: ID, candidates: mark }],
  'locale.register': {
    args: () => [ID, { en: { key: 'text' }, zh: { key: 'text' } }],
    isLive: root => root.locale.bind(ID)('key') === 'text',
  },
  'locale.subscribe': [mark],
  'remote.$mount': { args: () => [{ package: ID, descriptors: [] }], isLive: root => holds(root.typert, ID) },
  'remote.$on': ['probe/event', mark],
  'sessions.list.subscribe': { isLive: hearsChange('sessions') },
  'sessions.provide': { args: () => [{ props: [ID], resolve: () => ({ props: { [ID]: 1 } }), mark }] },
  'slots.inject': {
    args: ctx => [SLOT, () => ctx.slots.register({ name: SLOT }, mark)],
    prepare: declareSlot,
  },
  'slots.onEntryError': [mark],
  'slots.register': { args: () => [{ name: SLOT }, mark], prepare: declareSlot },
  'slots.subscribe': [SLOT, mark],
  'theme.overrideTokens': { args: () => [ID, { '--probe': { light: 'white', dark: 'black' } }], find: ID },
  'theme.register': { args: () => [{ id: ID, colorScheme: 'dark', tokens: {} }], find: ID },
  'workspaces.list.subscribe': { isLive: hearsChange('workspaces') },
}

export const PROBES: Probe[] = [...probes('host', HOST), ...probes('browser', BROWSER)]
