import type { Binding } from '../cordis/services.js'
import type { Release } from '../cordis/versions.js'
import { isRecord } from './manifest.js'
import { isNewerThanProven, releasesMatching } from './releases.js'

/** `settings.cordis`, as users write it. */
export interface CordisSettings {
  /** `3`, `4`, or an exact version such as `'4.0.4'`. Overrides detection. */
  version?: number | string
  /** More services, each with the methods that return a disposer. Overrides the built-in table. */
  services?: Record<string, { tied?: string[], untied?: string[] }>
}

export interface Settings {
  /** Whether `settings.cordis` is there at all, which says that the code uses Cordis. */
  given: boolean
  version?: { label: string, releases: readonly Release[], isNewer: boolean }
  services: ReadonlySet<string>
  registrations: ReadonlyMap<string, Binding>
}

export class SettingsError extends Error {
  override name = 'SettingsError'

  constructor(path: string, expectation: string, found: unknown) {
    super(`settings.cordis${path} ${expectation}, but it is ${JSON.stringify(found) ?? String(found)}.`)
    // The mistake is in a config file, so frames of this package would only hide the message.
    this.stack = `${this.name}: ${this.message}`
  }
}

const NO_SETTINGS: Settings = { given: false, services: new Set(), registrations: new Map() }
/** `4`, `4.0`, `4.0.4` or `4.0.0-rc.1`. */
const VERSION = /^[34](?:\.\d+(?:\.\d+(?:-[\w.]+)?)?)?$/

/** Checks the value of `settings.cordis`, and throws a {@link SettingsError} that names what is wrong. */
export function parseSettings(raw: unknown): Settings {
  if (raw === undefined) return NO_SETTINGS
  const { version, services = {} } = objectWithKeys(raw, '', ['version', 'services'])
  if (!isRecord(services)) throw new SettingsError('.services', 'must be an object such as { "routes": { "untied": ["add"] } }', services)
  return {
    given: true,
    version: version === undefined ? undefined : parseVersion(version),
    services: new Set(Object.keys(services)),
    registrations: new Map(Object.entries(services).flatMap(([name, entry]) => parseService(name, entry))),
  }
}

function objectWithKeys(value: unknown, path: string, keys: string[]): Record<string, unknown> {
  const allowed = keys.map(key => `"${key}"`).join(' and ')
  if (!isRecord(value)) throw new SettingsError(path, `must be an object with the optional keys ${allowed}`, value)
  const unknown = Object.keys(value).find(key => !keys.includes(key))
  if (unknown !== undefined) throw new SettingsError(`${path}.${unknown}`, `must be left out (the keys are ${allowed})`, value[unknown])
  return value
}

function parseVersion(version: unknown): Settings['version'] {
  const label = typeof version === 'string' || typeof version === 'number' ? String(version) : ''
  const releases = VERSION.test(label) ? releasesMatching(label) : []
  if (releases.length === 0) throw new SettingsError('.version', 'must be 3, 4 or an exact Cordis version such as "4.0.4"', version)
  return { label, releases, isNewer: isNewerThanProven(label) }
}

function parseService(name: string, entry: unknown): [string, Binding][] {
  const lists = objectWithKeys(entry, `.services.${name}`, ['tied', 'untied'])
  const registrations = new Map<string, Binding>()
  for (const binding of ['untied', 'tied'] as const) {
    const methods = lists[binding] ?? []
    if (!Array.isArray(methods) || !methods.every(method => typeof method === 'string' && method !== '')) {
      throw new SettingsError(`.services.${name}.${binding}`, 'must be a list of method names', methods)
    }
    for (const method of new Set(methods as string[])) {
      const path = `${name}.${method}`
      if (registrations.has(path)) throw new SettingsError(`.services.${name}`, `must not list "${method}" as both tied and untied`, entry)
      registrations.set(path, binding)
    }
  }
  return [...registrations]
}
