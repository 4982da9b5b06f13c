// Writes each preset as a file that .oxlintrc.json can extend, since oxlint cannot read a plugin's `configs`.
import { mkdirSync, writeFileSync } from 'node:fs'
import plugin from '../dist/index.js'

const directory = new URL('../dist/oxlint/', import.meta.url)

mkdirSync(directory, { recursive: true })
for (const [name, { rules }] of Object.entries(plugin.configs)) {
  // Without `plugins`, extending a preset would turn on oxlint's default plugins where the user has turned them off.
  const preset = { jsPlugins: ['../index.js'], plugins: [], rules }
  writeFileSync(new URL(`${name}.json`, directory), `${JSON.stringify(preset, null, 2)}\n`)
}
