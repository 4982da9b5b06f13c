// Reads test/rules/packages/*.txt: whole packages, each with the number of reports that it must get. CONTRIBUTING.md describes the format.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const DIRECTORY = join(import.meta.dirname, 'packages')
const FLAGS = ['types', 'v3', 'bare', 'fix', 'nofix']

export interface PackageCase {
  name: string
  /** Undefined stands for any rule. */
  rules: string[] | undefined
  /** A number, `1+` or `?`. */
  reports: string
  flags: string[]
  /** What some message must hold. */
  says: string[]
  /** By their path in the package, package.json among them. */
  files: Record<string, string>
}

function parseCase(block: string): PackageCase {
  const [head, ...sections] = block.split(/^\+\+\+ /m)
  const [rules, reports, name, ...flags] = head.split('\n')[0].split(' ')
  const unknown = flags.find(flag => !FLAGS.includes(flag))
  if (unknown) throw new Error(`${name}: unknown flag "${unknown}"`)
  const files = Object.fromEntries(sections.map(section => [section.split('\n')[0], `${section.slice(section.indexOf('\n') + 1).trimEnd()}\n`]))
  const peerDependencies = flags.includes('bare') ? undefined : flags.includes('v3') ? { koishi: '^4.18' } : { '@deepseek-ai/cordis': '^4.0.4' }
  const manifest = { name, type: 'module', main: Object.keys(files)[0], peerDependencies, ...JSON.parse(files['package.json'] ?? '{}') }
  const says = [...head.matchAll(/^says: (.+)$/gm)].map(([, text]) => text)
  return { name, says, rules: rules === '*' ? undefined : rules.split('|'), reports, flags, files: { ...files, 'package.json': JSON.stringify(manifest) } }
}

/** `PACKAGES=leaks` reads only the files whose name holds that word. */
export const packageCases: PackageCase[] = readdirSync(DIRECTORY).filter(name => name.includes(process.env.PACKAGES ?? ''))
  .flatMap(name => readFileSync(join(DIRECTORY, name), 'utf8').split(/^=== /m).slice(1).map(parseCase))

export function sourcesOf({ name, files }: PackageCase): [string, string][] {
  return Object.entries(files).filter(([path]) => /\.[cm]?[jt]sx?$/.test(path)).map(([path, text]) => [`${name}/${path}`, text])
}
