// Decides which of the things in the ledger are leaks.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Finding, Location } from './report.js'
import type { Held, Ledger } from './watch/ledger.js'
import type { Task } from './watch/origins.js'

const POLL = 5

export interface Moment {
  /** Begins a finding: `After unload`. */
  label: string
  /** False while the plugin itself is loaded, and only a child of it has gone. */
  isUnloaded: boolean
}

export class Survivors {
  /** Everything that was reported, to be released when the check ends. */
  readonly found = new Set<Held>()
  /** Cleanups that have a finding of their own, which covers their timers. */
  readonly floating = new Set<Task>()
  readonly #reportedPlaces = new Set<string>()
  readonly #placesOf = new WeakMap<Held, string>()

  /** `isPlugins` tells of something that began in a host's scope whether a handler of the plugin made it. */
  constructor(private readonly ledger: Ledger, private readonly isPlugins: (held: Held) => boolean) {}

  /** Gives whatever is closing the time to do so, and returns the findings that are new. */
  async judge(moment: Moment): Promise<Finding[]> {
    const timers = this.#leaks(moment).filter(({ kind, grace }) => kind === 'timer' && grace === 0)
    // Counted in polls, not by the clock: a busy machine must not use up the grace.
    for (let waited = 0; ; waited += POLL) {
      const leaks = this.#leaks(moment)
      const isKnown = (held: Held): boolean => this.#reportedPlaces.has(this.#placeOf(held))
      // A timer or a listener may be taken off only when some socket or child has closed.
      const closing = leaks.every(isKnown) ? [] : this.#alive().filter(held => {
        const { run, load } = held.origin.scope
        return held.grace > waited && (run?.isOver || (!run && load > 0) || leaks.includes(held)) && !isKnown(held)
      })
      if (closing.length === 0) return [...timers.filter(({ hasFired }) => hasFired), ...leaks].flatMap(held => this.report(held, moment))
      await sleep(POLL)
    }
  }

  /** What libraries opened during a load, and did not open again at the next. */
  oneTimeHandles(): Held[] {
    return this.#alive().filter(held => held.origin.scope.load > 0 && held.maker() === 'library' && !this.found.has(held))
  }

  report(held: Held, { label }: Moment): Finding[] {
    const place = this.#placeOf(held)
    this.found.add(held)
    if (this.#reportedPlaces.has(place)) return []
    this.#reportedPlaces.add(place)
    const advice = held.maker() === 'library' && held.kind !== 'registration'
      ? 'A library or a service starts it for this call, anew at each load: stop that in the cleanup of a `ctx.effect`.'
      : held.origin.scope.load === 0 && held.origin.scope.owner === 'plugin'
        ? `It starts at import, so move it into the plugin. ${held.advice}`
        : held.advice
    return [{ kind: 'survivor', rule: held.rule, message: `${label}, ${held.describe()}. ${advice}`, location: this.#siteOf(held) }]
  }

  /** Ends what was reported, and whatever else the author's own code has left. */
  release(): void {
    for (const held of this.#alive().filter(candidate => this.found.has(candidate) || candidate.maker() === 'author')) {
      try {
        held.release()
      } catch {
        // The others are still to be released.
      }
    }
  }

  #alive(): Held[] {
    return [...this.ledger.held].filter(held => held.isAlive() && held.maker() !== 'node'
      && (held.origin.scope.owner === 'plugin' || this.isPlugins(held)))
  }

  #leaks({ isUnloaded }: Moment): Held[] {
    const alive = this.#alive()
    // A service that is mounted anew has its one-time handles anew.
    const piles = new Map<unknown, Map<string, Set<unknown>>>()
    const pileOf = (held: Held): Set<unknown> => {
      const { service } = held.origin.scope
      const place = this.#placeOf(held)
      const places = piles.get(service) ?? piles.set(service, new Map()).get(service)!
      return places.get(place) ?? places.set(place, new Set()).get(place)!
    }
    for (const held of alive) pileOf(held).add(isUnloaded ? held.origin.scope.load : held.origin.scope.run)
    return alive.filter(held => {
      const { run, cleanup } = held.origin.scope
      if (this.found.has(held) || run?.isOver === false || (cleanup && held.kind === 'timer' && this.floating.has(cleanup))) return false
      // What is there once may be shared on purpose. What is there once for each start is a leak.
      const pilesUp = pileOf(held).size > 1
      if (isUnloaded) return pilesUp || held.maker() === 'author'
      return run !== undefined && (pilesUp || (held.kind === 'effect' && held.maker() === 'author' && run.isDisposed()))
    })
  }

  #siteOf(held: Held): Location | undefined {
    return this.ledger.origins.siteOf(held.origin)
  }

  /** The same for each load's copy of one leak. */
  #placeOf(held: Held): string {
    let place = this.#placesOf.get(held)
    if (place) return place
    const calls = held.maker() === 'author' ? [] : this.ledger.origins.callsOf(held.origin)
    const caller = calls.find(({ owner }) => owner === 'library')
    this.#placesOf.set(held, place = JSON.stringify([held.kind, this.#siteOf(held), caller?.file, caller?.line]))
    return place
  }
}
