import { join } from 'node:path'
import type { Linter } from 'eslint'
import plugin from '../../index.js'
import { statOf } from '../../project/file-cache.js'
import { isRecord } from '../../project/manifest.js'
import { parseSettings } from '../../project/settings.js'
import { rules as knownRules } from '../../rules/index.js'
import { memoize } from '../../project/memoize.js'
import { nearestNames } from '../nearest-names.js'
import { oneOf, PRESETS, type Preset } from '../options.js'
import type { Failure } from '../outcome.js'
import { parentInRepository, shownPath } from '../../project/paths.js'
import { readSource } from '../../project/source.js'
import { causeOf } from '../terminal.js'

const FIELD = 'cordis-lint'
const KEYS = ['preset', 'rules', 'settings', 'ignores']
const LEVELS = ['off', 'warn', 'error', 0, 1, 2] as const

/** The `cordis-lint` fields that apply in a directory, merged. */
export interface Config {
  preset?: Preset
  rules: Linter.RulesRecord
  /** The value for `settings.cordis`. */
  settings?: unknown
}

export interface Configs {
  /** Throws when a field is wrong. Directories under the same fields get the same object. */
  of: (directory: string) => Config
  /** Each package.json that applies and cannot be read: without it the Cordis version and the ignores are a guess. */
  brokenManifestsAbove: (directory: string) => Failure[]
}

export function createConfigs(cwd: string): Configs {
  const manifestIn = memoize(readPackageJson)
  const defaults: Config = { rules: {} }

  const of = memoize((directory: string): Config => {
    const parent = parentInRepository(directory)
    const inherited = parent ? of(parent) : defaults
    const manifest = manifestIn(directory)
    if (manifest?.field === undefined) return inherited
    try {
      if (manifest.cause) throw new Error(manifest.cause)
      return extend(inherited, manifest.field)
    } catch (error) {
      throw new Error(`${shownPath(cwd, manifest.path)}: ${causeOf(error)}`, { cause: error })
    }
  })

  const brokenManifestsAbove = memoize((directory: string): Failure[] => {
    const manifest = manifestIn(directory)
    const parent = parentInRepository(directory)
    return [...parent ? brokenManifestsAbove(parent) : [], ...manifest?.cause ? [{ path: manifest.path, cause: manifest.cause }] : []]
  })

  return { of, brokenManifestsAbove }
}

/** The level of each rule. A preset from the command line replaces the one in package.json, whose `rules` still apply. */
export function levelsOf(config: Config, preset: Preset | undefined): Partial<Linter.RulesRecord> {
  return { ...plugin.configs[preset ?? config.preset ?? 'recommended'].rules, ...config.rules }
}

function readPackageJson(directory: string): { path: string, field?: unknown, cause?: string } | undefined {
  const path = join(directory, 'package.json')
  if (!statOf(path)?.isFile()) return undefined
  let text = ''
  try {
    text = readSource(path).text
    const json: unknown = JSON.parse(text.replace(/^\uFEFF/, ''))
    return isRecord(json) ? { path, field: json[FIELD] } : { path, cause: 'not a JSON object' }
  } catch (error) {
    const cause = error instanceof SyntaxError ? `not valid JSON: ${causeOf(error)}` : causeOf(error)
    // Going on without a field that is plainly there would lint, and fix, what it ignores.
    return { path, cause, field: /"cordis-lint"\s*:\s*\{/.test(text) ? {} : undefined }
  }
}

function extend(inherited: Config, field: unknown): Config {
  if (!isRecord(field)) throw new Error(`"${FIELD}" must be an object, but it is ${JSON.stringify(field)}.`)
  for (const key of Object.keys(field)) oneOf(KEYS, key, `A key of "${FIELD}"`)
  const { preset, rules = {}, settings, ignores = [] } = field
  if (!Array.isArray(ignores) || !ignores.every(pattern => typeof pattern === 'string')) {
    throw new Error(`${FIELD}.ignores must be a list of .gitignore patterns, but it is ${JSON.stringify(ignores)}.`)
  }
  return {
    preset: preset === undefined ? inherited.preset : oneOf(PRESETS, preset, `${FIELD}.preset`),
    rules: { ...inherited.rules, ...parseRules(rules) },
    settings: settings === undefined ? inherited.settings : cordisSettings(settings),
  }
}

function parseRules(rules: unknown): Linter.RulesRecord {
  if (!isRecord(rules)) {
    throw new Error(`${FIELD}.rules must be an object such as { "await-delete": "warn" }, but it is ${JSON.stringify(rules)}.`)
  }
  return Object.fromEntries(Object.entries(rules).map(([key, value]) => {
    const name = key.replace(/^cordis\//, '')
    if (!Object.hasOwn(knownRules, name)) {
      const nearest = nearestNames(name, Object.keys(knownRules)).join(', ')
      throw new Error(`${FIELD}.rules names "${key}", which is no rule. The nearest names are ${nearest}.`)
    }
    const level: unknown = Array.isArray(value) && value.length === 1 ? value[0] : value
    return [`cordis/${name}`, oneOf(LEVELS, level, `The level of "${key}"`)]
  }))
}

/** Accepts the settings bare, or under `cordis` as an ESLint config has them. */
function cordisSettings(settings: unknown): unknown {
  const isNested = isRecord(settings) && Object.keys(settings).join() === 'cordis'
  const value = isNested ? settings.cordis : settings
  parseSettings(value)
  return value
}
