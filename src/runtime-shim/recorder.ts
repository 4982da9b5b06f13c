import { setImmediate as idle } from 'node:timers/promises'
import { Trace, type TraceEvent } from './trace.js'

/** Writes a trace, and holds asynchronous steps at gates so that every run has the same order. */
export class Recorder {
  readonly #events: TraceEvent[] = []
  readonly #gates: (() => void)[] = []
  readonly #reported = new Set<unknown>()

  record(kind: TraceEvent['kind'], label: string): void {
    this.#events.push({ kind, label })
  }

  /** Cordis both logs and rethrows a plugin's error, which is still one event. */
  report(kind: 'warning' | 'error', reason: unknown): void {
    if (this.#reported.has(reason)) return
    this.#reported.add(reason)
    this.record(kind, (reason instanceof Error ? reason.message : String(reason)).split('\n')[0]!)
  }

  /** Starts a step that ends only when {@link settle} opens its gate. */
  async hold(label: string): Promise<void> {
    this.record('start', label)
    await new Promise<void>(open => this.#gates.push(open))
    this.record('end', label)
  }

  /**
   * Opens the gates, oldest first, each once nothing else can run. Whatever does not wait for a step
   * therefore overtakes it. Cordis schedules with promises alone, so one turn of the event loop drains it.
   */
  async settle(): Promise<void> {
    for (await idle(); this.#gates.length > 0; await idle()) this.#gates.shift()!()
  }

  get trace(): Trace {
    return new Trace([...this.#events])
  }
}
