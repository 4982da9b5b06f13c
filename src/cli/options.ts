import { parseArgs } from 'node:util'

export const PRESETS = ['recommended', 'strict'] as const
export const FORMATS = ['pretty', 'stylish', 'json', 'sarif', 'github'] as const
const MAX_TIMEOUT_SECONDS = 86_400

export type Preset = typeof PRESETS[number]
export type Format = typeof FORMATS[number]

export interface LintOptions {
  paths: string[]
  /** The name of the file whose text comes on stdin, in place of `paths`. */
  stdinFilename: string | undefined
  forceExclude: boolean
  /** `unsafe` also applies the first suggestion of each report. */
  fix: 'none' | 'safe' | 'unsafe'
  diff: boolean
  types: boolean
  preset: Preset | undefined
  quiet: boolean
  reportUnusedDirectives: boolean
  baseline: 'apply' | 'suppress' | 'prune'
  maxWarnings: number
  format: Format
}

export interface ReloadOptions {
  path: string
  config: string | undefined
  with: string[]
  /** In seconds. */
  timeout: number | undefined
  interrupt: boolean
  format: Format
}

export type Command =
  | { name: 'help' | 'version' | 'verify' | 'init' }
  | { name: 'explain', rule: string }
  | { name: 'lint', options: LintOptions }
  | { name: 'reload', options: ReloadOptions }

const OPTIONS = {
  'fix': { type: 'boolean' },
  'unsafe-fixes': { type: 'boolean' },
  'diff': { type: 'boolean' },
  'preset': { type: 'string' },
  'no-types': { type: 'boolean' },
  'force-exclude': { type: 'boolean' },
  'stdin': { type: 'boolean' },
  'stdin-filename': { type: 'string' },
  'quiet': { type: 'boolean', short: 'q' },
  'max-warnings': { type: 'string' },
  'report-unused-disable-directives': { type: 'boolean' },
  'suppress-all': { type: 'boolean' },
  'prune-suppressions': { type: 'boolean' },
  'format': { type: 'string', short: 'f' },
  'init': { type: 'boolean' },
  'reload': { type: 'boolean' },
  'config': { type: 'string' },
  'with': { type: 'string', multiple: true },
  'timeout': { type: 'string' },
  'interrupt': { type: 'boolean' },
  'help': { type: 'boolean', short: 'h' },
  'version': { type: 'boolean', short: 'v' },
} as const

type Flag = keyof typeof OPTIONS
type Values = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values']

const RELOAD_ONLY: Flag[] = ['config', 'with', 'timeout', 'interrupt']
const RELOAD_TAKES: Flag[] = ['reload', 'format', 'quiet', 'no-types', ...RELOAD_ONLY]
const CONFLICTS: [Flag, Flag[]][] = [
  ['suppress-all', ['prune-suppressions', 'diff', 'stdin-filename']],
  ['prune-suppressions', ['diff', 'stdin-filename']],
  ['diff', ['format']],
]

/** Throws an error that says which argument is wrong. */
export function parseCommand(args: string[], defaultFormat: Format): Command {
  // The strict mode of parseArgs words its errors for programmers, and rejects `--max-warnings -1`.
  const { values: loose, positionals, tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true })
  if (loose.help) return { name: 'help' }
  if (loose.version) return { name: 'version' }
  for (const token of tokens) {
    if (token.kind !== 'option') continue
    if (!Object.hasOwn(OPTIONS, token.name)) throw new Error(`Unknown option ${token.rawName}. See cordis-lint --help.`)
    const takesValue = OPTIONS[token.name as Flag].type === 'string'
    const hasValue = token.value !== undefined && !(token.inlineValue === false && token.value.startsWith('--'))
    if (takesValue !== hasValue) throw new Error(`${token.rawName} ${takesValue ? 'needs a' : 'takes no'} value.`)
  }
  const values = loose as Values

  const [first, ...rest] = args
  if (first === 'verify') {
    if (rest.length > 0) throw new Error('verify takes no arguments: run it in the directory of the project.')
    return { name: 'verify' }
  }
  if (first === 'explain') {
    if (rest.length !== 1 || positionals.length !== 2) throw new Error('explain takes one rule, as in: cordis-lint explain await-delete')
    return { name: 'explain', rule: rest[0]! }
  }
  if (values.init) {
    if (args.length > 1) throw new Error('--init takes no other arguments: run it in the directory of the package.')
    return { name: 'init' }
  }
  const format = oneOf(FORMATS, values.format ?? defaultFormat, '--format')
  if (values.reload) return { name: 'reload', options: reloadOptions(values, positionals, format) }
  return { name: 'lint', options: lintOptions(values, positionals, format) }
}

function lintOptions(values: Values, paths: string[], format: Format): LintOptions {
  const misplaced = RELOAD_ONLY.find(flag => flag in values)
  if (misplaced) throw new Error(`--${misplaced} is an option of --reload. See cordis-lint --help.`)
  for (const [flag, others] of CONFLICTS) {
    const other = flag in values && others.find(name => name in values)
    if (other) throw new Error(`--${flag} cannot be used with --${other}.`)
  }
  const stdinFilename = values['stdin-filename']
  if (stdinFilename === '' || (values.stdin && !stdinFilename)) throw new Error('Name the text on stdin with --stdin-filename <path>.')
  if (stdinFilename && paths.some(path => path !== '-')) throw new Error('--stdin-filename cannot be used with paths.')
  const fixes = values.fix === true || values.diff === true
  if (values['unsafe-fixes'] && !fixes) throw new Error('--unsafe-fixes needs --fix, or --diff to see the changes first.')
  return {
    paths: paths.length > 0 ? paths : ['.'],
    stdinFilename,
    forceExclude: values['force-exclude'] === true,
    fix: values['unsafe-fixes'] ? 'unsafe' : fixes ? 'safe' : 'none',
    diff: values.diff === true,
    types: !values['no-types'],
    preset: values.preset === undefined ? undefined : oneOf(PRESETS, values.preset, '--preset'),
    quiet: values.quiet === true,
    reportUnusedDirectives: values['report-unused-disable-directives'] === true,
    baseline: values['suppress-all'] ? 'suppress' : values['prune-suppressions'] ? 'prune' : 'apply',
    maxWarnings: parseMaxWarnings(values['max-warnings'] ?? '-1'),
    format,
  }
}

function reloadOptions(values: Values, paths: string[], format: Format): ReloadOptions {
  const misplaced = Object.keys(values).find(flag => !RELOAD_TAKES.includes(flag as Flag))
  if (misplaced) throw new Error(`--reload cannot be used with --${misplaced}.`)
  if (paths.length > 1) throw new Error('--reload takes one package.')
  const timeout = values.timeout === undefined ? undefined : Number(values.timeout)
  if (timeout !== undefined && !(timeout > 0 && timeout <= MAX_TIMEOUT_SECONDS)) {
    const expected = `a number of seconds above 0 and up to ${MAX_TIMEOUT_SECONDS}`
    throw new Error(`--timeout must be ${expected}, but it is ${JSON.stringify(values.timeout)}.`)
  }
  return { path: paths[0] ?? '.', config: values.config, with: values.with ?? [], timeout, interrupt: values.interrupt === true, format }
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
