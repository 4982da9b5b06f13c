// Follows asynchronous work back to the code that began it.
import { AsyncResource, executionAsyncResource } from 'node:async_hooks'
import type { Location } from '../report.js'
import { captureStack, type Frame, type Sources } from './sources.js'

/** One start of one Fiber, until it unloads. */
export interface Run {
  fiber: object
  isOver: boolean
  /** Whether the Fiber is gone for good, and not just waiting for a service. */
  isDisposed(): boolean
}

/** One call of a function that Cordis waits for: a set-up or a cleanup. */
export interface Task {
  fn: unknown
  origin: Origin
}

/** On whose behalf code runs. Everything that it starts inherits this. */
export interface Scope {
  owner: 'plugin' | 'host'
  /** Which load of the plugin it belongs to; 0 for the import. */
  load: number
  run?: Run
  cleanup?: Task
  /** The real service whose method is running. */
  service?: object
}

export interface Origin {
  scope: Scope
  stack?: Error
  /** The work that was running when this began. */
  parent?: Origin
  depth: number
}

/** Keeps an endless chain of callbacks from filling the memory. */
const MAX_DEPTH = 40

export class Origins {
  readonly #ofResource = new WeakMap<object, Origin>()
  readonly #ofError = new WeakMap<object, Origin>()

  constructor(readonly sources: Sources) {}

  get current(): Origin | undefined {
    return this.of(executionAsyncResource())
  }

  get scope(): Scope | undefined {
    return this.current?.scope
  }

  of(resource: object): Origin | undefined {
    return this.#ofResource.get(resource)
  }

  assign(resource: object, origin: Origin): void {
    this.#ofResource.set(resource, origin)
  }

  /** The innermost scope that an error was thrown out of. */
  ofError(error: unknown): Origin | undefined {
    return this.#ofError.get(error as object)
  }

  /** The origin of something that begins now. */
  here(scope: Scope): Origin {
    return { ...derive(this.current, scope), stack: captureStack() }
  }

  within<Result>(origin: Origin, action: () => Result): Result {
    const resource = new AsyncResource('CORDIS_SCOPE', { requireManualDestroy: true })
    this.assign(resource, origin)
    try {
      return resource.runInAsyncScope(action)
    } catch (error) {
      if (error instanceof Object && !this.#ofError.has(error)) this.#ofError.set(error, origin)
      throw error
    }
  }

  /** The calls that led straight to an origin, without the hooks above them or another scope's calls below. */
  callsOf({ stack }: Origin): Frame[] {
    const frames = this.sources.framesOf(stack)
    const start = frames.findIndex(({ owner, file }) => owner !== 'host' && !/^node:internal\/(async|promise)_hooks/.test(file))
    const end = frames.findIndex(({ name }) => name.endsWith('runInAsyncScope'))
    return start < 0 ? [] : frames.slice(start, end < 0 ? undefined : end)
  }

  /** Those calls, and then the calls that led to the work that made them. */
  * historyOf(origin: Origin | undefined): Generator<Frame> {
    for (let current = origin; current; current = current.parent) yield* this.callsOf(current)
  }

  /** The last line of the author's on the way to an origin. */
  siteOf(origin: Origin | undefined): Location | undefined {
    return authorsLineIn(this.historyOf(origin))
  }
}

export function derive(parent: Origin | undefined, scope: Scope): Origin {
  if (!parent) return { scope, depth: 0 }
  return parent.depth < MAX_DEPTH ? { scope, parent, depth: parent.depth + 1 } : { scope, parent: parent.parent, depth: parent.depth }
}

export function authorsLineIn(frames: Iterable<Frame>): Location | undefined {
  for (const { owner, file, line, column } of frames) if (owner === 'author') return { file, line, column }
  return undefined
}
