import { main } from '../../src/cli/main.js'

/** Runs `cordis-lint --reload` in this process. Its child is the one in dist, which `npm test` builds first. */
export async function reload(cwd: string, ...args: string[]) {
  const output = { stdout: '', stderr: '' }
  const stream = (name: keyof typeof output) => ({ write: (text: string) => output[name] += text })
  const code = await main(['--reload', ...args], { cwd, stdout: stream('stdout'), stderr: stream('stderr') })
  return { code, ...output }
}
