import { parseArgs } from 'node:util'

export const PRESETS = ['recommended', 'strict'] as const
export const FORMATS = ['stylish', 'json', 'sarif', 'github'] as const

export type Preset = typeof PRESETS[number]
export type Format = typeof FORMATS[number]

export interface LintOptions {
  paths: string[]
  fix: boolean
  types: boolean
  preset: Preset | undefined
  maxWarnings: number
  format: Format
}

export type Command =
  | { name: 'help' | 'version' | 'verify' }
  | { name: 'explain', rule: string }
  | { name: 'lint', options: LintOptions }

export const HELP = `Finds lifecycle faults in Cordis plugins.

Usage
  cordis-lint [options] [paths]   Lint files and directories (default: .)
  cordis-lint verify              Prove each rule on this project's Cordis
  cordis-lint explain <rule>      Show the wrong and the right code, and run both

Options
  --fix                 Apply the automatic fixes
  --preset <name>       recommended (default) or strict
  --no-types            Do not use type information, which is faster
  --max-warnings <n>    Exit 1 when there are more than n warnings
  -f, --format <name>   stylish (default), json, sarif or github
  -h, --help            Show this text
  -v, --version         Show the version

Exit code
  0  no errors were found
  1  errors, or too many warnings
  2  the job could not be done, or a file could not be read

The "cordis-lint" field of package.json takes preset, rules, settings and ignores.
`

const OPTIONS = {
  'fix': { type: 'boolean' },
  'preset': { type: 'string' },
  'no-types': { type: 'boolean' },
  'max-warnings': { type: 'string' },
  'format': { type: 'string', short: 'f' },
  'help': { type: 'boolean', short: 'h' },
  'version': { type: 'boolean', short: 'v' },
} as const

/** Throws an error that says which argument is wrong. */
export function parseCommand(args: string[]): Command {
  // The strict mode of parseArgs words its errors for programmers, and rejects `--max-warnings -1`.
  const { values, positionals, tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true })
  if (values.help) return { name: 'help' }
  if (values.version) return { name: 'version' }
  for (const token of tokens) {
    if (token.kind !== 'option') continue
    if (!Object.hasOwn(OPTIONS, token.name)) throw new Error(`Unknown option ${token.rawName}. See cordis-lint --help.`)
    const takesValue = OPTIONS[token.name as keyof typeof OPTIONS].type === 'string'
    if (takesValue !== (token.value !== undefined)) throw new Error(`${token.rawName} ${takesValue ? 'needs a' : 'takes no'} value.`)
  }

  const [first, ...rest] = args
  if (first === 'verify') {
    if (rest.length > 0) throw new Error('verify takes no arguments: run it in the directory of the project.')
    return { name: 'verify' }
  }
  if (first === 'explain') {
    if (rest.length !== 1 || positionals.length !== 2) throw new Error('explain takes one rule, as in: cordis-lint explain await-delete')
    return { name: 'explain', rule: rest[0]! }
  }
  return {
    name: 'lint',
    options: {
      paths: positionals.length > 0 ? positionals : ['.'],
      fix: values.fix === true,
      types: !values['no-types'],
      preset: values.preset === undefined ? undefined : oneOf(PRESETS, values.preset, '--preset'),
      maxWarnings: parseMaxWarnings(String(values['max-warnings'] ?? -1)),
      format: oneOf(FORMATS, values.format ?? 'stylish', '--format'),
    },
  }
}

export function oneOf<T>(allowed: readonly T[], value: unknown, subject: string): T {
  if (allowed.includes(value as T)) return value as T
  const names = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(allowed.map(name => JSON.stringify(name)))
  throw new Error(`${subject} must be ${names}, but it is ${JSON.stringify(value)}.`)
}

/** As in ESLint, -1 sets no limit. */
function parseMaxWarnings(value: string): number {
  if (value === '-1') return Infinity
  if (/^\d+$/.test(value)) return Number(value)
  throw new Error(`--max-warnings must be a whole number, but it is ${JSON.stringify(value)}.`)
}
