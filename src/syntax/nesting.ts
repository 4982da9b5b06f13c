// The native parser recurses without a check, and the whole process dies with its stack. This scan bounds the stack that a text needs.
// Costs are in units of about 150 bytes, as measured for each shape; the budget is under half of the usual 8 MiB.

const BUDGET = 25_000
const BRACKET = 20
/** A token after which the parser calls itself for the rest: `a = b = …`, `a ? b : c ? …`, `else if …`. */
const RECURSIVE = 10
/** Any other token may add a level to a chain such as `a.b.c` or `a + b + c`. */
const LINK = 1
/** What `>` takes back of a `<`. The rest stands for the level that a JSX tag opens. */
const CLOSED_ANGLE = 7

const CONTROL = new Set(['if', 'for', 'while', 'with', 'do', 'else'])
const PREFIX = new Set(['new', 'await', 'yield', 'typeof', 'void', 'delete', 'keyof', 'readonly', 'infer', 'return', 'throw', 'case'])
const INFIX = new Set(['else', 'in', 'of', 'instanceof', 'as', 'satisfies', 'extends', 'is'])

const WORD = /[\w$\u0080-\uFFFF]+/y
const STRING = /"(?:[^"\\\n]+|\\\r?[^]){0,5000}"?|'(?:[^'\\\n]+|\\\r?[^]){0,5000}'?/y
const REGEX = /\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,500}\]){0,5000}\/?/y
const FLAT_OPERATOR = /[=!]==?|\?[.?]|\+\+|--/y
const LINE = /.*/y
const TEMPLATE_STOP = /\\[^]|`|\$\{/g

/** The cost of what is open inside one pair of brackets. A comma ends the expression, and the end of a statement all three. */
interface Level {
  outside: number
  statement: number
  angles: number
  expression: number
  opener: 'condition' | 'template' | 'other'
}

/** The offset at which a text becomes too deep to parse, if it does. */
export function tooDeepAt(text: string): number | undefined {
  const outer: Level[] = []
  let level: Level = { outside: 0, statement: 0, angles: 0, expression: 0, opener: 'other' }
  let previous: 'operand' | 'block' | 'semicolon' | 'control' | 'operator' = 'operator'
  let isNewLine = false
  let index = 0

  const depth = (): number => level.outside + level.statement + level.angles + level.expression
  const endOf = (pattern: RegExp, start: number): number => {
    pattern.lastIndex = start
    return pattern.test(text) ? pattern.lastIndex : start + 1
  }
  const past = (end: string): number => (text.indexOf(end, index + 1) + 1 || text.length) + end.length - 1
  const open = (opener: Level['opener']): 'operator' => {
    level.expression += LINK
    outer.push(level)
    level = { outside: depth() + BRACKET, statement: 0, angles: 0, expression: 0, opener }
    return 'operator'
  }
  const template = (): 'operand' | 'operator' => {
    TEMPLATE_STOP.lastIndex = index
    let stop = TEMPLATE_STOP.exec(text)
    while (stop?.[0].startsWith('\\')) stop = TEMPLATE_STOP.exec(text)
    index = stop ? TEMPLATE_STOP.lastIndex : text.length
    level.expression += LINK
    return stop?.[0] === '${' ? open('template') : 'operand'
  }

  while (index < text.length) {
    const start = index
    const code = text.charCodeAt(index++)
    if (code <= 32) {
      isNewLine ||= code === 10 || code === 13
      continue
    }
    const character = text[start]!
    const next = text[index]
    if (character === '/' && (next === '/' || next === '*')) {
      index = next === '/' ? endOf(LINE, index) : past('*/')
      continue
    }
    const isWord = code > 127 || code === 36 || code === 95 || (code >= 48 && code <= 57) || ((code | 32) >= 97 && (code | 32) <= 122)
    const word = isWord ? text.slice(start, index = endOf(WORD, start)) : ''
    const mayStartStatement = previous === 'semicolon' || (isWord && (previous === 'block' || (previous === 'operand' && isNewLine)))
    if ((mayStartStatement && !INFIX.has(word)) || word === 'case') level.statement = level.angles = level.expression = 0
    isNewLine = false

    if (isWord) {
      const isName = text[start - 1] === '.'
      const isOperator = !isName && (PREFIX.has(word) || INFIX.has(word))
      previous = !isName && CONTROL.has(word) ? 'control' : isOperator ? 'operator' : 'operand'
      if (previous === 'control') level.statement += RECURSIVE
      else level.expression += isOperator ? RECURSIVE : LINK
    } else if (character === '(' || character === '[' || character === '{') {
      previous = open(previous === 'control' && character === '(' ? 'condition' : 'other')
    } else if (character === ')' || character === ']' || character === '}') {
      const { opener } = level
      level = outer.pop() ?? level
      previous = opener === 'template' ? template() : opener === 'condition' ? 'operator' : character === '}' ? 'block' : 'operand'
    } else if (character === '`') {
      previous = template()
    } else if (character === '"' || character === '\'') {
      index = endOf(STRING, start)
      level.expression += LINK
      previous = 'operand'
    } else if (character === '/' && (next === '>' || text[start - 1] === '<')) {
      // The end of a JSX element, whose siblings do not nest.
      level.angles = Math.max(0, level.angles - (RECURSIVE - CLOSED_ANGLE) * (next === '>' ? 1 : 2))
      level.expression = 0
    } else if (character === '/' && previous !== 'operand' && previous !== 'block') {
      index = endOf(REGEX, start)
      previous = 'operand'
    } else {
      if (character === ',') level.expression = 0
      else if (character === '<') level.angles += RECURSIVE
      else if (character === '>' && text[start - 1] !== '=') level.angles = Math.max(0, level.angles - CLOSED_ANGLE)
      const operator = text.slice(start, index = endOf(FLAT_OPERATOR, start))
      level.expression += '=?:@'.includes(operator) || (operator === '*' && next === '*') ? RECURSIVE : LINK
      if (operator !== '++' && operator !== '--') previous = operator === ';' ? 'semicolon' : 'operator'
    }
    if (depth() > BUDGET) return start
  }
  return undefined
}
