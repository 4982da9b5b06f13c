import { join, relative } from 'node:path'
import { describe, expect, it } from 'vitest'
import { readManifest } from '../../src/project/manifest.js'
import { injectedByPatches, unreadablePatchesOf } from '../../src/project/patch-file.js'
import { pluginManifestsOf } from '../../src/project/plugin-manifests.js'
import { project } from '../runtime-shim/projects.js'

/** Reads a package named `notes` whose bundle lists the patches in order. */
function read(...patches: string[]) {
  const files = Object.fromEntries(patches.map((text, index) => [`layers/${index}.yml`, text]))
  const directory = project({ 'package.json': { name: 'notes', dsh: { bundle: { patch: Object.keys(files) } } }, ...files })
  const manifest = readManifest(directory)!
  const unreadable = unreadablePatchesOf(manifest).map(({ path, cause }) => `${relative(join(directory, 'layers'), path)}: ${cause}`)
  return { injected: injectedByPatches(manifest), unreadable }
}

const inserting = (...entries: string[]) => `- insert:\n${entries.map(entry => `    - { ${entry} }\n`).join('')}`
const OWN = 'id: main, name: notes'

describe('injectedByPatches', () => {
  it.each<[string, string[], string[]]>([
    ['an empty file', ['# nothing yet\n'], []],
    ['dotted names', [inserting(`${OWN}, inject: [remote, remote.commands]`)], ['remote', 'remote.commands']],
    ['the keys of a map', [inserting(`${OWN}, inject: { tools: { mode: fast }, llm: null }`)], ['tools', 'llm']],
    ['the lists of Cordis 3', [inserting(`${OWN}, inject: { required: [tools], optional: [llm] }`)], ['tools', 'llm']],
    ['a subpath and a relative path', [inserting('name: notes/client, inject: [slots]', 'name: ./cli.js, inject: [fs]')], ['slots', 'fs']],
    ['a later patch that sets inject', [inserting(OWN), '- { id: main, inject: [tools] }'], ['tools']],
    ['a later patch that replaces it', [inserting(`${OWN}, inject: [llm]`), '- { id: main, inject: [tools] }'], ['tools']],
    ['a later patch that leaves it', [inserting(`${OWN}, inject: [llm]`), '- { id: main, config: { inject: [tools] } }'], ['llm']],
    ['a later patch that names another module', [inserting(`${OWN}, inject: [llm]`), '- { id: main, name: x, inject: [fs] }'], ['llm']],
    ['a later patch to another entry', [inserting(OWN, 'id: web, name: "@deepseek-ai/dsh-web"'), '- { id: web, inject: [fs] }'], []],
    ['a patch to an entry of dsh', [inserting(OWN), '- { id: webserver, inject: [webStartup] }'], []],
    ['an entry of another package', [inserting(OWN, 'name: notes-extra, inject: [fs]')], []],
    ['an entry under a name that is not known', [inserting('name: renamed, inject: [fs]', 'name: "@deepseek-ai/a", inject: [llm]')], ['fs']],
    ['the group around an entry', [inserting(`name: "cordis:group", group: true, inject: [llm], config: [{ ${OWN} }]`)], ['llm']],
    ['an insert into a group', [inserting('id: all, name: "cordis:group", inject: [llm]'), `- { id: all, insert: [{ ${OWN} }] }`], ['llm']],
    ['!!js tags', ['- name: notes\n  disabled: !!js process.platform === \'win32\'\n  inject: [fs]\n  config:\n    a: !!js >-\n      b\n'], ['fs']],
    ['a byte order mark and CRLF', ['\uFEFF- name: notes\r\n  inject:\r\n    - fs\r\n'], ['fs']],
    ['a list that holds itself', ['&all [{ name: notes, inject: [fs], config: *all }]'], ['fs']],
  ])('reads %s', (_, patches, injected) => {
    expect(read(...patches)).toEqual({ injected, unreadable: [] })
  })

  it('reads the usual file without being told, and one path in place of a list', () => {
    const directory = project({
      'package.json': { name: 'notes', dsh: { bundle: { patch: './own.yml' } } },
      'own.yml': inserting(`${OWN}, inject: [llm]`),
      'cordis.patch.yml': inserting(`${OWN}, inject: [fs]`),
    })
    expect(injectedByPatches(readManifest(directory)!)).toEqual(['llm', 'fs'])
  })

  it('takes from a bundle around the package only the entries that mount it', () => {
    const directory = project({
      'package.json': { name: 'suite', dsh: {} },
      'cordis.patch.yml': inserting('name: notes, inject: [llm]', 'name: ./notes/cli.js, inject: [fs]', 'name: ./main.js, inject: [web]'),
      'notes/package.json': { name: 'notes' },
    })
    expect(injectedByPatches(readManifest(join(directory, 'notes'))!)).toEqual(['llm', 'fs'])
  })

  it.each([{ private: true }, { devDependencies: { '@deepseek-ai/cordis': '*' } }])('counts for sources beside the plugin, under %j', root => {
    const directory = project({
      'package.json': root,
      'plugin/package.json': { name: 'notes', dsh: {} },
      'plugin/cordis.patch.yml': inserting(`${OWN}, inject: [llm]`),
    })
    expect(pluginManifestsOf(join(directory, 'src/index.js')).flatMap(injectedByPatches)).toEqual(['llm'])
  })
})

describe('unreadablePatchesOf', () => {
  it.each([
    ['- inject: [tools\n- id: b\n', /^1\.yml: [^\n]+ at line 2, column 1$/],
    ['- id: a\n\tinject: [tools]\n', /^1\.yml: [^\n]+ at line \d, column \d+$/],
    ['inject: [tools]', /^1\.yml: it is not a list of entries$/],
    ['- { id: main, inject: tools }', /^1\.yml: an `inject` in it is not a list of service names$/],
    ['- id: main\n  inject: !!js needed()', /^1\.yml: an `inject` in it is not a list of service names$/],
  ])('names %j, whose services are then unknown', (text, cause) => {
    expect(read(inserting(OWN), text)).toEqual({ injected: undefined, unreadable: [expect.stringMatching(cause)] })
  })

  it('refuses a file over the limit unread', () => {
    expect(read('#'.repeat(2 ** 20 + 1))).toEqual({ injected: undefined, unreadable: ['0.yml: it is larger than 1 MiB'] })
  })

  it('names a broken file that can inject nothing, and still reads the others', () => {
    expect(read(inserting(`${OWN}, inject: [llm]`), '- id: [')).toEqual({ injected: ['llm'], unreadable: [expect.stringMatching(/^1\.yml: /)] })
  })

  it('names a listed file that is missing, or is a folder', () => {
    const directory = project({ 'package.json': { dsh: { bundle: { patch: ['gone.yml', 'layers'] } } }, 'layers/a.yml': '' })
    expect(unreadablePatchesOf(readManifest(directory)!)).toEqual([
      { path: join(directory, 'gone.yml'), cause: 'it does not exist' },
      { path: join(directory, 'layers'), cause: 'it is not a file' },
    ])
  })
})
