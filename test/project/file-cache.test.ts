import { renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, it, vi } from 'vitest'
import { cachedReader } from '../../src/project/file-cache.js'
import { project } from '../runtime-shim/projects.js'

afterEach(() => vi.restoreAllMocks())

function settledFile(text: string): string {
  const path = join(project({ 'a.json': text }), 'a.json')
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000)
  return path
}

it('parses an unchanged file once', () => {
  const path = settledFile('{}')
  const read = cachedReader(text => JSON.parse(text))
  expect(read(path)).toBe(read(path))
})

it('follows a file through edits, mistakes and removal', () => {
  const path = settledFile('1')
  const read = cachedReader(text => JSON.parse(text))
  const seen = [read(path)]
  for (const change of [() => writeFileSync(path, '22'), () => writeFileSync(path, '{{{'), () => rmSync(path), () => writeFileSync(path, '4444')]) {
    change()
    seen.push(read(path))
  }
  expect(seen).toEqual([1, 22, undefined, undefined, 4444])
})

it('sees a replacement with the same size and date, as package managers make', () => {
  const path = settledFile('1')
  const read = cachedReader(text => text)
  writeFileSync(`${path}.new`, '2')
  for (const file of [path, `${path}.new`]) utimesSync(file, 1000, 1000)
  expect(read(path)).toBe('1')
  renameSync(`${path}.new`, path)
  expect(read(path)).toBe('2')
})

it('sees edits that come faster than the clock of the file system', () => {
  const path = join(project(), 'a.json')
  const read = cachedReader(Number)
  for (let digit = 0; digit < 10; digit++) {
    writeFileSync(path, String(digit))
    expect(read(path)).toBe(digit)
  }
})

it('gives nothing for a directory, or a path through a file', () => {
  const directory = project({ 'a.json': '' })
  expect([directory, join(directory, 'a.json/b')].map(cachedReader(text => text))).toEqual([undefined, undefined])
})
