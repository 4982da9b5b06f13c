/** The npm packages that are Cordis itself. */
export type CordisPackage = 'cordis' | '@deepseek-ai/cordis'

/** A published Cordis whose behaviour the proofs have shown. */
export interface Release {
  package: CordisPackage
  version: string
  major: 3 | 4
  /** `await fiber.update()` resolves only when the plugin has restarted. */
  updateWaits: boolean
  /** A plugin's own `internal/update` listeners outlive its restart, so that each restart adds one. */
  updateListenersPileUp: boolean
}

/** Oldest first within each package. */
export const RELEASES: readonly Release[] = [
  { package: 'cordis', version: '3.18.1', major: 3, updateWaits: false, updateListenersPileUp: false },
  { package: 'cordis', version: '4.0.0-rc.8', major: 4, updateWaits: false, updateListenersPileUp: true },
  { package: 'cordis', version: '4.0.0-rc.10', major: 4, updateWaits: true, updateListenersPileUp: true },
  { package: 'cordis', version: '4.0.0-rc.11', major: 4, updateWaits: true, updateListenersPileUp: false },
  { package: '@deepseek-ai/cordis', version: '4.0.1', major: 4, updateWaits: true, updateListenersPileUp: true },
  { package: '@deepseek-ai/cordis', version: '4.0.2', major: 4, updateWaits: true, updateListenersPileUp: true },
  { package: '@deepseek-ai/cordis', version: '4.0.4', major: 4, updateWaits: false, updateListenersPileUp: true },
]

const AFFECTED = {
  'all': () => true,
  'cordis-3': release => release.major === 3,
  'cordis-4': release => release.major === 4,
  'early-update': release => !release.updateWaits,
  'piling-update-listeners': release => release.updateListenersPileUp,
} satisfies Record<string, (release: Release) => boolean>

/** Names the releases on which a fault exists. */
export type Affected = keyof typeof AFFECTED

export function releasesAffected(affected: Affected): Release[] {
  return RELEASES.filter(AFFECTED[affected])
}

/** Code that may run on several releases has a fault only if it has it on each. */
export function affectsAll(affected: Affected, releases: readonly Release[]): boolean {
  return releases.every(AFFECTED[affected])
}

/** Whether a fault has come or gone within one major, so that nothing can be said of the next release. */
export function differsWithinMajor(affected: Affected): boolean {
  const faulty = releasesAffected(affected)
  return RELEASES.some(release => !faulty.includes(release) && faulty.some(other => other.major === release.major))
}

/** Members of a context that some revision of Cordis 4 after the proven ones has dropped. */
export const DROPPED_MEMBERS: ReadonlySet<string> = new Set(['root'])
