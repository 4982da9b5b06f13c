import { createRequire } from 'node:module'
import type * as Semver from 'semver'
import { RELEASES, type CordisPackage, type Release } from '../cordis/versions.js'

/** Loaded on first use, to keep the plugin's import short. */
function semver(): typeof Semver {
  return createRequire(import.meta.url)('semver') as typeof Semver
}

const OLDEST_MAJOR = 3
const NEWEST_MAJOR = 4

interface Match {
  releases: readonly Release[]
  isNewer: boolean
}

const matches = new Map<string, Match>()
const majors = new Map<string, number | undefined>()

/**
 * The proven releases that stand for a version or range, of one package or of either.
 * A version that was never proven is taken to behave as its nearest older one of the same major.
 * Empty when `range` is no semver range, as with `workspace:^`.
 */
export function releasesMatching(range: string, name?: CordisPackage): readonly Release[] {
  return matchOf(range, name).releases
}

/** Whether a version, a range or one of its `||` alternatives lies wholly after the last proven release of its major. */
export function isNewerThanProven(range: string, name?: CordisPackage): boolean {
  return matchOf(range, name).isNewer
}

/** The lowest major that a range allows. Undefined where it allows any, or is no range. */
export function lowestMajorOf(range: string): number | undefined {
  if (range === '' || range === '*') return undefined
  if (!majors.has(range)) majors.set(range, semver().validRange(range) && semver().minVersion(range)?.major || undefined)
  return majors.get(range)
}

function matchOf(range: string, name: CordisPackage | undefined): Match {
  const key = `${name}@${range}`
  let match = matches.get(key)
  if (!match) {
    const candidates = RELEASES.filter(release => !name || release.package === name)
    const parts = range.split('||').map(part => matchAlternative(part.trim(), candidates))
    match = {
      releases: candidates.filter(release => parts.some(part => part.releases.includes(release))),
      isNewer: parts.some(part => part.isNewer),
    }
    matches.set(key, match)
  }
  return match
}

function matchAlternative(range: string, candidates: readonly Release[]): Match {
  const exact = candidates.filter(release => release.version === range || String(release.major) === range)
  if (exact.length > 0) return { releases: exact, isNewer: false }
  const { lte, minVersion, satisfies, validRange } = semver()
  const inRange = candidates.filter(release => satisfies(release.version, range, { includePrerelease: true }))
  const lowest = validRange(range) && minVersion(range)
  if (inRange.length > 0 || !lowest) return { releases: inRange, isNewer: false }
  const major = Math.min(Math.max(lowest.major, OLDEST_MAJOR), NEWEST_MAJOR)
  const sameMajor = candidates.filter(release => release.major === major)
  const older = sameMajor.findLast(release => lte(release.version, lowest))
  if (!older) return { releases: sameMajor, isNewer: false }
  return { releases: [older], isNewer: older === sameMajor.findLast(release => release.package === older.package) }
}
