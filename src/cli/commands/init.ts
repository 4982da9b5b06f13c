import { dirname, join, relative } from 'node:path'
import type { SourceFile } from 'typescript'
import { meta } from '../../meta.js'
import { statOf } from '../../project/file-cache.js'
import { installedPackage, isRecord } from '../../project/manifest.js'
import { repositoryOf } from '../../project/paths.js'
import { readSource } from '../../project/source.js'
import { insert, parseFile, type Change } from '../init/edits.js'
import { addToEslint, ESLINT_CONFIGS, LEGACY_ESLINT_CONFIGS } from '../init/eslint.js'
import { addToOxlint, OXLINT_CONFIGS } from '../init/oxlint.js'
import { addScript, SCRIPT } from '../init/script.js'
import { writeFixed } from '../files/replace-file.js'
import { causeOf, printable, type Terminal } from '../terminal.js'

const GUIDE = `${meta.name}/docs/configuration.md`

/** `cordis-lint --init`. Gives 2 if a file could not be changed; the other files are changed all the same. */
export function init({ cwd, stdout, stderr }: Terminal): 0 | 2 {
  const manifest = join(cwd, 'package.json')
  const preset = presetOf(manifest)
  const say = (line: string): void => void stdout.write(`${printable(line)}\n`)
  let code: 0 | 2 = 0

  function edit(path: string, plan: (file: SourceFile, preset: string) => Change): void {
    try {
      // A workspace's config would stop working if only one of its packages had the plugin.
      if (dirname(path) !== cwd && !isInstalledFor(dirname(path))) throw new Error(`${meta.name} is not installed in its directory`)
      const source = readSource(path)
      const { summary, insertions } = plan(parseFile(path, source.text), preset)
      if (insertions) writeFixed(path, source, insert(source.text, insertions))
      say(`${relative(cwd, path)}: ${summary}`)
    } catch (error) {
      code = 2
      stderr.write(`${printable(`${relative(cwd, path)}: not changed: ${causeOf(error)}`)}\n  ${GUIDE} shows what to add.\n`)
    }
  }

  const [eslint, oxlint] = [ESLINT_CONFIGS, OXLINT_CONFIGS].map(names => findConfig(cwd, names))
  const legacy = eslint ? undefined : findConfig(cwd, LEGACY_ESLINT_CONFIGS)
  edit(manifest, addScript)
  if (eslint) edit(eslint, addToEslint)
  if (oxlint) edit(oxlint, addToOxlint)
  if (legacy) say(`${relative(cwd, legacy)}: left as it is, since the presets need ESLint 9 or 10 and an eslint.config.js`)
  else if (!eslint && !oxlint) say(`Found no ESLint or oxlint config, and needs none. For an editor, see ${meta.name}/docs/editors.md.`)
  if (!isInstalledFor(cwd)) say(`${meta.name} is not installed in this package yet: add it as a dev dependency first.`)
  say(`To lint: npm run ${SCRIPT}`)
  return code
}

/** Throws before anything is written, unless there is a package.json that npm can read. */
function presetOf(manifest: string): string {
  if (!statOf(manifest)) throw new Error('There is no package.json here. Run --init in the directory of the package.')
  let json: unknown
  try {
    json = JSON.parse(readSource(manifest).text.replace(/^\uFEFF/, ''))
  } catch (error) {
    throw new Error(`package.json: ${error instanceof SyntaxError ? 'not valid JSON: ' : ''}${causeOf(error)}`, { cause: error })
  }
  if (!isRecord(json)) throw new Error('package.json: not a JSON object')
  const field = json['cordis-lint']
  return isRecord(field) && field.preset === 'strict' ? 'strict' : 'recommended'
}

/** The nearest one, as far up as the root of the repository. */
function findConfig(directory: string, names: string[]): string | undefined {
  const found = names.map(name => join(directory, name)).find(path => statOf(path)?.isFile())
  return found ?? ((repositoryOf(directory) ?? directory) === directory ? undefined : findConfig(dirname(directory), names))
}

function isInstalledFor(directory: string): boolean {
  return process.versions.pnp !== undefined || installedPackage(meta.name, directory) !== undefined
}
