// Lints a copy of the example plugin, runs it to see its leaks, fixes it, and runs it again.
import { spawnSync } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { types } from 'node:util'
import { drawTimeline, loadBundledRuntime, run } from '../dist/runtime-shim/index.js'
import * as storage from '../examples/notes/storage.js'

const EXAMPLE = 'examples/notes'
const runtime = await loadBundledRuntime()
const copy = realpathSync(mkdtempSync(join(tmpdir(), 'cordis-demo-')))

try {
  cpSync(EXAMPLE, copy, { recursive: true })
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'), 'junction')
  const before = readFileSync(join(copy, 'index.js'), 'utf8')

  step(`1. Lint a copy of ${EXAMPLE}`, [], 1)
  step('2. Run it on the real Cordis, and see what survives unload', ['--reload'], 1)
  step('3. Fix it', ['--fix', '--unsafe-fixes'], 0)
  const after = readFileSync(join(copy, 'index.js'), 'utf8')
  const linesOnlyIn = (text, other) => text.split('\n').filter(line => !other.split('\n').includes(line))
  console.log(['', ...linesOnlyIn(before, after).map(line => `- ${line}`), ...linesOnlyIn(after, before).map(line => `+ ${line}`)].join('\n'))
  step('4. Run it again', ['--reload'], 0)

  console.log(`\n5. The order of its cleanups on ${runtime.name} ${runtime.version} (time runs to the right)`)
  for (const [title, source] of [['Before', before], ['After', after]]) {
    const trace = await teardownOf(source)
    const verdict = trace.has('saveDrafts-', 'closeDatabase+') ? 'the drafts are saved before the database closes' : 'the database closes while the drafts are being saved'
    console.log(`\n${title}: ${verdict}.\n\n${drawTimeline(trace).replace(/^/gm, '  ')}`)
  }
} finally {
  rmSync(copy, { recursive: true, force: true })
}

/** The summary goes to stdout too, so that it stays in its place in a pipe. */
function step(title, args, expected) {
  console.log(`\n${title}\n\n$ ${['cordis-lint', ...args].join(' ')}`)
  const { status } = spawnSync(process.execPath, [resolve('dist/cli/bin.js'), ...args], { cwd: copy, stdio: ['ignore', 1, 1] })
  if (status !== expected) throw new Error(`cordis-lint exited with ${status}, where the demo expects ${expected}.`)
}

function teardownOf(source) {
  const recorded = steps => Object.entries(storage).map(([name, original]) => [name, () => types.isAsyncFunction(original) ? steps.hold(name) : steps.mark(name)])
  return run(runtime, source, async host => {
    await host.provide('webServer', { register: () => () => {} })
    await host.load()
    await host.unload()
  }, { modules: steps => ({ './storage.js': Object.fromEntries(recorded(steps)) }) })
}
