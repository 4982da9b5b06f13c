import { createRequire } from 'node:module'
import type { TSESTree } from '@typescript-eslint/utils'
import type * as Oxc from 'oxc-parser'
import { LINE_BREAKS } from './lines.js'
import { tooDeepAt } from './nesting.js'

export interface Comment {
  type: string
  value: string
  start: number
  end: number
}

/** Nodes have `start` and `end`, counted after any byte order mark, and neither `parent`, `range` nor `loc`. */
export interface Parsed {
  program: TSESTree.Program
  comments: Comment[]
}

/** Says why a text could not be parsed, and where if that is known. Both numbers start at 1. */
export class ParseError extends Error {
  constructor(message: string, readonly line?: number, readonly column?: number) {
    super(message)
  }
}

/** No file can be parsed on this machine. Unlike a `ParseError`, it must end the run. */
export class MissingParserError extends Error {
  constructor(cause: unknown) {
    super(`The native binary of oxc-parser for ${process.platform}-${process.arch} could not be loaded. `
      + 'Install the packages again on this machine, with optional dependencies.', { cause })
    this.stack = this.message
  }
}

let oxc: typeof Oxc | undefined

/** Loaded on first use, to keep the plugin's import short. */
function loadParser(): typeof Oxc {
  try {
    return oxc ??= createRequire(import.meta.url)('oxc-parser') as typeof Oxc
  } catch (error) {
    throw new MissingParserError(error)
  }
}

/** Throws a {@link ParseError} for a syntax error, and for nesting that the parser would not survive. */
export function parseSource(path: string, source: string): Parsed {
  const { parseSync } = loadParser()
  const text = source.replace(/^\uFEFF/, '')
  const tooDeep = tooDeepAt(text)
  if (tooDeep !== undefined) throw errorAt(text, tooDeep, 'nested too deeply')

  // As in typescript-eslint, JavaScript may hold JSX and gets the same kind of tree as TypeScript.
  const lang = /\.d\.[cm]?ts$/i.test(path) ? 'dts' : /\.[cm]?ts$/i.test(path) ? 'ts' : /\.tsx$/i.test(path) ? 'tsx' : 'jsx'
  const errors: Oxc.OxcError[] = []
  // The name does not tell: a .js file may be CommonJS, and a .cts file may have imports.
  for (const sourceType of /\.cjs$/i.test(path) ? ['commonjs', 'module'] as const : ['module', 'commonjs'] as const) {
    const result = parseSync(path, text, { lang, sourceType, astType: 'ts', preserveParens: false })
    if (result.errors[0]) {
      errors.push(result.errors[0])
      continue
    }
    return {
      // Built on first use: a check of the syntax alone then costs a fraction.
      get program() {
        return result.program as unknown as TSESTree.Program
      },
      get comments() {
        return result.comments
      },
    }
  }
  // The reading that got further is the one that the author meant.
  const [error] = errors.sort((a, b) => offsetOf(b) - offsetOf(a))
  throw errorAt(text, offsetOf(error!), `syntax error: ${error!.message}`)
}

function offsetOf({ labels }: Oxc.OxcError): number {
  return Math.max(0, ...labels.map(label => label.start))
}

function errorAt(text: string, offset: number, message: string): ParseError {
  const lines = text.slice(0, offset).split(LINE_BREAKS)
  return new ParseError(message, lines.length, lines.at(-1)!.length + 1)
}
