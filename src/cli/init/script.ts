import type { SourceFile } from 'typescript'
import { ts } from '../typescript.js'
import { append, indentOf, type Change } from './edits.js'
import { rootObjectOf, valueOf } from './literals.js'

export const SCRIPT = 'lint:cordis'
const ENTRY = `"${SCRIPT}": "cordis-lint"`

export function addScript(file: SourceFile): Change {
  const manifest = rootObjectOf(file)
  const scripts = valueOf(manifest, 'scripts')
  const summary = `added the script ${ENTRY}`
  if (!scripts) return { summary, insertions: append(file, manifest, manifest.properties, `"scripts": {\n${indentOf(file)}${ENTRY}\n}`) }
  if (!ts.isObjectLiteralExpression(scripts)) throw new Error('"scripts" is not an object')
  const existing = valueOf(scripts, SCRIPT)
  if (existing) return { summary: `already has the script "${SCRIPT}": ${existing.getText(file)}` }
  return { summary, insertions: append(file, scripts, scripts.properties, ENTRY) }
}
