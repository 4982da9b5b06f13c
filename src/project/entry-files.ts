// The files of a package that its host loads.
import type { Manifest } from './manifest.js'
import { routeFrom } from './paths.js'

/** The same for a source file and for what is built from it. */
function stemOf(route: string): string {
  return route.replace(/^\.\//, '').replace(/^(?:lib|dist|build|out|src)\//, '').replace(/(?:\/index)?\.[cm]?[jt]sx?$/, '')
}

function targetsIn(field: unknown): string[] {
  if (typeof field === 'string') return [field]
  return typeof field === 'object' && field !== null ? Object.values(field).flatMap(targetsIn) : []
}

/** Tells whether `main` or `exports` names a file, or the output that is built from it. */
export function entryTestOf(root: string, manifest: Manifest | undefined): (path: string) => boolean {
  const stems = new Set(['index', ...targetsIn([manifest?.json.main, manifest?.json.exports]).map(stemOf)])
  return path => stems.has(stemOf(routeFrom(root, path)))
}
