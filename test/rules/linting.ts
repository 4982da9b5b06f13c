import { mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as parser from '@typescript-eslint/parser'
import { Linter } from 'eslint'
import ts from 'typescript'
import { afterAll } from 'vitest'
import plugin from '../../src/index.js'
import { writeCases } from './cases.js'

export const ROOT = join(import.meta.dirname, '../..')

/** A folder outside the checkout, with or without Cordis installed. */
export function emptyProject({ installed }: { installed: boolean }): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'cordis-cases-')))
  afterAll(() => rmSync(root, { recursive: true, force: true }))
  if (installed) symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'), 'junction')
  return root
}

export function projectOfCases(options: { installed: boolean }): string {
  const root = emptyProject(options)
  writeCases(root)
  return root
}

export function programOf(root: string, paths: string[]): ts.Program {
  const options: ts.CompilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    allowJs: true,
    allowImportingTsExtensions: true,
    jsx: ts.JsxEmit.Preserve,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.Preserve,
    moduleDetection: ts.ModuleDetectionKind.Force,
    types: ['node'],
    typeRoots: [join(root, 'node_modules/@types')],
  }
  return ts.createProgram(paths.map(path => join(root, path)), options, ts.createCompilerHost(options, true))
}

/** Lints with every rule. Without a program, JavaScript goes through ESLint's own parser. */
export function lint(root: string, path: string, source: string, program?: ts.Program): Linter.LintMessage[] {
  const usesTypeScript = program !== undefined || /\.(?:jsx|tsx?)$/.test(path)
  return new Linter({ cwd: root }).verify(source, {
    ...plugin.configs.strict,
    files: ['**/*.{js,jsx,mjs,cjs,ts,tsx}'],
    languageOptions: usesTypeScript ? { parser, parserOptions: { programs: program && [program], tsconfigRootDir: root } } : {},
  }, join(root, path))
}

export function applyFix(source: string, { range, text }: { range: [number, number], text: string }): string {
  return source.slice(0, range[0]) + text + source.slice(range[1])
}

/** The source after the report's fix, and after each of its other suggestions. */
export function rewritesOf(source: string, message: Linter.LintMessage): string[] {
  return [...new Set([message.fix, ...(message.suggestions ?? []).map(({ fix }) => fix)].flatMap(fix => fix ? [applyFix(source, fix)] : []))]
}
