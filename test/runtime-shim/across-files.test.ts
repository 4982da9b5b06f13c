// A repair that depends on a second file. A proof is one module, so it cannot run these.
import { join } from 'node:path'
import { Linter } from 'eslint'
import { expect, it } from 'vitest'
import { proofConfig } from '../../src/cli/commands/lint-proof.js'
import { run, type Host, type Steps } from '../../src/runtime-shim/index.js'
import { interrupt } from '../../src/runtime-shim/proofs/interrupt.js'
import { nodeModules } from '../../src/runtime-shim/proofs/stand-ins.js'
import { project } from './projects.js'
import { INSTALLED } from './runtimes.js'

const PLUGIN = `import { readFile } from 'node:fs/promises'
import { follow } from './follow.js'
export async function apply(ctx) {
  await readFile('folders.txt')
  const follower = follow()
  ctx.on('dispose', () => follower.close())
}
`
const FOLLOW = `import { watch } from 'node:fs'
export function follow() {
  const watcher = watch('notes', () => {})
  return { close: () => watcher.close() }
}
`

function modules(steps: Steps) {
  const node = nodeModules(steps) as { 'node:fs': { watch: () => object } }
  return { ...node, './follow.js': { follow: node['node:fs'].watch } }
}

const unloadDuringLoad = (host: Host) => interrupt(() => host.load(), () => host.unload())

it.each(INSTALLED.filter(({ release }) => release.major === 4).map(({ release, runtime }) => [release.version, runtime] as const))(
  'a fixed dispose listener closes what another file opened, also after an unload during the wait, on %s',
  async (_, runtime) => {
    const cwd = project({ 'package.json': { name: 'notes' }, 'index.ts': PLUGIN, 'follow.ts': FOLLOW })
    const { output } = new Linter({ cwd }).verifyAndFix(PLUGIN, proofConfig(['no-legacy-lifecycle'], runtime), join(cwd, 'index.ts'))
    for (const drive of [undefined, unloadDuringLoad]) {
      const [before, after] = [await run(runtime, PLUGIN, drive, { modules }), await run(runtime, output, drive, { modules })]
      expect([before, after].map(trace => [trace.count('watch'), trace.count('close')])).toEqual([[1, 0], [1, 1]])
    }
  },
)
