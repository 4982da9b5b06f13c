import { createRequire } from 'node:module'

// The package refers to itself by name, which works from the source and from any bundled file.
const { name, version } = createRequire(import.meta.url)('eslint-plugin-cordis/package.json') as { name: string, version: string }

export const meta: { name: string, version: string, namespace: string } = { name, version, namespace: 'cordis' }
