import { join } from 'node:path'
import { expect, it } from 'vitest'
import { manifestOf, readManifest } from '../../src/project/manifest.js'
import { project } from '../runtime-shim/projects.js'

it.each([
  ['starts a package', { name: 'inner' }, 'inner'],
  ['has a byte order mark', '\uFEFF{\r\n"name": "inner"\r\n}', 'inner'],
  ['only sets the module type', { type: 'module', sideEffects: false }, 'outer'],
  ['is not JSON', '{ "name": ', 'outer'],
  ['is not an object', '[]', 'outer'],
])('finds the package when the nearest package.json %s', (_, inner, name) => {
  const directory = project({ 'package.json': { name: 'outer' }, 'lib/package.json': inner })
  expect(manifestOf(join(directory, 'lib/deep/index.js'))?.name).toBe(name)
})

it('lists dependencies of every kind, and sees through aliases', () => {
  const directory = project({
    'package.json': { dependencies: { a: '^1' }, peerDependencies: { b: 'npm:@scope/real@2' }, devDependencies: { c: 'npm:plain' } },
  })
  expect(readManifest(directory)!.dependencies).toEqual([
    { specifier: 'a', name: 'a', range: '^1' },
    { specifier: 'b', name: '@scope/real', range: '2' },
    { specifier: 'c', name: 'plain', range: '*' },
  ])
})

it('passes over fields of the wrong type', () => {
  const directory = project({ 'package.json': { name: 1, version: null, dependencies: ['koishi'], devDependencies: 'none' } })
  expect(readManifest(directory)).toMatchObject({ name: undefined, version: undefined, dependencies: [] })
})
