// The single things that a host does to a plugin, each within the time limit.
import { pathToFileURL } from 'node:url'
import { describeError } from './errors.js'
import type { Step } from './findings.js'
import { drain, endingOf, finishCleanups, finishLoading } from './pace.js'
import { NoVerdict } from './report.js'
import { bodyOf, type Rig } from './rig.js'
import type { Provider } from './services/providers.js'
import type { Moment } from './survivors.js'
import { floatingCleanups, reportUnending, type Floating } from './unfinished.js'
import type { Context, Mounted } from './watch/fibers.js'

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

export interface Timing {
  /** For each step, in milliseconds. */
  limit: number
  onStep?: () => void
}

/** Ends a check early, with all that there is to say in its report. */
export class Stop extends Error {}

export class Stage {
  subject: Subject = { plugin: undefined }
  /** The plugin, as it was last mounted. */
  mounted!: Mounted

  constructor(private readonly rig: Rig, private readonly timing: Timing) {}

  async step(step: Step, action: () => Promise<unknown>): Promise<void> {
    const { rig, timing: { limit, onStep } } = this
    if (rig.findings.report.obstacle) throw new Stop()
    rig.findings.step = step
    onStep?.()
    const ending = await endingOf(action(), limit, rig)
    if (ending === 'ended') return
    reportUnending(rig, ending === 'late' ? limit : undefined)
    throw new Stop()
  }

  async startHost(): Promise<void> {
    const { rig } = this
    const { plugin, providers = [], services = {} } = this.subject
    rig.findings.locatePlugin = () => rig.ledger.origins.sources.locate(bodyOf(plugin))
    const stranger = [{ name: 'The entry', plugin }, ...providers].find(candidate => !bodyOf(candidate.plugin))
    if (stranger) throw new NoVerdict(`${stranger.name} is not a plugin: a function, a class, or a module or object with \`apply\`.`)
    await this.step({ when: 'before the plugin is loaded', kind: 'other' }, async () => {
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

  mount(): void {
    const { rig } = this
    const { plugin, config = defaultConfigOf(plugin), inject = [] } = this.subject
    rig.findings.lacksConfig = config === undefined && !('Config' in (plugin as object))
    try {
      this.mounted = rig.within({ owner: 'plugin', load: ++rig.fibers.load }, () => rig.fibers.mount(plugin, config, inject))
    } catch (error) {
      throw new NoVerdict(`Cordis refuses to mount the plugin: ${describeError(error)}.`)
    }
  }

  /** Mounts the plugin and gives it what it waits for. Resolves to whether it is then active. */
  async load(when: string): Promise<boolean> {
    const { fibers, findings, providers } = this.rig
    await this.step({ when, kind: 'load' }, async () => {
      this.mount()
      do await this.settle()
      while (!findings.report.obstacle && fibers.failed().length === 0 && await providers.supplyNext())
    })
    return this.confirmActive()
  }

  async settle(): Promise<void> {
    await this.rig.fibers.settle()
    await finishLoading(this.rig)
    await this.rig.fibers.settle()
  }

  /** False if the plugin failed, which is a finding. Throws if it never began. */
  confirmActive(): boolean {
    const { fibers, findings, options: { remedies } } = this.rig
    const { fiber } = this.mounted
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

  async exercise(): Promise<void> {
    const { rig } = this
    await rig.within({ owner: 'plugin', load: rig.fibers.load }, () => this.subject.exercise?.(rig.fibers.root))
  }

  /** Disposes the plugin or a provider, and reports the cleanups that outlast that. */
  async tearDown(step: Step, mounted: Mounted = this.mounted): Promise<void> {
    const { rig } = this
    const floating = (): Floating[] => floatingCleanups(rig).filter(({ cleanup }) => !rig.survivors.floating.has(cleanup))
    let unfinished: Floating[] = []
    await this.step(step, async () => {
      await mounted.dispose()
      await drain()
      unfinished = floating()
      await rig.fibers.settle()
    })
    await finishCleanups(() => floating().some(({ finding }) => !rig.findings.has(finding)))
    // No plugin can make Cordis 3 wait, so there it counts only if it goes on and on.
    for (const { cleanup, finding } of rig.options.runtime.major === 4 ? unfinished.filter(work => work.isWork()) : floating()) {
      rig.findings.add(finding)
      rig.survivors.floating.add(cleanup)
    }
  }

  async judge(moment: Moment): Promise<void> {
    const { findings, survivors } = this.rig
    findings.add(...await survivors.judge(moment))
  }
}

/** A schema that refuses undefined fills in its defaults for an empty object. Without a schema, a host passes nothing. */
function defaultConfigOf(plugin: unknown): unknown {
  type Schema = { '~standard'?: { validate(value: unknown): { issues?: unknown } } }
  const schema = (plugin as { Config?: Schema }).Config?.['~standard']
  return schema?.validate(undefined).issues ? {} : undefined
}
