// For a Koishi plugin beside which nothing is installed. The build puts these imports into this module's own chunk.
import * as cordis from 'cordis'
import manifest from 'cordis/package.json' with { type: 'json' }

export const module: unknown = cordis
export const version: string = manifest.version
