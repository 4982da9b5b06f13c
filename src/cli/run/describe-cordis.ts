import type { CordisVersion } from '../../project/cordis-version.js'
import { injectedByPatches, unreadablePatchesOf } from '../../project/patch-file.js'
import { shownPath } from '../../project/paths.js'
import { pluginManifestsOf } from '../../project/plugin-manifests.js'
import type { Run } from './run.js'

const EVIDENCE: Record<CordisVersion['source'], string> = {
  settings: 'from the settings',
  installed: 'installed',
  manifest: 'from package.json',
  imports: 'from imports',
  assumed: 'assumed',
}

/** The Cordis of a file, for the summary. What turns checks off for the file is added to the notes. */
export function describeCordis(path: string, { label, source, isNewer }: CordisVersion, { cwd, outcome: { notes } }: Run): string {
  if (isNewer) notes.add(`${label} is newer than any proven release: checks whose fault differs between releases are off.`)
  for (const manifest of pluginManifestsOf(path)) {
    for (const patch of unreadablePatchesOf(manifest)) {
      notes.add(`Cannot read ${shownPath(cwd, patch.path)}: ${patch.cause}`)
      if (!injectedByPatches(manifest)) notes.add(`So require-inject is off for ${manifest.name ?? shownPath(cwd, manifest.directory)}.`)
    }
  }
  return `${label} (${EVIDENCE[source]})`
}
