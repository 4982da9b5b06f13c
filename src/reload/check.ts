// The course of a reload check: load, unload, load, unload, then withdraw and restore each service.
import { basename } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describeError } from './errors.js'
import type { Step } from './findings.js'
import { awaitLateWork, drain, endingOf, finishCleanups, finishLoading } from './pace.js'
import { NoVerdict, type Location, type Report } from './report.js'
import { bodyOf, type Rig } from './rig.js'
import type { Provider } from './services/providers.js'
import { floatingCleanups, reportUnending, type Floating } from './unfinished.js'
import type { Context } from './watch/fibers.js'

export interface Subject {
  plugin: unknown
  config?: unknown
  /** Services that a patch file injects. */
  inject?: readonly string[]
  /** Plugins to mount first. */
  providers?: readonly Provider[]
  services?: Readonly<Record<string, unknown>>
  exercise?: (root: Context) => unknown
}

export interface Course {
  /** For each step, in milliseconds. */
  limit: number
  /** Whether to unload the plugin once while it is loading. */
  interrupt: boolean
  onStep?: () => void
}

/** Ends a check early, with all that there is to say in its report. */
class Stop extends Error {}

const AFTER_UNLOAD = { label: 'After unload', isUnloaded: true }

export class Check {
  #subject: Subject = { plugin: undefined }
  #mounted: { fiber: object, dispose(): unknown } | undefined

  constructor(private readonly rig: Rig, private readonly course: Course) {}

  /** `prepare` imports what is to be checked. The report has an obstacle if it throws {@link NoVerdict}. */
  async run(prepare: () => Subject | Promise<Subject>): Promise<Report> {
    const { rig } = this
    try {
      await this.#step({ when: 'at import', kind: 'import' }, async () => this.#subject = await prepare())
      await this.#startHost()
      await this.#cycle()
      await awaitLateWork(rig)
      await this.#judge(AFTER_UNLOAD)
      this.#accountForLibraries()
    } catch (error) {
      if (error instanceof NoVerdict) rig.findings.block(error)
      else if (!(error instanceof Stop)) throw error
    }
    return rig.summarize()
  }

  /** Unloads whatever is still mounted, ends what the plugin left so that a test's process can exit, and stops watching. */
  async close(): Promise<void> {
    const { rig } = this
    try {
      const stopped = rig.within({ owner: 'host', load: 0 }, async () => await rig.fibers.stop()).catch(() => {})
      await endingOf(stopped, this.course.limit, rig)
      await drain()
    } finally {
      rig.survivors.release()
      rig.ledger.close()
    }
  }

  /** Reports that the event loop has stood still for the whole limit. `location` is where the code is running. */
  reportBlocked(location: Location | undefined): void {
    const { findings, options } = this.rig
    const what = `has kept the process busy for ${this.course.limit / 1000} s`
    if (findings.step.kind === 'unload') findings.add({ kind: 'hang', message: `Unload does not end: this code ${what}.`, location })
    else findings.block({ message: `This code ${what} ${findings.step.when}. If it does end: ${options.remedies.timeout}`, location })
  }

