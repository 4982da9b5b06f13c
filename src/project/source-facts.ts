// Other files of a package are read as text: parsing them would cost more than the lint, and oxlint offers no parser.
// Every pattern errs towards "injected" or "cannot be known", which keeps the rules silent.
import { anyOf, escapeName, STRING_LITERAL } from './code-text.js'
import { cachedReader } from './file-cache.js'
import { moduleSpecifiersIn } from './imports.js'

export interface Declarations {
  /** Names in `inject` lists and `@Inject`. */
  injected: string[]
  /** Some list is computed, so `injected` may be incomplete. */
  injectsUnknown: boolean
  provided: string[]
  /** The names of the first parameter of `apply`. */
  applyContexts: string[]
  /** The same for `inject` callbacks and the constructors of services. */
  childContexts: string[]
}

export interface SourceFile {
  path: string
  /** The text without comments. */
  code: string
  specifiers: string[]
  /** Worked out on first use, since most questions need only the imports. */
  declarations: () => Declarations
}

/** Captures a string, so that it can be kept. */
const STRING_OR_COMMENT = anyOf(new RegExp(`(${STRING_LITERAL.source})`), /\/\/.*/, /\/\*[^]*?\*\//)
/** `inject: Type =`, `inject =`, `inject:` or `inject(`. Captures the bracket of a call. */
const INJECT_HEAD = /\b(?:inject|using)['"]?\s*(?::[\w\s<>[\],|]+=(?![=>])|=(?![=>])|:|(\())/
/** An array, an object, or a name with the character after it. */
const LIST_OR_NAME = /\[[^\]]*\]|\{(?:[^{}]|\{[^{}]*\})*\}|[\w$.]+\s*\S?/
const INJECT_VALUE = new RegExp(String.raw`${INJECT_HEAD.source}\s*(${LIST_OR_NAME.source})`, 'g')
const NOT_A_LIST = /^(?:(?:\w+\.)?inject|true|false|null|undefined|string|readonly|async|function|any|unknown|[A-Z][a-z]\w*)\b(?!\.)/
const DECORATOR = /\bInject\(\s*['"]([^'"]+)/g

const NAME = /([\w$]+)/
const QUOTED_NAME = /['"`]([\w$.-]+)/
const PROVIDES = after(QUOTED_NAME, [
  /\b(?:provide|accessor)(?:\?\.)?\(/,
  /(?:ctx|root|reflect)\.set\(/,
  /\bsuper\([\w$]+,/,
  /\bprovide\s*[=:]\s*\[?/,
])
const APPLY_CONTEXT = after(NAME, [
  /\bfunction[\s*]+apply\s*\(/,
  /(?<!\.)\bapply\s*(?:[=:]\s*(?:async\s*)?(?:function\s*)?\(?|\((?=[\w$,\s]+\)\s*\{))/,
])
const CHILD_CONTEXT = after(NAME, [
  /\.inject\(\s*\[[^\]]*\],\s*(?:async\s*)?\(?/,
  /\bsuper\((?=[\w$]+,\s*['"])/,
])

/** Matches `capture` where it follows one of `heads`. */
function after(capture: RegExp, heads: RegExp[]): RegExp {
  return new RegExp(String.raw`(?:${anyOf(...heads).source})\s*${capture.source}`, 'g')
}

function capturesIn(code: string, pattern: RegExp): string[] {
  return Array.from(code.matchAll(pattern), match => match[1]!)
}

/** dsh's slots have an option `inject` too, which takes a function. */
function declaresFunction(code: string, name: string): boolean {
  const declared = String.raw`\bfunction\s+${escapeName(name)}\b`
  const assigned = String.raw`\b(?:const|let|var)\s+${escapeName(name)}\s*=\s*(?:function\b|\([^()]*\)\s*(?::[^=]+)?=>)`
  return new RegExp(`${declared}|${assigned}`).test(code)
}

function injectionsIn(code: string): Pick<Declarations, 'injected' | 'injectsUnknown'> {
  const injected = capturesIn(code, DECORATOR)
  let injectsUnknown = /\binject\.(?:push|unshift)\(/.test(code)
  for (const [, isCall, value = ''] of code.matchAll(INJECT_VALUE)) {
    if (/^[[{]/.test(value)) {
      injected.push(...value.match(/[\w$]+/g) ?? [])
      const hasVariable = value.startsWith('[') && /[\w$]/.test(value.replace(STRING_OR_COMMENT, ''))
      injectsUnknown ||= hasVariable || value.includes('...')
    } else {
      const mayNameList = !NOT_A_LIST.test(value) && (!isCall || value.endsWith(','))
      injectsUnknown ||= mayNameList && !declaresFunction(code, /^[\w$.]+/.exec(value)![0])
    }
  }
  return { injected, injectsUnknown }
}

export const readSourceFile = cachedReader((text, path): SourceFile => {
  const code = text.replace(STRING_OR_COMMENT, (_match, string?: string) => string ?? ' ')
  let found: Declarations | undefined
  const declarations = (): Declarations => found ??= {
    ...injectionsIn(code),
    provided: capturesIn(code, PROVIDES),
    applyContexts: capturesIn(code, APPLY_CONTEXT),
    childContexts: capturesIn(code, CHILD_CONTEXT),
  }
  return { path, code, specifiers: moduleSpecifiersIn(code), declarations }
})
