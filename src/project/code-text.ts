// Small questions about the text of another file. Each gives up, rather than guesses, on what it cannot match.

export const STRING_LITERAL = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`/
const BRACKET_OR_STRING = anyOf(STRING_LITERAL, /[()[\]{},]/)
/** Each form captures what it binds, then a relative specifier. */
const IMPORT = anyOf(
  /\bimport\s+([^'";]*?)\s*from\s*['"](\.[^'"]*)['"]/,
  /\b(?:const|let|var)\s+(\{[^}]*\}|[\w$]+)\s*=\s*(?:require|await\s+import)\(\s*['"](\.[^'"]*)['"]/,
)
const MODIFIERS = String.raw`(?:(?:public|override|static|async|function|const)\s+)*`
/** What follows the `(` of a definition, and not that of a call. */
const PARAMETERS_THEN_BODY = String.raw`[^;()]*(?:\([^()]*\)[^;()]*)*\)\s*(?::[^;{]+)?(?:=>\s*)?\{`
/** From the end of the parameters to the `{` of the body. Captures the return type. */
const UP_TO_BODY = /^\s*(?::\s*([^;{=]+?))?\s*(?:=>\s*)?\{/

/** A global pattern that matches any of these. */
export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'g')
}

export function escapeName(name: string): string {
  return name.replace(/[^\w]/g, '\\$&')
}

/** The names, such as `start` or `feature.start`, that `code` gives to an export of the module which `leadsThere` accepts. */
export function importedNames(code: string, exported: string, leadsThere: (specifier: string) => boolean): string[] {
  return [...code.matchAll(IMPORT)].flatMap(([, imported, from, required, requiredFrom]) => {
    if (!leadsThere(from ?? requiredFrom!)) return []
    const clause = imported ?? required!
    const named = new RegExp(String.raw`[{,]\s*${escapeName(exported)}(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?\s*[,}]`).exec(clause)
    if (named) return [named[1] ?? exported]
    const whole = /^[\w$]+/.exec(clause)?.[0]
    if (whole && exported === 'default') return [whole]
    const namespace = /\*\s*as\s+([\w$]+)/.exec(clause)?.[1] ?? (required && whole)
    return namespace ? [`${namespace}.${exported}`] : []
  })
}

/** The comma-separated parts between the bracket at `open` and its partner, and the index after that. */
function bracketed(code: string, open: number): { parts: string[], end: number } | undefined {
  const parts: string[] = []
  let depth = 0
  let start = open + 1
  BRACKET_OR_STRING.lastIndex = open
  for (let token; (token = BRACKET_OR_STRING.exec(code));) {
    if ('([{'.includes(token[0])) depth++
    else if (')]}'.includes(token[0])) depth--
    if (depth === 0 || (depth === 1 && token[0] === ',')) {
      parts.push(code.slice(start, token.index).trim())
      start = token.index + 1
    }
    if (depth === 0) return { parts, end: start }
  }
  return undefined
}

/** The arguments of each call of `name` in `code`. */
export function argumentsOfCalls(code: string, name: string): string[][] {
  const call = new RegExp(String.raw`(?<![\w$]|function[\s*]{1,3})${escapeName(name)}(?:\?\.)?\(`, 'g')
  return [...code.matchAll(call)].flatMap(match => {
    const found = bracketed(code, match.index + match[0].length - 1)
    return found ? [found.parts] : []
  })
}

export interface Signature {
  isAsync: boolean
  /** The return type as written, or an empty string. */
  returns: string
  body: string
}

/** An exported function, or a method of an exported class. */
export function signatureIn(code: string, exported: string, method?: string): Signature | undefined {
  const name = escapeName(exported)
  const declaration = (keyword: string): string => exported === 'default'
    ? String.raw`\bexport\s+default\s+${keyword}\b\s*[\w$]*`
    : String.raw`\b${keyword}\s+${name}(?![\w$])`
  if (method === undefined) {
    const declared = declaration(String.raw`(?:async\s+)?function`)
    const assigned = String.raw`\bconst\s+${name}\s*=\s*(?:async)?`
    return signatureAt(code, new RegExp(String.raw`(?:${declared}|${assigned})\s*\(`))
  }
  const head = new RegExp(`${declaration('class')}[^{]*\\{`).exec(code)
  const end = head && bracketed(code, head.index + head[0].length - 1)?.end
  if (!head || !end) return undefined
  return methodIn(code.slice(head.index + head[0].length, end), method)
}

/** The one method or inner function of this name in the body of a class or a factory. */
export function methodIn(body: string, method: string): Signature | undefined {
  const name = escapeName(method)
  const member = new RegExp(String.raw`^[ \t]*${MODIFIERS}${name}\s*(?:[=:]\s*(?:async\s*)?)?\((?=${PARAMETERS_THEN_BODY})`, 'gm')
  return body.match(member)?.length === 1 ? signatureAt(body, new RegExp(member.source, 'm')) : undefined
}

function signatureAt(code: string, head: RegExp): Signature | undefined {
  const match = head.exec(code)
  const parameters = match && bracketed(code, match.index + match[0].length - 1)
  const rest = parameters && UP_TO_BODY.exec(code.slice(parameters.end))
  if (!rest) return undefined
  const open = parameters.end + rest[0].length - 1
  return { isAsync: /\basync\b/.test(match[0]), returns: rest[1] ?? '', body: code.slice(open, bracketed(code, open)?.end ?? open) }
}
