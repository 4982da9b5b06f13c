// The words that `verify` and `explain` share.
import type { Runtime, Verdict } from '../../runtime-shim/index.js'

export interface ProofOptions {
  cwd: string
  write: (text: string) => void
}

export const VERDICTS: Record<Verdict, string> = {
  real: 'real fault',
  harmless: 'harmless here',
  unsupported: 'not applicable',
  unavoidable: 'no remedy here',
}

export function describeRuntime({ name, version, directory }: Runtime): string {
  const origin = directory ? `installed at ${directory}` : 'bundled with cordis-lint, as this project has no Cordis installed'
  return `Runtime: ${name} ${version}, ${origin}`
}

export function indent(text: string, columns = 2): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(columns))
}
