// The values that a stand-in makes up where the service table says nothing.

export const MADE_UP = 'stand-in for '

export interface PlaceholderOptions {
  /** Told of each use, since from then on the plugin acts on something untrue. */
  onUse: (path: string) => void
  /** The result of a call may be a promise, so it can be awaited. */
  awaitable?: boolean
  /** False where the table says that it is an object. */
  callable?: boolean
}

/** Has every member, can be called and constructed, and is empty as a list. */
export function placeholder(path: string, options: PlaceholderOptions): object {
  const { onUse, awaitable = false, callable = true } = options
  const members = new Map<PropertyKey, unknown>()
  const result = (isAwaitable: boolean): object => {
    onUse(`${path}()`)
    return placeholder(shortened(`${path}()`), { onUse, awaitable: isAwaitable })
  }
  // A bound function has no `prototype`, which a proxy would have to report as it is.
  return new Proxy<object>(callable ? function () {}.bind(undefined) : {}, {
    get(_, key) {
      if (members.has(key)) return members.get(key)
      if (key === 'then' || (awaitable && (key === 'catch' || key === 'finally'))) {
        if (!awaitable) return undefined
        const promise = Promise.resolve(placeholder(path, { onUse, callable }))
        return promise[key].bind(promise)
      }
      if (typeof key === 'symbol') return symbolMember(key, path, onUse)
      onUse(`${path}.${key}`)
      if (key === 'length' || key === 'size') return 0
      if (key === 'toJSON' || key === 'toString') return () => MADE_UP + path
      members.set(key, placeholder(shortened(`${path}.${key}`), { onUse }))
      return members.get(key)
    },
    set(_, key, value) {
      members.set(key, value)
      return true
    },
    has: (_, key) => typeof key === 'string' && (key !== 'then' || awaitable),
    apply: () => result(true),
    construct: () => result(false),
  })
}

function symbolMember(key: symbol, path: string, onUse: PlaceholderOptions['onUse']): unknown {
  if (key === Symbol.iterator) return () => [].values()
  if (key !== Symbol.toPrimitive) return undefined
  return (hint: string) => {
    onUse(path)
    return hint === 'number' ? 0 : MADE_UP + path
  }
}

/** A plugin may follow `parent` or `next` for ever. */
function shortened(path: string): string {
  return path.slice(0, 80)
}
