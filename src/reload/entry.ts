// Finds the file that a host would import for a package.
import { realpathSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { isRecord, manifestOf, type Manifest } from '../project/manifest.js'
import { readSource } from '../project/source.js'
import { NoVerdict } from './report.js'

export interface Entry {
  file: string
  directory: string
  manifest: Manifest | undefined
}

const EXTENSIONS = ['.js', '.mjs', '.cjs', '.ts', '.mts', '.cts', '.tsx']
const CONDITIONS = ['node', 'import', 'require', 'default']
const BUILD_FOLDER = /^(?:\.\/)?(?:lib|dist|build|out)\/(?:(?:esm|cjs|src|types)\/)?/

/** `path` is a package's directory, or one file of it. */
export function findEntry(path: string): Entry {
  const stat = statSync(path, { throwIfNoEntry: false })
  if (!stat) throw new NoVerdict('There is no such file or directory.')
  const real = realpathSync(path)
  if (!stat.isDirectory() && basename(real) !== 'package.json') {
    const manifest = manifestOf(real)
    return { file: real, directory: manifest?.directory ?? dirname(real), manifest }
  }
  const directory = stat.isDirectory() ? real : dirname(real)
  const json = manifestIn(directory)
  const named = [targetOf(json.exports), json.main].find(target => typeof target === 'string')
  // A package that has not been built is run from its source.
  const stem = (named ?? 'index').replace(/\.[cm]?js$/, '')
  const stems = [stem, `${stem}/index`, join('src', stem.replace(BUILD_FOLDER, '')), ...BUILD_FOLDER.test(stem) ? ['src/index'] : []]
  const file = [...named ? [named] : [], ...stems.flatMap(candidate => EXTENSIONS.map(extension => candidate + extension))]
    .map(candidate => resolve(directory, candidate))
    .find(isFile)
  if (file) return { file: realpathSync(file), directory, manifest: manifestOf(join(directory, 'index.js')) }
  const cause = named ? `package.json names ${named}, which does not exist` : 'no package.json names one, and there is no index file'
  throw new NoVerdict(`The plugin's entry was not found: ${cause}. Pass the plugin's directory, or its entry file.`)
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile()
  } catch {
    return false
  }
}

function manifestIn(directory: string): Record<string, unknown> {
  const file = join(directory, 'package.json')
  const json = isFile(file) ? readJson(file) : {}
  if (!isRecord(json)) throw new NoVerdict('package.json must hold an object.', { file, line: 1, column: 1 })
  return json
}

/** The file of the package's main export. A resolver would not name one that is yet to be built. */
function targetOf(exports: unknown): unknown {
  if (Array.isArray(exports)) return exports.map(targetOf).find(Boolean)
  if (!isRecord(exports)) return exports
  return Object.keys(exports).filter(key => key === '.' || CONDITIONS.includes(key)).map(key => targetOf(exports[key])).find(Boolean)
}

export function readJson(file: string): unknown {
  try {
    return JSON.parse(readSource(file).text.replace(/^\uFEFF/, ''))
  } catch (error) {
    throw new NoVerdict(`${basename(file)} cannot be read as JSON: ${(error as Error).message}.`, { file, line: 1, column: 1 })
  }
}
