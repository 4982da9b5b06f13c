// Tests take each recipe from the page that users read, so that the two cannot drift apart.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT } from './shell.js'

/** Every code block and code span of a page. */
export function codeIn(page: string): string[] {
  const text = readFileSync(join(CHECKOUT, page), 'utf8')
  return Array.from(text.matchAll(/^```\w*\n([^]*?)^```$|`([^`\n]+)`/gm), ([, block, span]) => (block ?? span)!)
}

/** The one piece of code on a page that has `words` in it, with each `<placeholder>` filled in. */
export function recipe(words: string | RegExp, values: Record<string, string> = {}, page = 'README.md'): string {
  const found = codeIn(page).filter(code => typeof words === 'string' ? code.includes(words) : words.test(code))
  if (found.length !== 1) throw new Error(`${page} has ${found.length} recipes with ${words}.`)
  return found[0]!.replace(/<(\w+)>/g, (placeholder, name) => values[name] ?? placeholder)
}

export const linesOf = (code: string): string[] => code.trim().split('\n')
