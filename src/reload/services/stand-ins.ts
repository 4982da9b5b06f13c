import { DSH_EXACT_DISPOSERS, DSH_OBJECT_RESULTS } from '../../cordis/services.js'
import type { Context } from '../watch/fibers.js'
import type { Ledger } from '../watch/ledger.js'
import type { Origin, Scope } from '../watch/origins.js'
import { placeholder } from './placeholder.js'
import { duplicateErrorOf, holdRegistration, isCallback, keyOf, RETURN_DISPOSER, type Bindings } from './registrations.js'

interface Registration {
  path: string
  key: string | undefined
  load: number | undefined
  /** A tied name is taken only within one Fiber, since dsh's scopes each have their own. */
  fiber: unknown
}

/** One service for as long as it is provided. */
export interface StandIn {
  service: object
  /** Ends it, with all that was registered on it. */
  retire(): void
}

/** A loop that waits for a made-up value to change would never end. */
const MAX_USES = 20_000

/** Thrown where the real service would throw. */
export class DuplicateError extends Error {}

/** Makes services that record what is registered on them, as the service table describes each method. */
export class StandIns {
  /** The services that were stood in for. */
  readonly names = new Set<string>()
  /** The methods that were given a callback, which nothing then called. */
  readonly givenCallbacks = new Set<string>()
  /** Those of them of which it is not known whether the registration ends with the plugin. */
  readonly unknownBindings = new Set<string>()
  /** The last made-up value that each scope used. */
  readonly madeUp = new Map<Scope, string>()
  readonly #services = new WeakSet<object>()
  #uses = 0

  constructor(
    private readonly ledger: Ledger,
    private readonly bindings: Bindings,
    private readonly onStaleUse: (path: string, origin: Origin) => void,
  ) {}

  has(service: object): boolean {
    return this.#services.has(service)
  }

  noteUse = (path: string): void => {
    const scope = this.ledger.origins.scope
    if (!scope) return
    this.madeUp.set(scope, path)
    if (++this.#uses > MAX_USES) throw new Error(`The stand-in for ${path} was asked without end.`)
  }

  create(name: string, provider: Context): StandIn {
    const registrations = new Set<Registration>()
    const paths = [...this.bindings.keys(), ...DSH_OBJECT_RESULTS].filter(path => path.startsWith(`${name}.`))
    const assigned = new Map<string, unknown>()
    let isRetired = false

    const noteCall = (path: string, args: unknown[]): void => {
      const scope = this.ledger.origins.scope
      if (scope?.owner !== 'plugin') return
      if (isRetired && scope.run?.isOver === false && !scope.cleanup) this.onStaleUse(path, this.ledger.origins.here(scope))
      if (!args.some(isCallback)) return
      this.givenCallbacks.add(path)
      if (!paths.includes(path)) this.unknownBindings.add(path)
    }
    const memberAt = (path: string, caller: Context): unknown => {
      if (paths.includes(path)) {
        return (...args: unknown[]) => {
          noteCall(path, args)
          if (this.bindings.has(path)) return this.#register(path, args, caller, registrations)
          return placeholder(`${path}()`, { onUse: this.noteUse, callable: false })
        }
      }
      const isOnTheWay = paths.some(known => known.startsWith(`${path}.`))
      if (!isOnTheWay) this.noteUse(path)
      return new Proxy(placeholder(path, { onUse: this.noteUse }) as () => unknown, {
        get: (value, key): unknown => isOnTheWay && isMemberName(key) ? memberAt(`${path}.${key}`, caller) : Reflect.get(value, key),
        apply(value, _, args: unknown[]) {
          noteCall(path, args)
          return value()
        },
      })
    }

    const service: object = new Proxy(placeholder(name, { onUse: this.noteUse }), {
      get(value, key, receiver: { ctx: Context }): unknown {
        // With this, Cordis gives each caller a view whose `ctx` is the caller's, as it does for a Service.
        if (key === Symbol.for('cordis.tracker')) return { property: 'ctx' }
        if (key === 'ctx') return provider
        if (!isMemberName(key)) return Reflect.get(value, key)
        return assigned.has(key) ? assigned.get(key) : memberAt(`${name}.${key}`, receiver.ctx)
      },
      set(_, key, value) {
        assigned.set(String(key), value)
        return true
      },
    })
    this.#services.add(service)
    return {
      service,
      retire() {
        isRetired = true
        registrations.clear()
      },
    }
  }

  #register(path: string, args: unknown[], caller: Context, registrations: Set<Registration>): () => unknown {
    const { origins } = this.ledger
    const scope = origins.scope
    const isTied = this.bindings.get(path) === 'tied'
    // `settings.configure` has one seat for each Fiber.
    const fiber = isTied || path === 'settings.configure' ? ('fiber' in caller ? caller.fiber : caller.scope) : undefined
    // This one takes a factory, which it calls at once, and aborts the signal when the registration ends.
    const lifetime = path === 'skills.registerProvider' ? new AbortController() : undefined
    const given = lifetime ? [(args[0] as (control: object) => unknown)({ signal: lifetime.signal, invalidate() {} })] : args
    const entry: Registration = { path, key: keyOf(path, given), load: scope?.load, fiber }
    const error = duplicateErrorOf(path)
    if (error && [...registrations].some(other => repeats(entry, other))) {
      throw new DuplicateError(`${path} refuses a second ${entry.key ? `"${entry.key}"` : 'one'}: ${error}`)
    }
    const add = (): (() => void) => {
      registrations.add(entry)
      return () => {
        registrations.delete(entry)
        lifetime?.abort()
      }
    }
    if (isTied) {
      const dispose = caller.effect(add)
      return DSH_EXACT_DISPOSERS.has(path) ? dispose : () => void dispose()
    }
    const release = add()
    const isAlive = (): boolean => registrations.has(entry)
    if (scope?.owner === 'plugin') holdRegistration(this.ledger, origins.here(scope), path, { isAlive, release, advice: RETURN_DISPOSER })
    return release
  }
}

function isMemberName(key: string | symbol): key is string {
  return typeof key === 'string' && key !== 'then'
}

/** Where the name cannot be told, the same call in a later load is taken to repeat it. */
function repeats(entry: Registration, other: Registration): boolean {
  return entry.path === other.path && entry.fiber === other.fiber && entry.key === other.key
    && (entry.key !== undefined || entry.load !== other.load)
}
