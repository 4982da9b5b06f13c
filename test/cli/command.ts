import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { Readable } from 'node:stream'
import type { ESLint } from 'eslint'
import { main } from '../../src/cli/main.js'
import { project } from '../runtime-shim/projects.js'
import { ROOT } from '../runtime-shim/runtimes.js'

export const BIN = join(ROOT, 'dist/cli/bin.js')

export const CLEAN = 'export function apply(ctx) {\n  ctx.effect(() => () => {})\n}\n'
/** An error on line 2. */
export const LEAK = 'export function apply(ctx) {\n  setInterval(() => {}, 1000)\n}\n'
/** An error on line 2, with a suggestion and no fix. */
export const RACE = 'export async function apply(ctx) {\n  await ctx.registry.delete(child)\n}\n'
/** A warning on line 3. */
export const FLOATING = 'async function flush() { await fetch(url) }\nexport function apply(ctx) {\n  ctx.effect(() => () => { flush() })\n}\n'
/** An error on line 4, with a fix that gives `FIXED`. */
export const WRAPPED = `export function apply(ctx) {
  const worker = ctx.plugin(() => {})
  ctx.effect(function* () {
    yield () => worker.dispose()
  })
}
`
export const FIXED = WRAPPED.replace('() => worker.dispose()', 'worker.dispose')

export interface Result {
  code: number | null
  stdout: string
  stderr: string
}

/** A dsh plugin with no ESLint config, no tsconfig and no Cordis installed. */
export function plugin(files: Record<string, string | object>, field?: unknown, links?: Record<string, string>): string {
  return project({ 'package.json': { name: 'sample', type: 'module', dsh: {}, 'cordis-lint': field }, ...files }, links)
}

/** Runs the command in this process, which saves loading ESLint and TypeScript each time. */
export function run(cwd: string, ...args: string[]): Promise<Result> {
  return runWith({ cwd }, ...args)
}

/** With `columns`, stdout is a terminal of that width. */
export async function runWith({ cwd, stdin = '', columns }: { cwd: string, stdin?: string, columns?: number }, ...args: string[]): Promise<Result> {
  const output = { stdout: '', stderr: '' }
  const code = await main(args, {
    cwd,
    stdin: Readable.from([Buffer.from(stdin)]),
    stdout: { write: text => output.stdout += text, isTTY: columns !== undefined, columns },
    stderr: { write: text => output.stderr += text },
  })
  return { code, ...output }
}

/** Runs a shell script in which `cordis_lint` is the built command. */
export function shell(cwd: string, script: string): Result {
  const env = { ...process.env, NODE: process.execPath, BIN }
  const { status, stdout, stderr } = spawnSync('sh', ['-c', `cordis_lint() { "$NODE" "$BIN" "$@"; }\n${script}`], { cwd, env, encoding: 'utf8' })
  return { code: status, stdout, stderr }
}

/** `found` has each message as `file:line rule`, with the cause in place of the rule where a file failed. */
export async function lint(cwd: string, ...args: string[]): Promise<Result & { results: ESLint.LintResult[], files: string[], found: string[] }> {
  const result = await run(cwd, '--format', 'json', ...args)
  if (!result.stdout) throw new Error(result.stderr)
  const results: ESLint.LintResult[] = JSON.parse(result.stdout)
  const files = results.map(({ filePath }) => relative(cwd, filePath))
  const found = results.flatMap(({ messages }, index) =>
    messages.map(({ line, ruleId, message }) => `${files[index]}:${line} ${ruleId?.replace('cordis/', '') ?? message}`))
  return { ...result, results, files, found }
}

export function read(cwd: string, file: string): string {
  return readFileSync(join(cwd, file), 'utf8')
}
