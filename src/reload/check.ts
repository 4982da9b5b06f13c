// The course of a reload check: load, unload, load, unload, then withdraw and restore each service.
import { basename } from 'node:path'
import { awaitLateWork, drain, endingOf, finishLoading } from './pace.js'
import { NoVerdict, type Location, type Report } from './report.js'
import type { Rig } from './rig.js'
import type { Provider } from './services/providers.js'
import { Stage, Stop, type Subject, type Timing } from './stage.js'

export interface Course extends Timing {
  /** Whether to unload the plugin once more, while it is loading. */
  interrupt: boolean
}

const AFTER_UNLOAD = { label: 'After unload', isUnloaded: true }

export class Check {
  readonly #stage: Stage

  constructor(private readonly rig: Rig, private readonly course: Course) {
    this.#stage = new Stage(rig, course)
  }

  /** `prepare` imports what is to be checked. The report has an obstacle if it throws {@link NoVerdict}. */
  async run(prepare: () => Subject | Promise<Subject>): Promise<Report> {
    const { rig } = this
    const stage = this.#stage
    try {
      await stage.step({ when: 'at import', kind: 'import' }, async () => stage.subject = await prepare())
      await stage.startHost()
      await this.#cycle()
      await awaitLateWork(rig)
      await stage.judge(AFTER_UNLOAD)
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

  async #cycle(): Promise<void> {
    for (const [load, unload] of [['at load', 'at unload'], ['at the second load', 'at the second unload']] as const) {
      const isActive = await this.#load(load)
      await this.#unload(unload)
      if (!isActive) return
    }
    await this.#disturb()
    if (this.course.interrupt) await this.#interrupt()
  }

  /** Resolves to whether the plugin is then active. */
  async #load(when: string): Promise<boolean> {
    const { fibers, findings: { report } } = this.rig
    const stage = this.#stage
    if (!await stage.load(when)) return false
    if (++report.loads === 1) {
      const lacking = fibers.waiting().filter(({ origin }) => origin.scope.owner === 'plugin').flatMap(({ services }) => services)
      if (lacking.length > 0) report.notRun.push(`a child plugin that waits for ${[...new Set(lacking)].join(', ')}`)
    }
    if (stage.subject.exercise) {
      await stage.step({ when: 'while it is exercised', kind: 'other' }, () => stage.exercise().then(() => stage.settle()))
      await stage.judge({ label: 'After its Fiber was disposed', isUnloaded: false })
    }
    return true
  }

  async #unload(when: string): Promise<void> {
    await this.#stage.tearDown({ when, kind: 'unload' })
    await this.#stage.judge(AFTER_UNLOAD)
  }

  /** Loads the plugin a third time, and takes away each provider in turn. */
  async #disturb(): Promise<void> {
    const { fibers, providers } = this.rig
    const stage = this.#stage
    if (providers.all.length === 0 && !fibers.listened.has('internal/update')) return
    let isActive = await this.#load('at the third load')
    for (const provider of [...providers.all]) isActive &&= await this.#withdraw(provider)
    if (isActive) {
      fibers.load++
      await stage.step({ when: 'at a restart', kind: 'load' }, async () => fibers.restartIfTelling(stage.mounted.fiber))
      await stage.judge({ label: 'After a restart', isUnloaded: false })
    }
    await this.#unload('at the last unload')
  }

  async #withdraw(provider: Provider): Promise<boolean> {
    const { fibers, findings: { report }, providers } = this.rig
    const stage = this.#stage
    const provided = [...fibers.injected()].filter(name => fibers.hostServices.has(name) && fibers.root.get(name) !== undefined)
    const name = `"${provider.name}"`
    await stage.tearDown({ when: `when ${name} is withdrawn`, kind: 'unload' }, provider.mounted)
    provider.retire?.()
    report.withdrawn.push(...provided.filter(service => fibers.root.get(service) === undefined && !report.withdrawn.includes(service)))
    await stage.judge({ label: `After ${name} was withdrawn`, isUnloaded: fibers.stateOf(stage.mounted.fiber) !== 'active' })
    await stage.step({ when: `when ${name} comes back`, kind: 'load' }, () => {
      fibers.load++
      providers.mount(provider)
      return stage.settle()
    })
    if (!stage.confirmActive()) return false
    await stage.judge({ label: `After ${name} was withdrawn and restored`, isUnloaded: false })
    return true
  }

  /** Unloads the plugin with its set-up under way, and then with whatever its handlers began. */
  async #interrupt(): Promise<void> {
    const stage = this.#stage
    const cutShort = async (what: string, begin: () => Promise<unknown>): Promise<void> => {
      const step = { when: `when it is unloaded during ${what}`, kind: 'interrupt' } as const
      await stage.step(step, begin)
      await stage.tearDown(step)
      await finishLoading(this.rig)
      await stage.judge({ label: `After an unload during ${what}`, isUnloaded: true })
    }
    await cutShort('its load', () => {
      stage.mount()
      return drain()
    })
    if (!stage.subject.exercise) return
    await stage.load('at a later load')
    await cutShort('the work of a handler', () => stage.exercise())
  }

  #accountForLibraries(): void {
    const { findings, survivors, ledger } = this.rig
    const portIsTaken = findings.report.findings.some(({ message }) => message.includes('EADDRINUSE'))
    // This server is there only once because it kept the next one from listening.
    const servers = portIsTaken ? survivors.oneTimeHandles().filter(({ kind }) => kind === 'server') : []
    for (const server of servers) findings.add(...survivors.report(server, AFTER_UNLOAD))
    const names = survivors.oneTimeHandles().map(({ kind, origin }) => {
      const site = ledger.origins.siteOf(origin)
      return site ? `${kind} (${basename(site.file)}:${site.line})` : kind
    })
    if (names.length > 0) findings.report.notes.push(`Not counted, as a library opened them only once: ${[...new Set(names)].join(', ')}`)
  }
}
