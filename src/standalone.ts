// A whole ESLint config, for a project that has none: the files, the parser and the rules of `cordis-lint`.
import { basename, resolve } from 'node:path'
import type { TSESLint } from '@typescript-eslint/utils'
import type { Linter } from 'eslint'
import { createConfigs, levelsOf } from './cli/files/config.js'
import { readTarget } from './cli/files/read.js'
import { parse } from './cli/run/typescript-parser.js'
import plugin from './index.js'
import { meta } from './meta.js'
import { statOf } from './project/file-cache.js'
import { judgeFromAbove } from './project/ignores.js'
import { DECLARATION_FILE, INSTALLED, SOURCE_FILE } from './project/walk.js'
import { ParseError } from './syntax/parse.js'

/** What ESLint says of comments that were written for a fuller config. */
const ABOUT_OTHER_CONFIGS = /^Definition for rule '(?!cordis\/)|^\/\* eslint-env \*\/ comments/

const parser = {
  meta: { name: `${meta.name}/parser`, version: meta.version },
  parseForESLint(text: string, options: TSESLint.ParserOptions) {
    try {
      return parse(text, options)
    } catch (error) {
      throw error instanceof ParseError ? Object.assign(error, { lineNumber: error.line }) : error
    }
  },
}

const processor: Linter.Processor = {
  meta: { name: `${meta.name}/processor`, version: meta.version },
  supportsAutofix: true,
  preprocess: text => [text],
  postprocess: lists => lists.flat().filter(({ message }) => !ABOUT_OTHER_CONFIGS.test(message)),
}

/** ESLint asks about each directory on its way, and about each file. */
function isSkipped(given: string): boolean {
  const path = resolve(given)
  const stats = statOf(path)
  if (INSTALLED.has(basename(path)) || typeof judgeFromAbove(path, stats?.isDirectory() ?? false) === 'string') return true
  if (!stats?.isFile() || !SOURCE_FILE.test(path)) return false
  try {
    return DECLARATION_FILE.test(path) || 'reason' in readTarget({ path, named: false })
  } catch {
    // To skip a file that cannot be judged would pass it as clean. ESLint reads it, or says why it cannot.
    return false
  }
}

const field = createConfigs(process.cwd()).of(process.cwd())

const config: Linter.Config[] = [
  // ESLint takes functions here, although its types do not say so.
  { name: 'cordis/standalone/ignores', ignores: [isSkipped as never] },
  {
    name: 'cordis/standalone',
    files: ['**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}'],
    plugins: { cordis: plugin },
    languageOptions: { parser },
    linterOptions: { reportUnusedDisableDirectives: 'off' },
    processor,
    settings: field.settings === undefined ? {} : { cordis: field.settings },
    rules: levelsOf(field, undefined),
  },
]

export default config
