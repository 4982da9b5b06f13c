import type { TSESLint } from '@typescript-eslint/utils'
import type { Affected } from '../cordis/versions.js'

export interface RuleDocs {
  description: string
  /** The level in `recommended`; `strict` for a rule that only that preset turns on. */
  level: 'error' | 'warn' | 'strict'
  /** The releases on which the fault exists. The rule is silent on all others. */
  affects: Affected
}

export type CordisRule = TSESLint.RuleModule<string, [], RuleDocs>
