import { readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import type { ESLint } from 'eslint'
import { expect } from 'vitest'
import { run, writeFiles, type Result } from './shell.js'

export const LEAK = 'export function apply(ctx) {\n  setInterval(() => {}, 1000)\n}\n'
/** A mistake with a safe fix, which gives `yield child.dispose`. */
export const WRAPPED = `export function apply(ctx) {
  const child = ctx.plugin(() => {})
  ctx.effect(function* () {
    yield () => child.dispose()
  })
}
`

/** A dsh plugin in plain JavaScript with one mistake. It has no ESLint config, no tsconfig and no Cordis installed. */
export function plainProject(directory: string): string {
  return writeFiles(directory, {
    'package.json': { name: 'sample-plugin', private: true, type: 'module', dsh: {} },
    'index.js': LEAK,
  })
}

/** Runs a command as the project's package manager linked it. */
export function bin(project: string, name: string, ...args: string[]): Promise<Result> {
  return run(project, join(project, 'node_modules', '.bin', name), ...args)
}

export function installedVersion(project: string, name: string): string {
  return JSON.parse(readFileSync(join(project, 'node_modules', name, 'package.json'), 'utf8')).version
}

/** Expects a run in ESLint's JSON format to end with exactly these findings, each as `file:line rule`. */
export function expectFindings(project: string, { status, stdout, stderr }: Result, findings: string[]): void {
  expect(status, stderr || stdout).toBe(1)
  const results: ESLint.LintResult[] = JSON.parse(stdout)
  const found = results.flatMap(({ filePath, messages }) =>
    messages.map(({ line, ruleId, message }) => `${relative(project, filePath)}:${line} ${ruleId ?? message}`))
  expect(found).toEqual(findings)
}

export async function expectLeakFound(project: string): Promise<void> {
  expectFindings(project, await bin(project, 'cordis-lint', '--format', 'json'), ['index.js:2 cordis/no-unowned-resource'])
}

export const TYPED_FINDING = 'src/reload.ts:4 cordis/await-delete'

/** Only a declaration says that `host.app` is a Cordis context, so only a run with types can find its mistake. */
export function typedProject(directory: string, devDependencies: Record<string, string>): string {
  return writeFiles(directory, {
    'package.json': { name: 'sample-plugin', private: true, type: 'module', devDependencies },
    'tsconfig.json': { compilerOptions: { strict: true, target: 'es2023', lib: ['es2023'], module: 'nodenext', types: [], noEmit: true }, include: ['src'] },
    'src/host.d.ts': 'import type { Context } from \'@deepseek-ai/cordis\'\n\nexport declare const host: { app: Context }\n',
    'src/reload.ts': [
      'import { host } from \'./host.js\'',
      '',
      'export async function unload(child: () => void) {',
      '  await host.app.registry.delete(child)',
      '}',
      '',
    ].join('\n'),
  })
}
