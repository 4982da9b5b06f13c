import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { writeFiles } from '../rules/cases.js'
import { emptyProject, ROOT } from '../rules/linting.js'

const scratch = emptyProject({ installed: false })
writeFiles(scratch, {
  'cycles.json': JSON.stringify({ plugins: ['import'], categories: { correctness: 'off' }, rules: { 'import/no-cycle': ['error', { ignoreTypes: false }] } }),
  'src/a.ts': 'import type { B } from \'./b.js\'\nexport type A = B[]\n',
  'src/b.ts': 'import type { A } from \'./a.js\'\nexport type B = { a: A }\n',
})

function filesInCycles(cwd: string): string[] {
  const args = [join(ROOT, 'node_modules/oxlint/bin/oxlint'), '-c', join(scratch, 'cycles.json'), '--format', 'json', 'src']
  return JSON.parse(spawnSync(process.execPath, args, { cwd, encoding: 'utf8' }).stdout).diagnostics.map(({ filename }) => filename).sort()
}

it('finds a cycle, even of types', () => expect(filesInCycles(scratch)).toEqual(['src/a.ts', 'src/b.ts']))

it('no files of the source import each other in a circle', () => expect(filesInCycles(ROOT)).toEqual([]))
