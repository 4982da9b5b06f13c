// Puts a real root context and everything that watches it together.
import { syncBuiltinESMExports } from 'node:module'
import type { Binding } from '../cordis/services.js'
import type { Runtime } from '../runtime-shim/runtime.js'
import { describeError } from './errors.js'
import { Findings, type Remedies } from './findings.js'
import type { Report } from './report.js'
import { Providers } from './services/providers.js'
import { RealServices } from './services/real-services.js'
import { bindingsWith } from './services/registrations.js'
import { StandIns } from './services/stand-ins.js'
import { Survivors } from './survivors.js'
import { Cordis3Fibers } from './watch/cordis-3.js'
import { Cordis4Fibers } from './watch/cordis-4.js'
import { originalOf, type Context, type Fibers } from './watch/fibers.js'
import { watchFiles } from './watch/files.js'
import { Ledger, type Held } from './watch/ledger.js'
import { watchListeners } from './watch/listeners.js'
import { derive, Origins, type Origin, type Scope } from './watch/origins.js'
import { Resources } from './watch/resources.js'
import { Sources, STACK_DEPTH } from './watch/sources.js'

export interface RigOptions {
  runtime: Pick<Runtime, 'major' | 'module'>
  /** The author's package. */
  directory: string
  /** Files that hold the plugins which were given for their services. */
  hostFiles: readonly string[]
  /** The project's additions to the service table. */
  bindings: Iterable<readonly [string, Binding]>
  remedies: Remedies
  /** Whether the process runs nothing else, so that every stray error is the plugin's and an empty event loop is a hang. */
  ownsProcess: boolean
}

export class Rig {
  readonly ledger: Ledger
  readonly resources: Resources
  readonly standIns: StandIns
  readonly findings: Findings
  readonly fibers: Fibers
  readonly providers: Providers
  readonly survivors: Survivors
  readonly #realServices: RealServices
  readonly #logged: string[] = []
  #hostFiles: (string | undefined)[] | undefined
  #pluginFile: string | undefined

  constructor(readonly options: RigOptions) {
    const { runtime, directory, hostFiles, remedies, ownsProcess } = options
    const ledger = this.ledger = new Ledger(new Origins(new Sources(directory, hostFiles)))
    const bindings = bindingsWith(options.bindings)
    this.#realServices = new RealServices(ledger, bindings)
    this.resources = new Resources(ledger)
    this.standIns = new StandIns(ledger, bindings, (path, origin) => this.#reportStaleUse(path, origin))
    this.findings = new Findings(ledger, remedies, this.standIns)
    this.survivors = new Survivors(ledger, held => this.#isFromHandler(held))
    // Named imports of Node's modules are to follow each wrapper, as it comes and as it goes.
    ledger.onClose(syncBuiltinESMExports)
    watchListeners(ledger)
    watchFiles(ledger)
    this.findings.guardProcess(ownsProcess ? derive(undefined, { owner: 'plugin', load: 0 }) : undefined)
    syncBuiltinESMExports()
    const limit = Error.stackTraceLimit
    Error.stackTraceLimit = Math.max(limit, STACK_DEPTH)
    if (limit < STACK_DEPTH) ledger.onClose(() => Error.stackTraceLimit = limit)

    const root = this.within({ owner: 'host', load: 0 }, () => new runtime.module.Context() as unknown as Context)
    this.fibers = new (runtime.major === 4 ? Cordis4Fibers : Cordis3Fibers)(root, ledger, {
      onStart: () => this.#watchServices(),
      onFailure: (reason, task, during) => {
        // Whatever is unloaded half-way fails to finish its set-up. What matters is what it leaves.
        if (during === 'set-up' && this.findings.step.kind === 'interrupt') return
        this.findings.fail(reason, task.origin, 'throws', () => ledger.origins.sources.locate(task.fn))
      },
    })
    this.providers = new Providers(this.fibers, ledger, this.standIns)
    if (runtime.major === 4) this.providers.standInForNode22()
  }

  within<Result>(scope: Scope, action: () => Result): Result {
    return this.ledger.origins.within(derive(undefined, scope), action)
  }

  async start(): Promise<void> {
    const { root } = this.fibers
    if (this.options.runtime.major === 4) {
      this.providers.standInForLauncher()
      const logger = root.logger as { exporter(exporter: object): void }
      logger.exporter({ export: ({ type, args }: { type: string, args: unknown[] }) => type === 'error' && this.#log(args[0]) })
    } else {
      this.providers.standInForKoishi()
      // Cordis 3 gives undefined, with this warning, for a service that Koishi may well have.
      root.on('internal/warning', (warning: unknown) => {
        const name = /property (\S+) is not registered/.exec(String(warning))?.[1]
        if (name && root.get(name) === undefined) this.standIns.noteUse(name)
      }, { global: true })
    }
    await this.within({ owner: 'host', load: 0 }, () => this.fibers.start())
  }

  /** The report so far, with what it does not cover. */
  summarize(): Report {
    const { report } = this.findings
    const { fibers, standIns } = this
    const notes = [...report.notes]
    if (standIns.unknownBindings.size > 0) {
      notes.push(`Not known to end with the plugin, and not checked: ${[...standIns.unknownBindings].join(', ')}`)
    }
    if (this.#logged.length > 0 && !this.findings.hasErrors && !report.obstacle) notes.push(`It logged an error: ${this.#logged[0]}`)
    const unheard = [...fibers.listened].filter(event => !fibers.heard.has(event))
    const handlers = [...unheard.map(event => `on("${event}")`), ...standIns.givenCallbacks]
    return { ...report, notes, standIns: [...standIns.names], notRun: [...handlers, ...report.notRun] }
  }

  #log(subject: unknown): void {
    if (this.ledger.origins.scope?.owner === 'plugin') this.#logged.push(typeof subject === 'string' ? subject : describeError(subject))
  }

  #watchServices(): void {
    const { root, hostServices } = this.fibers
    const serviceOf = (name: string): unknown => {
      const view = root.get(name)
      return view instanceof Object ? originalOf(view) : undefined
    }
    for (const name of hostServices) {
      const service = serviceOf(name)
      if (!(service instanceof Object) || name === 'timer' || this.standIns.has(service)) continue
      this.#realServices.watch(name, service, () => serviceOf(name) === service)
    }
  }

  /** A real service calls the plugin's handlers from its own scope. Their files are those in which the plugin is written. */
  #isFromHandler({ origin }: Held): boolean {
    const { origins } = this.ledger
    const site = origins.siteOf(origin)
    if (!site) return false
    this.#hostFiles ??= this.providers.all.map(({ plugin }) => origins.sources.locate(bodyOf(plugin))?.file)
    this.#pluginFile ??= this.findings.locatePlugin()?.file ?? ''
    const files = [this.#pluginFile, ...this.#realServices.handovers.map(other => origins.siteOf(other)?.file)]
    return [...origins.historyOf(origin)].some(({ file }) => files.includes(file) && !this.#hostFiles!.includes(file))
  }

  #reportStaleUse(path: string, origin: Origin): void {
    const message = `This calls \`${path}\` on a service that has been withdrawn, not on the one that replaced it. `
      + 'Read it from the context at each load, and keep it no longer.'
    this.findings.add({ kind: 'error', message, location: this.ledger.origins.siteOf(origin) })
  }
}

/** The function that Cordis calls to start a plugin, if it is one. */
export function bodyOf(plugin: unknown): unknown {
  const body = typeof plugin === 'object' && plugin !== null && 'apply' in plugin ? plugin.apply : plugin
  return typeof body === 'function' ? body : undefined
}
