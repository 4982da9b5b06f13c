import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { detectCordis } from '../../src/project/cordis-version.js'
import { parseSettings } from '../../src/project/settings.js'
import { project } from '../runtime-shim/projects.js'

const DSH = '@deepseek-ai/cordis'
const ALL_4 = ['4.0.0-rc.8', '4.0.0-rc.10', '4.0.0-rc.11', '4.0.1', '4.0.2', '4.0.4']
const V3 = ['3.18.1']

function detect(directory: string, { file = 'src/index.js', text = '', settings = undefined as unknown } = {}): [string, string[]] {
  const { source, releases } = detectCordis(join(directory, file), text, parseSettings(settings))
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
  ])('%j', (manifest, releases) => {
    expect(detect(project({ 'package.json': manifest }))).toEqual(['manifest', releases])
  })

  it('with a patch file beside it', () => {
    expect(detect(project({ 'package.json': {}, 'cordis.patch.yml': '' }))).toEqual(['manifest', ALL_4])
  })

  it('lets imports choose between several', () => {
    const directory = project({ 'package.json': { dependencies: { koishi: '^4.18.0', [DSH]: '4.0.4' } } })
    expect(detect(directory, { text: 'import { Context } from "koishi"' })[1]).toEqual(V3)
    expect(detect(directory, { text: 'import "@deepseek-ai/dsh-tools"' })[1]).toEqual(['4.0.4'])
    expect(detect(directory)[1]).toEqual(['3.18.1', '4.0.4'])
  })
})

describe('from what is installed', () => {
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
    ['import { Context } from \'koishi\'', V3],
    ['const { Schema } = require("koishi")', V3],
    [`/** @param {import('${DSH}').Context} ctx */`, ALL_4],
    ['declare module \'cordis\' {}', ALL_4],
    ['await import(\'@deepseek-ai/dsh-tools/client\')', ALL_4],
  ])('%s tells', (text, releases) => {
    expect(detect(project({ 'package.json': {} }), { text })).toEqual(['imports', releases])
  })

  it('assumes 4 when nothing tells', () => {
    expect(detect(project({ 'package.json': { dependencies: { 'cordis-like': '1' } } }), { text: 'import "./koishi"' })).toEqual(['assumed', ALL_4])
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
