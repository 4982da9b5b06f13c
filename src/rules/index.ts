import type { CordisRule } from '../analysis/create-rule.js'

export const rules: Record<string, CordisRule> = {}
