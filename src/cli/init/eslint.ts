import type { SourceFile } from 'typescript'
import { meta } from '../../meta.js'
import { ts } from '../typescript.js'
import { definitionOf, loadsPlugin, originOf, readConfigModule, type ConfigModule } from './config-module.js'
import { append, type Change, type Insertion } from './edits.js'

/** In the order in which ESLint looks for them. */
export const ESLINT_CONFIGS = ['js', 'mjs', 'cjs', 'ts', 'mts', 'cts'].map(extension => `eslint.config.${extension}`)
export const LEGACY_ESLINT_CONFIGS = ['', '.js', '.cjs', '.yaml', '.yml', '.json'].map(extension => `.eslintrc${extension}`)

/** Their `defineConfig` and `config` take any number of configs. The first argument of another function may mean anything. */
const HELPERS = new Set(['eslint/config', '@eslint/config-helpers', 'typescript-eslint'])

export function addToEslint(file: SourceFile, preset: string): Change {
  if (loadsPlugin(file)) return { summary: `already loads ${meta.name}` }
  const module = readConfigModule(file)
  const entry = `${module.name}.configs.${preset}`
  return { summary: `added ${entry}`, insertions: [module.load, ...addToList(file, module, entry) ?? wrap(file, module, entry)] }
}

function addToList(file: SourceFile, { exported }: ConfigModule, entry: string): Insertion[] | undefined {
  const config = definitionOf(file, exported)
  if (ts.isArrayLiteralExpression(config)) return append(file, config, config.elements, entry)
  if (!ts.isCallExpression(config) || !HELPERS.has(originOf(file, config.expression) ?? '')) return undefined
  const [only, second] = config.arguments
  return only && !second && ts.isArrayLiteralExpression(only)
    ? append(file, only, only.elements, entry)
    : append(file, config, config.arguments, entry)
}

/** ESLint takes one config, a list of them, or a promise of either. */
function wrap(file: SourceFile, { exported, isCommonJs }: ConfigModule, entry: string): Insertion[] {
  const around = (before: string, after: string): Insertion[] =>
    [{ at: exported.getStart(file), text: before }, { at: exported.end, text: after }]
  if (ts.isObjectLiteralExpression(definitionOf(file, exported))) return around('[', `, ${entry}]`)
  if (isCommonJs) return around('Promise.resolve(', `).then(config => [config, ${entry}].flat())`)
  if (ts.isAwaitExpression(exported)) return around('[', `, ${entry}].flat()`)
  return ts.isLeftHandSideExpression(exported) ? around('[await ', `, ${entry}].flat()`) : around('[await (', `), ${entry}].flat()`)
}
