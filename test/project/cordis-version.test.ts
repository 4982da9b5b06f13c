import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { cordisOfPackage, lacksMember, runsOnly } from '../../src/project/cordis-version.js'
import { parseSettings } from '../../src/project/settings.js'
import { project } from '../runtime-shim/projects.js'

const DSH = '@deepseek-ai/cordis'
const ALL_4 = ['4.0.0-rc.8', '4.0.0-rc.10', '4.0.0-rc.11', '4.0.1', '4.0.2', '4.0.4']
const V3 = ['3.18.1']

function detect(directory: string, { file = 'src/index.js', imports = [] as string[], settings = undefined as unknown } = {}): [string, string[]] {
  const { source, releases } = cordisOfPackage(join(directory, file), imports, parseSettings(settings))
  return [source, releases.map(({ version }) => version)]
}

function installed(name: string, version: string, under = ''): Record<string, object> {
  return { [`${under}node_modules/${name}/package.json`]: { name, version } }
}

describe('from the manifest', () => {
  it.each([
    [{ peerDependencies: { koishi: '^4.18.0' } }, V3],
    [{ devDependencies: { '@koishijs/plugin-console': '^5.0.0' } }, V3],
    [{ name: '@me/koishi-plugin-rss' }, V3],
    [{ koishi: { description: '' } }, V3],
    [{ dependencies: { koishi: '^4.18.0', cordis: '4.0.0-rc.8' } }, V3],
    [{ dependencies: { cordis: '^3.10.0' } }, V3],
    [{ dsh: {} }, ALL_4],
    [{ dsh: {}, devDependencies: { cordis: '^3.18.0' } }, ALL_4],
    [{ optionalDependencies: { '@deepseek-ai/dsh-tools': '*' } }, ALL_4],
    [{ dependencies: { [DSH]: 'workspace:^' } }, ALL_4],
    [{ dependencies: { [DSH]: '^4.0.2' } }, ['4.0.2', '4.0.4']],
    [{ dependencies: { [DSH]: '4.0.3' } }, ['4.0.2']],
    [{ dependencies: { [DSH]: '^4.7.0' } }, ['4.0.4']],
    [{ dependencies: { cordis: '4.0.0-rc.10' } }, ['4.0.0-rc.10']],
    [{ dependencies: { core: `npm:${DSH}@4.0.1` } }, ['4.0.1']],
    [{ peerDependencies: { cordis: '^3.18.0 || 4.0.0-rc.8' } }, ['3.18.1', '4.0.0-rc.8']],
    [{ engines: { dsh: '>=0.1.5' } }, ALL_4],
    [{ engines: { dsh: '>=0.1.5' }, devDependencies: { cordis: '^3.18.0' } }, ALL_4],
    [{ peerDependencies: { '@cordisjs/core': '^3.18.0' } }, V3],
    [{ peerDependencies: { '@cordisjs/core': '^3.18.0' }, dependencies: { '@cordisjs/logger': '^1.0.0' } }, V3],
    [{ peerDependencies: { '@cordisjs/core': '4.0.0-beta.5' } }, ALL_4],
    [{ peerDependencies: { '@satorijs/core': '^4.5.0' } }, V3],
    [{ peerDependencies: { '@satorijs/core': '^3.7.0', 'cordis': '*' } }, V3],
    [{ peerDependencies: { '@satorijs/core': '^5.0.0-alpha.0' } }, ALL_4],
    [{ dsh: {}, dependencies: { '@satorijs/core': '^4.5.0' } }, ALL_4],
    [{ peerDependencies: { cordis: '*' }, devDependencies: { cordis: '^3.18.1' } }, V3],
    [{ peerDependencies: { cordis: '>=0.0.0' }, devDependencies: { cordis: '3.18.1' } }, V3],
    [{ peerDependencies: { [DSH]: '*' }, devDependencies: { [DSH]: '4.0.2' } }, ['4.0.2']],
    [{ peerDependencies: { [DSH]: '^4.0.2' }, devDependencies: { [DSH]: '4.0.4' } }, ['4.0.2', '4.0.4']],
    [{ dependencies: { cordis: 'workspace:^3.18.0' } }, V3],
    [{ dependencies: { cordis: 'catalog:' } }, ALL_4],
    [{ dependencies: { cordis: 'github:cordiverse/cordis' } }, ALL_4],
    [{ dependencies: { cordis: { version: 3 } } }, ALL_4],
  ])('%j', (manifest, releases) => {
    expect(detect(project({ 'package.json': manifest }))).toEqual(['manifest', releases])
  })

  it('with a patch file beside it', () => {
    expect(detect(project({ 'package.json': {}, 'cordis.patch.yml': '' }))).toEqual(['manifest', ALL_4])
  })

  it('lets imports choose between several', () => {
    const directory = project({ 'package.json': { dependencies: { koishi: '^4.18.0', [DSH]: '4.0.4' } } })
    expect(detect(directory, { imports: ['koishi'] })[1]).toEqual(V3)
    expect(detect(directory, { imports: ['@deepseek-ai/dsh-tools'] })[1]).toEqual(['4.0.4'])
    expect(detect(directory)[1]).toEqual(['3.18.1', '4.0.4'])
  })
})

