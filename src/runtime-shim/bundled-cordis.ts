// The build puts these imports into this module's own chunk, so the package does not depend on Cordis.
import * as cordis from '@deepseek-ai/cordis'
import manifest from '@deepseek-ai/cordis/package.json' with { type: 'json' }
import Timer from '@deepseek-ai/cordis-plugin-timer'

export const module: unknown = cordis
export const version: string = manifest.version
/** The plugin that provides `timer`. */
export const timer: unknown = Timer
