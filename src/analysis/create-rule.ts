import type { TSESLint } from '@typescript-eslint/utils'
import type { Affected } from '../cordis/versions.js'
import { modelOf, settingsOf, type FileModel } from './file-model.js'
import { isDeadOnCordis } from './lifecycle/dead-code.js'
import { mayHoldCordisCode } from './prefilter.js'
import type { Node } from './syntax/ast.js'

export interface RuleDocs {
  description: string
  /** The level in `recommended`; `strict` for a rule that only that preset turns on. */
  level: 'error' | 'warn' | 'strict'
  /** The releases on which the fault exists. The rule is silent on all others. */
  affects: Affected
}

export type CordisRule = TSESLint.RuleModule<string, [], RuleDocs>

interface RuleDefinition<MessageId extends string> {
  meta: TSESLint.RuleMetaDataWithDocs<MessageId, RuleDocs>
  /** Matches every text that can hold the fault, so that other files are not analysed. */
  trigger?: RegExp
  create: (context: { report(descriptor: TSESLint.ReportDescriptor<MessageId> & { node: Node }): void }, file: FileModel) => void
}

/** Makes a rule that runs once per file, on the shared model, and reports only on the versions that it affects. */
export function createRule<MessageId extends string>(definition: RuleDefinition<MessageId>): CordisRule {
  const { meta, trigger } = definition
  return {
    meta,
    create(context) {
      // Wrong settings must throw even where no file is analysed.
      settingsOf(context)
      if (mayHoldCordisCode(context.sourceCode.text, trigger)) check(definition, context)
      // The model has walked the tree already. With no listener, oxlint does not walk it again.
      return {}
    },
  }
}

function check<MessageId extends string>({ meta, create }: RuleDefinition<MessageId>, context: TSESLint.RuleContext<MessageId, []>): void {
  const file = modelOf(context)
  // A function that is mounted twice is checked twice, and is still one mistake.
  const reported = new Set<Node>()
  create({
    report(descriptor) {
      const { node } = descriptor
      if (!reported.has(node) && file.runsOnly(meta.docs.affects) && !isDeadOnCordis(file, node)) context.report(descriptor)
      reported.add(node)
    },
  }, file)
}
