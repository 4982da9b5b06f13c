import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

// The package refers to itself by name, which works from the source and from any bundled file.
const ROOT = dirname(createRequire(import.meta.url).resolve('eslint-plugin-cordis/package.json'))

/** The path of a file or folder of this package. */
export function ownFile(path: string): string {
  return join(ROOT, path)
}
