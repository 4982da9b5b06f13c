import { join, resolve } from 'node:path'
import { isRecord, manifestOf } from '../project/manifest.js'
import { injectedByPatches } from '../project/patch-file.js'
import { shownPath } from '../project/paths.js'
import { parseSettings } from '../project/settings.js'
import { Check } from '../reload/check.js'
import { cordisMajorOf } from '../reload/package.js'
import type { Finding, Location, Report } from '../reload/report.js'
import { Rig } from '../reload/rig.js'
import { labelOf, loadHostRuntime } from '../reload/runtime.js'
import { pageOf, summaryOf } from '../reload/summary.js'
import type { Runtime } from '../runtime-shim/runtime.js'

export type { Finding, Location, Obstacle, Report } from '../reload/report.js'

/** Any Cordis's `Context`: this package depends on none. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type AnyContext = any

export interface ReloadOptions {
  /** By default, the defaults of the plugin's `Config`. */
  config?: unknown
  /** Real services, by name. */
  services?: Record<string, unknown>
  /** Plugins to mount first, for their services. An entry may be `[plugin, config]`. */
  plugins?: readonly unknown[]
  /** Triggers the plugin's handlers after each load. It is given the root context. */
  exercise?: (ctx: AnyContext) => unknown
  /** The limit for each load and unload, in milliseconds. By default 3000. */
  timeout?: number
  /** Also unloads the plugin once while it is still loading. */
  interrupt?: boolean
  /** The plugin's package, for its Cordis, settings and patch files. By default the working directory. */
  directory?: string
  /** A Cordis from `eslint-plugin-cordis/runtime-shim`, in place of the project's. */
  runtime?: Runtime
}

/** The check has findings, or came to no verdict. */
export class ReloadError extends Error {
  override name = 'ReloadError'
  readonly findings: Finding[]

  constructor(readonly report: Report) {
    super(describe(report))
    this.findings = report.findings
  }
}

const OPTIONS = ['config', 'services', 'plugins', 'exercise', 'timeout', 'interrupt', 'directory', 'runtime']
const REMEDIES = {
  service: 'Pass the real service in `services` or `plugins`.',
  config: 'Pass one as `config`.',
  timeout: 'Pass a larger `timeout`.',
}

/**
 * Loads and unloads a plugin twice on the real Cordis, then withdraws and restores each service that it injects.
 * Resolves if nothing survived. Rejects with a {@link ReloadError} otherwise, or with what `exercise` threw.
 */
export async function checkReload(plugin: unknown, options: ReloadOptions = {}): Promise<Report> {
  const { config, services, plugins = [], exercise, timeout = 3000, interrupt = false } = options
  const unknown = Object.keys(options).find(key => !OPTIONS.includes(key))
  if (unknown) throw new TypeError(`checkReload has no option "${unknown}". Its options are ${OPTIONS.join(', ')}.`)
  if (!(timeout > 0 && timeout < 2 ** 31)) throw new TypeError(`timeout must be a number of milliseconds, but it is ${timeout}.`)
  if ('clock' in setTimeout) throw new Error('checkReload needs real timers: it cannot see a fake one leak.')

  const directory = resolve(options.directory ?? '.')
  const manifest = manifestOf(join(directory, 'index.js'))
  const field = manifest?.json['cordis-lint']
  const settings = parseSettings(isRecord(field) ? field.settings : undefined)
  const inject = (manifest && injectedByPatches(manifest)) ?? []
  const runtime = options.runtime
    ? { ...options.runtime, label: labelOf(options.runtime) }
    : await loadHostRuntime(directory, cordisMajorOf(join(directory, 'index.js'), '', settings))
  const providers = plugins.map((entry, index) => {
    const [given, ownConfig] = Array.isArray(entry) ? entry as unknown[] : [entry]
    return { name: `plugins[${index}]`, plugin: unwrap(given), config: ownConfig }
  })
  const rig = new Rig({ runtime, directory, hostFiles: [], bindings: settings.registrations, remedies: REMEDIES, ownsProcess: false })
  rig.findings.report.runtime = runtime.label
  const check = new Check(rig, { limit: timeout, interrupt })
  try {
    const report = await check.run(() => ({ plugin: unwrap(plugin), config, inject, services, providers, exercise }))
    if (report.obstacle || report.findings.length > 0) throw new ReloadError(report)
    return report
  } finally {
    await check.close()
  }
}

/** A whole module stands for its default export, as it does to a host's loader. */
function unwrap(plugin: unknown): unknown {
  return typeof plugin === 'object' && plugin !== null && 'default' in plugin ? plugin.default ?? plugin : plugin
}

function describe(report: Report): string {
  const { findings, obstacle } = report
  const entry = (location: Location | undefined, ...lines: string[]): string => {
    const place = location ? [`${shownPath(process.cwd(), location.file)}:${location.line}:${location.column}`] : []
    return `- ${[...place, ...lines].join('\n  ')}`
  }
  return [
    obstacle ? 'The reload check came to no verdict.' : `The reload check found ${findings.length > 1 ? 'these' : 'this'}:`,
    ...obstacle ? [entry(obstacle.location, obstacle.message)] : [],
    ...findings.map(finding => entry(finding.location, finding.message, `See ${shownPath(process.cwd(), pageOf(finding))}`)),
    summaryOf(report, 'the plugin').join('\n'),
  ].join('\n\n')
}
