import { createRequire } from 'node:module'
import type TypeScript from 'typescript'
import { statOf } from '../project/file-cache.js'
import { MAX_BYTES } from '../project/source.js'
import { DECLARATION_FILE } from '../project/walk.js'

/** Declarations get no tree for ESLint, and TypeScript's own lib.dom.d.ts is over the limit for source. */
const MAX_DECLARATION_BYTES = 8 * 1024 * 1024

// An import would have Node scan all of TypeScript for its export names first.
export const ts = createRequire(import.meta.url)('typescript') as typeof TypeScript

/** Reads a file for TypeScript, to which one that is too large is missing. */
export function readWithinLimit(path: string, onTooLarge: (path: string, limit: number) => void): string | undefined {
  const limit = DECLARATION_FILE.test(path) ? MAX_DECLARATION_BYTES : MAX_BYTES
  return (statOf(path)?.size ?? 0) > limit ? void onTooLarge(path, limit) : ts.sys.readFile(path)
}
