// Mounts everything that stands round the plugin: the author's plugins and services, and stand-ins for the rest.
import { KOISHI_FILTERS, KOISHI_REGISTRATIONS } from '../../cordis/members.js'
import { DSH_ROOT_MEMBERS, DSH_SERVICES } from '../../cordis/services.js'
import type { Context, Fibers, Mounted } from '../watch/fibers.js'
import type { Ledger } from '../watch/ledger.js'
import { derive } from '../watch/origins.js'
import { placeholder } from './placeholder.js'
import type { StandIn, StandIns } from './stand-ins.js'

export interface Provider {
  /** For people: a service's name, or the module that the author gave. */
  name: string
  plugin: unknown
  config?: unknown
  mounted?: Mounted
  /** Called once it has been withdrawn and the plugin has let go of it. */
  retire?(): void
}

/** Names that no host provides: the keys of Cordis 3's `inject` object, a package, or an index of a string. */
const NOT_A_SERVICE = /^(?:required|optional|\d+)$|[@/\s]|^(?:dsh|koishi|cordis)-/
/** These are undefined outside an agent or a call. */
const UNSET_MEMBERS = ['agent', 'invocation']
const KOISHI_MEMBERS = new Set([...KOISHI_FILTERS, ...[...KOISHI_REGISTRATIONS].map(path => path.split('.')[0]!)])

export class Providers {
  readonly all: Provider[] = []

  constructor(private readonly fibers: Fibers, private readonly ledger: Ledger, private readonly standIns: StandIns) {}

  add(provider: Provider): void {
    this.all.push(provider)
    this.mount(provider)
  }

  addService(name: string, service: unknown): void {
    this.add({ name, plugin: { name, apply: (ctx: Context) => this.fibers.provide(ctx, name, service) } })
  }

  mount(provider: Provider): void {
    const origin = derive(undefined, { owner: 'host', load: 0 })
    provider.mounted = this.ledger.origins.within(origin, () => this.fibers.mount(provider.plugin, provider.config, []))
  }

  /** Provides one service that a Fiber waits for. One at a time, since that Fiber may then provide the next itself. */
  async supplyNext(): Promise<boolean> {
    const waiting = this.fibers.waiting().filter(({ services }) => !services.some(name => NOT_A_SERVICE.test(name)))
    const namesOf = (owner: string): string[] => waiting.flatMap(({ origin, services }) => origin.scope.owner === owner ? services : [])
    const wanted = [...namesOf('host'), ...namesOf('plugin').filter(name => DSH_SERVICES.has(name)), ...namesOf('plugin')]
    const name = wanted.find(candidate => !this.all.some(provider => provider.name === candidate))
    if (name === undefined) return false
    this.add(name === 'timer' && 'fiber' in this.fibers.root ? await this.#timer() : this.#standIn(name))
    return true
  }

  /** A dsh launcher has members that a plugin may read without `inject`. */
  standInForLauncher(): void {
    const members = new Map<string, unknown>(UNSET_MEMBERS.map(name => [name, undefined]))
    this.fibers.root.on('internal/get', (...args: unknown[]) => {
      const name = args.find(argument => typeof argument === 'string')!
      try {
        return (args.at(-1) as () => unknown)()
      } catch (error) {
        if (!DSH_ROOT_MEMBERS.has(name) || !String(error).includes('without inject')) throw error
        if (!members.has(name)) members.set(name, this.#madeUpMember(name))
        if (members.get(name)) this.standIns.noteUse(name)
        return members.get(name)
      }
    }, { global: true })
  }

  /** dsh needs Node 22, so its packages and Cordis's timer plugin call this, which Node 20 lacks. */
  standInForNode22(): void {
    if ('withResolvers' in Promise) return
    // It stays: another check in this process may be relying on it.
    Object.defineProperty(Promise, 'withResolvers', { value: withResolvers, configurable: true, writable: true })
  }

  /** A bare Cordis 3 lacks what Koishi puts on every context. All of that ends with its caller. */
  standInForKoishi(): void {
    const { root } = this.fibers
    for (const name of KOISHI_MEMBERS) {
      if (name in root || name === 'server') continue
      const get = (ctx: Context): unknown => {
        if (KOISHI_FILTERS.has(name)) return () => ctx
        this.standIns.noteUse(name)
        return this.#madeUpMember(name)
      }
      Object.defineProperty(root, name, { configurable: true, get(this: Context) { return get(this) } })
    }
  }

  #madeUpMember(name: string): object {
    this.standIns.names.add(name)
    return placeholder(name, { onUse: this.standIns.noteUse })
  }

  #standIn(name: string): Provider {
    let standIn: StandIn | undefined
    this.standIns.names.add(name)
    const apply = (ctx: Context): void => {
      standIn = this.standIns.create(name, ctx)
      this.fibers.provide(ctx, name, standIn.service)
    }
    return { name, plugin: { name: `stand-in for ${name}`, apply }, retire: () => standIn?.retire() }
  }

  /** Cordis's own timer plugin ships with this package, because a plugin's timers must really fire. */
  async #timer(): Promise<Provider> {
    return { name: 'timer', plugin: (await import('../../runtime-shim/bundled-cordis.js')).timer }
  }
}

function withResolvers(): object {
  const resolvers = {}
  const promise = new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject }))
  return { promise, ...resolvers }
}
