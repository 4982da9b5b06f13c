import { join, resolve } from 'node:path'
import { Linter } from 'eslint'
import plugin from '../../index.js'
import { isNewerThanProven, releasesMatching } from '../../project/releases.js'
import type { Runtime, Scenario } from '../../runtime-shim/index.js'
import { parseForESLint } from '../run/eslint-tree.js'

/** A folder that does not exist, so that no project's manifest or patch file bears on a proof. */
const NOWHERE = resolve('/cordis-lint-proof')

const linter = new Linter({ cwd: NOWHERE })

/** What `settings.cordis.version` must be for the rules to treat code as they do where `runtime` is installed. */
function versionSetting({ name, version, major }: Runtime, asProven: boolean): string {
  if (isNewerThanProven(version, name) && !asProven) return version
  const [release, ...others] = releasesMatching(version, name)
  return release && others.length === 0 ? release.version : String(release?.major ?? major)
}

/** Turns on the named rules for a proof's source, written for `runtime`. `asProven` takes a newer runtime for the last proven. */
export function proofConfig(rules: readonly string[], runtime: Runtime, services?: Scenario['services'], asProven = false): Linter.Config {
  return {
    files: ['**/*.ts'],
    languageOptions: { parser: { parseForESLint } },
    plugins: { cordis: plugin },
    settings: { cordis: { version: versionSetting(runtime, asProven), services } },
    rules: Object.fromEntries(rules.map(rule => [`cordis/${rule}`, 'error'])),
  }
}

export function lintProof(source: string, config: Linter.Config): Linter.LintMessage[] {
  const messages = linter.verify(source, config, join(NOWHERE, 'plugin.ts'))
  const failure = messages.find(message => !message.ruleId)
  if (failure) throw new Error(`Cannot lint a proof: ${failure.message}`)
  return messages
}
