import { createRequire } from 'node:module'
import type * as Parser from '@typescript-eslint/parser'
import type * as VisitorKeys from '@typescript-eslint/visitor-keys'
import type TypeScript from 'typescript'

// An import would have Node scan all of TypeScript for its export names first.
const require = createRequire(import.meta.url)

export const parser = require('@typescript-eslint/parser') as typeof Parser

// The parser's own copies, since it has to read the programs that are made here.
const requireAsParser = createRequire(require.resolve('@typescript-eslint/parser'))

export const ts = requireAsParser('typescript') as typeof TypeScript
export const { visitorKeys } = requireAsParser('@typescript-eslint/visitor-keys') as typeof VisitorKeys
