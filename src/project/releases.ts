import { createRequire } from 'node:module'
import type * as Semver from 'semver'
import { RELEASES, type CordisPackage, type Release } from '../cordis/versions.js'

/** Loaded on first use, to keep the plugin's import short. */
function semver(): typeof Semver {
  return createRequire(import.meta.url)('semver') as typeof Semver
}

const OLDEST_MAJOR = 3
const NEWEST_MAJOR = 4

const matches = new Map<string, readonly Release[]>()

/**
 * The proven releases that stand for a version or range, of one package or of either.
 * A version that was never proven is taken to behave as its nearest older one of the same major.
 * Empty when `range` is no semver range, as with `workspace:^`.
 */
export function releasesMatching(range: string, name?: CordisPackage): readonly Release[] {
  const key = `${name}@${range}`
  let releases = matches.get(key)
  if (!releases) {
    releases = findReleases(range, RELEASES.filter(release => !name || release.package === name))
    matches.set(key, releases)
  }
  return releases
}

function findReleases(range: string, candidates: readonly Release[]): readonly Release[] {
  const exact = candidates.filter(release => release.version === range || String(release.major) === range)
  // A protocol such as `workspace:` is no range, which needs no semver to tell.
  if (exact.length > 0 || /^\w+:/.test(range)) return exact
  const { lte, minVersion, satisfies, validRange } = semver()
  if (!validRange(range)) return []
  const inRange = candidates.filter(release => satisfies(release.version, range, { includePrerelease: true }))
  const lowest = minVersion(range)
  if (inRange.length > 0 || !lowest) return inRange
  const major = Math.min(Math.max(lowest.major, OLDEST_MAJOR), NEWEST_MAJOR)
  const sameMajor = candidates.filter(release => release.major === major)
  const older = sameMajor.findLast(release => lte(release.version, lowest))
  return older ? [older] : sameMajor
}
