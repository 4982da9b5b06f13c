import { join, resolve } from 'node:path'
import { Linter } from 'eslint'
import ts from 'typescript'
import { ROOT } from './runtimes.js'

/** Outside the checkout, or the rules would take its files for the rest of the source's package. */
const NOWHERE = resolve('/cordis-typed-proof')

const OPTIONS: ts.CompilerOptions = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  target: ts.ScriptTarget.ES2023,
  lib: ['lib.es2023.d.ts', 'lib.esnext.disposable.d.ts'],
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  types: ['node'],
}

/** Puts source texts into one program beside the installed packages, without writing them to disk. */
export function typedSources(sources: Iterable<string>) {
  const paths = new Map([...new Set(sources)].map((source, index) => [source, join(NOWHERE, `virtual-${index}.ts`).replaceAll('\\', '/')]))
  const texts = new Map([...paths].map(([source, path]) => [path, source]))
  const host = ts.createCompilerHost(OPTIONS, true)
  host.readFile = path => texts.get(path) ?? ts.sys.readFile(path)
  host.getCurrentDirectory = () => ROOT
  const cache = ts.createModuleResolutionCache(ROOT, path => path, OPTIONS)
  host.resolveModuleNameLiterals = (literals, from) => literals.map(({ text }) =>
    ts.resolveModuleName(text, texts.has(from) ? join(ROOT, 'index.ts') : from, OPTIONS, host, cache))
  const program = ts.createProgram([...texts.keys()], OPTIONS, host)
  return {
    errorsIn(source: string): string[] {
      const file = program.getSourceFile(paths.get(source)!)!
      return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]
        .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'))
    },
    lint(source: string, config: Linter.Config): Linter.LintMessage[] {
      const typed = { languageOptions: { parserOptions: { programs: [program], tsconfigRootDir: NOWHERE } } }
      return new Linter({ cwd: NOWHERE }).verify(source, [config, typed], paths.get(source))
    },
  }
}
