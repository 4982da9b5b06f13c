import { dirname, join } from 'node:path'
import type { Node, ObjectLiteralExpression, SourceFile } from 'typescript'
import { meta } from '../../meta.js'
import { installedPackage } from '../../project/manifest.js'
import { routeFrom } from '../../project/paths.js'
import { ts } from '../typescript.js'
import { definitionOf, loadsPlugin, originOf, readConfigModule } from './config-module.js'
import { append, type Change, type Insertion } from './edits.js'
import { rootObjectOf, valueOf } from './literals.js'

export const OXLINT_CONFIGS = ['.oxlintrc.json', '.oxlintrc.jsonc', 'oxlint.config.ts', 'oxlint.config.mts']

export function addToOxlint(file: SourceFile, preset: string): Change {
  return file.fileName.endsWith('ts') ? addToModule(file, preset) : addToJson(file, preset)
}

function addToJson(file: SourceFile, preset: string): Change {
  const config = rootObjectOf(file)
  if (namesPlugin(file, config)) return { summary: `already loads ${meta.name}` }
  if (process.versions.pnp) throw new Error('a preset is extended by its path in node_modules, and Plug\'n\'Play has none')
  const directory = dirname(file.fileName)
  // A workspace may have the package further up.
  const installed = installedPackage(meta.name, directory)?.directory ?? join(directory, 'node_modules', meta.name)
  const entry = JSON.stringify(`${routeFrom(directory, installed).replace(/^(?!\.\.\/)/, './')}/dist/oxlint/${preset}.json`)
  return { summary: `added ${entry} to "extends"`, insertions: extend(file, config, '"extends"', entry) }
}

/** Here `extends` takes objects, and no paths. */
function addToModule(file: SourceFile, preset: string): Change {
  if (loadsPlugin(file)) return { summary: `already loads ${meta.name}` }
  const { exported, name, quote, load } = readConfigModule(file)
  const call = definitionOf(file, exported)
  const argument = ts.isCallExpression(call) && originOf(file, call.expression) === 'oxlint' ? call.arguments[0] : undefined
  const config = argument ? definitionOf(file, argument) : call
  if (!ts.isObjectLiteralExpression(config)) throw new Error('its config is not written out as an object')
  if (namesPlugin(file, config)) return { summary: `already loads ${meta.name}` }
  if (!valueOf(config, 'extends') && config.properties.some(ts.isSpreadAssignment)) {
    throw new Error('it spreads another config, whose `extends` a new one would replace')
  }
  const entry = `{ jsPlugins: [${quote}${meta.name}${quote}], plugins: [], rules: ${name}.configs.${preset}.rules }`
  return { summary: `added ${entry} to extends`, insertions: [load, ...extend(file, config, 'extends', entry)] }
}

function namesPlugin(file: SourceFile, config: ObjectLiteralExpression): boolean {
  const names = (node: Node): boolean | undefined =>
    ts.isStringLiteralLike(node) ? node.text.split('/').includes(meta.name) : node.forEachChild(names)
  return ['extends', 'jsPlugins', 'overrides'].map(key => valueOf(config, key)).some(value => value && names(definitionOf(file, value)))
}

function extend(file: SourceFile, config: ObjectLiteralExpression, key: string, entry: string): Insertion[] {
  const value = valueOf(config, 'extends')
  if (!value) return append(file, config, config.properties, `${key}: [${entry}]`)
  const list = definitionOf(file, value)
  if (!ts.isArrayLiteralExpression(list)) throw new Error('its `extends` is not written out as a list')
  return append(file, list, list.elements, entry)
}
