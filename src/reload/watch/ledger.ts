import type { Origin, Origins } from './origins.js'
import type { Frame } from './sources.js'

export type Maker = 'author' | 'library' | 'node'

/** Something that must not outlive the plugin. */
export interface Held {
  kind: 'timer' | 'interval' | 'server' | 'handle' | 'child' | 'listener' | 'effect' | 'registration'
  origin: Origin
  /** Completes "After unload, …". */
  describe(): string
  advice: string
  rule: string
  /** How many milliseconds it may take to end by itself, once it has been told to. */
  grace: number
  /** In how many milliseconds a timer fires. */
  delay?: number
  /** Tells a timer that has run out from one that was cleared. */
  hasFired?: boolean
  maker(): Maker
  isAlive(): boolean
  release(): void
}

/** What one check is watching, and the changes that it made in order to watch. */
export class Ledger {
  readonly held = new Set<Held>()
  /** How many effects have been opened, on any Fiber. */
  effects = 0
  readonly #undo: (() => void)[] = []

  constructor(readonly origins: Origins) {}

  /** Who made a call, looking past the host and past the parts of Node that only pass it on. */
  callerOf(origin: Origin, passesOn?: RegExp): Maker {
    const caller = this.origins.callsOf(origin).find(({ owner, file }) => owner !== 'host' && owner !== 'engine' && !passesOn?.test(file))
    return makerAt(caller, origin)
  }

  /** Who asked for something that Node may open some callbacks later. */
  requesterOf(origin: Origin): Maker {
    for (const frame of this.origins.historyOf(origin)) {
      if (frame.owner === 'author' || frame.owner === 'library') return makerAt(frame, origin)
    }
    return 'node'
  }

  onClose(undo: () => void): void {
    this.#undo.push(undo)
  }

  /** Puts a wrapper round a method until {@link close}. */
  wrap(target: object, key: string, wrapper: Wrapper): void {
    this.onClose(wrapMethod(target, key, wrapper))
  }

  close(): void {
    for (const undo of this.#undo.splice(0).reverse()) undo()
  }
}

/** Once false, false for good: a later load may register the very same function again. */
export function latched(isAlive: () => boolean): () => boolean {
  let isGone = false
  return () => !(isGone ||= !isAlive())
}

function makerAt(frame: Frame | undefined, { scope }: Origin): Maker {
  if (frame?.owner === 'author') return scope.service ? 'library' : 'author'
  return frame?.owner === 'library' ? 'library' : 'node'
}

export type Wrapper = (proceed: (args: unknown[]) => unknown, args: unknown[], self: unknown) => unknown

/** Checks that run side by side share one replacement, so that they can end in any order. */
const wrapped = new WeakMap<object, { wrappers: Wrapper[], restore(): void }>()

/** Wraps the method on `target` alone, also where it inherits it. Returns the undo. */
export function wrapMethod(target: object, key: string, wrapper: Wrapper): () => void {
  const original = Reflect.get(target, key) as (...args: unknown[]) => unknown
  const own = Object.getOwnPropertyDescriptor(target, key)
  let state = own && wrapped.get(original)
  if (!state) {
    const wrappers: Wrapper[] = []
    const replacement = new Proxy(original, {
      apply(_, self: unknown, args: unknown[]) {
        const from = (index: number) => (passed: unknown[]): unknown =>
          index < 0 ? Reflect.apply(original, self, passed) : wrappers[index]!(from(index - 1), passed, self)
        return from(wrappers.length - 1)(args)
      },
    })
    const restore = (): void => {
      wrapped.delete(replacement)
      if (Reflect.get(target, key) !== replacement) return
      if (own) Reflect.defineProperty(target, key, own)
      else Reflect.deleteProperty(target, key)
    }
    wrapped.set(replacement, state = { wrappers, restore })
    Reflect.defineProperty(target, key, own ? { value: replacement } : { value: replacement, writable: true, configurable: true })
  }
  const { wrappers } = state
  wrappers.push(wrapper)
  return () => {
    wrappers.splice(wrappers.indexOf(wrapper), 1)
    if (wrappers.length === 0) state.restore()
  }
}
