import { createRequire } from 'node:module'
import type * as Yaml from 'yaml'

/** dsh's loader evaluates `!!js` scalars. Here they stay text, in a wrapper that tells them from a name. */
const JS_TAG: Yaml.ScalarTag = { tag: 'tag:yaml.org,2002:js', resolve: source => ({ expression: source }) }

export function parseYaml(text: string): unknown {
  // Loaded on first use, to keep the plugin's import short.
  const { parse } = createRequire(import.meta.url)('yaml') as typeof Yaml
  return parse(text, { customTags: [JS_TAG], logLevel: 'error', merge: true })
}
