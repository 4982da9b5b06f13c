import { execFileSync } from 'node:child_process'
import { rmSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { isTestPath, listSources, packageRootOf } from '../../src/project/package-files.js'
import { MAX_BYTES } from '../../src/project/source.js'
import { project } from '../runtime-shim/projects.js'

const empty = (...names: string[]) => Object.fromEntries(names.map(name => [name, '']))
const listed = (root: string) => listSources(root).map(path => relative(root, path))

it('lists the sources of one package', () => {
  const sources = ['.dsh/a.js', 'dist/a.mjs', 'esm/a.js', 'my file.ts']
  const root = project({
    ...empty(...sources, 'a.d.ts', 'a.spec.ts', 'test/a.js', 'src/__mocks__/a.js', 'node_modules/a/a.js', 'nested/a.js'),
    ...empty('old/a.js', 'out/a.js', 'mine.js'),
    'package.json': { 'cordis-lint': { ignores: ['./old'] } },
    'nested/package.json': { name: 'nested' },
    'esm/package.json': { type: 'module' },
    '.gitignore': 'out\n',
    '.git/info/exclude': 'mine.js\n',
    'large.js': ' '.repeat(MAX_BYTES + 1),
  })
  expect(packageRootOf(join(root, 'esm/a.js'))).toBe(root)
  expect(listed(root)).toEqual(sources)
})

it.each(['external', 'external/*', 'external/**'])('is not emptied when Git ignores the package as %s', pattern => {
  const root = project({ ...empty('.git/HEAD', 'external/a/index.js'), '.gitignore': pattern, 'external/a/package.json': { name: 'a' } })
  expect(listed(join(root, 'external/a'))).toEqual(['index.js'])
})

it('applies the lists above the package, but not to what Git tracks', () => {
  const root = project({ ...empty('a/lib/kept.js', 'a/lib/built.js'), '.gitignore': 'lib', 'a/package.json': { name: 'a' } })
  execFileSync('sh', ['-c', 'git init -q && git add -f a/lib/kept.js'], { cwd: root })
  expect(listed(join(root, 'a'))).toEqual(['lib/kept.js'])
})

it('takes the repository for a package with no manifest, and else one folder', () => {
  const repository = project(empty('.git/HEAD', 'src/a.js'))
  expect(packageRootOf(join(repository, 'src/a.js'))).toBe(repository)
  expect(listed(repository)).toEqual(['src/a.js'])
  const loose = project(empty('a.js', 'other/b.js'))
  expect(listed(packageRootOf(join(loose, 'a.js')))).toEqual(['a.js'])
})

it('sees each change after it has cached a listing', async () => {
  const root = project({ ...empty('src/a.js', 'src/b.js', 'src/c.js', '.gitignore'), 'package.json': { name: 'a' } })
  const changes: [() => void, string[]][] = [
    [() => writeFileSync(join(root, 'src/d.js'), ''), ['a', 'b', 'c', 'd']],
    [() => rmSync(join(root, 'src/a.js')), ['b', 'c', 'd']],
    [() => writeFileSync(join(root, '.gitignore'), 'b.js'), ['c', 'd']],
    [() => writeFileSync(join(root, 'src/c.js'), ' '.repeat(MAX_BYTES + 1)), ['d']],
    [() => writeFileSync(join(root, 'src/package.json'), '{ "name": "b" }'), []],
  ]
  for (const [change, names] of changes) {
    await setTimeout(70)
    listed(root)
    change()
    expect(listed(root)).toEqual(names.map(name => `src/${name}.js`))
  }
})

it('judges a test by its path inside the package', () => {
  expect(['a.test.ts', 'src/fixtures/a.js', 'src/test.ts', 'latest/a.js'].map(name => isTestPath('/test/a', `/test/a/${name}`)))
    .toEqual([true, true, false, false])
})
