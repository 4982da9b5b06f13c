import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import type { ESLint } from 'eslint'
import { oneLine, printable } from '../terminal.js'

type Formatter = (results: ESLint.LintResult[], data: { color: boolean }) => string

export function formatStylish(results: ESLint.LintResult[], color: boolean): string {
  // By its path: asked for it by name, ESLint would run any `eslint-formatter-stylish` that the linted project has installed.
  const require = createRequire(import.meta.url)
  const stylish = require(join(dirname(require.resolve('eslint/package.json')), 'lib/cli-engine/formatters/stylish.js')) as Formatter
  const shown = results.filter(result => result.messages.length > 0).map(result => ({
    ...result,
    filePath: printable(result.filePath),
    messages: result.messages.map(message => ({ ...message, message: printable(oneLine(message.message)) })),
  }))
  return stylish(shown, { color })
}