describe('in a workspace', () => {
  const vendored = (folder: string, version = '3.18.1') => ({ [`${folder}/package.json`]: { name: 'cordis', version } })

  it.each([
    ['catalog:', { 'pnpm-workspace.yaml': 'catalog:\n  cordis: ^3.18.1\n' }],
    ['catalog:', { 'pnpm-workspace.yaml': '\uFEFFcatalogs:\r\n  default:\r\n    cordis: 3\r\n' }],
    ['catalog:default', { 'pnpm-workspace.yaml': 'catalog: { cordis: ^3.18.1 }' }],
    ['catalog:old', { 'pnpm-workspace.yaml': 'catalog: { cordis: 4.0.0-rc.8 }\ncatalogs: { old: { cordis: ^3.18.1 } }' }],
    ['catalog:', { '.yarnrc.yml': 'catalog: { cordis: "npm:cordis@^3.18.1" }' }],
    ['catalog:', { 'package.json': { workspaces: { catalog: { cordis: '^3.18.1' } } } }],
    ['catalog:old', { 'package.json': { catalogs: { old: { cordis: '^3.18.1' } } } }],
    ['workspace:*', { 'pnpm-workspace.yaml': 'packages: [packages/*]', ...vendored('packages/core') }],
    ['workspace:^', { 'package.json': { workspaces: ['./vendor/**'] }, ...vendored('vendor/a/b') }],
    ['workspace:~', { 'package.json': { workspaces: { packages: ['core-*', '!core-next'] } }, ...vendored('core-3'), ...vendored('core-next', '4.0.0-rc.8') }],
    ['workspace:../../core', vendored('core')],
    ['link:../../core', vendored('core')],
  ])('follows %s through %j', (range, files) => {
    const directory = project({ ...files, 'packages/a/package.json': { dependencies: { cordis: range } } })
    expect(detect(directory, { file: 'packages/a/index.js' })).toEqual(['manifest', V3])
  })

  it('follows a catalog to a package that brings Cordis', () => {
    const directory = project({
      'pnpm-workspace.yaml': 'catalog: { "@satorijs/core": ^5.0.0 }',
      'package.json': { dependencies: { '@satorijs/core': 'catalog:' } },
    })
    expect(detect(directory)).toEqual(['manifest', ALL_4])
  })

  it('falls back on the dev dependency where the catalog is broken', () => {
    const directory = project({
      'pnpm-workspace.yaml': 'catalog: [',
      'package.json': { peerDependencies: { cordis: 'catalog:' }, devDependencies: { cordis: '^3.18.1' } },
    })
    expect(detect(directory)).toEqual(['manifest', V3])
  })
})

