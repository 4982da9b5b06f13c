import type { ESLint, Linter } from 'eslint'
import { meta as pluginMeta } from './meta.js'
import { rules as allRules } from './rules/index.js'

export type { CordisSettings } from './project/settings.js'

export interface CordisPlugin {
  meta: { name: string, version: string, namespace: string }
  rules: NonNullable<ESLint.Plugin['rules']>
  configs: { recommended: Linter.Config, strict: Linter.Config }
}

const plugin = { meta: pluginMeta, rules: allRules as unknown } as CordisPlugin

function preset(name: keyof CordisPlugin['configs']): Linter.Config {
  const levels: Linter.RulesRecord = {}
  for (const [rule, { meta }] of Object.entries(allRules)) {
    const { level } = meta.docs!
    if (name === 'strict') levels[`cordis/${rule}`] = 'error'
    else if (level !== 'strict') levels[`cordis/${rule}`] = level
  }
  return { name: `cordis/${name}`, plugins: { cordis: plugin }, rules: levels }
}

plugin.configs = { recommended: preset('recommended'), strict: preset('strict') }

// `require` gives the plugin itself. The rest is for `require(…).default`, and for the types of what `require` gives.
Object.defineProperty(plugin, 'default', { value: plugin })
export const meta: CordisPlugin['meta'] = plugin.meta
export const rules: CordisPlugin['rules'] = plugin.rules
export const configs: CordisPlugin['configs'] = plugin.configs
/** @internal TypeScript before 5.6 cannot read this in a declaration file. */
export { plugin as 'module.exports' }
export default plugin
