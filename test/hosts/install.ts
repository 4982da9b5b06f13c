import { cpSync, mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import manifest from '../../package.json' with { type: 'json' }
import { CHECKOUT, writeFiles } from '../package/shell.js'

const HEAVY = /^(?:eslint|typescript|@typescript-eslint\/.*)$/

export const OXLINTS = [
  { version: '1.76', bin: join(CHECKOUT, 'node_modules/oxlint-1.76/bin/oxlint') },
  { version: manifest.devDependencies.oxlint, bin: join(CHECKOUT, 'node_modules/oxlint/bin/oxlint') },
]

export function link(project: string, name: string): void {
  const path = join(project, 'node_modules', name)
  mkdirSync(dirname(path), { recursive: true })
  symlinkSync(name === manifest.name ? CHECKOUT : join(CHECKOUT, 'node_modules', name), path, 'junction')
}

/**
 * Puts the built plugin into a project. Its own ESLint and TypeScript are traps that end the process,
 * so that loading one fails a test even from inside a `try`.
 */
export function installPlugin(project: string): void {
  const installed = join(project, 'node_modules', manifest.name)
  for (const name of ['dist', 'package.json']) cpSync(join(CHECKOUT, name), join(installed, name), { recursive: true })
  for (const name of Object.keys(manifest.dependencies)) {
    if (!HEAVY.test(name)) link(installed, name)
    else writeFiles(installed, { [`node_modules/${name}/index.js`]: `console.error('The plugin loaded ${name}.')\nprocess.exit(70)\n` })
  }
}

/** The README's config, with oxlint's own rules off. */
export function oxlintConfig(preset: 'recommended' | 'strict', more: object = {}): object {
  return { extends: [`./node_modules/eslint-plugin-cordis/dist/oxlint/${preset}.json`], categories: { correctness: 'off' }, ...more }
}