describe('beside the folder of a dsh plugin', () => {
  const plugin = { dsh: {}, peerDependencies: { [DSH]: '4.0.2' } }

  it.each([
    ['a silent manifest', { 'package.json': { private: true } }, 'host/deep/index.js'],
    ['a repository', { '.git/HEAD': '' }, 'host/deep/index.js'],
    ['nothing', {}, 'src/deep/index.js'],
    ['nothing but a module type', { 'src/package.json': { type: 'module' } }, 'src/index.js'],
  ])('with %s above both', (_, files, file) => {
    expect(detect(project({ ...files, 'plugin/package.json': plugin }), { file })).toEqual(['manifest', ['4.0.2']])
  })

  it.each([
    ['is a package of its own', { 'package.json': {}, 'src/package.json': { name: 'site' }, 'plugin/package.json': plugin }, 'src/a.js'],
    ['has only an example beside it', { 'package.json': {}, 'example/package.json': plugin }, 'src/a.js'],
    ['is in no project with it', { 'plugin/package.json': plugin }, 'scratch/a.js'],
  ])('but not where the source %s', (_, files, file) => {
    expect(detect(project(files), { file })[0]).toBe('assumed')
  })

  it('lists the folders once for many files, and again a moment later', () => {
    vi.useFakeTimers({ toFake: ['Date'] })
    onTestFinished(() => void vi.useRealTimers())
    const directory = project({ 'package.json': {}, 'plugin/package.json': {} })
    expect(detect(directory)[0]).toBe('assumed')
    writeFileSync(join(directory, 'plugin/package.json'), JSON.stringify(plugin))
    expect(detect(directory, { file: 'src/other.js' })[0]).toBe('assumed')
    vi.advanceTimersByTime(3000)
    expect(detect(directory)[0]).toBe('manifest')
  })
})

describe('a Cordis newer than any that was proven', () => {
  const versionIn = (files: Record<string, object>, settings?: object) =>
    cordisOfPackage(join(project(files), 'index.js'), [], parseSettings(settings))
  const declaring = (name: string, range: string) => versionIn({ 'package.json': { peerDependencies: { [name]: range } } })

  it.each([
    [DSH, '^4.0.4', false], [DSH, '>=4.0.1', false], [DSH, '*', false], [DSH, '4.0.3', false], [DSH, '4.0.0', false],
    [DSH, '4.0.5', true], [DSH, '~4.1.0', true], [DSH, '>4.0.4', true], [DSH, '^5.0.0', true], [DSH, '4.0.4 || ~4.1.0', true],
    ['cordis', '^4.0.0-rc.8', false], ['cordis', '4.0.0-rc.9', false], ['cordis', '4.0.0-rc.12', true], ['cordis', '4.0.0', true],
    ['cordis', '3.10.0', false], ['cordis', '^3.19.0', true], ['koishi', '^4.19.0', false],
  ])('%s %s: %s', (name, range, isNewer) => {
    expect(declaring(name, range).isNewer).toBe(isNewer)
  })

  it('is told by what is installed, and by the settings', () => {
    expect(versionIn({ 'package.json': { dependencies: { [DSH]: '^4.0.4' } }, ...installed(DSH, '4.1.0') }).isNewer).toBe(true)
    expect(['4', '4.0', '4.0.4', '4.1', '4.0.0-rc.12'].map(version => versionIn({}, { version }).isNewer)).toEqual([false, false, false, true, true])
  })

  it('keeps the faults of its whole major, and loses those that have come or gone within it', () => {
    const faults = ['all', 'cordis-3', 'cordis-4', 'early-update', 'piling-update-listeners'] as const
    const faultsOn = (range: string) => faults.filter(fault => runsOnly(declaring(DSH, range), fault))
    expect(faultsOn('^4.0.4')).toEqual(['all', 'cordis-4', 'early-update', 'piling-update-listeners'])
    expect(faultsOn('~4.1.0')).toEqual(['all', 'cordis-4'])
  })

  it('may lack ctx.root', () => {
    const lacking = (name: string, range: string) => ['root', 'effect'].filter(member => lacksMember(declaring(name, range), member))
    expect([lacking(DSH, '^4.0.4'), lacking(DSH, '~4.1.0'), lacking('cordis', '^3.19.0')]).toEqual([[], ['root'], []])
  })
})

