// What can be read from a context without `inject`, and what Koishi adds to one.

/** Every name that a plugin can read from its context on some Cordis 4, with nothing injected or provided. */
export const CORDIS_4_MEMBERS: ReadonlySet<string> = new Set([
  'baseUrl', 'events', 'fiber', 'logger', 'reflect', 'registry', 'root', 'runtime',
  'extend', 'intercept', 'isolate',
  'effect', 'inject', 'plugin',
  'accessor', 'get', 'mixin', 'provide', 'set',
  'bail', 'emit', 'on', 'once', 'parallel', 'serial', 'waterfall',
  // From `Object.prototype`.
  'constructor', 'hasOwnProperty', 'isPrototypeOf', 'propertyIsEnumerable', 'toLocaleString', 'toString', 'valueOf',
])

/** Whether Cordis 4 treats the name as a plain property, which can be read and written without `inject` or `provide`. */
export function isExemptMember(name: string): boolean {
  return name === 'then' || name === 'prototype' || name.startsWith('_') || String(parseInt(name)) === name
}

/** Methods that the `timer` service adds to every context. On Cordis 4, reading one needs `timer`. */
export const TIMER_MIXINS: ReadonlySet<string> = new Set(['debounce', 'interval', 'setInterval', 'setTimeout', 'throttle', 'timeout'])

/** Methods that give a view of the same context which hears fewer sessions. What is registered on it ends with that context. */
export const KOISHI_FILTERS: ReadonlySet<string> = new Set([
  'any', 'channel', 'exclude', 'guild', 'intersect', 'never', 'platform', 'private', 'self', 'union', 'user',
])

/** Koishi's methods that register something until the calling context ends, by their path from it. */
export const KOISHI_REGISTRATIONS: ReadonlySet<string> = new Set([
  'before', 'command', 'component', 'match', 'middleware',
  'http.decoder', 'i18n.define', 'model.define',
  'permissions.define', 'permissions.depend', 'permissions.inherit', 'permissions.provide',
  'server.all', 'server.del', 'server.delete', 'server.get', 'server.head', 'server.options', 'server.patch', 'server.post',
  'server.put', 'server.use', 'server.ws',
])
/** This ends with the calling context too, and its owner may also close it by hand. */
export const KOISHI_SOCKET = 'http.ws'

/** For all its name, it sets the one handler of a request from the browser. */
export const KOISHI_CONSOLE_HANDLER = 'console.addListener'