  async #startHost(): Promise<void> {
    const { rig } = this
    const { plugin, providers = [], services = {} } = this.#subject
    rig.findings.locatePlugin = () => rig.ledger.origins.sources.locate(bodyOf(plugin))
    for (const { name, plugin: candidate } of [{ name: 'The entry', plugin }, ...providers]) {
      if (!bodyOf(candidate)) throw new NoVerdict(`${name} is not a plugin: a function, a class, or a module or object with \`apply\`.`)
    }
    await this.#step({ when: 'before the plugin is loaded', kind: 'other' }, async () => {
      await rig.start()
      if (rig.options.runtime.major === 4) rig.fibers.root.baseUrl = pathToFileURL(`${rig.options.directory}/`).href
      for (const [name, service] of Object.entries(services)) rig.providers.addService(name, service)
      for (const provider of providers) {
        rig.providers.add({ ...provider, config: provider.config ?? defaultConfigOf(provider.plugin) })
        await rig.fibers.settle()
      }
      await rig.fibers.settle()
    })
  }

  async #cycle(): Promise<void> {
    for (const [load, unload] of [['at load', 'at unload'], ['at the second load', 'at the second unload']] as const) {
      const isActive = await this.#load(load)
      await this.#unload(unload)
      if (!isActive) return
    }
    await this.#disturb()
    if (this.course.interrupt) await this.#interrupt()
  }

  #mount(): void {
    const { rig } = this
    const { plugin, config = defaultConfigOf(plugin), inject = [] } = this.#subject
    rig.findings.lacksConfig = config === undefined && !('Config' in (plugin as object))
    try {
      this.#mounted = rig.within({ owner: 'plugin', load: ++rig.fibers.load }, () => rig.fibers.mount(plugin, config, inject))
    } catch (error) {
      throw new NoVerdict(`Cordis refuses to mount the plugin: ${describeError(error)}.`)
    }
  }

  /** Whether the plugin is then active. */
  async #load(when: string): Promise<boolean> {
    const { fibers, findings, providers } = this.rig
    await this.#step({ when, kind: 'load' }, async () => {
      this.#mount()
      do await this.#settleLoad()
      while (!findings.report.obstacle && fibers.failed().length === 0 && await providers.supplyNext())
    })
    if (!this.#confirmActive()) return false
    if (++findings.report.loads === 1) {
      const lacking = fibers.waiting().filter(({ origin }) => origin.scope.owner === 'plugin').flatMap(({ services }) => services)
      if (lacking.length > 0) findings.report.notRun.push(`a child plugin that waits for ${[...new Set(lacking)].join(', ')}`)
    }
    await this.#exercise()
    return true
  }

  async #settleLoad(): Promise<void> {
    await this.rig.fibers.settle()
    await finishLoading(this.rig)
    await this.rig.fibers.settle()
  }

  /** False if the plugin failed, which is a finding. Throws if it never began. */
  #confirmActive(): boolean {
    const { fibers, findings, options: { remedies } } = this.rig
    const { fiber } = this.#mounted!
    const state = fibers.stateOf(fiber)
    if (state === 'failed' && !fibers.hasStarted(fiber)) {
      throw new NoVerdict(`The plugin does not take its config: ${describeError(fibers.errorOf(fiber))}. ${remedies.config}`)
    }
    for (const { reason, origin } of fibers.failed()) findings.fail(reason, origin, 'throws')
    if (findings.report.obstacle) throw new Stop()
    if (state === 'active' || state === 'failed') return state === 'active'
    if (state === 'other') throw new NoVerdict('The plugin unloaded itself, so it could not be checked.')
    const names = fibers.requiredBy(fiber).filter(name => fibers.root.get(name) === undefined).map(name => `"${name}"`).join(', ')
    const advice = `\`inject\` must list the names of services (see the rule valid-inject). If it does: ${remedies.service}`
    throw new NoVerdict(`The plugin stayed pending, so \`apply\` never ran: it waits for ${names || 'a service'}. ${advice}`)
  }

  async #exercise(): Promise<void> {
    if (!this.#subject.exercise) return
    await this.#step({ when: 'while it is exercised', kind: 'other' }, async () => {
      await this.#callExercise()
      await this.#settleLoad()
    })
    await this.#judge({ label: 'After its Fiber was disposed', isUnloaded: false })
  }

  async #callExercise(): Promise<void> {
    const { rig } = this
    await rig.within({ owner: 'plugin', load: rig.fibers.load }, () => this.#subject.exercise?.(rig.fibers.root))
  }

  async #unload(when: string): Promise<void> {
    await this.#tearDown({ when, kind: 'unload' }, this.#mounted!)
    await this.#judge(AFTER_UNLOAD)
  }

  async #tearDown(step: Step, mounted: { dispose(): unknown }): Promise<void> {
    const { rig } = this
    const isCordis4 = rig.options.runtime.major === 4
    const floating = (): Floating[] => floatingCleanups(rig).filter(({ cleanup }) => !rig.survivors.floating.has(cleanup))
    let unfinished: Floating[] = []
    await this.#step(step, async () => {
      await mounted.dispose()
      await drain()
      unfinished = floating()
      await rig.fibers.settle()
    })
    if (unfinished.length > 0) await finishCleanups(rig, () => floating().length > 0)
    // No plugin can make Cordis 3 wait, so there it counts only if it goes on and on.
    for (const { cleanup, finding } of isCordis4 ? unfinished : floating()) {
      rig.findings.add(finding)
      rig.survivors.floating.add(cleanup)
    }
  }

  /** Loads the plugin a third time, and takes away each provider that it depends on. */
  async #disturb(): Promise<void> {
    const { fibers, findings, providers } = this.rig
    if (providers.all.length === 0 && !fibers.unheard.has('internal/update')) return
    let isActive = await this.#load('at the third load')
    for (const provider of [...providers.all]) {
      if (isActive) isActive = await this.#withdraw(provider)
    }
    if (isActive) {
      fibers.load++
      await this.#step({ when: 'at a restart', kind: 'load' }, async () => fibers.restartIfTelling(this.#mounted!.fiber))
      await this.#judge({ label: 'After a restart', isUnloaded: false })
    }
    await this.#unload('at the last unload')
    findings.report.withdrawn = [...new Set(findings.report.withdrawn)]
  }

  async #withdraw(provider: Provider): Promise<boolean> {
    const { fibers, findings, providers } = this.rig
    const provided = [...fibers.injected()].filter(name => fibers.hostServices.has(name) && fibers.root.get(name) !== undefined)
    const name = `"${provider.name}"`
    await this.#tearDown({ when: `when ${name} is withdrawn`, kind: 'unload' }, provider.mounted!)
    provider.retire?.()
    findings.report.withdrawn.push(...provided.filter(service => fibers.root.get(service) === undefined))
    await this.#judge({ label: `After ${name} was withdrawn`, isUnloaded: fibers.stateOf(this.#mounted!.fiber) !== 'active' })
    await this.#step({ when: `when ${name} comes back`, kind: 'load' }, async () => {
      fibers.load++
      providers.mount(provider)
      await this.#settleLoad()
    })
    if (!this.#confirmActive()) return false
    await this.#judge({ label: `After ${name} was withdrawn and restored`, isUnloaded: false })
    return true
  }

  /** Unloads the plugin with its set-up under way, and then with whatever its handlers began. */
  async #interrupt(): Promise<void> {
    const { rig } = this
    const { exercise } = this.#subject
    const cutShort = async (what: string, begin: () => Promise<unknown>): Promise<void> => {
      const step = { when: `when it is unloaded during ${what}`, kind: 'interrupt' } as const
      await this.#step(step, begin)
      await this.#tearDown(step, this.#mounted!)
      await finishLoading(rig)
      await this.#judge({ label: `After an unload during ${what}`, isUnloaded: true })
    }
    await cutShort('its load', () => {
      this.#mount()
      return drain()
    })
    if (!exercise) return
    await this.#step({ when: 'at a later load', kind: 'load' }, () => {
      this.#mount()
      return this.#settleLoad()
    })
    await cutShort('the work of a handler', () => this.#callExercise())
  }

  async #judge(moment: { label: string, isUnloaded: boolean }): Promise<void> {
    const { findings, survivors } = this.rig
    findings.add(...await survivors.judge(moment))
  }

  #accountForLibraries(): void {
    const { findings, survivors } = this.rig
    const portIsTaken = findings.report.findings.some(({ message }) => message.includes('EADDRINUSE'))
    // This server is there only once because it kept the next one from listening.
    const servers = portIsTaken ? survivors.oneTimeHandles().filter(({ kind }) => kind === 'server') : []
    for (const server of servers) findings.add(...survivors.report(server, AFTER_UNLOAD))
    const names = survivors.oneTimeHandles().map(({ kind, origin }) => {
      const site = this.rig.ledger.origins.siteOf(origin)
      return site ? `${kind} (${basename(site.file)}:${site.line})` : kind
    })
    if (names.length > 0) findings.report.notes.push(`Not counted, as a library opened them only once: ${[...new Set(names)].join(', ')}`)
  }

  async #step(step: Step, action: () => Promise<unknown>): Promise<void> {
    const { rig, course } = this
    const { findings } = rig
    if (findings.report.obstacle) throw new Stop()
    findings.step = step
    course.onStep?.()
    const ending = await endingOf(action(), course.limit, rig)
    if (ending === 'ended') return
    reportUnending(rig, ending === 'late' ? course.limit : undefined)
    throw new Stop()
  }
}

/** A schema fills in its defaults for an empty object. Without one, a host passes nothing. */
function defaultConfigOf(plugin: unknown): unknown {
  type Schema = { '~standard'?: { validate(value: unknown): { issues?: unknown } } }
  const schema = (plugin as { Config?: Schema }).Config?.['~standard']
  return schema?.validate(undefined).issues ? {} : undefined
}
