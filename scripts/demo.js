// Lints the example plugin, fixes a copy, and unloads both on the real Cordis.
import { spawnSync } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { types } from 'node:util'
import { drawTimeline, loadBundledRuntime, run } from '../dist/runtime-shim/index.js'
import * as storage from '../examples/notes/storage.js'

const EXAMPLE = 'examples/notes'
const runtime = await loadBundledRuntime()

console.log(`\n1. Lint the example plugin\n\n$ cordis-lint ${EXAMPLE}`)
cordisLint([EXAMPLE], { stdio: 'inherit' })

console.log('\n2. Fix a copy\n\n$ cordis-lint --fix\n')
const before = readFileSync(join(EXAMPLE, 'index.js'), 'utf8')
const { after, remaining } = fixCopy()
const linesOnlyIn = (text, other) => text.split('\n').filter(line => !other.split('\n').includes(line))
for (const line of linesOnlyIn(before, after)) console.log(`- ${line}`)
for (const line of linesOnlyIn(after, before)) console.log(`+ ${line}`)
console.log(`\nLeft for you to fix: ${remaining.join(', ') || 'nothing'}.`)

console.log(`\n3. Unload both on ${runtime.name} ${runtime.version} (time runs to the right)`)
for (const [title, source] of [['Before', before], ['After', after]]) {
  const trace = await teardownOf(source)
  const verdict = trace.has('saveDrafts-', 'closeDatabase+') ? 'the drafts are saved before the database closes' : 'the database closes while the drafts are being saved'
  console.log(`\n${title}: ${verdict}.\n\n${drawTimeline(trace).replace(/^/gm, '  ')}`)
}

function cordisLint(args, options) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [resolve('dist/cli/bin.js'), ...args], { encoding: 'utf8', ...options })
  if (status !== 0 && status !== 1) throw new Error(`cordis-lint failed. ${stderr ?? ''}`)
  return stdout
}

function fixCopy() {
  const copy = mkdtempSync(join(tmpdir(), 'cordis-demo-'))
  try {
    cpSync(EXAMPLE, copy, { recursive: true })
    const results = JSON.parse(cordisLint(['--fix', '--format', 'json'], { cwd: copy }))
    return { after: readFileSync(join(copy, 'index.js'), 'utf8'), remaining: results.flatMap(({ messages }) => messages.map(({ ruleId }) => ruleId)) }
  } finally {
    rmSync(copy, { recursive: true, force: true })
  }
}

function teardownOf(source) {
  const recorded = steps => Object.entries(storage).map(([name, original]) => [name, () => types.isAsyncFunction(original) ? steps.hold(name) : steps.mark(name)])
  return run(runtime, source, async host => {
    await host.provide('webServer', { register: () => () => {} })
    await host.load()
    await host.unload()
  }, { modules: steps => ({ './storage.js': Object.fromEntries(recorded(steps)) }) })
}
