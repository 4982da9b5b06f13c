import type { ESLint, Linter } from 'eslint'
import { meta } from './meta.js'
import { rules } from './rules/index.js'

export type { CordisSettings } from './project/settings.js'

export interface CordisPlugin {
  meta: { name: string, version: string, namespace: string }
  rules: NonNullable<ESLint.Plugin['rules']>
  configs: { recommended: Linter.Config, strict: Linter.Config }
}

const plugin = { meta, rules: rules as unknown } as CordisPlugin

function preset(name: keyof CordisPlugin['configs']): Linter.Config {
  const levels: Linter.RulesRecord = {}
  for (const [rule, { meta }] of Object.entries(rules)) {
    const { level } = meta.docs!
    if (name === 'strict') levels[`cordis/${rule}`] = 'error'
    else if (level !== 'strict') levels[`cordis/${rule}`] = level
  }
  return { name: `cordis/${name}`, plugins: { cordis: plugin }, rules: levels }
}

plugin.configs = { recommended: preset('recommended'), strict: preset('strict') }

export default plugin
