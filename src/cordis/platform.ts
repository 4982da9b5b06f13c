// Names from JavaScript, Node and the browser that the analysis knows. Those with a dot or a slash are paths from a global or a module.

/** These call a function later. */
export const SCHEDULERS = /^(?:set(?:Timeout|Interval|Immediate)|request(?:AnimationFrame|IdleCallback)|queueMicrotask|process\.nextTick)$/
export const CANCELLERS = /^(?:clear(?:Timeout|Interval|Immediate)|cancel(?:AnimationFrame|IdleCallback))$/
/** An async function can wait on these. */
export const SLEEPS = /^(?:setTimeout|cordis\.sleep|timers\/promises\.(?:setTimeout|scheduler\.wait))$/
/** These wait for the network, as a long poll does. */
export const REQUESTS = /^(?:(?:undici\.|node-)?fetch|undici\.request|axios(?:\.(?:get|post|request))?)$/
/** `for await` takes from these until their signal is aborted. */
export const ENDLESS_SOURCES = /^(?:fs\/promises\.watch|timers\/promises\.setInterval)$/

export const ADDS_LISTENER = /^(?:on|once|add(?:Event)?Listener|prepend(?:Once)?Listener)$/
export const REMOVES_LISTENER = /^(?:off|remove(?:Event|All)?Listeners?)$/
/** Methods of a handle that give the handle back and leave it running. */
export const CHAINED = /^(?:on|once|addListener|prepend(?:Once)?Listener|listen|unref|ref|refresh|setNoDelay|setKeepAlive|setEncoding)$/
export const INSERTS_NODE = /^(?:append|prepend|appendChild|insertBefore|insertAdjacentElement|before|after)$/
export const PROMISE_COMBINATORS = /^Promise\.(?:all|allSettled|race|any|resolve)$/

export const LOGS = /^(?:log|logger|debug|info|warn|error|trace|success)$/
/** These neither keep their arguments nor call them. */
export const KEEPS_NOTHING = new RegExp(
  `${CANCELLERS.source}|${
    /^(?:String|Number|Boolean|Array\.isArray|Object\.(?:is|hasOwn)|(?:console|JSON|Math|Number|path)\.\w+|util\.inspect)$/
      .source
  }`,
)

/** A method of this name ends something. */
export const RELEASES = /^(?:close|dispose|destroy|stop|abort|disconnect|unsubscribe|unregister|unwatch|terminate|kill|shutdown|clean[uU]p|tear[dD]own|off|remove(?:Event|All)?Listeners?)$/
/** With these the name is not enough: the call must also be known to give no disposer. */
const LIKELY_RELEASES = /^(?:close|dispose|destroy|stop|abort|disconnect|terminate|shutdown|clean[uU]p|tear[dD]own|release|clear|remove|delete|cancel|flush|end|un(?:subscribe|register|watch|lock|mount|install|load))(?![a-z])/

export function soundsLikeRelease(name: string): boolean {
  return RELEASES.test(name) || LIKELY_RELEASES.test(name)
}

/** The names of flags that say that something is over, and of those that say that it goes on. */
export const FLAG_OF_END = /stopp(?:ed|ing)|dispos(?:ed|ing)|closed|closing|unloaded|destroyed|cancell?ed|aborted/i
export const FLAG_OF_LIFE = /running|polling|(?<!in)active|alive/i

/** These change a member of their first argument. */
export const REDEFINES = /^(?:Object\.(?:assign|definePropert(?:y|ies))|Reflect\.(?:set|deleteProperty|defineProperty))$/
/** This chooses the agent, such as a proxy, of every `fetch` in the process. */
export const SETS_DISPATCHER = /^undici\.setGlobalDispatcher$/
/** The members of Koishi's `Time`, in milliseconds. */
export const KOISHI_DURATIONS: ReadonlyMap<string, number> = new Map(
  Object.entries({ second: 1e3, minute: 6e4, hour: 36e5, day: 864e5, week: 6048e5 }),
)
