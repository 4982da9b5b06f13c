import { createRequire } from 'node:module'
import type TypeScript from 'typescript'

/** A plugin's source text, ready to evaluate. */
export interface Compiled {
  /** CommonJS, so that each run can be given its own imports. */
  code: string
  /** Its `declare function` statements, which the host implements as steps of the trace. */
  steps: { name: string, async: boolean }[]
}

const compiled = new Map<string, Compiled>()

export function compile(source: string): Compiled {
  const known = compiled.get(source)
  if (known) return known
  // Loaded on first use, and not by an import, for which Node would first scan it for export names.
  const ts = createRequire(import.meta.url)('typescript') as typeof TypeScript
  const { outputText, diagnostics = [] } = ts.transpileModule(source, {
    compilerOptions: { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 },
    reportDiagnostics: true,
  })
  if (diagnostics[0]) throw new SyntaxError(ts.flattenDiagnosticMessageText(diagnostics[0].messageText, '\n'))
  const file = ts.createSourceFile('plugin.ts', source, ts.ScriptTarget.Latest)
  const steps = file.statements
    .filter(ts.isFunctionDeclaration)
    .filter(({ modifiers }) => modifiers?.some(modifier => modifier.kind === ts.SyntaxKind.DeclareKeyword))
    .map(({ name, type }) => ({ name: name!.text, async: type?.getText(file).startsWith('Promise<') ?? false }))
  const result = { code: outputText, steps }
  compiled.set(source, result)
  return result
}