describe('from what is installed', () => {
  it('takes a package that brings Cordis over a Cordis that is hoisted', () => {
    const directory = project({
      ...installed('cordis', '4.0.0-rc.8'),
      ...installed('@satorijs/core', '4.6.0'),
      'bot/package.json': { dependencies: { '@satorijs/core': '*' } },
    })
    expect(detect(directory, { file: 'bot/index.js' })).toEqual(['installed', V3])
  })

  it('comes before the manifest', () => {
    expect(detect(project({ 'package.json': { dependencies: { [DSH]: '^4.0.1' } }, ...installed(DSH, '4.0.2') }))).toEqual(['installed', ['4.0.2']])
  })

  it('follows a link and an alias', () => {
    const directory = project({ 'package.json': { dependencies: { core: `npm:${DSH}@^4.0.0` } } }, { 'node_modules/core': 'cordis-ds-4.0.1' })
    expect(detect(directory)).toEqual(['installed', ['4.0.1']])
  })

  it('differs between the packages of a monorepo', () => {
    const directory = project({
      'package.json': { private: true },
      ...installed(DSH, '4.0.4'),
      'hoisted/package.json': { dsh: {} },
      'own/package.json': { dsh: {} },
      ...installed(DSH, '4.0.1', 'own/'),
      'bot/package.json': { peerDependencies: { koishi: '^4.18.0' } },
      'site/package.json': { name: 'site' },
    })
    expect(['hoisted', 'own', 'bot', 'site'].map(name => detect(directory, { file: `${name}/index.js` }))).toEqual([
      ['installed', ['4.0.4']],
      ['installed', ['4.0.1']],
      ['manifest', V3],
      ['assumed', ['4.0.4']],
    ])
  })
})

describe('with a silent manifest', () => {
  it.each([
    [['koishi'], V3],
    [['node:fs', DSH], ALL_4],
    [['cordis'], ALL_4],
    [['@deepseek-ai/dsh-tools/client'], ALL_4],
    [['@cordisjs/core'], V3],
    [['@satorijs/core', 'cordis'], V3],
  ])('an import of %j tells', (imports, releases) => {
    expect(detect(project({ 'package.json': {} }), { imports })).toEqual(['imports', releases])
  })

  it('assumes 4 when nothing tells', () => {
    expect(detect(project({ 'package.json': { dependencies: { 'cordis-like': '1' } } }), { imports: ['./koishi'] })).toEqual(['assumed', ALL_4])
  })
})

describe('from the settings', () => {
  it.each([[3, V3], ['4', ALL_4], ['4.0.1', ['4.0.1']]])('version %j overrides what is installed', (version, releases) => {
    expect(detect(project({ 'package.json': { dsh: {} }, ...installed(DSH, '4.0.4') }), { settings: { version } })).toEqual(['settings', releases])
  })

  it('settings with no version say only that the code is Cordis', () => {
    expect(detect(project({ 'package.json': {} }), { settings: {} })).toEqual(['settings', ALL_4])
    expect(detect(project({ 'package.json': { koishi: {} } }), { settings: {} })).toEqual(['manifest', V3])
  })
})

it('follows the project as it changes', () => {
  const directory = project({ 'package.json': { dsh: {} }, ...installed(DSH, '4.0.1') })
  expect(detect(directory)).toEqual(['installed', ['4.0.1']])
  writeFileSync(join(directory, 'node_modules', DSH, 'package.json'), JSON.stringify({ name: DSH, version: '4.0.4' }))
  expect(detect(directory)).toEqual(['installed', ['4.0.4']])
  rmSync(join(directory, 'node_modules'), { recursive: true })
  expect(detect(directory)).toEqual(['manifest', ALL_4])
  writeFileSync(join(directory, 'package.json'), '{ "koishi": {} }')
  expect(detect(directory)).toEqual(['manifest', V3])
})
