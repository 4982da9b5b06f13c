// Other files of a package are read as text: parsing them would cost more than the lint, and oxlint offers no parser.
// Every pattern errs towards "injected" or "cannot be known", which keeps the rules silent.
import { escapeName } from './code-text.js'
import { cachedReader } from './file-cache.js'
import { moduleSpecifiersIn } from './imports.js'

export interface SourceFacts {
  /** The text without comments. */
  code: string
  specifiers: string[]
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

const STRING_OR_COMMENT = /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`)|\/\/.*|\/\*[^]*?\*\//g
const INJECT_VALUE = /\b(?:inject|using)['"]?\s*(?::[\w\s<>[\],|]+=(?![=>])|=(?![=>])|:|(\())\s*(\[[^\]]*\]|\{(?:[^{}]|\{[^{}]*\})*\}|[\w$.]+\s*\S?)/g
const DECORATOR = /\bInject\(\s*['"]([^'"]+)/g
const PROVIDES = /(?:\b(?:provide|accessor)(?:\?\.)?\(|(?:ctx|root|reflect)\.set\(|\bsuper\([\w$]+,|\bprovide\s*[=:]\s*\[?)\s*['"`]([\w$.-]+)/g
const APPLY_CONTEXT = /(?:\bfunction[\s*]+apply\s*\(|(?<!\.)\bapply\s*(?:[=:]\s*(?:async\s*)?(?:function\s*)?\(?|\((?=[\w$,\s]+\)\s*\{)))\s*([\w$]+)/g
const CHILD_CONTEXT = /(?:\.inject\(\s*\[[^\]]*\],\s*(?:async\s*)?\(?|\bsuper\((?=[\w$]+,\s*['"]))\s*([\w$]+)/g
const NOT_A_LIST = /^(?:(?:\w+\.)?inject|true|false|null|undefined|string|readonly|async|function|any|unknown|[A-Z][a-z]\w*)\b(?!\.)/

/** dsh's slots have an option `inject` too, which takes a function. */
function declaresFunction(code: string, name: string): boolean {
  return new RegExp(String.raw`\bfunction\s+${escapeName(name)}\b|\b(?:const|let|var)\s+${escapeName(name)}\s*=\s*(?:function\b|\([^()]*\)\s*(?::[^=]+)?=>)`).test(code)
}

export const readSourceFacts = cachedReader((text): SourceFacts => {
  const code = text.replace(STRING_OR_COMMENT, (_match, string?: string) => string ?? ' ')
  const injected = Array.from(code.matchAll(DECORATOR), match => match[1]!)
  let injectsUnknown = /\binject\.(?:push|unshift)\(/.test(code)
  for (const [, isCall, value = ''] of code.matchAll(INJECT_VALUE)) {
    if (/^[[{]/.test(value)) {
      injected.push(...value.match(/[\w$]+/g) ?? [])
      const hasVariable = value.startsWith('[') && /[\w$]/.test(value.replace(STRING_OR_COMMENT, ''))
      injectsUnknown ||= hasVariable || value.includes('...')
    } else {
      injectsUnknown ||= !NOT_A_LIST.test(value) && (!isCall || value.endsWith(',')) && !declaresFunction(code, /^[\w$.]+/.exec(value)![0])
    }
  }
  const namesBy = (pattern: RegExp): string[] => Array.from(code.matchAll(pattern), match => match[1]!)
  return {
    code,
    specifiers: moduleSpecifiersIn(code),
    injected,
    injectsUnknown,
    provided: namesBy(PROVIDES),
    applyContexts: namesBy(APPLY_CONTEXT),
    childContexts: namesBy(CHILD_CONTEXT),
  }
})
