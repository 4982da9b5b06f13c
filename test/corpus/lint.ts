import { relative, sep } from 'node:path'
import parser from '@typescript-eslint/parser'
import { ESLint, type Rule } from 'eslint'
import plugin from '../../src/index.js'
import { LINT_GENERATED } from '../../src/rules/support/create-rule.js'
import { screen } from '../../src/rules/support/screen.js'

export interface Report {
  /** `<package>/<file>:<line>:<column>` */
  at: string
  rule: string
}

export interface Outcome {
  reports: Report[]
  /** The files in which the analysis found Cordis code. */
  recognised: string[]
}

// What each package runs, and the sources that Koishi's packages publish beside it.
const FILES = ['@*/*/lib/**/*.{js,mjs,cjs}', '@*/*/{src,client}/**/*.ts']
// dsh's lib/types repeats lib, module by module.
const IGNORES = ['**/*.d.ts', '@deepseek-ai/*/lib/types']

/** Lints the unpacked packages with the strict preset. A parse error counts as a report. */
export async function lint(directory: string): Promise<Outcome> {
  const nameOf = (path: string): string => relative(directory, path).replaceAll(sep, '/')
  const recognised: string[] = []
  const recognise: Rule.RuleModule = {
    create: context => ({
      'Program:exit'() {
        if (screen(context.filename, context.sourceCode.text, undefined, []).cordis) recognised.push(nameOf(context.filename))
      },
    }),
  }
  const eslint = new ESLint({
    cwd: directory,
    allowInlineConfig: false,
    overrideConfigFile: true,
    overrideConfig: [
      { ignores: IGNORES },
      { files: ['**/*.ts'], languageOptions: { parser } },
      plugin.configs.strict,
      { settings: { [LINT_GENERATED]: true } },
      { plugins: { corpus: { rules: { recognise } } }, rules: { 'corpus/recognise': 'error' } },
    ],
  })
  const results = await eslint.lintFiles(FILES)
  const reports = results.flatMap(({ filePath, messages }) => messages.map(({ line, column, ruleId, message }) => ({
    at: `${nameOf(filePath)}:${line}:${column}`,
    rule: ruleId ?? message,
  })))
  return { reports: reports.sort((a, b) => a.at.localeCompare(b.at, 'en', { numeric: true })), recognised }
}
