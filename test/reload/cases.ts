// Reads the small packages in cases/. Each starts with `=== reload EXIT NAME [flags and arguments]` and a line that says why.
// A line `says: TEXT` or `never: TEXT` is about the output. `+++ PATH` starts a file, and `// here` marks the line of a finding.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { project } from '../runtime-shim/projects.js'

export interface Case {
  name: string
  code: number
  args: string[]
  flags: string[]
  says: string[]
  never: string[]
  files: Record<string, string>
}

/** `v3` depends on Koishi, and `installed` has this checkout's node_modules. */
const FLAGS = ['v3', 'installed']
const FOLDER = join(import.meta.dirname, 'cases')

export const CASES: Case[] = readdirSync(FOLDER).flatMap(file => {
  return readFileSync(join(FOLDER, file), 'utf8').split(/^=== reload /m).slice(1).map(block => {
    const [head = '', ...sections] = block.split(/^\+\+\+ /m)
    const [code, name, ...words] = head.split('\n')[0]!.split(' ')
    const linesOf = (key: string) => head.split('\n').filter(line => line.startsWith(`${key}: `)).map(line => line.slice(key.length + 2))
    return {
      name: name!,
      code: Number(code),
      args: words.filter(word => !FLAGS.includes(word)),
      flags: words.filter(word => FLAGS.includes(word)),
      says: linesOf('says'),
      never: linesOf('never'),
      files: Object.fromEntries(sections.map(section => [section.split('\n')[0], section.slice(section.indexOf('\n') + 1)])),
    }
  })
})

export function packageOf({ files, flags }: Pick<Case, 'files' | 'flags'>, onFinished?: (cleanUp: () => void) => void): string {
  const manifest = {
    type: 'module',
    main: Object.keys(files)[0],
    peerDependencies: flags.includes('v3') ? { koishi: '^4.18' } : { '@deepseek-ai/cordis': '^4.0.4' },
    ...JSON.parse(files['package.json'] ?? '{}'),
  }
  return project({ ...files, 'package.json': manifest }, flags.includes('installed') ? { node_modules: '' } : {}, onFinished)
}

export function markedLinesOf({ files }: Case): string[] {
  return Object.entries(files).flatMap(([path, text]) => text.split('\n').flatMap((line, index) => line.includes('// here') ? `${path}:${index + 1}` : []))
}
