import { describeError, ruleOf, standInBehind } from './errors.js'
import { emptyReport, type Finding, type Location, type Obstacle, type Report } from './report.js'
import type { StandIns } from './services/stand-ins.js'
import type { Ledger } from './watch/ledger.js'
import { authorsLineIn, type Origin } from './watch/origins.js'

/** One thing that the host does to the plugin. */
export interface Step {
  /** Completes "This throws …". */
  when: string
  kind: 'import' | 'load' | 'unload' | 'interrupt' | 'other'
}

/** How the author gives a real service, a config or more time: by a flag, or by an option. */
export interface Remedies {
  service: string
  config: string
  timeout: string
}

type Verb = 'throws' | 'throws, uncaught,' | 'is rejected, with no handler,'

/** Stands for the end of the process, in the code that asked for it. */
class Exit extends Error {}

/** Collects the report. */
export class Findings {
  readonly report: Report = emptyReport()
  step: Step = { when: 'at import', kind: 'import' }
  /** Where to point when no line of the author's is on the stack. */
  locatePlugin: () => Location | undefined = () => undefined
  /** Whether the plugin has neither a config nor a schema for its defaults. */
  lacksConfig = false
  readonly #seen = new Set<unknown>()

  constructor(private readonly ledger: Ledger, private readonly remedies: Remedies, private readonly standIns: StandIns) {}

  get hasErrors(): boolean {
    return this.report.findings.some(({ kind }) => kind === 'error' || kind === 'exit')
  }

  has({ message, location }: Finding): boolean {
    return this.#seen.has(JSON.stringify([message, location]))
  }

  add(...findings: Finding[]): void {
    for (const finding of findings) {
      if (this.#isNew([finding.message, finding.location])) {
        this.report.findings.push({ ...finding, location: finding.location ?? this.locatePlugin() })
      }
    }
  }

  /** The first obstacle stands: the others follow from it. */
  block({ message, location }: Obstacle): void {
    this.report.obstacle ??= { message, location: location ?? this.locatePlugin() }
  }

  /** `fallback` locates the function that failed, for an error whose stack does not. */
  fail(reason: unknown, origin: Origin, verb: Verb, fallback?: () => Location | undefined): void {
    if (reason instanceof Exit || this.#seen.has(reason)) return
    if (reason instanceof Object) this.#seen.add(reason)
    const { origins } = this.ledger
    const { scope } = origin
    const text = describeError(reason)
    const thrownAt = authorsLineIn(origins.sources.framesOf(reason))
    const location = thrownAt ?? fallback?.() ?? origins.siteOf(origin)
    const provided = /service "?([^\s"]+)"? has been registered/.exec(text)?.[1]
    if (provided && this.standIns.names.has(provided)) {
      const cause = 'A plugin that injects its own service stays pending in a host (see the rule valid-inject).'
      return this.block({ message: `The plugin provides "${provided}" itself, and something waited for that first. ${cause}`, location })
    }
    const standIn = standInBehind(reason, scope, this.standIns.madeUp)
    if (standIn) {
      const [service] = standIn.split(/[.(]/)
      const cause = `The stand-in for "${service}" may be the cause: it made up \`${standIn}\`.`
      return this.block({ message: `This ${verb} ${this.step.when}: ${text}. ${cause} ${this.remedies.service}`, location })
    }
    // A stray error in a host's scope may come from a handler of the plugin's.
    if (scope.owner === 'host' && (verb === 'throws' || !thrownAt)) {
      return this.block({ message: `A plugin that was given for its services ${verb} ${this.step.when}: ${text}.` })
    }
    // The same line fails alike at each load, and is reported at the first.
    if (!this.#isNew([text, location])) return
    const when = scope.run?.isOver && !scope.cleanup ? 'after unload' : this.step.when
    const rule = ruleOf(reason, scope)
    const needsConfig = this.lacksConfig && !rule && /^TypeError.*undefined|config(?:uration)?\b/i.test(text)
    const hint = needsConfig ? ` It was given no config. ${this.remedies.config}` : ''
    this.add({ kind: 'error', rule, message: `This ${verb} ${when}: ${text}.${hint}`, location })
  }

  /** Takes what would end the process, as far as it comes from this check. `fallback` is the origin of what comes from none. */
  guardProcess(fallback: Origin | undefined): void {
    const { ledger } = this
    const { origins } = ledger
    // Not by listening: a test runner's listeners would hear it too, and the plugin's own could hide it.
    ledger.wrap(process, 'emit', (proceed, args) => {
      const [event, reason, promise] = args
      const isRejection = event === 'unhandledRejection'
      if (!isRejection && event !== 'uncaughtException') return proceed(args)
      const origin = origins.ofError(reason) ?? (isRejection ? origins.of(promise as object) : origins.current) ?? fallback
      if (!origin) return proceed(args)
      this.fail(reason, origin, isRejection ? 'is rejected, with no handler,' : 'throws, uncaught,')
      return true
    })
    ledger.wrap(process, 'exit', (proceed, args) => {
      const scope = origins.scope ?? fallback?.scope
      if (!scope) return proceed(args)
      const location = origins.siteOf(origins.here(scope))
      const message = `This calls \`process.exit\` ${this.step.when}, which ends the host with all its plugins. Throw an error instead.`
      if (scope.owner === 'host' || this.step.kind === 'import') this.block({ message, location })
      else if (this.#isNew(['exit', location])) this.add({ kind: 'exit', message, location })
      throw new Exit('process.exit was called')
    })
  }

  #isNew(identity: unknown[]): boolean {
    const key = JSON.stringify(identity)
    return !this.#seen.has(key) && Boolean(this.#seen.add(key))
  }
}
