import { dirname } from 'node:path'
import type { Target } from '../files/discover.js'
import { NOT_COVERED, tsconfigsAbove } from '../files/tsconfig-paths.js'
import { withoutTypes, type Typing } from './file-types.js'
import type { Run } from './run.js'

/** Loads TypeScript only if some target has a tsconfig above it. */
export async function openTyping(targets: Target[], run: Run): Promise<Typing> {
  const directories = new Set(targets.map(({ path }) => dirname(path)))
  if (run.options.types && [...directories].some(directory => tsconfigsAbove(directory).length > 0)) {
    return (await import('./programs.js')).createTyping(run)
  }
  const types = withoutTypes(run.options.types ? NOT_COVERED : 'turned off by --no-types')
  return { of: () => types, byProject: members => members }
}
