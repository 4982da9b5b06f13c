// These read dist, which `npm test` builds first.
import { execFileSync } from 'node:child_process'
import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { project } from './projects.js'
import { ROOT } from './runtimes.js'

const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8')
const importsOf = (path: string): string[] => Array.from(read(path).matchAll(/^(?:import|export|\})[^'"\n=]*['"]([^'"]+)['"];?$/gm), match => match[1]!)

/** The files and packages that `entry` imports statically, at any depth. */
function reachedFrom(entry: string, rename = (path: string) => path): string[] {
  const reached = new Set([entry])
  for (const path of reached) {
    if (!path.startsWith('dist')) continue
    for (const specifier of importsOf(path)) reached.add(specifier.startsWith('.') ? rename(join(dirname(path), specifier)) : specifier)
  }
  return [...reached]
}

const codeOf = (entry: string): string => reachedFrom(entry).filter(path => path.startsWith('dist')).map(read).join('\n')
const [CHUNK = ''] = readdirSync(join(ROOT, 'dist')).filter(name => name.startsWith('bundled-cordis')).map(name => join('dist', name))

it('ships Cordis with its licences, in a file that nothing imports statically', () => {
  for (const name of ['cordis', 'cosmokit']) expect(read(CHUNK)).toContain(read(`node_modules/@deepseek-ai/${name}/LICENSE`).trim())
  for (const entry of ['dist/index.js', 'dist/runtime-shim/index.js', 'dist/cli/bin.js']) expect(reachedFrom(entry)).not.toContain(CHUNK)
})

it('keeps the shim out of the plugin\'s entry', () => {
  expect(codeOf('dist/runtime-shim/index.js')).toContain('// src/runtime-shim/host.ts')
  expect(codeOf('dist/index.js')).not.toContain('// src/runtime-shim/')
})

it('does not depend on Cordis, in the manifest or in the declarations', () => {
  const { dependencies, peerDependencies, optionalDependencies } = JSON.parse(read('package.json'))
  expect(Object.keys({ ...dependencies, ...peerDependencies, ...optionalDependencies }).filter(name => /cordis|deepseek/.test(name))).toEqual([])
  const declarations = reachedFrom('dist/runtime-shim/index.d.ts', path => path.replace(/\.js$/, '.d.ts'))
  expect(declarations).toContain(join('dist/runtime-shim/host.d.ts'))
  expect(declarations.filter(path => !path.startsWith('dist'))).toEqual([])
})

it('runs a proof where no Cordis is installed', () => {
  const directory = project({ 'node_modules/eslint-plugin-cordis/package.json': read('package.json') }, { 'node_modules/typescript': 'typescript' })
  cpSync(join(ROOT, 'dist'), join(directory, 'node_modules/eslint-plugin-cordis/dist'), { recursive: true })
  const output = execFileSync(process.execPath, ['--input-type=module', '--eval', `
    import { loadProjectRuntime, proofs, prove } from 'eslint-plugin-cordis/runtime-shim'
    const runtime = await loadProjectRuntime('.')
    console.log(runtime.version, runtime.directory, (await prove(proofs['no-wrapped-raw-dispose'][0], runtime)).verdict)
  `], { cwd: directory, encoding: 'utf8' })
  expect(output).toBe('4.0.4 undefined real\n')
})
