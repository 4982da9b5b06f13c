import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { RELEASES, type Release } from '../../src/cordis/versions.js'
import { loadRuntime, type Runtime } from '../../src/runtime-shim/index.js'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))

const { devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')) as { devDependencies: Record<string, string> }

export function specifierOf(release: Release): string {
  const alias = Object.keys(devDependencies).find(name => devDependencies[name] === `npm:${release.package}@${release.version}`)
  return alias ?? release.package
}

/** Every release that the rules claim to know, with the real thing beside it. */
export const INSTALLED: { release: Release, runtime: Runtime }[] = await Promise.all(
  RELEASES.map(async release => ({ release, runtime: await loadRuntime(specifierOf(release), ROOT) })),
)

export const CORDIS_4 = INSTALLED.map(({ runtime }) => runtime).filter(runtime => runtime.major === 4)

export function runtimeAt(version: string): Runtime {
  return INSTALLED.find(({ release }) => release.version === version)!.runtime
}
