import { createRequire } from 'node:module'
import type * as Parser from '@typescript-eslint/parser'
import type TypeScript from 'typescript'

// An import would have Node scan all of TypeScript for its export names first.
const require = createRequire(import.meta.url)

export const parser = require('@typescript-eslint/parser') as typeof Parser
/** The parser's copy, since it has to read the programs that are made with it. */
export const ts = createRequire(require.resolve('@typescript-eslint/parser'))('typescript') as typeof TypeScript
