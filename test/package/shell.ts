import { spawn } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { afterAll } from 'vitest'

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url))

export interface Result {
  status: number | null
  stdout: string
  stderr: string
}

/** A user's environment: nothing in it helps a project to find the checkout's packages or its git repository. */
export const USER_ENV: NodeJS.ProcessEnv = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(NODE_PATH|NODE_ENV|GIT_(DIR|INDEX_FILE|WORK_TREE)|FORCE_COLOR)$/.test(name))),
  // `npm run` puts the checkout's commands on the path.
  PATH: process.env.PATH!.split(delimiter).filter(directory => !directory.endsWith(join('node_modules', '.bin'))).join(delimiter),
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
  NO_COLOR: '1',
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
}

export function run(cwd: string, command: string, ...args: string[]): Promise<Result> {
  const child = spawn(command, args, { cwd, env: USER_ENV, stdio: ['ignore', 'pipe', 'pipe'] })
  const output = { stdout: '', stderr: '' }
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', text => { output[stream] += text })
  }
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', status => resolve({ status, ...output }))
  })
}

/** Runs a command that has to succeed, and gives its standard output. */
export async function must(cwd: string, command: string, ...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await run(cwd, command, ...args)
  if (status !== 0) throw new Error(`${[command, ...args].join(' ')} exited with ${status}:\n${stdout}\n${stderr}`)
  return stdout
}

/** What a user's shell profile would set up. */
const PROFILE = `set -e\npnpm() { "${join(CHECKOUT, 'node_modules/.bin/pnpm')}" "$@"; }\n`

/** Runs lines as a user would paste them, and stops at the first that fails. */
export function paste(cwd: string, lines: string): Promise<Result> {
  return run(cwd, 'sh', '-c', PROFILE + lines)
}

export function mustPaste(cwd: string, lines: string): Promise<string> {
  return must(cwd, 'sh', '-c', PROFILE + lines)
}

/** A folder outside the checkout, removed after the suite that asks for it. */
export function scratch(): string {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'cordis-lint-')))
  afterAll(() => rmSync(directory, { recursive: true, force: true }))
  return directory
}

/** Writes text as it is and objects as JSON, and gives the directory back. */
export function writeFiles(directory: string, files: Record<string, string | object>): string {
  for (const [name, content] of Object.entries(files)) {
    const path = join(directory, name)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content, null, 2))
  }
  return directory
}
