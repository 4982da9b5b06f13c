import type { TSESLint } from '@typescript-eslint/utils'

export { mayHoldCordisCode } from './prefilter.js'

/** Whether the analysis recognised a plugin, a context or an effect in the file. */
export function holdsCordisCode(context: Readonly<TSESLint.RuleContext<string, unknown[]>>): boolean {
  return /\bctx\b/.test(context.sourceCode.text)
}
