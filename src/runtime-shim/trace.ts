export interface TraceEvent {
  /** A step that takes time has a `start` and an `end`; one that does not is a `mark`. */
  kind: 'start' | 'end' | 'mark' | 'warning' | 'error'
  /** The step's name, or the message of a warning or error. */
  label: string
}

const SUFFIX = { start: '+', end: '-', mark: '' }

/** What happened in one run, in order. */
export class Trace {
  /** `flush+` starts a step, `flush-` ends it, and a bare name takes no time. */
  readonly steps: readonly string[]
  /** What Cordis logged as an error, and what an action of the host threw. */
  readonly errors: readonly string[]

  constructor(readonly events: readonly TraceEvent[]) {
    this.steps = events.flatMap(({ kind, label }) => kind === 'warning' || kind === 'error' ? [] : label + SUFFIX[kind])
    this.errors = events.filter(event => event.kind === 'error').map(event => event.label)
  }

  /** Whether these steps happened in this order, with any others between them. */
  has(...steps: string[]): boolean {
    let position = -1
    return steps.every(step => (position = this.steps.indexOf(step, position + 1)) >= 0)
  }

  count(step: string): number {
    return this.steps.filter(other => other === step).length
  }

  threw(text: string): boolean {
    return this.errors.some(message => message.includes(text))
  }

  toString(): string {
    return [...this.steps, ...this.errors.map(message => `[${message}]`)].join(' ')
  }
}
