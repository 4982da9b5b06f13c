import Module from 'node:module'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { loadBundledRuntime, loadProjectRuntime, loadRuntime } from '../../src/runtime-shim/index.js'
import { project, relabelled } from './projects.js'
import { INSTALLED, ROOT } from './runtimes.js'

describe('loadRuntime', () => {
  it.each(INSTALLED)('loads $release.package $release.version', ({ release, runtime }) => {
    expect(runtime).toMatchObject({ name: release.package, version: release.version, major: release.major })
  })

  it('keeps the releases apart', () => {
    expect(new Set(INSTALLED.map(({ runtime }) => runtime.module.Context)).size).toBe(INSTALLED.length)
  })

  it('names a package that is missing, or that is not Cordis', async () => {
    await expect(loadRuntime('cordis', project())).rejects.toThrow(/cordis is not installed for/)
    await expect(loadRuntime('semver', ROOT)).rejects.toThrow(/semver is not a release of cordis/)
  })

  it.each([
    ['throw new Error("half installed")', 'half installed'],
    ['export const other = 1', 'it exports no Context'],
    ['export class Context {}', 'it has the API of neither Cordis 3 nor Cordis 4'],
  ])('says why it cannot use `%s`', async (code, reason) => {
    const directory = project({ ...relabelled('cordis-rc.8', 'cordis', '4.0.0'), 'node_modules/cordis/index.js': code })
    await expect(loadRuntime('cordis', directory)).rejects.toThrow(`Cannot load cordis 4.0.0 from ${join(directory, 'node_modules/cordis')}: ${reason}`)
  })
})

describe('loadProjectRuntime', () => {
  const both = { 'node_modules/cordis': 'cordis-rc.8', 'node_modules/@deepseek-ai/cordis': 'cordis-ds-4.0.1' }

  it('falls back to the bundled runtime', async () => {
    const runtime = await loadProjectRuntime(project({ 'package.json': { peerDependencies: { cordis: '*' } } }))
    expect(runtime).toEqual(await loadBundledRuntime())
    expect(runtime.directory).toBeUndefined()
  })

  it('prefers a host\'s Cordis where the manifest names none', async () => {
    expect(await loadProjectRuntime(project({}, both))).toMatchObject({ version: '4.0.1' })
  })

  it('takes the one that a workspace package names', async () => {
    const directory = project({ 'packages/a/package.json': { dependencies: { cordis: '^4.0.0-rc.8' } } }, both)
    expect(await loadProjectRuntime(join(directory, 'packages/a'))).toMatchObject({ version: '4.0.0-rc.8' })
  })

  it('does not take a sibling\'s Cordis for the one that a package names', async () => {
    const directory = project({ 'package.json': { dependencies: { koishi: '^4.18' } } }, both)
    expect(await loadProjectRuntime(directory)).toMatchObject({ directory: undefined })
  })

  it('asks Yarn where a Plug\'n\'Play project has its packages', async () => {
    const directory = project({ 'package.json': { dependencies: { 'koishi': '*', 'cordis': '*' } } }, { 'cache/cordis': 'cordis-rc.8', ...both })
    const resolveToUnqualified = (request: string) => {
      if (request !== 'cordis') throw new Error(`${request} is not provided`)
      return join(directory, 'cache/cordis')
    }
    Object.assign(Module, { findPnpApi: () => ({ resolveToUnqualified }) })
    onTestFinished(() => void Reflect.deleteProperty(Module, 'findPnpApi'))
    expect(await loadProjectRuntime(directory)).toMatchObject({ version: '4.0.0-rc.8', directory: join(directory, 'cache/cordis') })
  })

  it('follows an npm alias', async () => {
    const directory = project({ 'package.json': { dependencies: { next: 'npm:cordis@4.0.0-rc.11' } } }, { 'node_modules/next': 'cordis-rc.11' })
    expect(await loadProjectRuntime(directory)).toMatchObject({ name: 'cordis', version: '4.0.0-rc.11' })
  })

  it('reaches Cordis 3 through koishi in a pnpm layout', async () => {
    const directory = project({
      'package.json': { peerDependencies: { koishi: '^4.18' } },
      'store/koishi/node_modules/koishi/package.json': { name: 'koishi', version: '4.18.0' },
      'store/core/node_modules/@koishijs/core/package.json': { name: '@koishijs/core', version: '4.18.0' },
    }, {
      'node_modules/koishi': './store/koishi/node_modules/koishi',
      'store/koishi/node_modules/@koishijs/core': './store/core/node_modules/@koishijs/core',
      'store/core/node_modules/cordis': 'cordis',
    })
    expect(await loadProjectRuntime(directory)).toMatchObject({ name: 'cordis', version: '3.18.1', major: 3 })
  })
})
