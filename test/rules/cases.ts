// Reads test/rules/cases/<rule>.txt. CONTRIBUTING.md describes the format.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

const DIRECTORY = join(import.meta.dirname, 'cases')
const FLAGS = ['types', 'veto', 'v3', 'plain', 'bare', 'fix', 'nosuggest']

const PRELUDE = `import { Service, type Context, type Fiber } from '@deepseek-ai/cordis'
import { createScope, type Scope } from '@deepseek-ai/dsh-scope'
declare function flush(): Promise<void>
declare function close(): void
declare function child(ctx: Context): void
`

export interface Case {
  rule: string
  /** The path of the linted file, from the project's root. */
  path: string
  flags: string[]
  source: string
  /** Where the rule must report. */
  ranges: [number, number][]
  /** Whether each report has a fix. */
  fixes: boolean[]
  /** The source after the fix, or after each suggestion of the first report. */
  outputs: string[]
  /** The case's other files, its package.json among them, by their path from the project's root. */
  files: Record<string, string>
}

function parseCase(rule: string, block: string): Case {
  const [head, ...sections] = block.split(/^--- /m).map(section => {
    const [title, ...lines] = section.trimEnd().split('\n')
    return { words: title.split(' '), text: `${lines.join('\n')}\n` }
  })
  const [name, ...flags] = head.words
  const unknown = flags.find(flag => !FLAGS.includes(flag) && !/^fix=[\d,]+$/.test(flag))
  if (unknown) throw new Error(`${rule}, ${name}: unknown flag "${unknown}"`)
  const prelude = /\.tsx?$/.test(name) && !flags.includes('bare') ? PRELUDE : ''
  const ranges: [number, number][] = []
  const source = (prelude + head.text).replace(/«([^»]*)»/g, (_, marked, offset) => {
    const start = offset - 2 * ranges.length
    ranges.push([start, start + marked.length])
    return marked
  })
  const directory = `${rule}/${name.replace(/\W/g, '-')}`
  const dependencies = flags.includes('plain') ? {} : flags.includes('v3') ? { koishi: '^4.18' } : { '@deepseek-ai/cordis': '^4.0.4' }
  const files = Object.fromEntries([
    [`${directory}/package.json`, JSON.stringify({ name: 'sample', dependencies })],
    ...sections.filter(({ words }) => words[0] === 'file').map(({ words, text }) => [`${directory}/${words[1]}`, text]),
  ])
  const outputs = sections.filter(({ words }) => words[0] === 'becomes').map(({ text }) => prelude + text)
  const fixed = flags.find(flag => flag.startsWith('fix='))?.slice('fix='.length).split(',').map(Number)
  const fixes = ranges.map((_, index) => fixed?.includes(index + 1) ?? flags.includes('fix'))
  return { rule, path: `${directory}/${name}`, flags, source, ranges, fixes, outputs, files }
}

export const cases: Case[] = readdirSync(DIRECTORY).flatMap(name => readFileSync(join(DIRECTORY, name), 'utf8')
  .split(/^=== /m).slice(1).map(block => parseCase(name.replace(/\.txt$/, ''), block)))

export function writeFiles(root: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }
}

export function writeCases(root: string): void {
  for (const { files, path, source } of cases) writeFiles(root, { ...files, [path]: source })
}
