import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, it } from 'vitest'
import { main } from '../../src/cli/main.js'
import { ROOT } from '../runtime-shim/runtimes.js'
import { packageOf } from './cases.js'
import { reload } from './command.js'

const LEAK = 'export function apply(ctx) {\n  setInterval(() => {}, 5000)\n}\n'

/** Starts a child, one that leaves the process group, and a grandchild, and writes their ids with its own. */
const starter = (then: string): string => `
  import { execSync, spawn } from 'node:child_process'
  import { appendFileSync } from 'node:fs'
  export function apply() {
    const children = [spawn('sleep', ['300']), spawn('sleep', ['300'], { detached: true, stdio: 'ignore' })]
    const grandchild = execSync('sleep 300 >/dev/null 2>&1 & echo $!', { encoding: 'utf8' }).trim()
    appendFileSync('pids', [process.pid, grandchild, ...children.map(child => child.pid), ''].join(' '))
    ${then}
  }`

/** A process that has ended may wait for ever to be collected, where nothing plays init. */
function isRunning(pid: string): boolean {
  try {
    process.kill(Number(pid), 0)
    return !existsSync('/proc/self') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

const pidsIn = (directory: string): string[] => readFileSync(join(directory, 'pids'), 'utf8').trim().split(' ')

describe.concurrent('cordis-lint --reload', () => {
  it.for([['returns', '', 1], ['loops for ever', 'for (;;);', 2]] as const)(
    'leaves no process behind when the plugin %s',
    async ([, then, code], { expect, onTestFinished }) => {
      const directory = packageOf({ files: { 'index.js': starter(then) }, flags: [] }, onTestFinished)
      expect((await reload(directory, '--timeout', '2')).code).toBe(code)
      expect(pidsIn(directory).length).toBeGreaterThan(3)
      await expect.poll(() => pidsIn(directory).filter(isRunning)).toEqual([])
    },
  )

  it('leaves no process behind when it is killed itself', async ({ expect, onTestFinished }) => {
    const directory = packageOf({ files: { 'index.js': starter('for (;;);') }, flags: [] }, onTestFinished)
    const command = spawn(process.execPath, [join(ROOT, 'dist/cli/bin.js'), '--reload', '--timeout', '60'], { cwd: directory })
    await expect.poll(() => pidsIn(directory).length, { timeout: 30_000 }).toBe(4)
    command.kill('SIGKILL')
    await once(command, 'exit')
    await expect.poll(() => pidsIn(directory).filter(isRunning), { timeout: 10_000 }).toEqual([])
  })

  it('speaks the linter\'s formats, for a package in another directory', async ({ expect, onTestFinished }) => {
    const cwd = packageOf({ files: { 'plugins/a/index.js': LEAK }, flags: [] }, onTestFinished)
    const [stylish, github, sarif] = await Promise.all(['stylish', 'github', 'sarif'].map(name => reload(cwd, 'plugins/a', '-f', name)))
    expect(stylish!.stdout).toMatch(/2:3 +error +After unload, this interval is still running.* cordis\/no-unowned-resource/)
    expect(stylish!.stderr).toContain(`Explained in ${join(ROOT, 'docs/rules/no-unowned-resource.md')}\nFound 1 problem.\n`)
    expect(github!.stdout).toMatch(/^::error file=plugins\/a\/index\.js,line=2,col=3,title=cordis\/no-unowned-resource::After unload/)
    expect(JSON.parse(sarif!.stdout).runs[0].results).toMatchObject([
      { ruleId: 'cordis/no-unowned-resource', locations: [{ physicalLocation: { region: { startLine: 2 } } }] },
    ])
  })

  it('keeps what the plugin throws from driving the terminal', async ({ expect, onTestFinished }) => {
    const cwd = packageOf({ files: { 'index.js': 'throw new Error("\\u001b[2J\\n::error::forged")' }, flags: [] }, onTestFinished)
    const { code, stdout, stderr } = await reload(cwd)
    expect([code, (stdout + stderr).includes('\u001b'), /^::error/m.test(stdout + stderr)]).toEqual([2, false, false])
  })

  it('says that a path does not exist', async ({ expect }) => {
    const { code, stdout, stderr } = await reload(ROOT, 'no/such/plugin', '--format', 'json')
    expect([code, stderr]).toEqual([2, 'No verdict on no/such/plugin. There is no such file or directory.\n'])
    expect(JSON.parse(stdout)).toMatchObject([{ fatalErrorCount: 1 }])
  })

  it('is the only command that runs the plugin', async ({ expect, onTestFinished }) => {
    const source = 'import { writeFileSync } from "node:fs"\nwriteFileSync(new URL("ran", import.meta.url), "")\nexport function apply() {}'
    const cwd = packageOf({ files: { 'index.js': source }, flags: [] }, onTestFinished)
    const silent = { write() {} }
    expect([await main(['--no-types'], { cwd, stdout: silent, stderr: silent }), existsSync(join(cwd, 'ran'))]).toEqual([0, false])
    expect([(await reload(cwd)).code, existsSync(join(cwd, 'ran'))]).toEqual([0, true])
  })
})
